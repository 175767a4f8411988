methods = "TgNN-LD TgNN TgNN-1"
history(seed) = sprintf("TgNN-LD-0-%d.run/history.csv", seed)
set multiplot layout 1,3
set xlabel "epoch"
set xtics 500

set title "Loss"
set logscale y
set key top right
plot for [i = 1:3] word(methods, i)."-0-0.run/history.csv" every 5 using "step":"loss" \
    title word(methods, i)

unset logscale y
set title "Multiplier of the flow, by seed"
plot for [seed = 0:seeds - 1] history(seed) using "step":"flow.multiplier" notitle

set title "Multipliers of the bounds, by seed"
set key center right
plot for [seed = 0:seeds - 1] for [i = 1:2] history(seed) using "step":(column(word("lower upper", i).".multiplier")) \
    linetype i title seed ? "" : word("'h ≥ 0' 'h ≤ 1'", i)
