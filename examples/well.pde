# A well pumps from a confined aquifer beside a river, in metres and days.
const transmissivity = 250, Q = 1200, radius = 0.5, distance = 80, river = 35
space x in [0, 300], y in [-150, 150]
let r = sqrt((x - distance)^2 + y^2)
domain r >= radius
network h(x, y)

# The method of images gives the answer, and the heads on the far sides.
let exact = river - Q/(2*pi*transmissivity)*log(sqrt((x + distance)^2 + y^2)/r)

equation laplacian(h) = 0
boundary screen: dn(h) = -Q/(2*pi*radius*transmissivity) where r = radius
boundary bank:   h = river where x = 0
boundary far:    h = exact otherwise

reference drawdown: river - h = river - exact
