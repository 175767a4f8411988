"""A verdict must be true in both directions: statuses, estimated errors, free outputs and standard errors.

A wrong model is made on purpose, by fitting a formula, so that no test rests on how a method happens to fail.
"""

import math
import random
import statistics

from support import ProgramTest, hide_gnuplot

setUpModule = hide_gnuplot

LINE = "space x in [0, 1]  network u(x)\n"
SQUARE = "space x in [0, 1], y in [0, 1]  network u(x, y)\n"
SPACE_TIME = "space x in [0, 1]  time t in [0, 1]  network u(x, t)\n"

# A stage that ends by itself at once, and leaves the weights alone.
IDLE = "\ntrain penalty(optimizer = sgd, rate = 1e-30, threshold = 1e30, window = 1)\n"


class VerdictTest(ProgramTest):
    def outcome(self, text, *options, status=0):
        self.write("problem.pde", text)
        result = self.pdec("run", "problem.pde", "--quiet", *options, status=status)
        return self.summary(), result

    def judge(self, head, formula, terms, status=0, steps=40):
        """The outcome of a problem whose training ends at `u = formula`."""
        self.train(f"{head}data u = {formula}", "--steps", steps, name="wrong")
        return self.outcome(head + terms + IDLE, "--init", "wrong.run", status=status)

    def assert_estimated(self, summary, factor=3):
        for reference in summary["references"]:
            estimate, truth = summary["estimated_error"][reference["name"]], reference["relative_l2"]
            self.assertTrue(truth / factor < estimate < truth * factor, f"{estimate} for {truth}")
        self.assertTrue(summary["references"])
        self.assertEqual(summary["not_unique"], {})


class Errors(VerdictTest):
    POISSON = SQUARE + (
        "let exact = sin(pi*x)*y*exp(y)  equation laplacian(u) = laplacian(exact)  boundary u = exact\n"
        "reference u = exact\n"
    )

    def test_under_each_method(self):
        for options in (
            ("--steps", 4),
            ("--steps", 40),
            ("--steps", 20, "--precision", "f32"),
            ("--steps", 50, "--method", "dual"),
            ("--steps", 50, "--method", "penalty", "--optimizer", "lbfgs"),
            ("--steps", 20, "--mode", "reduced"),
            ("--steps", 10, "--method", "project"),
        ):
            with self.subTest(options):
                self.assert_estimated(self.train(self.POISSON, *options))

    def test_it_is_printed_and_owes_nothing_to_the_reference(self):
        summary, result = self.outcome(self.POISSON, "--steps", 10)
        self.assertRegex(result.stdout, rf"output +estimated error\nu +{summary['estimated_error']['u']:.0e}\n")
        blind = self.train(self.POISSON.replace("reference u = exact", ""), "--steps", 10)
        self.assertEqual(blind["estimated_error"], summary["estimated_error"])

    def test_outputs_that_are_derived(self):
        text = LINE + (
            "equation u_xx = exp(3*x)  boundary u = exp(3*x)/9\n"
            "output slope = u_x, total = integral(u over domain), tip = u_x(1)^2\n"
            "reference slope = exp(3*x)/3  reference total = (exp(3) - 1)/27  reference tip = exp(6)/9"
        )
        self.assert_estimated(self.train(text, "--steps", 6))

    def test_an_output_that_is_rightly_zero_has_none(self):
        text = LINE + "equation u_xx = 1  boundary u = 0  output u, excess = u_xx - 1"
        summary, result = self.outcome(text, "--steps", 30)
        self.assertIsNone(summary["estimated_error"]["excess"])
        self.assertRegex(result.stdout, r"\nu +\de-\d\d\nexcess +-\n")

    def test_a_term_with_an_integral_over_space(self):
        text = SQUARE + (
            "let exact = sin(pi*x)*sin(pi*y)  boundary u = 0  reference u = exact\n"
            "equation laplacian(u - exact) = 5*(integral(u over domain) - 4/pi^2)"
        )
        self.assert_estimated(self.train(text, "--steps", 10))

    def test_at_the_prompt(self):
        self.write("problem.pde", self.POISSON)
        printed = self.pdec("repl", "problem.pde", stdin="train --steps 10\nsave problem.run\n").stdout
        self.assertRegex(printed, rf"estimated error\nu +{self.summary()['estimated_error']['u']:.0e}\n")
        self.assert_estimated(self.summary())

    def test_in_any_units(self):
        text = """const L = 1, T = 1, A = 1, base = 0
            space x in [0, L]  time t in [0, T]  network u(x, t)
            equation u_t = 0.1*L^2/T*u_xx  initial u = base + A*sin(pi*x/L)  boundary u = base
            output rise = u - base  reference rise = A*sin(pi*x/L)*exp(-0.1*pi^2*t/T)"""
        for constants in (("L=1e-9", "T=1e9", "A=1e-12"), ("L=1e9", "T=1e-9", "A=1e15"), ("A=0.1", "base=293")):
            with self.subTest(constants):
                self.assert_estimated(self.train(text, "--steps", 12, *(f"--set={item}" for item in constants)))

    def test_stated_shapes(self):
        terms = "\nequation u_xx = -9*sin(3*x)  boundary u = sin(3*x)  reference u = sin(3*x)"
        for shape in ("layers = [3]", "fourier = 4", "activation = swish, gates = [x]", "layers = [128, 128, 128]"):
            with self.subTest(shape):
                text = f"{LINE.strip()} = mlp({shape}){terms}"
                self.assert_estimated(self.train(text, "--method", "penalty", "--steps", 10))

    def test_a_small_residual_near_resonance(self):
        terms = "equation u_xx + 3.14^2*u = 0  boundary [u(0), u(1)] = [0, sin(3.14)]  reference u = sin(3.14*x)"
        summary, _ = self.judge(LINE, "1.04*sin(3.14*x)", terms)
        self.assertLess(max(term["relative"] for term in summary["terms"]), 1e-3)
        self.assert_estimated(summary, 1.2)

    def test_the_optimum_under_an_inequality(self):
        terms = """minimize u_x^2/2  constraint u >= 1 - 16*(x - 0.5)^2  boundary u = 0
            const a = (1 - sqrt(3)/2)/2
            reference u = if(abs(x - 0.5) < a, 1 - 16*(x - 0.5)^2, 32*a*(0.5 - abs(x - 0.5)))"""
        self.assert_estimated(self.judge(LINE, "1.05*sin(pi*x)", terms)[0], 1.5)

    def test_a_flat_objective_gets_no_false_alarm(self):
        summary = self.train("unknown a = 0.5, b = 0.5  minimize -3*a - 4*b  constraint a^2 + b^2 <= 1")
        self.assertAlmostEqual(summary["unknowns"]["a"], 0.6, 4)
        self.assertEqual(summary["undetermined"], [])


