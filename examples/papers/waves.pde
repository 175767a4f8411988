# Jergensen (2019): one gated network learns 1,000 waves from 50 points on each.
# jergensen.py writes the table of points, and puts a copy of this program beside it.
space x in [-1, 1]
parameter A in [0.2, 5], k in [0.4*pi, 10*pi], phi in [-0.5, 0.5]
network u(x, A, k, phi) = mlp(layers = [50, 50, 50, 50, 50], activation = swish, inputs = [x], gates = [A, k, phi])

data u = A*sin(k*x + phi) from "waves.csv"
equation helmholtz: u_xx + k^2*u = 0 from "waves.csv"

reference family: u = A*sin(k*x + phi)
