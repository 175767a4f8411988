"""The short forms of the experiments in examples/papers, and the classical solver that gives the aquifer's heads."""

import csv
import io
import math
import sys
import unittest

from support import PDEC, ROOT, ProgramTest, class_scratch

PAPERS = ROOT / "examples" / "papers"
sys.path.append(str(PAPERS))

import heads  # noqa: E402


class Heads(unittest.TestCase):
    def test_a_uniform_aquifer_follows_its_fourier_series(self):
        frames = list(heads.solve([[1.0] * 51] * 3))
        for period in (0, 17, 49):
            decay = (math.pi / heads.SIDE) ** 2 * (period + 1) * heads.PERIOD / heads.STORAGE
            for node, head in enumerate(frames[period][1]):
                s = node / 50
                waves = sum(math.sin(n * math.pi * s) * math.exp(-n * n * decay) / n for n in range(1, 99))
                self.assertAlmostEqual(head, 1 - s - 2 / math.pi * waves, delta=5e-3 if period == 0 else 3e-4)

    def test_a_channel_feeds_its_banks(self):
        """Far along a fast row, a slow neighbour gets its water from the side alone."""
        grid = next(heads.solve([[1000.0 if y == 5 else 1.0] * 11 for y in range(11)]))
        self.assertGreater(grid[4][5], 1000 * grid[0][5])
        self.assertAlmostEqual(grid[4][5], grid[6][5], 12)


class Reproduction:
    """Runs all of a script's experiments once, in their short form."""

    @classmethod
    def setUpClass(cls):
        cls.scratch = class_scratch(cls)
        cls.printed = cls.reproduce().stdout

    @classmethod
    def reproduce(cls, *experiment):
        options = "--short", "--pdec", PDEC, "--out", "."
        return cls.scratch.execute(sys.executable, "-B", PAPERS / cls.SCRIPT, *experiment, *options)

    def table(self, name):
        return list(csv.DictReader(io.StringIO(self.scratch.read(f"short/{name}.csv"))))

    def test_pictures_are_drawn(self):
        for name in self.PICTURES:
            self.assertGreater((self.scratch.folder / f"short/{name}.png").stat().st_size, 5000, name)


class Rong(Reproduction, unittest.TestCase):
    SCRIPT = "rong.py"
    PICTURES = ["rong-training", "rong-maps", "rong-sections"]

    def test_each_method_predicts_the_future(self):
        rows = self.table("noise") + self.table("default")
        self.assertEqual(len(rows), 4)
        for row in rows:
            self.assertGreater(float(row["Median R²"]), 0.75, row)

    def test_stopping_and_resuming_changes_nothing(self):
        self.assertEqual(self.table("epochs")[-1]["Median R²"], self.table("noise")[0]["Median R²"])

    def test_the_flow_gains_the_most_weight(self):
        (row,) = self.table("multipliers")
        self.assertTrue(float(row["λ flow"]) > 2 * max(float(row["λ lower"]), float(row["λ upper"])) >= 2)
        self.assertNotIn(row["R², fixed"], [other["Median R²"] for other in self.table("noise")])
        self.assertGreater(float(row["R², fixed"]), 0.9)

    def test_the_window_rule_ends_training(self):
        self.assertTrue(10 < int(self.table("window")[0]["Epochs"]) < 1000)

    def test_finished_runs_are_reused(self):
        again = self.reproduce("noise")
        self.assertEqual(again.stderr, "")
        self.assertIn(again.stdout, self.printed)


class Jergensen(Reproduction, unittest.TestCase):
    SCRIPT = "jergensen.py"
    PICTURES = ["jergensen-training", "jergensen-wave", "jergensen-projection"]

    def test_each_method_learns_and_constraints_lessen_the_violation(self):
        rows = {row["Method"]: row for row in self.table("training")}
        for method, row in rows.items():
            self.assertLess(float(row["Family L2"]), 0.5, method)
        violation = {method: float(row["Violation rms"]) for method, row in rows.items()}
        self.assertLess(violation["soft"], violation["unconstrained"] / 2)

    def test_projection_keeps_the_amplitude(self):
        before, adam, newton = self.table("projection")
        self.assertLess(float(adam["Violation"]), float(before["Violation"]) / 2)
        self.assertLess(float(newton["Violation"]), float(before["Violation"]) / 100)
        for after in adam, newton:
            self.assertAlmostEqual(float(after["Amplitude"]), float(before["Amplitude"]), delta=0.05)
            self.assertGreater(float(after["Distance"]), 0)

    def test_the_timed_case_has_the_stated_size(self):
        (row,) = self.table("cost")
        self.assertEqual([row["Weights"], row["Batch"], row["Constraints"]], ["662", "100", "2"])


class Misuse(ProgramTest):
    def test_a_missing_command_is_named(self):
        result = self.execute(sys.executable, "-B", PAPERS / "rong.py", "--pdec", "no-pdec", status=2)
        self.assertIn("cannot run `no-pdec`", result.stderr)
        self.assertEqual(list(self.folder.iterdir()), [])
