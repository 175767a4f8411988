"""The first-order methods reach known answers, in any units, and stop when they should."""

from support import ProgramTest, hide_gnuplot, read_csv

setUpModule = hide_gnuplot

NETWORK = "mlp(layers = [12, 12])"

POISSON = f"""
space x in [0, 1]
network u(x) = {NETWORK}
equation flow: -u_xx = pi^2*sin(pi*x) with points = 64
boundary u = 0
reference u = sin(pi*x)
"""

CONTROL = f"""
const price = 0.01
space x in [0, 1]
network u(x) = {NETWORK}
network f(x) = {NETWORK}
minimize (u - (1 + price*pi^4)*sin(pi*x))^2 + price*f^2 with points = 64
equation -u_xx = f with points = 64
boundary u = 0
reference u = sin(pi*x)
"""

DECAY = f"""
const T = 1, A = 1, B = 0, top = 9
time t in [0, T]
network u(t) = {NETWORK}
unknown k = 1/T in [0, top/T]
equation u_t = -k*(u - B) with points = 48
initial u = A + B
data u = A*exp(-2*t/T) + B with points = 48
reference shape: (u - B)/A = exp(-2*t/T)
"""


def error_of(summary):
    return summary["references"][0]["relative_l2"]


class Methods(ProgramTest):
    def test_each_method_solves_poisson(self):
        for train, bound in [
            ("penalty(rate = 0.005, steps = 3000)", 3e-3),
            ("penalty(optimizer = lbfgs, steps = 400)", 1e-4),
            ("dual(rate = 0.005, steps = 3000, batch = 32)", 1e-2),
            ("dual(rate = 0.005, steps = 3000, violation = absolute, ascent = 0.01)", 1e-2),
            ("dual(optimizer = lbfgs, steps = 800, augmented = true)", 1e-4),
            ("tanabe(mode = reduced, steps = 3000)", 1e-2),
            ("tanabe(mode = reduced, reduction = huber, steps = 3000)", 1e-2),
            ("tanabe(mode = pointwise, rate = 0.005, steps = 3000)", 1e-2),
        ]:
            with self.subTest(train):
                self.assertLess(error_of(self.train(f"{POISSON}train {train}")), bound)

    def test_augmented_dual_finds_a_constrained_optimum(self):
        summary = self.train(CONTROL + "train dual(augmented = true, optimizer = lbfgs, steps = 1500)")
        self.assertLess(error_of(summary), 2e-3)

    def test_an_inequality_binds_with_its_multiplier(self):
        text = "unknown a = 0, b = 0\nspace x in [0, 1]\nminimize (a - 2)^2 + (b - 2)^2\nconstraint a + 2*b <= 3\n"
        summary = self.train(text + "constraint a >= -5\ntrain dual(augmented = true, optimizer = lbfgs, steps = 1500)")
        self.assertAlmostEqual(summary["unknowns"]["a"], 1.4, 5)
        self.assertAlmostEqual(summary["unknowns"]["b"], 0.8, 5)

    def test_scaling_keeps_a_stated_optimum(self):
        # 4 (a - 1)^2 + 3 (1000 a - 3000)^2 / 1e6 is least at 13/7.
        text = "unknown a = 0\nspace x in [0, 4]\nminimize (a - 1)^2\ndata 1000*a = 3000 with weight = 3e-6\n"
        self.assertAlmostEqual(self.train(text + "train penalty(optimizer = lbfgs)")["unknowns"]["a"], 13 / 7, 6)

    def test_fit_only_reports_the_other_terms(self):
        summary = self.train(POISSON + "data u = x with points = 32\ntrain fit(optimizer = lbfgs, tolerance = 1e-3)")
        flow, _, data = summary["terms"]
        self.assertEqual((summary["status"], flow["holds"], flow["enforced"]), ("converged", False, False))
        self.assertLess(data["relative"], 1e-3)

    def test_units_do_not_matter(self):
        for train in ["dual(rate = 0.005, steps = 3000)", "tanabe(mode = pointwise, rate = 0.005, steps = 3000)"]:
            plain = self.train(f"{DECAY}train {train}")
            self.assertAlmostEqual(plain["unknowns"]["k"], 2, delta=0.02)
            for T, A, B in [(1e9, 1e-9, 0), (1e-9, 1e9, 3e11)]:
                with self.subTest(train=train, T=T):
                    summary = self.train(f"{DECAY}train {train}", "--set", f"T={T}", "--set", f"A={A}", "--set", f"B={B}")
                    self.assertAlmostEqual(summary["unknowns"]["k"] * T, 2, delta=0.02)
                    self.assertLess(error_of(summary), 3 * error_of(plain))

    def test_a_term_in_which_constants_cancel_does_not_set_the_offset(self):
        square = "space x in [0, 1], y in [0, 1]\nnetwork u(x, y)\nboundary u = x^2 + y^2\nreference u = x^2 + y^2\n"
        for precision, term in (
            ("f64", "equation u(0.5, 0.5) = integral(u over domain) - 1/6"),
            ("f64", "equation 0.1*u(0, 0) + 0.2*u(1, 0) = 0.3*u(1, 1) - 0.4"),
            ("f32", "equation 0.1*u(0, 0) + 0.6*u(1, 0) = 0.7*u(1, 1) - 0.8"),
        ):
            with self.subTest(precision=precision, term=term):
                summary = self.train(square + term, "--steps", 0, "--precision", precision)
                self.assertLess(summary["references"][0]["relative_l2"], 3)

    def test_a_range_holds_at_every_step(self):
        stages = "train penalty(rate = 0.01, steps = 300)\ntrain penalty(optimizer = lbfgs, steps = 50)"
        summary = self.train(DECAY + stages, "--set", "top=1.5")
        self.assertAlmostEqual(summary["unknowns"]["k"], 1.5, 12)
        history = read_csv(self.read("problem.run/history.csv"))
        self.assertLessEqual(max(history["k"]), 1.5)
        self.assertEqual(history["stage"], [1] * 300 + [2] * 50)


