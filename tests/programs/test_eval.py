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

    def test_a_hole_is_nan_on_a_grid_and_a_warning_for_given_points(self):
        table = self.scratch.evaluate("ring.run", "--grid", 3)
        self.assertEqual([math.isnan(u) for u in table["u"]], [i == 4 for i in range(9)])
        self.scratch.write("q.csv", "x,y\n0,0\n1,1\n")
        result = self.scratch.pdec("eval", "ring.run", "--points", "q.csv")
        self.assertIn("1 of the 2 points lie outside the domain", result.stderr)
        self.assertAlmostEqual(read_csv(result.stdout)["u"][1], table["u"][8], delta=1e-14)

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
