space x in [-1, 1]
time  t in [0, 1]
network u(x, t)

equation u_t + u*u_x = 0.01/pi*u_xx
initial  u = -sin(pi*x)
boundary u = 0