class Uniqueness(VerdictTest):
    def test_a_missing_condition(self):
        for head, formula, terms, where in (
            (LINE, "x^2", "equation u_xx = 2  boundary u(0) = 0", r"x = (0\.99|1,)"),
            (SQUARE, "x*y", "equation laplacian(u) = 0  boundary u = x*y where x < 1", r"x = 0\.9"),
            (SPACE_TIME, "x - t/2", "equation u_t + u_x/2 = 0  initial u = x", r"x = 0\.[0-4]"),
            (SPACE_TIME, "x^2 + 2*t", "equation u_t = u_xx  boundary u = x^2 + 2*t", r"x = .*, t = 0\.0"),
        ):
            with self.subTest(terms):
                summary, result = self.judge(head, formula, terms)
                self.assertEqual((summary["not_unique"], summary["estimated_error"]), ({"u": "free"}, {"u": None}))
                self.assertRegex(result.stderr, f"warning: `u` is not unique: .* most at {where}")
                self.assertRegex(result.stdout, r"\nu +NOT UNIQUE\n")

    def test_a_pressure_is_free_and_the_velocities_are_not(self):
        text = """space x in [0, 1], y in [0, 1]  network [u, v, p](x, y)
            equation grad(p) = laplacian([u, v])  equation div([u, v]) = 0  boundary [u, v] = [y^2, x^2]
            reference u = y^2  reference v = x^2\n"""
        summary, result = self.outcome(text, "--steps", 20)
        self.assertEqual(summary["not_unique"], {"p": "up to a constant"})
        self.assertIn("warning: `p` is not unique: any constant can be added to it", result.stderr)
        self.assertIn("up to a constant", self.read("problem.run/report.html"))
        self.assert_estimated({**summary, "not_unique": {}})
        self.assert_estimated(self.train(text + "boundary p = 0 where x = 0 and y = 0", "--steps", 20))

    def test_a_level_that_is_free_at_each_time(self):
        summary, _ = self.judge(SPACE_TIME, "x*t", "equation u_x = t  constraint u(0, 0) = 0")
        self.assertEqual(summary["not_unique"], {"u": "free"})

    def test_a_sensitive_problem_is_still_unique(self):
        head = "time t in [0, 8]  network u(t)\n"
        summary, _ = self.judge(head, "exp(t)", "equation u_t = u  initial u = 1  reference u = exp(t)", steps=100)
        self.assert_estimated(summary)


