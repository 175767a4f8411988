# The aquifer of Rong, Zhang and Wang (2022): heads are observed until t = 3.6, and predicted until t = 10.
# rong.py writes the two tables, and puts a copy of this program beside them.
const Ss = 1e-4, L = 1020
const xi = [2.6764, -0.8428, 2.0782, -1.5277, 0.3962, -0.0959, -2.4754, -0.3672, 0.5923, -2.9312,
            -1.4402, 0.0789, 0.5856, 1.6677, -1.1409, -0.2099, 0.4968, 1.02, -0.8829, -1.3313]
const flow_weight = 1, lower_weight = 1, upper_weight = 1
space x in [0, L], y in [0, L]
time  t in [0, 10]
network h(x, y, t) = mlp(layers = [50, 50, 50, 50, 50, 50, 50], activation = swish)
let K = exp(kle(xi, length = 408, variance = 1))

equation flow: Ss*h_t = div(K*grad(h))  with weight = flow_weight
initial  h = 0 where x > 0
boundary left:  h = 1 where x = 0
boundary right: h = 0 where x = L
boundary walls: dn(h) = 0 otherwise
constraint lower: h >= 0  with weight = lower_weight
constraint upper: h <= 1  with weight = upper_weight
data h from "noise0.csv"

reference h from "future.csv"

train dual(optimizer = adam, rate = 1e-3, ascent = 1.25, batch = 256, steps = 2000)
