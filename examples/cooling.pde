# An inverse problem: a rod's diffusivity from the readings of three thermocouples, rounded to 0.1 K.
const L = 0.1, room = 20
space x in [0, L]
time  t in [0, 60]
network T(x, t)
unknown alpha = 1e-4 in [1e-6, 1e-3]

equation T_t = alpha*T_xx
boundary T = room
data T("position (m)", "time (s)") = "temperature (C)" from "cooling.csv"

reference alpha = 2.3e-5
