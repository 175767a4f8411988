"""The full text of each message about a program.

A file in diagnostics/ holds cases: `=== title`, a program, `---`, and what `pdec check` must print on standard error.
"""

import re
import unittest
from pathlib import Path

from support import ProgramTest

LINE = "space x in [0, 1]\nnetwork u(x)\n"


class Messages(ProgramTest):
    def test_each_case_prints_its_message(self):
        files = sorted((Path(__file__).parent / "diagnostics").glob("*.txt"))
        self.assertTrue(files)
        for file in files:
            for case in re.split(r"^=== ", file.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
                title, rest = case.split("\n", 1)
                program, expected = rest.split("---\n", 1)
                with self.subTest(title):
                    result = self.check(program, status=1 if "error: " in expected else 0)
                    self.assertEqual(result.stderr.strip(), expected.strip())

    def test_a_setting_names_its_mistake(self):
        program = "const kappa = 1\n" + LINE + "equation u = kappa"
        self.assertIn("did you mean `kappa`?", self.check(program, "--set", "kapa=2", status=2).stderr)
        self.assertIn("found a vector of 2", self.check(program, "--set", "kappa=[1,2]", status=2).stderr)

    def test_another_encoding_is_named(self):
        self.write("latin.pde", "const é = 1".encode("latin-1"))
        self.assertIn("save the file as UTF-8", self.pdec("check", "latin.pde", status=1).stderr)


class Limits(ProgramTest):
    def assert_refused(self, text, words):
        self.assertIn(words, self.check(text, status=1).stderr)

    def test_nesting(self):
        self.assert_refused("const a = " + "(" * 100000 + "1" + ")" * 100000, "nests too deeply")
        self.assert_refused("const a = 1" + "+1" * 100000, "nests more than 1000 deep")

    def test_functions_that_double_their_work(self):
        lets = "".join(f"let f{i + 1}(s) = f{i}(s) + f{i}(s + 1)\n" for i in range(60))
        self.assert_refused(LINE + "let f0(s) = sin(s)\n" + lets + "equation u = f60(x)", "grows too large")

    def test_a_long_chain_of_calls(self):
        lets = "".join(f"let f{i + 1}(s) = {'-' * 900}f{i}(s)\n" for i in range(20))
        self.assert_refused(LINE + "let f0(s) = s\n" + lets + "equation u = f20(x)", "grows too large")

    def test_file_size(self):
        self.assert_refused("# padding\n" * 500000, "longer than 4 MiB")


class NoFalseAlarms(ProgramTest):
    def assert_quiet(self, text):
        self.assertEqual(self.check(text).stderr, "")

    def test_a_continuous_switch_may_be_differentiated(self):
        self.assert_quiet(LINE + "equation div((1 + if(x < 0.5, 0, x - 0.5))*grad(u)) = diff(abs(x - 0.3)^3, x, 2)\nboundary u = x")

    def test_a_jump_outside_the_place_is_harmless(self):
        jump = "let k = if(x < 0.5, 1, 10)\nboundary u = x\n"
        self.assert_quiet(LINE + jump + "equation div(k*grad(u)) = 0 where x < 0.4 or x > 0.6")

    def test_a_jump_along_the_boundary_is_not_crossed_by_its_normal(self):
        self.assert_quiet(
            "space x in [0, 1], y in [0, 1]\nnetwork [a, b](x, y)\n"
            "equation laplacian([a, b]) = 0\nboundary dn(if(y < 0.5, a, b)) = 0"
        )

    def test_a_guarded_delay_stays_in_range(self):
        self.assert_quiet("time t in [0, 2]\nnetwork y(t)\nequation y_t = -if(t < 1, 1, y(t - 1))\ninitial y = 1")

    def test_a_guarded_delay_may_be_integrated(self):
        head = "space x in [0, 1] periodic\ntime t in [0, 2]\nnetwork u(x, t)\ninitial u = 1\n"
        self.assert_quiet(head + "equation u_t = if(t < 1, 0, integral(u(x, t - 1) over domain))")
        self.assert_quiet(head + "equation u_t = integral(u(x, t - 1) over domain) where t > 1")

    def test_tied_ends_cover_both(self):
        self.assert_quiet(LINE + "equation u_xx = u\nboundary u(0) = u(1)")

    def test_initial_conditions_may_be_built_in(self):
        self.assert_quiet("time t in [0, 1]\nnetwork N(t)\nlet y = 1 + t^2*N\nequation y_tt = -y")


if __name__ == "__main__":
    unittest.main()
