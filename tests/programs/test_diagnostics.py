"""The full text of each message about a program or its tables.

A file in diagnostics/ holds cases: `=== title`, a program, `---`, and what `pdec check` must print on standard error.
Options may end the title. After the program, `+++ NAME` starts another file. `<<N TEXT>>` stands for N copies of TEXT,
with `@` counting from 1, `@-` from 0, `\\n` for a line break and `\\xHH` for a byte.
"""

import re
import resource
import shlex
import unittest
from pathlib import Path

from support import ProgramTest

LINE = "space x in [0, 1]\nnetwork u(x)\n"


def repeat(match: re.Match[bytes]) -> bytes:
    text = re.sub(rb"\\x(..)", lambda byte: bytes([int(byte[1], 16)]), match[2]).replace(b"\\n", b"\n")
    return b"".join(text.replace(b"@-", b"%d" % i).replace(b"@", b"%d" % (i + 1)) for i in range(int(match[1])))


class Messages(ProgramTest):
    def check_case(self, title, texts, expected):
        parts = ["problem.pde", *re.split(r"^\+\+\+ (.*)\n", texts, flags=re.MULTILINE)]
        for name, text in zip(parts[::2], parts[1::2], strict=True):
            self.write(name, re.sub(rb"<<(\d+) (.*?)>>", repeat, text.encode()))
        options = shlex.split(title[title.find(" --") :]) if " --" in title else []
        status = 0 if "error: " not in expected else 2 if options else 1
        self.assertEqual(self.pdec("check", "problem.pde", *options, status=status).stderr.strip(), expected.strip())

    def test_each_case_prints_its_message(self):
        files = sorted((Path(__file__).parent / "diagnostics").glob("*.txt"))
        self.assertTrue(files)
        for file in files:
            for case in re.split(r"^=== ", file.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
                title, rest = case.split("\n", 1)
                with self.subTest(title):
                    self.check_case(title, *rest.split("---\n", 1))
        # No refusal, those of limits.txt above all, may take gigabytes first.
        self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, 2 << 20)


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

    def test_coordinates_may_stand_in_for_each_other(self):
        head = "space x in [0, 1] periodic, y in [0, 1] periodic\ntime t in [0, 1]\nnetwork u(x, y, t)\nlet g(x) = x^2\n"
        self.assert_quiet(head + "equation u = u(y, x, t) + u(t, y, t) + g(t)\noutput u = u")

    def test_tied_ends_cover_both(self):
        self.assert_quiet(LINE + "equation u_xx = u\nboundary u(0) = u(1)")

    def test_initial_conditions_may_be_built_in(self):
        self.assert_quiet("time t in [0, 1]\nnetwork N(t)\nlet y = 1 + t^2*N\nequation y_tt = -y")


if __name__ == "__main__":
    unittest.main()
