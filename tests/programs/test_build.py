"""`pdec build`, and the trainers that it writes."""

import hashlib
import os
import platform
import re
import shutil
import stat
import unittest

from support import PDEC, ROOT, ProgramTest, class_scratch

# Something of every kind that a trainer has to carry.
PROGRAM = """
const k = 2, tilt = k/4, xi = [0.3, -0.2], terms = 2
space x in [0, 1], y in [0, 1]
time t in [0, 1]
let notch = polygon([[0.8, 0.8], [1.2, 0.8], [1.2, 1.2], [0.8, 1.2]])
domain notch >= 0
field K(x, y) = "perm" from "tables/field.csv"
unknown s = [0.5, 1] in [0, 4]
network [u, v](x, y, t) = mlp(layers = [5, 4], activation = swish)
network w(x)
equation flow: u_t = k*div(K*grad(u)) + s[1]*kle(xi, length = 1) + sum(sin(n*x), n, 1, terms)
equation v = u(x, y, t/2) + w*s[2]
initial u = tilt*x
boundary u = 0 where x = 0
boundary dn(u) = 0 otherwise
constraint 0 <= v <= 3
data u = "head" from "wells.csv" where "head" > 0
minimize w^2
reference w = x
output u, total = integral(w, x, 0, 1)
train penalty(steps = 2, batch = 32)
train tanabe(steps = 1, batch = 32)
"""
FIELD = "x,y,perm\n" + "".join(f"{x},{y},{1 + x * y + x}\n" for x in (0, 0.5, 1) for y in (0, 0.5, 1))
WELLS = "x,y,t,head\n0.2,0.3,0.5,0.1\n0.6,0.1,0.9,0.3\n0.4,0.7,0.2,-1\n"
OTHER_WELLS = "x,y,t,head\n0.5,0.5,0.5,0.7\n"

SMALL = "const k = 1\nspace x in [0, 1]\nnetwork u(x) = mlp(layers = [4])\nequation u_x = k*u\nboundary u(0) = 1\n"
QUICK = ("--method", "penalty", "--steps", 2, "--batch", 32)

WITHOUT = {"avx2": "-AVX512F", "sse2": "-AVX512F,-AVX2"}
on_x86 = unittest.skipUnless(platform.machine() == "x86_64", "other architectures have one instruction set")


def narrowed(isa):
    """An environment in which the processor seems to end at this instruction set."""
    return {"GLIBC_TUNABLES": f"glibc.cpu.hwcaps={WITHOUT[isa]}"}


def write_program(scratch, folder):
    scratch.write(f"{folder}/aquifer.pde", PROGRAM)
    scratch.write(f"{folder}/tables/field.csv", FIELD)
    scratch.write(f"{folder}/wells.csv", WELLS)


def run_in_memory(scratch, *arguments, env=None):
    """`pdec run`, without the time that its report would take."""
    return scratch.pdec("run", *arguments, env={"PATH": "", **(env or {})})


def bits(scratch, run):
    files = (scratch.folder / run / name for name in ("model.safetensors", "solution.csv"))
    return [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]


