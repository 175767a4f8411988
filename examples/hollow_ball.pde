# A steel ball with a hot cavity, cooled by air, in three dimensions.
const k = 45, film = 800, hot = 400, air = 293.15, a = 0.02, b = 0.05
space x in [-b, b], y in [-b, b], z in [-b, b]
let r = sqrt(x^2 + y^2 + z^2)
domain a <= r <= b
network T(x, y, z)

equation laplacian(T) = 0
boundary T = hot where r = a
boundary -k*dn(T) = film*(T - air) where r = b

const watts = 4*pi*(hot - air)/((1/a - 1/b)/k + 1/(film*b^2))
let loss = integral(film*(T - air) over boundary where r = b)
output T, loss
reference drop: hot - T = watts/(4*pi*k)*(1/a - 1/r)
reference loss = watts
