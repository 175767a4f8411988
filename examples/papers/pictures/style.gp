set datafile separator comma
set datafile columnheaders
set terminal pngcairo size 960,300 font "sans,10"
set output picture
set linetype 1 linecolor "#0072b2"
set linetype 2 linecolor "#d55e00"
set linetype 3 linecolor "#009e73"
set linetype 4 linecolor "#cc79a7"
set linetype 5 linecolor "#e69f00"
set linetype 6 linecolor "#56b4e9"
set style data lines
set tics nomirror out scale 0.5
set format "%g"
set border 3
