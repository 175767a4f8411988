set terminal pngcairo size 960,260 font "sans,10"
set multiplot layout 1,4
set yrange [0:1]

set title "All nodes at t = 10"
set xlabel "reference"
set ylabel "TgNN-LD"
plot [0:1] "prediction.csv" using "reference":"h" with dots notitle, x linecolor "gray" notitle

set xlabel "x"
set ylabel "h"
set xtics 250
set key bottom left reverse Left samplen 1
# Each section is the row of nodes nearest to it.
on(section, name) = abs(column("y") - section) < 10.2 ? column(name) : NaN
do for [section in "320 620 920"] {
    set title "y = ".section
    plot [0:1020] "prediction.csv" using "x":(on(section, "reference")) linecolor "black" title "reference", \
        "" every 2 using "x":(on(section, "h")) with points linetype 2 pointtype 6 pointsize 0.7 title "TgNN-LD"
}
