"""`pdec repl` on scripts from a pipe."""

import math
import re
import unittest

from support import ROOT, ProgramTest, read_csv

DECAY = """# Decay
const k = 1, y0 = 2  # rate, start
time t in [0, 1]
network y(t) = mlp(layers = [8])
equation y_t = -k*y
initial y = y0
"""
TRAIN = "train --steps 25\n"


class PromptTest(ProgramTest):
    def repl(self, script, program=DECAY, status=0):
        self.write("decay.pde", program)
        return self.pdec("repl", "decay.pde", stdin=script, status=status)

    def values(self, script, **options):
        lines = self.repl(script, **options).stdout.splitlines()
        return [float(line) for line in lines if re.fullmatch(r"-?[0-9.]+(e[-+][0-9]+)?", line)]

    def edited(self, script, **options):
        self.repl(script + "\nsave edited.pde", **options)
        return self.read("edited.pde")


class Editing(PromptTest):
    def test_a_declaration_replaces_its_name_alone_and_keeps_comments(self):
        self.assertEqual(self.edited("const k = 3\ny0 = 5"), DECAY.replace("k = 1, y0 = 2", "k = 3, y0 = 5"))

    def test_a_name_changes_its_kind_and_a_new_guess_keeps_the_range(self):
        text = self.edited("unknown k = 1 in [0, 4]\nk = 2")
        self.assertEqual(text, DECAY.replace("const k = 1, ", "unknown k = 2 in [0, 4]\nconst "))

    def test_one_network_replaces_several(self):
        text = self.edited("network z(t)\nnetwork [y, z](t)")
        self.assertEqual(text, DECAY.replace("y(t) = mlp(layers = [8])", "[y, z](t)"))

    def test_which_terms_replace_each_other(self):
        text = self.edited(
            "initial  y = 3\nconstraint y >= 0\nconstraint y <= 9\nconstraint y >= 0 with weight = 2\n"
            "final end: y = 1\nconstraint end: y >= -1\ndata y = 1\ndata y = 2\n"
            "equation y = 1 where t = 0.5\nadd initial y = 4"
        )
        terms = "initial y = 3|constraint y >= 0 with weight = 2|constraint y <= 9|constraint end: y >= -1"
        terms += "|data y = 1|data y = 2|equation y = 1 where t = 0.5|initial y = 4"
        self.assertEqual(text.splitlines()[4:], ["equation y_t = -k*y", *terms.split("|")])

    def test_drop_and_replace_by_line_keyword_name_and_label(self):
        text = self.edited(
            "final end: y = 1\nconst a = 1, b = 2, c = 3\ndrop b\ndrop end\ndrop 6\n"
            "replace equation with equation y_tt = -k*y\nreplace a let a = t"
        )
        self.assertEqual(text.splitlines()[4:], ["equation y_tt = -k*y", "let a = t", "const c = 3"])

    def test_declarations_move_up_to_where_they_are_read(self):
        script = "const a = 2, b = 3*a\nlet f(t) = b*t\nk = y0 + b\nequation y_t = f_t\nk\n"
        self.assertEqual(self.values(script + "save moved.pde"), [8])
        self.pdec("check", "moved.pde")

    def test_a_new_coordinate_joins_the_others(self):
        plane = "space x in [0, 1]\nnetwork u(x)\nequation laplacian(u) = 1\n"
        result = self.repl("space y in [0, 1] network u(x, y)\nlaplacian(u)", program=plane)
        self.assertEqual(result.stdout, "u_xx + u_yy\n")

    def test_a_refused_change_leaves_the_program_as_it_was(self):
        mistakes = ["drop k", "k = k + 1", "const a = (1", "equation y_t = z", "drop 99", "drop", "undo", "trian",
                    "y_t = 1", "integral(y over domain)", 'field f(t) from "none.csv"', "where t = 0", "load none.pde", "reset all", "y(0)",
                    "add", "replace k", "plot", "save", "init none.run", "train --stops 1", "train sgd", "show z"]
        result = self.repl("\n\n".join([*mistakes, "save edited.pde"]), status=1)
        self.assertEqual(re.findall(r"on line (\d+) of", result.stderr), [str(2 * i + 1) for i in range(len(mistakes))])
        self.assertEqual(self.read("edited.pde"), DECAY)

    def test_statements_over_several_lines(self):
        statements = (
            "const a = [1,\n  2], b = 1 +\n2\nlet f = t\n  - 1\nequation\n  late: y\n  = f\nwhere t = 1\n"
            "with weight = 2  # heavy\nparameter p in [0, 1]\nperiodic\n"
        )
        self.assertEqual(self.values("const c = 1 \\\n- 3\n# note\n-c\nconst d = 4\n-d\n(1 +\n2)"), [2, -4, 3])
        self.assertEqual(self.edited(statements, program="time t in [0, 1]\nnetwork y(t)\n").split("\n", 4)[1:],
                         ["parameter p in [0, 1]", "periodic", "network y(t)", statements.split("parameter")[0]])

    def test_scripts_as_people_save_them(self):
        self.assertEqual(self.values("\ufeff    const θ = 2\r\n    θ*k  # twice\r\n    θ\r\n    quit\r\n5"), [2, 2])

    def test_a_declared_name_wins_over_a_keyword_or_a_command(self):
        self.assertEqual(self.values("const time = 4, plot = 3\ntime/2\nplot\nplot - 1"), [2, 3, 2])

    def test_an_example_typed_in_is_the_same_program(self):
        for name in ["poisson", "well"]:
            path = ROOT / "examples" / f"{name}.pde"
            typed = self.pdec("repl", stdin=path.read_text(encoding="utf-8") + "\nshow ast")
            self.assertEqual((typed.stdout, typed.stderr), (self.pdec("emit", path, "--stage", "ast").stdout, ""))


