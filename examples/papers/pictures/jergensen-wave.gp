methods = "unconstrained soft reduced pointwise joint default"
set multiplot layout 1,2
set xlabel "x"
unset key

set title "The test wave; dashed: sin 2πx"
plot for [method in methods] method."-wave.csv" using "x":"u", sin(2*pi*x) linecolor "black" dashtype 2

set title "Its error"
set key outside right reverse Left
plot for [method in methods] method."-wave.csv" using "x":"error" title method
