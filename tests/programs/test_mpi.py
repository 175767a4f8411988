"""`pdec build --mpi`: a job of several ranks does what one process does, and fails as one."""

import array
import os
import platform
import random
import resource
import signal
import subprocess
import unittest
from pathlib import Path

from cluster import ENVIRONMENT, mpirun
from support import PDEC, ProgramTest, class_scratch, read_csv

# A hole, hoisted values, a table, an integral in a term, an inequality, a system, an unknown, and terms of a single point.
# There are 594 weights, enough for ranks to share the factorisation.
PROGRAM = """
const xi = [0.3, -0.2]
space x in [0, 1], y in [0, 1]
domain (x - 0.25)^2 + (y - 0.3)^2 >= 0.01
unknown s = 0.5 in [0, 4]
network [u, v](x, y) = mlp(layers = [21, 22])
equation flow: [laplacian(u), v] = [kle(xi, length = 1) + s*sin(3*x)*exp(y), u_x]
boundary u = x*y
equation u(0.5, 0.5) = integral(u over domain)
constraint v <= 0.1
data u from "wells.csv"
reference u = x*y
output u, total = integral(v over domain)
"""
STAGES = [
    "penalty(optimizer = sgd",
    "penalty(optimizer = adam",
    "penalty(optimizer = lbfgs",
    "fit(optimizer = sgd",
    "dual(optimizer = sgd",
    "dual(optimizer = sgd, augmented = true",
    "tanabe(mode = pointwise, optimizer = sgd",
    "tanabe(mode = reduced, optimizer = sgd",
    "project(optimizer = adam",
]
EVERY_METHOD = PROGRAM + "".join(f"train {stage}, steps = 2, batch = 70)\n" for stage in STAGES)

ENERGY = """
const k = 1
space x in [0, 1]
network u(x) = mlp(layers = [8])
minimize k*u_x^2/2 - pi^2*sin(pi*x)*u
boundary u = 0
reference u = sin(pi*x)/k
"""
QUICK = ("--method", "penalty", "--batch", 40, "--quiet")
ENDLESS = ("--method", "penalty", "--batch", 40, "--steps", 10**9)

ENV = {
    **ENVIRONMENT,
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "ASAN_OPTIONS": "detect_leaks=0",  # Open MPI leaks, in modules that are gone by the time of the report
}
on_x86 = unittest.skipUnless(platform.machine() == "x86_64", "other architectures have one instruction set")


def wells(seed):
    draw = random.Random(seed).random
    return "x,y,u\n" + "".join(f"{draw()},{draw()},{draw()}\n" for _ in range(100))


def without(features):
    return ("env", f"GLIBC_TUNABLES=glibc.cpu.hwcaps={features}")


def ranks_of(launcher):
    """The ranks' processes, in the order in which they were started."""
    children = Path(f"/proc/{launcher.pid}/task/{launcher.pid}/children").read_text().split()
    return list(map(int, children))


class JobTest(ProgramTest):
    program = ""

    @classmethod
    def setUpClass(cls):
        cls.home = class_scratch(cls)
        cls.home.write("problem.pde", cls.program)
        cls.home.write("wells.csv", wells(0))
        cls.home.pdec("build", "problem.pde", "--mpi", "--cpu", "native,baseline")
        cls.trainer = cls.home.folder / "problem"

    def job(self, *groups, status=0):
        return self.execute(*mpirun(*groups), status=status, env=ENV)

    def on(self, ranks, out, *options, status=0):
        return self.job((ranks, self.trainer, "--out", out, *options), status=status)

    def alone(self, out, *options):
        """`pdec run`, which has no MPI in it, without the time that its report would take."""
        self.pdec("run", self.home.folder / "problem.pde", "--out", out, *options, env={"PATH": ""})

    def weights(self, run):
        content = (self.folder / run / "model.safetensors").read_bytes()
        return array.array("d", content[8 + int.from_bytes(content[:8], "little") :])

    def assert_close(self, found, expected, tolerance):
        self.assertEqual(len(found), len(expected))
        size = max(abs(value) for value in expected)
        self.assertLessEqual(max(abs(a - b) for a, b in zip(found, expected)), tolerance * size)

    def assert_same_run(self, found, expected, tolerance=1e-10):
        self.assert_close(self.weights(found), self.weights(expected), tolerance)
        losses = (read_csv(self.read(f"{run}/history.csv"))["loss"] for run in (found, expected))
        for loss, right in zip(*losses, strict=True):
            self.assert_close([loss], [right], tolerance)
        figures = ([term.get("rms", 0) for term in self.summary(run)["terms"]] for run in (found, expected))
        self.assert_close(*figures, tolerance)

    def assert_one_error(self, result, text):
        self.assertEqual(result.stderr.count("error: "), 1, result.stderr)
        self.assertIn(text, result.stderr)


