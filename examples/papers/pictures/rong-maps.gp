set terminal pngcairo size 800,620 font "sans,10"
set multiplot layout 2,2
set size square
set border 15
set xrange [-10.2:1030.2]
set yrange [-10.2:1030.2]
set xtics 250
set ytics 250
unset key
set palette defined (0 "#440154", 1 "#3b528b", 2 "#21918c", 3 "#5ec962", 4 "#fde725") maxcolors 20

set title "log K"
plot "prediction.csv" using "x":"y":"logK" with image

set cbrange [0:1]
set title "Reference head at t = 10"
plot "" using "x":"y":"reference" with image
set title "TgNN-LD"
plot "" using "x":"y":"h" with image

set autoscale cb
set title "Absolute error"
plot "" using "x":"y":(abs(column("h") - column("reference"))) with image