class Trainer(ProgramTest):
    @classmethod
    def setUpClass(cls):
        home = class_scratch(cls)
        write_program(home, "source")
        home.pdec("build", "source/aquifer.pde")
        shutil.rmtree(home.folder / "source")
        cls.trainer = home.folder / "aquifer"

    def assert_same_bits(self, *options, env=None):
        write_program(self, "elsewhere")
        run_in_memory(self, "elsewhere/aquifer.pde", "--out", "expected.run", *options, env=env)
        self.execute(self.trainer, *options, env=env)
        self.assertEqual(bits(self, "aquifer.run"), bits(self, "expected.run"))
        for part in ("terms", "unknowns", "outputs", "references"):
            self.assertEqual(self.summary("aquifer.run")[part], self.summary("expected.run")[part])

    def test_it_gives_the_bits_of_run(self):
        self.assert_same_bits("--threads", 2)

    def test_it_takes_the_options_of_run(self):
        self.write("site.csv", OTHER_WELLS)
        self.assert_same_bits(
            *("--set", "k=3", "--set", "xi=[1, 0.5]", "--file", "wells.csv=site.csv", "--seed", 7),
            *("--method", "dual", "--steps", 3, "--batch", 32),
        )
        self.assertEqual(self.evaluate("aquifer.run", "tilt", "--at", "x=0,y=0,t=0")["tilt"], [0.75])

    @on_x86
    def test_it_picks_the_code_that_the_processor_runs(self):
        self.assertIn("runs sse2.", self.execute(self.trainer, "--help", env=narrowed("sse2")).stdout)
        self.assertNotIn("runs avx512", self.execute(self.trainer, "--help", env=narrowed("avx2")).stdout)
        for isa in WITHOUT:
            with self.subTest(isa):
                self.assert_same_bits(*QUICK, env=narrowed(isa))

    @on_x86
    def test_openblas_is_held_to_what_the_processor_runs(self):
        """Were the variable followed, the solver's sums would round otherwise or meet an illegal instruction."""
        for core in ("Prescott", "SkylakeX"):
            self.execute(self.trainer, "--out", core, env={**narrowed("sse2"), "OPENBLAS_CORETYPE": core})
        self.assertEqual(bits(self, "SkylakeX"), bits(self, "Prescott"))

    def test_it_resumes_what_run_began(self):
        write_program(self, ".")
        options = ("--method", "penalty", "--batch", 32, "--steps")
        run_in_memory(self, "aquifer.pde", *options, 2)
        self.execute(self.trainer, "--resume", *options, 4)
        self.execute(self.trainer, "--out", "unbroken.run", *options, 4)
        self.assertEqual(bits(self, "aquifer.run"), bits(self, "unbroken.run"))

    def test_its_help_names_what_can_be_changed(self):
        text = self.execute(self.trainer, "--help").stdout
        for part in ("aquifer.pde", "tilt = 0.5\n", "xi = [0.3, -0.2]", "terms = 2 (fixed", "wells.csv", "--method"):
            self.assertIn(part, text)

    def test_it_refuses_a_constant_that_shapes_the_code(self):
        self.assertIn("build the trainer again", self.execute(self.trainer, "--set", "terms=3", status=2).stderr)
        self.assertEqual(os.listdir(self.folder), [])

    def test_it_needs_glibc_alone(self):
        if "libasan" in self.execute("ldd", PDEC).stdout:
            self.skipTest("the sanitizers bring libraries of their own")
        needed = set(re.findall(r"(\S+)\.so\S* =>", self.execute("ldd", self.trainer).stdout))
        self.assertEqual(needed - {"libm", "libmvec"}, {"libc"})
        content = self.trainer.read_bytes()
        for message in (b"Fortran runtime error", b"quadmath"):
            self.assertFalse(message in content, message)

    def test_a_second_build_gives_the_same_bytes(self):
        """So no address and no scrap of the compiler's memory is in it, nor the folder that it was built in."""
        write_program(self, "other")
        shutil.copy(PDEC, self.folder / "again")
        self.pdec("build", self.folder / "other/aquifer.pde", "-o", "again")
        self.assertTrue((self.folder / "again").read_bytes() == self.trainer.read_bytes())
        self.assertEqual(sorted(os.listdir(self.folder)), ["again", "other"])