class Expressions(PromptTest):
    def test_forms_and_values(self):
        result = self.repl("diff(t*y, t)\n[[k, 2], [3, y0]]\n[t, 1]\nshow k*y(0)\nintegral(sin(s), s, 0, pi)\nk/4")
        self.assertEqual(result.stdout, "y + t*y_t\n[[1, 2],\n [3, 2]]\n[t, 1]\nk*y(0)\n2\n0.25\n")

    def test_a_coarse_integral_says_so(self):
        self.assertIn("twice as many nodes", self.repl("integral(abs(s), s, -1, 2)").stderr)

    def test_no_value_is_given_outside_the_range(self):
        result = self.repl("y(5)", status=1)
        self.assertIn("outside its range [0, 1]", result.stderr)

    def test_show_prints_what_emit_does(self):
        stages = ["residuals", "streams", "llvm", "asm"]
        shown = self.repl("".join(f"show {stage}\n" for stage in stages)).stdout
        self.assertEqual(shown, "".join(self.pdec("emit", "decay.pde", "--stage", stage).stdout for stage in stages))

    def test_tables_and_pictures(self):
        table = read_csv(self.repl("eval k*t, t^2 --grid 3").stdout)
        self.assertEqual(table, {"t": [0, 0.5, 1], "k*t": [0, 0.5, 1], "t^2": [0, 0.25, 1]})
        picture = self.repl('space x in [0, 1]\nplot x*t --at t = 1\nplot x*t -o "a b.svg"').stdout
        self.assertRegex(picture, r"(?s)x\*t at t = 1.*\*\*\*")
        self.assertIn("<svg", self.read("a b.svg"))

    def test_help_lists_the_commands(self):
        listed = re.findall(r"^  ([a-z]+) ", self.repl("help").stdout, re.MULTILINE)
        manual = (ROOT / "docs" / "prompt.md").read_text(encoding="utf-8")
        self.assertGreater(len(listed), 12)
        self.assertEqual([name for name in listed if f"`{name}" not in manual], [])


