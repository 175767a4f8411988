# The ground state of the quantum harmonic oscillator: an eigenvalue, and a normalised wave function.
space x in [-6, 6]
network psi(x)
unknown E = 1 in [0, 1.2]

equation -psi_xx/2 + x^2/2*psi = E*psi
boundary psi = 0
constraint norm: integral(psi^2, x, -6, 6, nodes = 48) = 1

reference density: psi^2 = exp(-x^2)/sqrt(pi)
reference E = 0.5
