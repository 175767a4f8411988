"""What `cmake --install` puts into a prefix."""

import gzip
import json
import re
import shutil
import unittest

from support import PDEC, ProgramTest, class_scratch

COMPLETE = """
source "$1"; shift
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
_pdec "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
printf '%s\\n' "${COMPREPLY[@]}"
"""

SAMPLE = 'const data = 2.5e-3 # time\nequation u_x = sin(pi*data) where x > 0 from "a#b.csv"\n'


class Installed(ProgramTest):
    @classmethod
    def setUpClass(cls):
        home = class_scratch(cls)
        home.execute("cmake", "--install", PDEC.parent, "--prefix", home.folder / "first")
        cls.prefix = (home.folder / "first").rename(home.folder / "moved on")
        cls.command, cls.share = cls.prefix / "bin/pdec", cls.prefix / "share"

    def test_it_runs_and_builds_an_example(self):
        example, options = self.share / "pdec/examples/cooling.pde", ("--steps", 2, "--batch", 32)
        self.execute(self.command, "run", example, "--out", "a.run", *options)
        self.execute(self.command, "build", example, "--cpu", "native")
        self.execute("./cooling", "--out", "b.run", *options)
        self.assertEqual(self.summary("a.run")["terms"], self.summary("b.run")["terms"])

    def test_it_loads_the_libraries_that_it_was_built_with(self):
        def libraries(command):
            return re.findall(r"=> (\S+)", self.execute("ldd", command).stdout)

        self.assertEqual(libraries(self.command), libraries(PDEC))

    def test_the_man_page_has_every_option(self):
        page = gzip.decompress((self.share / "man/man1/pdec.1.gz").read_bytes()).decode().replace("\\-", "-")
        sections = dict(re.findall(r'^\.SS "pdec (\w+)(.*?)(?=^\.S[SH])', page, flags=re.S | re.M))
        self.assertEqual(list(sections), re.findall(r"^  (\w+) ", self.pdec("--help").stdout, flags=re.M))
        for name, section in sections.items():
            options = re.findall(r"^  (?:-., )?(--\S+)", self.pdec(name, "--help").stdout, flags=re.M)
            self.assertEqual(re.findall(r"^\.TP\n\.B (?:-., )?(--\S+)", section, flags=re.M), options)

    def test_bash_completes(self):
        for name in ("heat.pde", "heads.csv", "heat.run/summary.json"):
            self.write(name, "")
        cases = {
            "bu": ["build"],
            "run he": ["heat.pde", "heat.run"],
            "run --quiet hea": ["heat.pde", "heat.run"],
            "run --res": ["--resume"],
            "run --method p": ["penalty", "project"],
            "run --mode = r": ["reduced"],
            "run -o he": ["heat.run"],
            "eval he": ["heat.run"],
            "eval heat.run --points head": ["heads.csv"],
        }
        script = self.share / "bash-completion/completions/pdec"
        for line, expected in cases.items():
            offered = self.execute("bash", "-c", COMPLETE, "bash", script, self.command, *line.split()).stdout
            self.assertEqual(sorted(offered.split()), expected, line)

    @unittest.skipUnless(shutil.which("vim"), "needs Vim")
    def test_vim_colours_a_program(self):
        self.write("a.pde", SAMPLE)
        places = [[1, 1], [1, 7], [1, 18], [1, 23], [2, 1], [2, 16], [2, 20], [2, 29], [2, 49]]
        files = str(self.share / "vim/vimfiles").replace(" ", "\\ ")
        names = f"map({places}, 'synIDattr(synID(v:val[0], v:val[1], 1), \"name\")')"
        self.execute(
            *("vim", "-es", "-N", "-u", "NONE", "-i", "NONE", "--cmd", f"set runtimepath^={files}"),
            *("--cmd", "filetype plugin on | syntax on", "-c", f"call writefile({names}, 'names')", "-c", "q", "a.pde"),
        )
        kinds = ["Declaration", "", "Number", "Comment", "Term", "Function", "Constant", "Operator", "String"]
        self.assertEqual(self.read("names").replace("pde", "").splitlines(), kinds)

    def test_vs_code_knows_the_words_that_vim_knows(self):
        folder = self.share / "pdec/vscode"
        parts = json.loads((folder / "package.json").read_text())["contributes"]
        self.assertIn("comments", json.loads((folder / parts["languages"][0]["configuration"]).read_text()))
        patterns = json.loads((folder / parts["grammars"][0]["path"]).read_text())["patterns"]
        vim = (self.share / "vim/vimfiles/syntax/pde.vim").read_text()
        rules = re.findall(r"^syntax \w+ \w+ (.*?)(?: contains=.*)?$", vim, flags=re.M)

        def words(expressions):
            return set(re.findall(r"[a-z][a-z0-9]+", re.sub(r"\\(z?[a-z])", " ", " ".join(expressions))))

        self.assertEqual(words(re.compile(pattern["match"]).pattern for pattern in patterns), words(rules))
