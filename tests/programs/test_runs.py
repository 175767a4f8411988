"""The command line, the run folder, resuming, and faults around a run."""

import ctypes
import json
import os
import pty
import resource
import signal
import struct
import subprocess

from support import PDEC, ProgramTest, hide_gnuplot, read_csv

setUpModule = hide_gnuplot

PROGRAM = """
const c = 1
space x in [0, 1]
network u(x) = mlp(layers = [8, 8])
equation flow: u_x = c*u
data wells: u = "u" from "wells.csv"
output u, end = u(1)
reference u = exp(c*x)
train dual(steps = 150, batch = 16)
"""


def obey_permissions():
    """Root writes anywhere, unless it gives that up."""
    PR_CAPBSET_DROP, CAP_DAC_OVERRIDE = 24, 1
    ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE)


class RunTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("problem.pde", PROGRAM)
        self.write("wells.csv", "x,u\n0,1\n0.5,1.6487\n0.7,\n3,20\n")

    def run_pdec(self, *options, status=0):
        return self.pdec("run", "problem.pde", *options, status=status)

    def model(self, run="problem.run"):
        return (self.folder / run / "model.safetensors").read_bytes()

    def start(self, *options, **keywords):
        keywords = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **keywords}
        command = [PDEC, "run", "problem.pde", "--threads", "1", *map(str, options)]
        process = self.enterContext(subprocess.Popen(command, cwd=self.folder, text=True, **keywords))
        self.addCleanup(process.kill)
        return process

    def start_endless(self, *options):
        process = self.start("--steps", 10**9, *options)
        self.assertIn("step", process.stderr.readline())
        return process


class CommandLine(RunTest):
    def test_help_and_version(self):
        self.assertIn("bench", self.pdec("--help").stdout)
        self.assertIn("--ascent A", self.pdec("run", "--help").stdout)
        self.assertRegex(self.pdec("--version").stdout, r"^pdec \d+\.\d+\.\d+\n$")

    def test_mistakes_exit_with_2(self):
        for words, message in [
            ("problem.pde", "did you mean `pdec run problem.pde`"),
            ("run", "needs FILE.pde"),
            ("run problem.pde --stesp 5", "unknown option `--stesp`"),
            ("run problem.pde --steps", "--steps needs a value"),
            ("run problem.pde --steps 1.5", "takes a whole number"),
            ("run problem.pde --rate=nan", "takes a number above 0"),
            ("run problem.pde --precision f16", "takes `f64` or `f32`, not `f16`"),
            ("run problem.pde --mode reduced", "no stage has the option --mode"),
            ("run problem.pde --optimizer gauss_newton", "only `project` takes"),
            ("run problem.pde --file well.csv=b.csv", "it reads wells.csv"),
            ("run problem.pde --set d=2", "`d`"),
        ]:
            with self.subTest(words):
                self.assertIn(message, self.pdec(*words.split(), status=2).stderr)
        self.assertFalse((self.folder / "problem.run").exists())

    def test_mistakes_in_train_are_located(self):
        self.write("problem.pde", PROGRAM + "train duel\ntrain penalty(rate = -1, ascent = 2)\ntrain fit(window = 3)")
        errors = self.run_pdec(status=1).stderr
        self.assertRegex(errors, r"unknown method `duel`\n  --> problem.pde:10:")
        self.assertRegex(errors, r"`rate` takes a number above 0.*\n  --> problem.pde:11:")
        self.assertRegex(errors, r"`penalty` has no option `ascent` here\n  --> problem.pde:11:26")
        self.assertRegex(errors, r"`window` needs a `threshold`\n  --> problem.pde:12:11")

    def test_bench(self):
        timing = json.loads(self.pdec("bench", "problem.pde", "--precision", "f32").stdout)
        self.assertGreater(min(timing["step_ms"], timing["compile_ms"], timing["gflops"]), 0)

    def test_progress_rewrites_one_line_on_a_terminal_alone(self):
        self.assertRegex(self.run_pdec().stderr, r"^dual  step 1  [^\r]*flow [^\r]*λ[^\r]*\n")
        self.assertNotIn("step 1 ", self.run_pdec("--quiet").stderr)
        ours, theirs = pty.openpty()
        self.assertEqual(self.start(stderr=theirs).wait(), 0)
        self.assertRegex(os.read(ours, 4096).decode(), r"^\rdual  step 1  [^\n]*\x1b\[K\r")
        os.close(ours)
        os.close(theirs)


