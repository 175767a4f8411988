# Steady flow past a cylinder in a channel at Re = 20: case 2D-1 of Schäfer and Turek (1996).
const nu = 1e-3, H = 0.41, D = 0.1, peak = 0.3, mean = 2*peak/3
space x in [0, 2.2], y in [0, H]
let r = sqrt((x - 0.2)^2 + (y - 0.2)^2)
domain r >= D/2
network [u, v, p](x, y)
let U = [u, v]
let traction = nu*dot(grad(U), normal) - p*normal

equation momentum: dot(grad(U), U) + grad(p) = nu*laplacian(U)
equation mass:     div(U) = 0
boundary inflow:   U = [4*peak*y*(H - y)/H^2, 0] where x = 0
boundary outflow:  traction = 0 where x = 2.2
boundary walls:    U = 0 otherwise

# The normal points out of the fluid, into the cylinder.
let drag = -2/(mean^2*D)*integral(traction[1] over boundary where r = D/2)
output u, v, p, drag
reference drag = 5.58
