const Re = 40, λ = Re/2 - sqrt(Re^2/4 + 4*pi^2)
space x in [-0.5, 1], y in [-0.5, 1.5]
network [u, v, p](x, y)
let U = [u, v]

equation momentum: dot(grad(U), U) + grad(p) = laplacian(U)/Re
equation mass:     div(U) = 0
boundary U = [1 - exp(λ*x)*cos(2*pi*y), λ/(2*pi)*exp(λ*x)*sin(2*pi*y)]
boundary p = 0 where x = 1 and y = 1.5
