# Stefan's problem: a warm wall melts ice, and the front's place s(t) is a second unknown function.
space x in [0, 1.5]
time  t in [0, 1]
network T(x, t)
network s(t)

equation heat:  T_t = T_xx
initial  T = exp(0.2 - x) - 1
initial  s = 0.2
boundary wall:  T = exp(t + 0.2) - 1 where x = 0
boundary far:   T = exp(t - 1.3) - 1 where x = 1.5
equation front: T(s, t) = 0

reference s = t + 0.2
