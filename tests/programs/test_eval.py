"""`pdec eval`: any expression of a finished run, at points of the user's choice."""

import math
import shutil
import unittest

from support import class_scratch, read_csv

HEAT = """
const k = 1
space x in [0, 2]
time t in [0, 1]
network u(x, t) = mlp(layers = [8])
unknown a = 0.25
field g(x) from "g.csv" with interpolation = linear
equation u_t = k*u_xx + a*g
initial u = sin(pi*x)
boundary u = 0
data u from "seen.csv"
output u, flux = -k*u_x
"""

RING = """
space x in [-1, 1], y in [-1, 1]
domain x^2 + y^2 >= 0.25
network u(x, y) = mlp(layers = [8])
equation laplacian(u) = 0
boundary u = x
"""


class EvalTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.scratch = scratch = class_scratch(cls)
        sources = [scratch.write("g.csv", "x,g\n0,0\n1,10\n2,40\n"), scratch.write("seen.csv", "x,t,u\n1,0.5,0\n")]
        cls.summary = scratch.train(HEAT, "--method", "penalty", "--steps", 5, "--set", "k=3")
        scratch.train(RING, "--method", "penalty", "--steps", 1, name="ring")
        # All that follows must work from the folder alone, wherever it is.
        for path in [*sources, scratch.folder / "problem.pde"]:
            path.unlink()
        shutil.move(scratch.folder / "problem.run", scratch.folder / "moved é")

    def evaluate(self, *arguments):
        return self.scratch.evaluate("moved é", *arguments)

    def test_the_default_is_the_stored_solution(self):
        table = self.evaluate()
        self.assertEqual(list(table), ["x", "t", "u", "flux"])
        self.assertEqual(table, read_csv(self.scratch.read("moved é/solution.csv")))

    def test_a_grid_spans_what_is_not_fixed(self):
        table = self.evaluate("x + 10*t", "--grid", "3,2")
        self.assertEqual(table, {"x": [0, 1, 2] * 2, "t": [0, 0, 0, 1, 1, 1], "x + 10*t": [0, 1, 2, 10, 11, 12]})
        table = self.evaluate("x + 10*t", "--at", "t=0.5", "--grid", 2)
        self.assertEqual(table, {"x": [0, 2], "t": [0.5, 0.5], "x + 10*t": [5, 7]})
        self.assertEqual(list(self.evaluate("u(1, t)", "--grid", 4)), ["t", "u(1, t)"])

    def test_constants_unknowns_and_fields_are_those_of_the_run(self):
        table = self.evaluate("k", "a", "g", "--at", "x=1.5")
        self.assertEqual(table["k"], [3])
        self.assertAlmostEqual(table["a"][0], self.summary["unknowns"]["a"], delta=1e-15)
        self.assertAlmostEqual(table["g"][0], 25, delta=1e-13)

    def test_derivatives_match_differences(self):
        step = 1e-4
        self.scratch.write("p.csv", "t,note,x\n" + "".join(f"0.3,here,{0.7 + i * step!r}\n" for i in (-1, 0, 1)))
        table = self.evaluate("u", "-u_x", "[u_xx, flux]", "--points", "p.csv")
        before, middle, after = table["u"]
        slope = (after - before) / (2 * step)
        self.assertAlmostEqual(table["(-u_x)"][1], -slope, delta=1e-6)
        self.assertAlmostEqual(table["u_xx"][1], (after - 2 * middle + before) / step**2, delta=1e-5)
        self.assertAlmostEqual(table["flux"][1], -3 * slope, delta=1e-5)

    def test_an_integral_follows_the_time(self):
        table = self.evaluate("integral(x*t over domain)", "--grid", 3)
        for t, value in zip(table["t"], table["integral(x*t over domain)"], strict=True):
            self.assertAlmostEqual(value, 2 * t, delta=1e-9)

    def test_a_point_outside_the_domain_is_nan(self):
        table = self.scratch.evaluate("ring.run", "--grid", 3)
        self.assertEqual([math.isnan(u) for u in table["u"]], [i == 4 for i in range(9)])
        self.scratch.write("q.csv", "x,y\n0,0\n1,1\n1.1,1\n0.353553,0.353553\n")
        result = self.scratch.pdec("eval", "ring.run", "--points", "q.csv")
        self.assertIn("2 of the 4 points lie outside the domain", result.stderr)
        values = read_csv(result.stdout)["u"]
        self.assertEqual(list(map(math.isnan, values)), [True, False, True, False])
        self.assertAlmostEqual(values[1], table["u"][8], delta=1e-14)

    def test_extrapolating_is_asked_for(self):
        self.scratch.write("far.csv", "x,t\n2.5,2\n")
        (value,) = self.evaluate("u", "--points", "far.csv", "--extrapolate")["u"]
        self.assertEqual(self.evaluate("u", "--at", "x=2.5,t=2", "--extrapolate")["u"], [value])
        self.assertEqual(self.evaluate("v = u(x + 2, 2*t)", "--at", "x=0.5,t=1", "--extrapolate")["v"], [value])

    def test_a_call_outside_the_domain_is_nan(self):
        for run, expression, axis, gaps in [
            ("moved é", "u(x + 1, 1)", "x", [1.5, 2]),
            ("moved é", "if(x <= 1, u(x + 1, 1), 0)", "x", []),
            ("moved é", "integral(u(x, t - 0.5) over domain)", "t", [0, 0.25]),
            ("moved é", "integral(u(1, s), s, t, t + 0.5)", "t", [0.75, 1]),
            ("moved é", "u(x + a/abs(a), 1)", "x", [1.5, 2]),
            ("ring.run", "u(0, y)", "y", [0]),
            ("ring.run", "u(0.8, y)", "y", []),
        ]:
            with self.subTest(expression):
                result = self.scratch.pdec("eval", run, f"v = {expression}", "--grid", 5)
                table = read_csv(result.stdout)
                self.assertEqual(list(table), [axis, "v"])
                self.assertEqual([at for at, v in zip(table[axis], table["v"]) if math.isnan(v)], gaps)
                self.assertEqual("`v` is nan where it calls a network outside" in result.stderr, bool(gaps))

    def test_an_expression_without_any_value_is_refused(self):
        for words in [
            ["eval", "moved é", "u(x + 5, t)"],
            ["eval", "moved é", "u(x + 1, t)", "--at", "x=1.5"],
            ["plot", "moved é", "u(x + 5, t)"],
            ["export", "moved é", "u(x + 5, t)", "-o", "u.c"],
            ["eval", "ring.run", "u(0, 0)"],
            ["eval", "ring.run", "integral(u(s, 0), s, -1, 1)"],
            ["eval", "ring.run", "integral(u(x/2, y) over domain)"],
        ]:
            with self.subTest(words):
                result = self.scratch.pdec(*words, status=1)
                self.assertIn("calls a network outside the domain", result.stderr)
                self.assertEqual(result.stdout, "")
        result = self.scratch.pdec("repl", "ring.pde", stdin="init ring.run\nu(0.5, 0) - u(0.5, 0)/2\nu(0, 0)\n", status=1)
        self.assertEqual(len(result.stdout.splitlines()), 1)
        self.assertIn("`u(0, 0)` calls a network outside the domain", result.stderr)

    def test_a_built_in_condition_may_call_its_network_beyond_the_domain(self):
        text = RING.replace("network u(x, y) = mlp(layers = [8])", "network N(x, y)\nlet u(x, y) = N - N(0, 0)")
        summary = self.scratch.train(text + "output rim = u(1, 0)", "--method", "penalty", "--steps", 1, name="tied")
        self.assertEqual(self.scratch.evaluate("tied.run", "u", "--at", "x=1,y=0")["u"], [summary["outputs"]["rim"]])

    def test_at_takes_expressions_of_constants(self):
        self.assertEqual(self.evaluate("x", "--at", "x=min(k, 4)/2, t=pi/4"), {"x": [1.5], "t": [math.pi / 4]})

    def test_a_program_without_networks_has_no_default(self):
        self.scratch.train("unknown a = 1 equation a^2 = 2", name="root")
        self.assertAlmostEqual(self.scratch.evaluate("root.run", "a")["a"][0], math.sqrt(2), delta=1e-6)
        self.assertIn("the program has no outputs", self.scratch.pdec("eval", "root.run", status=1).stderr)

    def test_mistakes_are_named(self):
        self.scratch.write("lacking.csv", "x\n1\n")
        for arguments, status, message in [
            (["u_y"], 1, "u_y"),
            (["--at", "z=1"], 2, "there is no coordinate `z`"),
            (["--at", "t=2"], 2, "t = 2 is outside its range, [0, 1]"),
            (["--at", "t=soon"], 2, "--at needs a number for `t`"),
            (["--at", "t=x"], 2, "--at needs a number for `t`"),
            (["--at", "t=0,t=1"], 2, "fixes `t` twice"),
            (["--grid", "3,4,5"], 2, "the coordinates to span are: x, t"),
            (["--grid", "0"], 2, "--grid takes a whole number"),
            (["--grid", "1e6"], 2, "a grid has at most"),
            (["--grid", 3, "--points", "lacking.csv"], 2, "both say where"),
            (["--points", "lacking.csv"], 1, "lacking.csv"),
        ]:
            with self.subTest(arguments):
                result = self.scratch.pdec("eval", "moved é", *arguments, status=status)
                self.assertIn(message, result.stderr)
                self.assertEqual(result.stdout, "")
        self.assertIn("nowhere", self.scratch.pdec("eval", "nowhere", status=1).stderr)
