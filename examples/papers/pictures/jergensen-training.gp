set terminal pngcairo size 960,340 font "sans,10"
set multiplot layout 1,2
set logscale xy
set xlabel "processor seconds"
set style data linespoints
set pointsize 0.6
set key bottom left reverse Left
do for [figure in "Data Violation"] {
    set title figure." rms"
    plot for [method in "unconstrained soft reduced pointwise joint default"] method."-course.csv" \
        using "Seconds":(column(figure." rms")) pointtype 7 title method
    unset key
}
