axes = "Weights Batch Constraints"
# The first row is on every axis, and each other row varies one of them.
varies(i) = i == 2 ? column("Batch") != 100 : column("Constraints") != 1
is_on(i) = column(0) == 0 || (i == 1 ? !varies(2) && !varies(3) : varies(i))
name(w, m) = word("pdec PyTorch", w)." ".word("reduced pointwise", m)
set datafile missing NaN
set multiplot layout 1,3
set logscale xy
set yrange [0.01:1000]
set ylabel "milliseconds for a step"
set key top left reverse Left
do for [i = 1:3] {
    set xlabel word(axes, i)
    if (i == 3) {
        set xtics (1, 2, 4, 8)
    }
    plot for [m = 1:2] for [w = 1:2] "pytorch.csv" \
        using (column(word(axes, i))):(is_on(i) ? column(name(w, m)) : NaN) smooth unique \
        with linespoints linetype m dashtype w pointtype 7 pointsize 0.6 \
        title name(w, m)
    unset key
    unset ylabel
}