class Unknowns(VerdictTest):
    def write_line(self, count):
        """Returns the textbook standard errors of the slope and the intercept."""
        draw = random.Random(count)
        xs = [draw.random() for _ in range(count)]
        ys = [2 * x + 1 + draw.gauss(0, 0.1) for x in xs]
        self.write("y.csv", "x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(xs, ys, strict=True)))
        slope, intercept = statistics.linear_regression(xs, ys)
        variance = sum((slope * x + intercept - y) ** 2 for x, y in zip(xs, ys, strict=True)) / (count - 2)
        of_slope = math.sqrt(variance / (count * statistics.pvariance(xs)))
        return of_slope, of_slope * math.sqrt(statistics.fmean(x * x for x in xs))

    def test_a_regression_has_its_textbook_errors(self):
        for count in (5, 150):
            with self.subTest(count):
                expected = self.write_line(count)
                text = 'space x in [0, 1]  unknown a = 1, b = 0  data a*x + b = "y" from "y.csv"'
                summary, result = self.outcome(text, "--steps", 30)
                for found, right in zip(summary["standard_errors"].values(), expected, strict=True):
                    self.assertAlmostEqual(found / right, 1, delta=0.02)
                self.assertRegex(result.stdout, rf"\na = \S+ ± {summary['standard_errors']['a']:.2g}\n")
                self.assertEqual(result.stderr.count("warning: `"), 0)

    def test_so_has_the_same_line_as_the_solution_of_an_equation(self):
        of_slope, _ = self.write_line(150)
        text = LINE + 'unknown a = 1  equation u_x = a  data u = "y" from "y.csv"'
        self.assertAlmostEqual(self.train(text, "--steps", 100)["standard_errors"]["a"] / of_slope, 1, delta=0.15)

    def test_a_product_does_not_determine_its_factors(self):
        text = LINE + "unknown k = [1, 1, 1]  equation u_x = k[1]*k[3]*u + k[2]  data u = 1.5*exp(2*x) - 0.5"
        summary, result = self.outcome(text, "--steps", 50)
        self.assertEqual(summary["undetermined"], ["k[1]", "k[3]"])
        first, second, third = summary["standard_errors"]["k"]
        self.assertEqual((first, third), (None, None))
        self.assertAlmostEqual(math.log(second / abs(summary["unknowns"]["k"][1] - 1)), 0, delta=1)
        self.assertIn("warning: `k[1]` is not determined, like 1 more of its components", result.stderr)

    def test_noise_can_drown_an_unknown(self):
        self.write_line(150)
        text = 'space x in [0, 1]  unknown a = 1, c = 1  data a*x + 1 + 1e-5*sin(c)*sin(40*x) = "y" from "y.csv"'
        self.assertEqual(self.train(text, "--steps", 10)["undetermined"], ["c"])

    def test_a_bound(self):
        self.write_line(150)
        text = 'space x in [0, 1]  unknown a = 1 in [0, 1.5], b = 0 in [-5, 5]  data a*x + b = "y" from "y.csv"'
        summary, result = self.outcome(text, "--steps", 30)
        self.assertEqual((summary["at_bound"], summary["undetermined"]), (["a"], []))
        self.assertIn("warning: `a` rests on a bound of its range", result.stderr)
        self.assertLess(summary["standard_errors"]["b"], 0.1)


class Statuses(VerdictTest):
    def assert_unsatisfied(self, outcome, pattern):
        summary, result = outcome
        self.assertEqual(summary["status"], "unsatisfied")
        self.assertRegex(result.stderr, rf"error: {pattern}.*\n --> problem.pde:\d")
        for error in summary["estimated_error"].values():
            self.assertGreater(error, 1e-2)

    def test_conditions_that_contradict_each_other(self):
        text = LINE.replace("u(x)", "u(x) = mlp(layers = [4])") + (
            "equation u_xx = 0  boundary u = x  boundary again: u = 3 where x = 1"
        )
        self.assert_unsatisfied(self.outcome(text, status=3), "`again` does not hold: .* at x = 1")

    def test_a_network_that_is_too_small(self):
        text = LINE.replace("u(x)", "u(x) = mlp(layers = [1])") + "equation wave: u_xx = sin(30*x)  boundary u = 0"
        self.assert_unsatisfied(self.outcome(text, status=3), "`wave` does not hold: .* at x = ")

    def test_a_jump_between_points(self):
        head = "time t in [0, 1]  network u(t) = mlp(layers = [4], inputs = [t, tanh(5000*(t - 0.3))])\n"
        outcome = self.judge(head, "(1 - tanh(5000*(t - 0.3)))/2", "equation rest: u_t = 0  initial u = 1", status=3)
        self.assert_unsatisfied(outcome, r"`rest` does not hold: .* at t = 0\.(2999|3)")

    def test_a_jump_along_the_boundary_is_no_corner(self):
        head = SQUARE.replace("u(x, y)", "u(x, y) = mlp(layers = [4], inputs = [x, y, exp(-2000*x)])")
        terms = "equation laplacian(u) = 0  boundary u(0, y) = 1  boundary u(1, y) = 0  boundary dn(u) = 0 otherwise"
        outcome = self.judge(head, "exp(-2000*x) with points = 20000", terms, status=3)
        self.assert_unsatisfied(outcome, r"`equation` does not hold: .* at x = (0\.000|\S+e-)")

    def test_a_growth_that_collapses(self):
        head = "time t in [0, 12]  network u(t)\n"
        outcome = self.judge(head, "exp(-t)", "equation u_t = u  initial u = 1", status=3)
        self.assert_unsatisfied(outcome, "`equation` does not hold: .* at t = ")

    def test_a_wrong_answer_whose_violations_are_all_small(self):
        head = "time t in [0, 6]  network u(t)\n"
        outcome = self.judge(head, "exp(t)", "equation u_t = u  initial start: u = 2", status=3)
        self.assert_unsatisfied(outcome, r"`start` does not hold: it is off by only .* at t = 0, but that moves `u`")

    def test_a_singular_corner_does_no_harm(self):
        head = """space x in [-1, 1], y in [-1, 1]  domain not (x > 0 and y < 0)
            let angle = atan2(-y - x, y - x) + 3*pi/4
            let near(e) = (x^2 + y^2)*(x^2 + y^2 + e^2)^(-2/3)*sin(2*angle/3)
            network u(x, y) = mlp(layers = [3], inputs = [x, y, near(0.003)])\n"""
        terms = "equation laplacian(u) = 0  boundary u = near(1e-9)  reference u = near(1e-9)"
        summary, _ = self.judge(head, "near(0.003)", terms)
        self.assertEqual(summary["status"], "converged")
        self.assertGreater(summary["terms"][0]["rms"], 1)
        self.assertLess(summary["references"][0]["relative_l2"], 1e-3)

    def test_nor_do_conditions_that_clash_in_a_corner(self):
        head = """space x in [0, 1]  time t in [0, 0.02]  let front(delay) = erfc(x/sqrt(4*(t + 1e-9)))*(1 - exp(-t/delay))
            network u(x, t) = mlp(layers = [3], inputs = [x, t, front(8e-5)])\n"""
        terms = """equation u_t = u_xx  initial u = 0  boundary hot: u(0, t) = 1  boundary u(1, t) = 0
            reference u = front(1e-12)"""
        summary, _ = self.judge(head, "front(8e-5)", terms)
        self.assertEqual(summary["status"], "converged")
        self.assertGreater(summary["terms"][2]["rms"], 0.04)
        self.assertLess(summary["references"][0]["relative_l2"], 2e-2)

    def test_a_start_that_is_not_finite_names_its_cause_and_its_point(self):
        disc = "space r in [0, 1]  network u(r)\n"
        for text, message in (
            (disc + "equation u_rr = 1  boundary u_r + u/r = 0", "`.*/r` is infinite at r = 0,"),
            (LINE + "equation u_x = 2 + log(x - 0.5)  boundary u(1) = 0", r"`log\(.*\)` is not a number at x = (0\.[0-4]|\S+e-)"),
            (LINE + "equation u_x = sqrt(x - 3e-4)  boundary u(1) = 0", r"`sqrt\(.*\)` is not a number at x = "),
        ):
            with self.subTest(text):
                self.write("problem.pde", text)
                self.assertRegex(self.pdec("run", "problem.pde", status=1).stderr, f"error: {message}")
