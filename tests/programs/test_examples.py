"""Each program of the gallery, in a short form, against its known answer."""

from support import ROOT, ProgramTest

# The steps that it gets, and the relative error that each of its references must then be within.
EXPECTED = {
    "burgers": (190, 1e-2),
    "cooling": (170, 5e-3),
    "cylinder": (360, 1e-2),
    "ground_state": (120, 1e-5),
    "hollow_ball": (80, 1e-4),
    "melting": (170, 1e-4),
    "pellet": (170, 1e-3),
    "poisson": (165, 1e-5),
    "soliton": (200, 1e-3),
    "well": (230, 1e-3),
}


class Gallery(ProgramTest):
    def test_every_example_is_listed(self):
        self.assertEqual(sorted(EXPECTED), sorted(path.stem for path in (ROOT / "examples").glob("*.pde")))

    def test_examples_reach_their_answers(self):
        for name, (steps, error) in EXPECTED.items():
            with self.subTest(name):
                self.pdec("run", ROOT / "examples" / f"{name}.pde", "--steps", steps)
                references = self.summary(f"{name}.run")["references"]
                self.assertTrue(references)
                for reference in references:
                    self.assertLess(reference["relative_l2"], error, reference["name"])
