"""The default method and projection, on problems whose answers are known."""

import math
import random

from support import ProgramTest, hide_gnuplot

setUpModule = hide_gnuplot

HEAT = """
const L = 1, T = 1, A = 1, base = 0, left = 0
space x in [left, left + L]
time t in [0, T]
network u(x, t)
let s = (x - left)/L
equation u_t = 0.2*L^2/T*u_xx + A/T*(s*(1 - s) + 0.4*(1 + t/T))
initial u = base + A*s*(1 - s)
boundary u = base
reference rise: u - base = A*s*(1 - s)*(1 + t/T)
"""

# Nothing but the equations says how large the flux is.
FLUX = """
const L = 1, k = 1, source = 1
space x in [0, L]
network [u, q](x)
equation [q, q_x] = [-k*u_x, source*exp(x/L)]
boundary u = 0
reference u = source*L^2/k*(1 + (exp(1) - 1)*x/L - exp(x/L))
"""


def error(summary):
    return max(reference["relative_l2"] for reference in summary["references"])


class Units(ProgramTest):
    def assert_alike(self, text, steps, bound, *restatements):
        errors = []
        for constants in ({}, *restatements):
            flags = [part for name, value in constants.items() for part in ("--set", f"{name}={value}")]
            errors.append(error(self.train(text, "--steps", steps, *flags)))
        self.assertLess(max(errors), bound)
        self.assertLess(max(errors), 10 * min(errors))

    def test_lengths_times_values_and_offsets(self):
        small = {"L": 1e-9, "T": 1e9, "A": 1e-9}
        large = {"L": 1e9, "T": 1e-9, "A": 1e9}
        self.assert_alike(HEAT, 40, 1e-4, small, large, {"A": 0.1, "base": 293.15, "left": 5e3})

    def test_outputs_in_different_units(self):
        self.assert_alike(FLUX, 30, 1e-5, {"L": 1e-6, "k": 1e9, "source": 1e3}, {"L": 1e9, "k": 1e-9, "source": 1e-9})

    def test_a_network_far_from_its_first_offset(self):
        summary = self.train(
            """
            space x in [0, 2]
            network poor(x)
            network good(x)
            equation poor_xx = 0 where x < 1
            equation good_xx = 0 where x > 1
            equation [poor, poor_x] = [good, 1000*good_x] where x = 1
            boundary poor(0) = 300
            boundary 1000*good_x(2) = 1
            reference good - 300 = 1 + (x - 1)/1000 where x > 1
            """,
            *("--steps", 60),
        )
        self.assertLess(error(summary), 1e-4)


class Optima(ProgramTest):
    def test_equality_constrained_control(self):
        summary = self.train(
            """
            space x in [0, 1]
            network [u, f](x)
            minimize (u - (1 + 0.01*pi^4)*sin(pi*x))^2 + 0.01*f^2
            equation -u_xx = f
            boundary u = 0
            reference u = sin(pi*x)
            """,
            *("--steps", 80, "--batch", 400),
        )
        self.assertLess(error(summary), 1e-4)

    def test_an_inequality_that_binds_and_one_that_does_not(self):
        summary = self.train(
            """
            unknown a = 3, b = 1
            minimize (a - 3)^2 + (b - 4)^2
            constraint a^2 + b^2 <= 1
            constraint a >= -5
            """
        )
        self.assertAlmostEqual(summary["unknowns"]["a"], 0.6, 7)
        self.assertAlmostEqual(summary["unknowns"]["b"], 0.8, 7)

    def test_an_unknown_stops_at_its_bound_and_the_rest_adapts(self):
        summary = self.train("space x in [0, 1]\nunknown a = 0.5 in [0, 1], b = 1\ndata a*x + b = 3*x\n", "--steps", 40)
        self.assertEqual(summary["unknowns"]["a"], 1)
        self.assertAlmostEqual(summary["unknowns"]["b"], 1, delta=0.05)

    def test_a_rank_deficient_jacobian_stays_finite(self):
        summary = self.train(
            """
            space x in [0, 1]
            network u(x)
            unknown a = 1, b = 1
            equation [u_x, 2*u_x, 0*u] = [a*b*u, 2*a*b*u, 0]
            boundary u = exp(2*x)
            reference u = exp(2*x)
            reference product: a*b = 2
            """,
            *("--steps", 120),
        )
        self.assertLess(error(summary), 1e-5)


