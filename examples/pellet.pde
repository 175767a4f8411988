# Diffusion and reaction in a catalyst slab, for a whole range of Thiele moduli at once.
space x in [0, 1]
parameter phi in [0.5, 8]
network c(x, phi)

equation c_xx = phi^2*c
boundary c_x = 0 where x = 0
boundary c = 1 where x = 1

let effectiveness = integral(c, x, 0, 1)
output c, effectiveness
reference effectiveness = tanh(phi)/phi
