"""Constructs whose meaning needs the runtime, and the commands that show a program."""

import math
import unittest

from support import ProgramTest

BURGERS = """const nu = 0.01/pi
space x in [-1, 1]
time t in [0, 1]
network u(x, t)
equation flow: u_t + u*u_x = nu*u_xx
initial u = -sin(pi*x)
boundary u = 0
"""


def kle_factors(c, low, size, at, count):
    """Each eigenvalue on one side, and its eigenfunction at a point. Root i lies between i and i + 1 half waves."""
    for i in range(count):
        a, b = (i + 1e-9) * math.pi / size, (i + 1) * math.pi / size
        for _ in range(80):
            w = (a + b) / 2
            miss = (c * c * w * w - 1) * math.sin(w * size) - 2 * c * w * math.cos(w * size)
            a, b = (w, b) if miss * (-1) ** i < 0 else (a, w)
        spread, s = c * c * w * w + 1, at - low
        yield 2 * c / spread, (c * w * math.cos(w * s) + math.sin(w * s)) / math.sqrt(spread * size / 2 + c)


class Meaning(ProgramTest):
    def test_kle_is_its_series_on_an_oblong_box(self):
        xi = [0.7, -1.1, 0.4, 2.0, -0.3, 0.9, 1.3]
        summary = self.train(
            f"const xi = {xi}\nspace x in [1, 4], y in [-1, 1]\nnetwork u(x, y)\nequation u = 0\n"
            "let Z(x, y) = kle(xi, length = 1.5, variance = 2)\noutput z = Z(1.7, 0.4)",
            "--steps",
            0,
        )
        modes = [(a * b, f * g) for a, f in kle_factors(1.5, 1, 3, 1.7, 7) for b, g in kle_factors(1.5, -1, 2, 0.4, 7)]
        modes.sort(key=lambda mode: -mode[0])
        expected = sum(k * math.sqrt(2 * eigenvalue) * shape for k, (eigenvalue, shape) in zip(xi, modes))
        self.assertAlmostEqual(summary["outputs"]["z"], expected, delta=1e-12)

    def test_a_file_from_a_word_processor_is_the_same_problem(self):
        pasted = "\ufeff" + BURGERS.replace(" ", "\u00a0").replace("\n", "\r\n").replace("-", "−").replace("pi", "π")
        self.assertEqual(self.check(pasted).stdout, self.check(BURGERS).stdout)


class Showing(ProgramTest):
    def test_check_prints_terms_with_place_points_and_streams(self):
        listing = self.check(BURGERS, "--set", "nu=1/4").stdout
        self.assertIn("const nu = 0.25\n", listing)
        self.assertIn(
            "equation flow\n  u_t + u*u_x - nu*u_xx = 0\n  place:   the domain\n"
            "  points:  drawn in 2 dimensions, from a measure of 2\n  streams: u: 3 streams",
            listing,
        )

    def test_check_finds_a_mistake_in_train_and_a_missing_table(self):
        self.assertIn("stepz", self.check(BURGERS + "train dual(stepz = 3)", status=1).stderr)
        self.assertIn("absent.csv", self.check(BURGERS + 'reference u from "absent.csv"', status=1).stderr)

    def test_emit_prints_each_stage(self):
        self.write("burgers.pde", BURGERS)
        expected = {
            "ast": "(boundary (= u 0))",
            "residuals": "u + sin(pi*x) = 0",
            "streams": "flow: u: 3 streams",
            "llvm": "define ",
            "asm": "pdec_code:",
        }
        for stage, text in expected.items():
            with self.subTest(stage):
                self.assertIn(text, self.pdec("emit", "burgers.pde", "--stage", stage).stdout)
        self.pdec("emit", "burgers.pde", "--stage", "tree", status=2)


if __name__ == "__main__":
    unittest.main()