class Projection(ProgramTest):
    PARABOLA = "unknown a = 2, b = -2\nconstraint b = a^2\n"
    NEAREST = 0.3784266  # the real root of 2a³ + 5a - 2

    def test_finds_the_nearest_point(self):
        a, b = self.train(self.PARABOLA + "train project")["unknowns"].values()
        self.assertAlmostEqual(a, self.NEAREST, 3)
        self.assertAlmostEqual(b, a * a, 8)

    def test_adam_comes_near_it(self):
        a, b = self.train(self.PARABOLA + "train project(optimizer = adam, rate = 0.01)")["unknowns"].values()
        self.assertAlmostEqual(a, self.NEAREST, 1)
        self.assertAlmostEqual(b, a * a, 2)

    def test_does_not_collapse_to_zero(self):
        text = """
            space x in [-1, 1]
            network u(x) = mlp(layers = [12, 12])
            data u = sin(3*x) + 0.02*x^2
            equation u_xx + 9*u = 0
            reference u = sin(3*x)
            train fit(optimizer = lbfgs, steps = 200)
            """
        fitted, projected = self.train(text), self.train(text + "train project")
        self.assertLess(projected["terms"][1]["rms"], 1e-3 * fitted["terms"][1]["rms"])
        self.assertLess(error(projected), 0.01)

    def test_reaches_a_solution_that_is_far_away(self):
        # The even part is orthogonal to sin(3x), and a quarter of its size.
        text = """
            space x in [-1, 1]
            network u(x) = mlp(layers = [12, 12])
            data u = sin(3*x) + 0.25*cos(2*pi*x)
            equation u_xx + 9*u = 0
            reference odd: u(x) - u(-x) = 2*sin(3*x)
            train fit(optimizer = lbfgs, steps = 400)
            """
        fitted, projected = self.train(text), self.train(text + "train project")
        self.assertLess(projected["terms"][1]["rms"], 1e-3 * fitted["terms"][1]["rms"])
        self.assertLess(error(projected), 0.01)


class Defaults(ProgramTest):
    def test_a_simple_problem_ends_by_itself(self):
        summary = self.train(FLUX)
        self.assertEqual(summary["status"], "converged")
        self.assertLess(error(summary), 1e-7)

    def test_cycles_do_not_jump_to_the_zero_solution(self):
        summary = self.train(
            """
            time t in [0, 9]
            network [r, p](t)
            equation [r_t, p_t] = [2*r - r*p, r*p - p]
            initial [r, p] = [2, 0.6]
            let energy(r, p) = r - log(r) + p - 2*log(p)
            reference energy(r, p) = energy(2, 0.6)
            """,
            *("--steps", 560),
        )
        self.assertLess(error(summary), 1e-4)

    def test_a_fast_wave_sets_the_frequencies(self):
        text = """
            space x in [0, 1] periodic
            time t in [0, 3]
            network u(x, t)
            equation u_t = 3*u_x
            initial u = cos(2*pi*x)
            reference u = cos(2*pi*(x + 3*t))
            """
        self.assertLess(error(self.train(text, "--steps", 180)), 1e-4)

    def test_noise_is_not_fitted(self):
        draw = random.Random(1)
        times = [draw.uniform(0, 2) for _ in range(3000)]
        self.write("u.csv", "t,u\n" + "".join(f"{t},{math.exp(-1.5 * t) + draw.gauss(0, 0.1)}\n" for t in times))
        summary = self.train(
            """
            time t in [0, 2]
            network u(t)
            unknown k = 1
            equation u_t = -k*u
            data u from "u.csv"
            reference u = exp(-1.5*t)
            """,
            *("--steps", 420),
        )
        self.assertLess(error(summary), 0.02)
        self.assertAlmostEqual(summary["unknowns"]["k"], 1.5, delta=0.05)

    def test_more_weights_than_rows(self):
        text = HEAT.replace("u(x, t)", "u(x, t) = mlp(layers = [50, 50])")
        self.assertLess(error(self.train(text, "--steps", 40, "--batch", 100)), 1e-3)

    def test_resuming_gives_the_same_bits(self):
        obstacle = "space x in [-1, 1]\nnetwork u(x)\nminimize u_x^2\nconstraint u >= 1 - 4*x^2\nboundary u = 0\n"
        for text in (HEAT, obstacle, FLUX + "train project"):
            with self.subTest(text):
                whole = self.train(text, "--steps", 23, name="whole")
                self.train(text, "--steps", 13)
                self.assertEqual(self.train(text, "--steps", 23, "--resume")["terms"], whole["terms"])