class Stopping(ProgramTest):
    def test_the_window_rule(self):
        summary = self.train(POISSON + "train dual(rate = 0.005, window = 7, threshold = 1e-4)")
        self.assertEqual(summary["status"], "converged")
        history = read_csv(self.read("problem.run/history.csv"))
        self.assertLess(max(history["loss"][-7:]), 1e-4)
        self.assertGreaterEqual(history["loss"][-8], 1e-4)
        self.assertEqual(history["flow.multiplier"], sorted(history["flow.multiplier"]))

    def test_a_tolerance(self):
        summary = self.train(POISSON + "train penalty(optimizer = lbfgs)", "--tolerance", 1e-3)
        self.assertEqual(summary["status"], "converged")
        self.assertTrue(1e-4 < max(term["relative"] for term in summary["terms"]) < 1e-3)

    def test_stages_share_the_seconds(self):
        summary = self.train(POISSON + "train penalty\ntrain dual", "--seconds", 0.3)
        self.assertEqual(summary["status"], "stopped")
        self.assertEqual(set(read_csv(self.read("problem.run/history.csv"))["stage"]), {1, 2})

    def test_a_limit_names_what_does_not_hold(self):
        self.write("problem.pde", POISSON)
        result = self.pdec("run", "problem.pde", "--method", "penalty", "--steps", 2)
        self.assertIn("warning: `flow` does not hold", result.stderr)
        self.assertEqual((self.summary()["status"], self.summary()["steps"]), ("stopped", 2))

    def test_contradictions_are_unsatisfied(self):
        self.write("problem.pde", POISSON + "constraint pin: u = -4 where x = 0.5\ntrain penalty(optimizer = lbfgs)")
        result = self.pdec("run", "problem.pde", "--quiet", status=3)
        self.assertRegex(result.stderr, r"^error: `.*` does not hold: .* at x = .*\n --> problem.pde:\d")
        self.assertEqual(self.summary()["status"], "unsatisfied")

    def test_fresh_points_expose_a_fit_to_too_few(self):
        text = POISSON.replace("pi^2*sin(pi*x) with points = 64", "sin(40*x) with points = 3")
        summary = self.train(text + "train penalty(optimizer = lbfgs)", status=3)
        self.assertLess(read_csv(self.read("problem.run/history.csv"))["loss"][-1], 1e-12)
        self.assertEqual(summary["status"], "unsatisfied")

    def test_a_generous_scale_does_not_make_a_term_hold(self):
        # The first problem leaves a scale near 100; the second has a solution of size 1, and misses by 1.
        self.train(POISSON.replace("pi^2*", "1000*") + "train penalty(steps = 0)", name="large")
        text = POISSON + "constraint pin: u = 2 where x = 0.5 with weight = 1e-9\ntrain penalty(optimizer = lbfgs, steps = 300)"
        pin = self.train(text, "--init", "large.run")["terms"][2]
        self.assertAlmostEqual(pin["rms"], 1, 2)
        self.assertFalse(pin["holds"])

    def test_integrals_with_too_few_nodes_are_named(self):
        rough, fine = "integral(u*sin(30*x), x, 0, 1, nodes = 4)", "integral(u, x, 0, 1)"
        terms = f"output rough = {rough}, fine = {fine}\nconstraint moment: {rough} = 0\nconstraint area: {fine} = 1\n"
        summary = self.train(POISSON + terms + "train penalty(steps = 5)")
        self.assertEqual(set(summary["coarse_integrals"]), {"rough", "moment"})

    def test_divergence_keeps_the_last_good_weights(self):
        text = "unknown a = 1\nspace x in [0, 1]\nminimize sqrt(a)\ntrain penalty(optimizer = sgd, rate = 0.1)"
        summary = self.train(text, status=3)
        self.assertEqual(summary["status"], "diverged")
        self.assertTrue(0 < summary["unknowns"]["a"] < 1)

    def test_a_term_that_starts_infinite_is_located(self):
        self.write("problem.pde", POISSON.replace("boundary u = 0", "boundary u = log(x)"))
        result = self.pdec("run", "problem.pde", status=1)
        self.assertRegex(result.stderr, r"(?s)x = 0\b.*problem.pde:5:|problem.pde:5:.*x = 0\b")
        self.assertFalse((self.folder / "problem.run").exists())