class Steps(JobTest):
    program = EVERY_METHOD

    def test_each_first_order_method_agrees_with_one_process(self):
        self.alone("alone.run")
        self.assertEqual(self.summary("alone.run")["steps"], 2 * len(STAGES))
        for ranks in (1, 2, 4):
            with self.subTest(ranks=ranks):
                result = self.on(ranks, f"{ranks}.run")
                self.assert_same_run(f"{ranks}.run", "alone.run", 0 if ranks == 1 else 1e-10)
                self.assertEqual(self.summary(f"{ranks}.run")["settings"]["ranks"], ranks)
                self.assertEqual(result.stdout.count("stopped after"), 1)
                self.assertEqual(result.stderr.count(" 1/9  step 1 "), 1)
        self.assertEqual(sorted(os.listdir(self.folder)), ["1.run", "2.run", "4.run", "alone.run"])

    def test_a_gauss_newton_step_agrees_with_fewer_rows_than_weights_and_with_more(self):
        for method, batch, ranks in (("tanabe", 40, 4), ("tanabe", 200, 2), ("project", 200, 4), ("project", 40, 2)):
            with self.subTest(method=method, batch=batch, ranks=ranks):
                options = ("--method", method, "--batch", batch, "--steps", 1)
                self.alone("alone.run", *options)
                self.on(ranks, "shared.run", *options)
                self.assert_same_run("shared.run", "alone.run")

    def test_a_table_that_one_rank_cannot_read_is_that_ranks_error(self):
        self.write("site.csv", wells(1))
        self.write("elsewhere/other.txt", "")
        command = (self.trainer, "--file", "wells.csv=site.csv")
        result = self.job((2, *command), (2, "--wdir", self.folder / "elsewhere", *command), status=1)
        self.assert_one_error(result, "cannot read `site.csv`")
        self.assertIn("this is rank 2", result.stderr)
        self.assertFalse((self.folder / "problem.run").exists())

    def test_tables_that_differ_are_refused(self):
        self.write("site.csv", wells(1))
        result = self.job((1, self.trainer), (1, self.trainer, "--file", "wells.csv=site.csv"), status=1)
        self.assert_one_error(result, "the ranks do not have the same tables")