class Folder(RunTest):
    def test_contents(self):
        self.write("other.csv", self.read("wells.csv") + "1,\n")
        table = self.run_pdec("--set", "c=1/2", "--file", "wells.csv=other.csv", "--rate", 0.01).stdout
        self.assertIn("left out: 2 with a missing value, 1 outside the domain", table)
        summary = self.summary()
        self.assertEqual((summary["format"], summary["status"], summary["steps"]), (1, "stopped", 150))
        self.assertEqual(summary["settings"]["constants"], {"c": 0.5})
        self.assertEqual(summary["settings"]["stages"][0]["rate"], 0.01)
        self.assertEqual(summary["tables"][0]["path"], "other.csv")
        solution = read_csv(self.read("problem.run/solution.csv"))
        self.assertAlmostEqual(summary["outputs"]["end"], solution["u"][-1], 12)
        misses = [abs(solution["u"][solution["x"].index(x)] - u) for x, u in [(0, 1), (0.5, 1.6487)]]
        self.assertAlmostEqual(summary["terms"][1]["max"], max(misses), 12)
        self.assertAlmostEqual(summary["terms"][1]["rms"] ** 2, sum(miss**2 for miss in misses) / 2, 12)
        self.assertEqual(self.read("problem.run/program.pde"), PROGRAM)

    def test_the_model_is_a_safetensors_file(self):
        self.run_pdec()
        model = self.model()
        (length,) = struct.unpack_from("<Q", model)
        header = json.loads(model[8 : 8 + length])
        self.assertTrue(all(isinstance(value, str) for value in header.pop("__metadata__").values()))
        self.assertEqual(header["u.1.weight"]["shape"], [8, 8])
        ends = sorted(tensor["data_offsets"] for tensor in header.values())
        self.assertEqual([begin for begin, _ in ends] + [len(model) - 8 - length], [0] + [end for _, end in ends])

    def test_runs_repeat_to_the_bit_and_move_earlier_ones_aside(self):
        for seed in [3, 3, 4]:
            self.run_pdec("--seed", seed, "--threads", 2, "--batch", 200)
        self.assertEqual(self.model("problem.run.1"), self.model("problem.run.2"))
        self.assertNotEqual(self.model("problem.run.1"), self.model())

    def test_other_folders_and_files_are_left_alone(self):
        self.write("thesis/run.json", '{"format": 1}')
        self.assertIn("is not a run", self.run_pdec("--out", "thesis", status=1).stderr)
        self.assertEqual(os.listdir(self.folder / "thesis"), ["run.json"])
        for path in ["wells.csv", "wells.csv/inner"]:
            errors = self.run_pdec("--out", path, status=1).stderr
            self.assertIn("Not a directory", errors)
            self.assertNotIn("step", errors)

    def test_a_read_only_folder_is_found_before_training(self):
        (self.folder / "shut").mkdir(0o555)
        for path in ["shut", "shut/inner"]:
            process = self.start("--out", path, preexec_fn=obey_permissions)
            self.assertRegex(process.communicate()[1], r"^error: .*Permission denied")
            self.assertEqual(process.returncode, 1)

    def test_init_starts_from_other_weights(self):
        self.run_pdec("--out", "first")
        self.run_pdec("--init", "first", "--steps", 0)
        self.assertEqual(self.model(), self.model("first"))
        self.write("problem.pde", PROGRAM.replace("const c = 1", "unknown c = 0.3").replace("c*x", "x"))
        self.run_pdec("--init", "first", "--steps", 0)
        self.assertAlmostEqual(self.summary()["unknowns"]["c"], 0.3, 12)
        self.assertEqual(self.summary()["outputs"], self.summary("first")["outputs"])
        self.write("problem.pde", PROGRAM.replace("[8, 8]", "[8, 9]"))
        self.assertIn("has other layers", self.run_pdec("--init", "first", status=1).stderr)