class Training(PromptTest):
    def test_the_first_training_is_that_of_run(self):
        self.repl(TRAIN + "save typed.run")
        summary = self.train(DECAY, "--steps", 25)
        for key in "status", "steps", "terms":
            self.assertEqual(self.summary("typed.run")[key], summary[key])
        self.assertEqual(self.read("typed.run/solution.csv"), self.read("problem.run/solution.csv"))

    def test_training_follows_a_constant_and_a_term(self):
        solve = "train --tolerance 1e-5\ny(1)\n"
        found = self.values(f"{solve}k = 2\n{solve}equation y_t = k*t\n{solve}")
        self.assertEqual(len(found), 3)
        for value, right in zip(found, [2 / math.e, 2 / math.e**2, 3]):
            self.assertAlmostEqual(value, right, places=3)

    def test_a_constant_that_is_set_equals_one_that_is_compiled(self):
        program = DECAY.replace("-k*y", "-rate*y*sum(1, i, 1, n)").replace("time", "const rate = 2*k, n = 1\ntime")
        for old, new in ("k = 1", "k = 0.25"), ("n = 1", "n = 2"), ("rate = 2*k", "rate = k"):
            script = TRAIN + "y(1)"
            self.assertEqual(self.values(f"{new}\n{script}", program=program),
                             self.values(script, program=program.replace(old, new)))

    def test_weights_outlast_changes_and_mistakes(self):
        changes = ["k = 2", "equation y_t = z", "replace 1", "network y(t) = mlp(layers = [4])\nundo",
                   "replace k with network a(t) unknown k = 1", "train --steps 1\nundo", "reset\nundo",
                   "load decay.pde", "equation y_t = 1/(y - y)\ntrain"]
        found = self.values(TRAIN + "y(1)\n" + "".join(f"{change}\ny(1)\n" for change in changes), status=1)
        self.assertEqual(found, found[:1] * (len(changes) + 1))

    def test_training_starts_from_the_weights_beside_new_ones(self):
        script = f"{TRAIN}y(1)\nreplace network with network z(t) network y(t) = mlp(layers=[8])\n"
        script += "unknown c = 3\nequation z = c*y\nfinal z = 1\n"
        script += "train penalty(steps = 1, rate = 1e-12)\ny(1)\nc\ntrain --tolerance 1e-4\nc\nc = 7\nc"
        before, after, guess, learnt, anew = self.values(script)
        self.assertAlmostEqual(before, after, places=8)
        self.assertAlmostEqual(guess, 3, places=8)
        self.assertAlmostEqual(learnt, math.e / 2, places=2)
        self.assertEqual(anew, 7)

    def test_a_changed_shape_has_no_weights(self):
        program = DECAY.replace("[8]", "[n]").replace("k = 1", "k = 1, n = 8")
        self.assertIn("no weights yet", self.repl(TRAIN + "n = 6\ny(1)", program=program, status=1).stderr)

    def test_typed_stages_stand_in_for_the_programs_own(self):
        result = self.repl("train\ntrain dual(steps = 2*y0)\ntrain", program=DECAY + "train penalty(steps = 3)")
        self.assertEqual(re.findall(r"after (\d+) steps", result.stdout), ["3", "4", "3"])


class Files(PromptTest):
    def test_a_saved_run_has_the_constants_as_changed(self):
        [value] = self.values(f"k = 2\n{TRAIN}y(1)\nsave\nk = 3\nsave later.run")
        self.assertEqual(self.read("decay.run/program.pde"), DECAY.replace("k = 1", "k = 2"))
        self.assertAlmostEqual(self.evaluate("decay.run", "--at", "t=1")["y"][0], value, places=14)
        later = self.summary("later.run")
        self.assertEqual((later["status"], later["steps"], later["terms"][0]["holds"]), ("stopped", 0, False))
        self.assertEqual(self.values("init decay.run\ny(1)"), [value])

    def test_saving_keeps_an_earlier_file(self):
        self.repl("k = 2\nsave decay.pde\nsave decay.pde\nk = 3\nsave decay.pde")
        kept = [self.read(name) for name in ("decay.pde.1", "decay.pde.2", "decay.pde")]
        self.assertEqual(kept, [DECAY.replace("k = 1", f"k = {k}") for k in (1, 2, 3)])

    def test_a_program_saved_elsewhere_finds_its_tables(self):
        self.write("site/y.csv", "t,y\n0,2\n1,1\n")
        self.write("site/decay.pde", DECAY)
        self.pdec("repl", "site/decay.pde", stdin='data y from "y.csv"\nsave moved.pde\nsave site/beside.pde')
        self.assertIn("2 rows", self.pdec("check", "moved.pde").stdout)
        self.assertIn('from "y.csv"', self.read("site/beside.pde"))


class Manual(ProgramTest):
    def test_the_example_session(self):
        page = (ROOT / "docs" / "prompt.md").read_text(encoding="utf-8")
        lines = re.search(r"(?s)```repl\n(.*?)```", page)[1].splitlines()
        typed = [line for line in lines if line.startswith(("pdec> ", " ...> "))]
        result = self.pdec("repl", stdin="\n".join(line[len("pdec> ") :] for line in typed))
        shown = [line for line in lines if line not in typed]
        notes = [line for line in shown if line.startswith("replaced")]
        for text, expected in (result.stderr, notes), (result.stdout, [line for line in shown if line not in notes]):
            patterns = [re.escape(line).replace(r"\.\.\.", "[^\n]*") for line in expected]
            self.assertRegex(text, "(?ms)" + ".*".join(f"^{pattern}$" for pattern in patterns))


if __name__ == "__main__":
    unittest.main()