class Runs(JobTest):
    program = ENERGY

    def start(self, ranks, *options):
        """A job that has taken a step."""
        command = list(map(str, mpirun((ranks, self.trainer, *options))))
        launcher = subprocess.Popen(
            command, cwd=self.folder, env={**os.environ, **ENV}, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        self.enterContext(launcher)
        self.addCleanup(launcher.terminate)
        self.assertIn(" step ", launcher.stderr.readline())
        return launcher

    def test_whole_runs_reach_the_accuracy_of_one_process(self):
        self.alone("alone.run")
        error = self.summary("alone.run")["references"][0]["relative_l2"]
        for ranks in (2, 4):
            with self.subTest(ranks=ranks):
                self.on(ranks, "shared.run")
                summary = self.summary("shared.run")
                self.assertEqual(summary["status"], "converged")
                self.assertLess(summary["references"][0]["relative_l2"], min(3 * error, 1e-4))

    def test_a_run_resumes_on_other_numbers_of_ranks_that_do_not_see_its_folder(self):
        self.alone("unbroken.run", *QUICK, "--steps", 12)
        self.on(2, "problem.run", *QUICK, "--steps", 4)
        self.write("elsewhere/other.txt", "")
        command = (self.trainer, *QUICK, "--steps", 8, "--resume")
        self.job((1, *command), (3, "--wdir", self.folder / "elsewhere", *command))
        self.alone("problem.run", *QUICK, "--steps", 12, "--resume")
        self.assert_same_run("problem.run", "unbroken.run")
        self.assertEqual(os.listdir(self.folder / "elsewhere"), ["other.txt"])

    def test_ranks_agree_on_when_time_is_up(self):
        self.on(4, "problem.run", *QUICK, "--seconds", 0.2)
        self.assertEqual(self.summary()["status"], "stopped")

    def test_a_signal_to_any_rank_ends_the_job_with_a_checkpoint(self):
        launcher = self.start(2, *ENDLESS)
        os.kill(ranks_of(launcher)[-1], signal.SIGTERM)
        self.assertEqual(launcher.wait(timeout=120), 130)
        self.assertEqual(launcher.stdout.read().count("--resume goes on"), 1)
        steps = self.summary()["steps"]
        self.alone("unbroken.run", *QUICK, "--steps", steps + 1)
        self.alone("problem.run", *QUICK, "--steps", steps + 1, "--resume")
        self.assert_same_run("problem.run", "unbroken.run", 1e-6)

    def test_a_rank_that_is_killed_ends_the_job_and_the_last_checkpoint_stays(self):
        self.alone("problem.run", *QUICK, "--steps", 3)
        launcher = self.start(2, *ENDLESS, "--resume")
        ranks = ranks_of(launcher)
        os.kill(ranks[-1], signal.SIGKILL)
        self.assertNotEqual(launcher.wait(timeout=120), 0)
        self.assertNotIn("error: ", launcher.stderr.read())
        self.alone("unbroken.run", *QUICK, "--steps", 6)
        self.alone("problem.run", *QUICK, "--steps", 6, "--resume")
        self.assertEqual(self.weights("problem.run"), self.weights("unbroken.run"))

    def test_a_checkpoint_that_cannot_be_written_ends_the_job_and_the_last_one_stays(self):
        self.alone("problem.run", *QUICK, "--steps", 3)
        checkpoint = self.folder / "problem.run" / "checkpoint.safetensors"
        before = checkpoint.read_bytes()
        launcher = self.start(2, *ENDLESS, "--resume")
        leader, other = ranks_of(launcher)
        resource.prlimit(leader, resource.RLIMIT_FSIZE, (100, 100))
        os.kill(other, signal.SIGTERM)
        self.assertEqual(launcher.wait(timeout=120), 1)
        self.assertEqual(launcher.stderr.read().count("error: cannot write problem.run/checkpoint"), 1)
        self.assertEqual(checkpoint.read_bytes(), before)

    def test_mistakes_that_all_ranks_see_are_reported_once(self):
        self.write("notes/todo.txt", "")
        for options, status, text in (
            (("--step", 3), 2, "--step"),
            (("--out", "notes"), 1, "notes holds other files"),
            (("--set", "k=1e308"), 1, "before training starts"),
        ):
            with self.subTest(options=options):
                self.assert_one_error(self.job((2, self.trainer, *options), status=status), text)

    def test_running_out_of_memory_is_reported_once(self):
        if "libasan" in self.execute("ldd", PDEC).stdout:
            self.skipTest("the sanitizers need more address space than the limit leaves")
        command = ("prlimit", f"--as={600 << 20}", self.trainer, "--method", "penalty", "--batch", 10**7, "--steps", 1)
        self.assert_one_error(self.job((2, *command), status=1), "out of memory")

    def test_options_that_differ_are_refused(self):
        result = self.job((1, self.trainer, "--steps", 2), (1, self.trainer, "--steps", 3), status=1)
        self.assert_one_error(result, "the ranks do not have the same program and options")

    @on_x86
    def test_unlike_processors_and_threads_give_the_bits_of_the_lesser(self):
        lesser = (*without("-MOVBE"), self.trainer, "--steps", 6, "--threads", 1)
        self.job((2, *lesser, "--out", "alike.run"))
        self.job((1, self.trainer, "--steps", 6, "--threads", 2), (1, *lesser))
        self.assertEqual(self.weights("problem.run"), self.weights("alike.run"))

    @unittest.skipUnless("avx2" in Path("/proc/cpuinfo").read_text(), "glibc has one `exp` without AVX2")
    def test_ranks_that_round_differently_are_refused_with_a_way_out(self):
        result = self.job((1, self.trainer), (1, *without("-AVX2,-FMA4"), self.trainer), status=1)
        self.assert_one_error(result, "do not round alike")
        self.assertIn(without("-AVX2,-FMA4")[1], result.stderr)


class WithoutMpi(ProgramTest):
    def test_only_the_flag_needs_mpi(self):
        self.write("problem.pde", ENERGY)
        result = self.pdec("build", "problem.pde", "--mpi", "--cpu", "baseline", status=1, env={"PATH": "/nonexistent"})
        self.assertIn("cannot start mpicc", result.stderr)
        self.assertIn("libopenmpi-dev", result.stderr)
        self.assertEqual(os.listdir(self.folder), ["problem.pde"])
        self.pdec("build", "problem.pde", "--cpu", "baseline")
        for executable in (PDEC, "./problem"):
            self.assertNotIn("libmpi", self.execute("ldd", executable).stdout)


if __name__ == "__main__":
    unittest.main()
