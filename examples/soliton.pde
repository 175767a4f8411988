# A bright soliton of the nonlinear Schrödinger equation. The complex field is a + ib.
space x in [-8, 8]
time  t in [0, 2]
network [a, b](x, t)
let power = a^2 + b^2
let exact = [cos(x), sin(x)]/cosh(x - t)

equation [-b_t, a_t] + laplacian([a, b])/2 + power*[a, b] = 0
initial  [a, b] = exact
boundary [a, b] = exact

output a, b, power
reference power = 1/cosh(x - t)^2