class Build(ProgramTest):
    def test_its_options_are_built_in_and_odd_names_stay_text(self):
        name, table, trainer = "@a $(b) `c`; \\.pde", "-x; \\n'.csv", "-Wl,o \"$(touch x)\" @%s"
        self.write(name, f'{SMALL}data u from "{table}"\n')
        self.write("site.csv", "x,u\n0.5,2\n")
        options = ("--set", "k=pi/2", "--precision", "f32", f"--file={table}=site.csv")
        self.pdec("build", name, f"--out={trainer}", "--cpu", "native,baseline", *options)
        self.assertEqual(set(os.listdir(self.folder)), {name, trainer, "site.csv"})
        run_in_memory(self, name, "--out", "expected.run", *options, *QUICK)
        os.remove(self.folder / "site.csv")
        self.execute(self.folder / trainer, "--out", "got.run", *QUICK)
        self.assertEqual(bits(self, "got.run"), bits(self, "expected.run"))
        self.pdec("plot", "got.run")
        self.assertIn("u_x = k*u", self.read("got.run/report.html"))

    @on_x86
    def test_a_trainer_says_so_where_its_code_cannot_run(self):
        self.write("small.pde", SMALL)
        self.pdec("build", "small.pde", "--cpu", "avx512", "--cpu", "avx2")
        message = self.execute("./small", status=1, env=narrowed("sse2")).stderr
        self.assertIn("holds code for avx512, avx2, which this processor cannot run", message)
        self.assertIn("--cpu sse2", message)
        self.assertIn("--steps", self.execute("./small", "--help", env=narrowed("sse2")).stdout)

    def test_an_unknown_processor_is_refused(self):
        self.write("small.pde", SMALL)
        for name in ("pentium", "native,", "neon" if platform.machine() == "x86_64" else "avx2"):
            self.assertIn("--cpu takes", self.pdec("build", "small.pde", "--cpu", name, status=2).stderr)

    def test_nothing_but_an_executable_is_replaced(self):
        write_program(self, ".")
        self.write("bare", SMALL)
        os.symlink("aquifer.pde", self.folder / "link")
        os.mkfifo(self.folder / "pipe")
        for target in ("aquifer.pde", "wells.csv", "link", "pipe", "tables"):
            self.assertIn("replaces only", self.pdec("build", "aquifer.pde", "-o", target, status=1).stderr)
        self.assertIn("replaces only", self.pdec("build", "bare", status=1).stderr)
        self.assertEqual([self.read(name) for name in ("link", "wells.csv", "bare")], [PROGRAM, WELLS, SMALL])
        self.assertTrue(stat.S_ISFIFO((self.folder / "pipe").stat().st_mode))

    def test_a_mistake_is_reported_when_building_and_spares_the_old_trainer(self):
        self.write("rows.csv", "x,v\n0.5,1\n")
        old = self.write("trainer", b"\x7fELF old")
        mistakes = {
            "equation u_y = 0": "u_y",
            'data u from "absent.csv"': "absent.csv",
            'data u = "head" from "rows.csv"': "head",
            "equation u = 0 where x > 2": "no points",
            "equation u = log(x - 2)": "not a number",
            "train dual(rate = -1)": "rate",
        }
        for statement, word in mistakes.items():
            self.write("small.pde", SMALL + statement)
            self.assertIn(word, self.pdec("build", "small.pde", "-o", "trainer", status=1).stderr)
        self.assertEqual(old.read_bytes(), b"\x7fELF old")

    def test_a_folder_that_does_not_exist_is_named(self):
        self.write("small.pde", SMALL)
        self.assertIn("cannot write absent/a", self.pdec("build", "small.pde", "-o", "absent/a", status=1).stderr)


class Image(unittest.TestCase):
    def test_every_pointer_of_the_program_is_copied(self):
        """A pointer that is not listed would lead a trainer into the memory of the compiler that built it."""
        runtime = ROOT / "runtime"
        headers = (runtime / "include/pdec/program.h", runtime / "trainer/trainer.h", runtime / "points/instance.h")
        text = re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in headers), flags=re.S)
        structs = {name: body for body, name in re.findall(r"typedef struct \{([^}]*)\} (\w+);", text)}
        reached = ["PdecTrainer"]
        for name in reached:
            reached += set(re.findall(r"\w+", structs[name])) & structs.keys() - set(reached)
        declared = {(name, field) for name in reached for field in re.findall(r"\*(\w+)[,;\[]", structs[name])}

        image = (ROOT / "compiler/trainer/image.c").read_text()
        listed = set(re.findall(r"(?:TEXT|ARRAY|POINTER|PER_COORDINATE)\((Pdec\w+),\s*(\w+)", image))
        listed |= {(name, f"{part}s") for name, part in re.findall(r"PART\((Pdec\w+), (\w+)", image)}
        self.assertIn(("PdecKernel", "reads_output"), declared)
        self.assertEqual(declared, listed)
