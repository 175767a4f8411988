space x in [0, 1], y in [0, 1]
network u(x, y)

equation -laplacian(u) = 2*pi^2*sin(pi*x)*sin(pi*y)
boundary u = 0