class Resuming(RunTest):
    def test_a_higher_limit_gives_the_bits_of_an_unbroken_run(self):
        for options, steps in [([], 250), (["--optimizer", "lbfgs"], 30), (["--method", "tanabe"], 30)]:
            with self.subTest(options):
                self.run_pdec(*options, "--steps", steps, "--out", "unbroken")
                self.run_pdec(*options, "--steps", steps // 2)
                self.run_pdec(*options, "--steps", steps, "--resume")
                self.assertEqual(self.model(), self.model("unbroken"))

    def test_a_changed_problem_is_refused(self):
        self.assertIn("no run to resume", self.run_pdec("--resume", status=1).stderr)
        self.run_pdec()
        model = self.model()
        self.write("other.csv", "x,u\n0,2\n")
        for options, change in [
            ("--set c=2", "the constant `c`"),
            ("--seed 1", "the seed"),
            ("--rate 0.1", "the option `rate`"),
            ("--file wells.csv=other.csv", "the table wells.csv"),
        ]:
            self.assertIn(f"{change} has changed", self.run_pdec("--resume", *options.split(), status=1).stderr)
        self.write("problem.pde", PROGRAM.replace("c*u", "-c*u"))
        self.assertIn("the program's text has changed", self.run_pdec("--resume", status=1).stderr)
        self.assertEqual(self.model(), model)


class Faults(RunTest):
    def test_a_signal_leaves_a_checkpoint(self):
        for number in [signal.SIGINT, signal.SIGTERM]:
            process = self.start_endless()
            process.send_signal(number)
            self.assertEqual(process.wait(), 130)
            self.assertEqual(self.summary()["status"], "interrupted")
        steps = self.summary()["steps"] + 20
        self.run_pdec("--steps", steps, "--resume", "--threads", 1)
        self.run_pdec("--steps", steps, "--out", "unbroken", "--threads", 1)
        self.assertEqual(self.model(), self.model("unbroken"))

    def test_a_second_run_is_turned_away_and_a_killed_one_resumes(self):
        process = self.start_endless()
        self.assertIn("another run is writing", self.run_pdec(status=1).stderr)
        process.kill()
        process.wait()
        self.run_pdec("--resume")
        self.run_pdec("--out", "unbroken")
        self.assertEqual(self.model(), self.model("unbroken"))

    def test_a_full_disk_spares_the_last_checkpoint(self):
        self.run_pdec()
        checkpoint = self.folder / "problem.run/checkpoint.safetensors"
        before = checkpoint.read_bytes()
        limit = (len(before), len(before))
        process = self.start("--resume", "--steps", 300, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
        self.assertIn("cannot write problem.run/checkpoint.safetensors", process.communicate()[1])
        self.assertEqual((process.returncode, checkpoint.read_bytes()), (1, before))
        self.run_pdec("--resume", "--steps", 300)

    def test_a_run_that_fails_says_where_the_earlier_one_is(self):
        self.run_pdec()
        model = self.model()
        process = self.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
        self.assertRegex(process.communicate()[0], r"the earlier run is now .*problem.run.1\n")
        self.assertEqual((process.returncode, self.model("problem.run.1")), (1, model))

    def test_a_closed_pipe_costs_nothing(self):
        self.write("problem.pde", PROGRAM.replace('data wells: u = "u" from "wells.csv"', "boundary u(0) = 1") + "equation u_xx = u")
        self.assertIn("warning: ", self.pdec("check", "problem.pde").stderr)
        reader, writer = os.pipe()
        os.close(reader)
        self.assertEqual(self.start(stdout=writer, stderr=writer).wait(), 0)
        os.close(writer)
        self.assertEqual(self.summary()["steps"], 150)

    def test_a_full_device_fails_a_table_and_an_export(self):
        self.run_pdec()
        self.assertIn("No space left", self.pdec("export", "problem.run", "--format", "c", "-o", "/dev/full", status=1).stderr)
        result = self.execute("/bin/sh", "-c", 'exec "$0" eval problem.run >/dev/full', PDEC, status=1)
        self.assertIn("No space left", result.stderr)

    def test_an_export_that_fails_spares_the_earlier_file(self):
        self.run_pdec()
        self.write("out/u.c", "earlier")
        result = self.execute("/bin/sh", "-c", 'trap "" XFSZ; ulimit -f 1; exec "$0" export problem.run -o out/u.c', PDEC, status=1)
        self.assertIn("cannot write out/u.c", result.stderr)
        self.assertEqual((os.listdir(self.folder / "out"), self.read("out/u.c")), (["u.c"], "earlier"))

    def test_damaged_files_are_named(self):
        self.run_pdec()
        model = self.model()
        for damaged, message in [(model[:-9], "cut short"), (model[:-1] + b"\x01", "has changed since it was written")]:
            self.write("problem.run/model.safetensors", damaged)
            self.assertIn(message, self.run_pdec("--init", "problem.run", status=1).stderr)
        self.run_pdec("--resume")
        self.assertEqual(self.model(), model)
        self.write("problem.run/checkpoint.safetensors", model[:20])
        self.assertIn("checkpoint.safetensors: it is cut short", self.run_pdec("--resume", status=1).stderr)
