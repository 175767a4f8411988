set terminal pngcairo size 960,270 font "sans,10"
figures = "Violation Distance 'Wave L2' 'Data rms'"
set multiplot layout 1,4
set logscale x
set xlabel "1 + steps"
set xtics 100
set style data linespoints
set pointsize 0.6
set key bottom left reverse Left samplen 1 noenhanced
set logscale y
do for [i = 1:4] {
    set title word(figures, i)
    plot for [optimizer in "adam gauss_newton"] optimizer."-course.csv" \
        using (1 + column("Steps")):(column(word(figures, i))) pointtype 7 title (i == 3 ? optimizer : "")
    unset logscale y
    set yrange [0:*]
}
