# Viscous Burgers equation: a sine wave steepens into a thin front.
const nu = 0.01/pi
space x in [-1, 1]
time  t in [0, 1]
network u(x, t)

equation u_t + u*u_x = nu*u_xx
initial  u = -sin(pi*x)
boundary u = 0

# The exact answer, by the Cole-Hopf transform. Training never sees a reference.
let origin(s) = x - sqrt(4*nu*t)*s
let kernel(s) = exp(-cos(pi*origin(s))/(2*pi*nu) - s^2)
reference u = -integral(sin(pi*origin(s))*kernel(s), s, -12, 12, nodes = 128)/integral(kernel(s), s, -12, 12, nodes = 128)
