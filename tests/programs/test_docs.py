"""Each block marked `pde` in the manual is a whole program. A block marked `csv NAME` is a table that they may read."""

import re
import unittest

from support import ROOT, ProgramTest

BLOCK = re.compile(r"^```(pde|csv (\S+))\n(.*?)^```", re.MULTILINE | re.DOTALL)


class Manual(ProgramTest):
    def test_each_program_checks_without_a_message(self):
        checked = 0
        for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]):
            blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
            for _, table, text in blocks:
                if table:
                    self.write(table, text)
            for _, table, text in blocks:
                if not table:
                    with self.subTest(page=page.name, program=text):
                        self.assertEqual(self.check(text).stderr, "")
                    checked += 1
        self.assertGreater(checked, 10)


if __name__ == "__main__":
    unittest.main()
