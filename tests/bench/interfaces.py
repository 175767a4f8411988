"""Times each feature as users call it, from the command to its end, at a usual size and at ten times that."""

import argparse
import functools
import math
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from support import PDEC
from timing import Cost, command_cost, typical, wait_for

LARGER = 10
MOST_GROWTH = 13  # in time or memory; what is over ten is for noise, and for caches that the larger size outgrows
PROMPT_ENTRIES = 9
READINGS = 20_000  # of each sensor

BOX = "const nu = 0.05\nspace x in [-1, 1]\ntime t in [0, 1]\n"
CONDITIONS = "initial u = -sin(pi*x)\nboundary u = 0\n"
HOLES = """
space x in [-0.5, 0.5], y in [-0.5, 0.5]
domain (abs(x) - 0.3)^2 + (abs(y) - 0.3)^2 >= 0.1^2
network u(x, y) = mlp(layers = [20, 20, 20])
equation laplacian(u) = 1 with points = {0}
boundary u = 0 with points = {0}
"""
POLYGON = """
space x in [-1, 1], y in [-1, 1]
domain polygon("{}") <= 0
network u(x, y) = mlp(layers = [20, 20, 20])
equation laplacian(u) = 1
boundary u = 0
"""


def network(weights: int = 900) -> str:
    width = round(math.sqrt(weights / 2 + 2.25) - 1.5)
    return f"network u(x, t) = mlp(layers = {[width] * 3})\n"


def burgers(weights: int = 900) -> str:
    return BOX + network(weights) + "equation flow: u_t + u*u_x = nu*u_xx\n" + CONDITIONS


def many_terms(count: int) -> str:
    """Equations and conditions in turn. No two are alike, so each needs code of its own."""
    kinds = "initial u = -sin(pi*x) + x^{0}/1e3\n", "equation u_t + u*u_x = nu*u_xx + sin({0}*u)*t^{0}\n"
    return burgers() + "".join(kinds[k % 2].format(k) for k in range(3, count))


def grid(points: int) -> str:
    return f"{points // 1000},1000"


class Bench:
    """A folder with the programs, runs, tables and trainers that cases work on. Making those is not timed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def pdec(self, *arguments: object) -> Cost:
        return command_cost(self.folder, PDEC, *arguments)

    @functools.cache
    def program(self, text: str) -> Path:
        path = self.folder / f"p{len(list(self.folder.glob('*.pde')))}.pde"
        path.write_text(text, encoding="utf-8")
        return path

    def run(self, text: str, options: str) -> Cost:
        return self.pdec("run", self.program(text), *options.split())

    def first_step(self, text: str) -> Cost:
        """In a pipe, the first line of progress follows the first step. The memory is the whole run's."""
        command, start = [str(PDEC), "run", str(self.program(text)), "--steps", "2"], time.perf_counter()
        with subprocess.Popen(
            command, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as process:
            assert process.stderr
            next(line for line in process.stderr if "step 1" in line)
            seconds = time.perf_counter() - start
            process.stderr.read()
            return Cost(seconds, wait_for(process))

    @functools.cache
    def trained(self, text: str, steps: int = 200) -> Path:
        self.run(text, f"--method penalty --steps {steps}")
        return self.program(text).with_suffix(".run")

    def result(self, command: str, options: str, weights: int = 900) -> Cost:
        return self.pdec(command, self.trained(burgers(weights)), *options.split())

    @functools.cache
    def table(self, rows: int) -> str:
        """A grid with the columns x, t and u, to 17 digits."""
        with open(self.folder / f"{rows}.csv", "wb") as file:
            command_cost(self.folder, PDEC, "eval", self.trained(burgers()), "--grid", grid(rows), output=file)
        return f"{rows}.csv"

    def with_data(self, rows: int) -> str:
        return burgers() + f'data u from "{self.table(rows)}"\n'

    def with_sensors(self, count: int) -> str:
        """A column and a term for each."""
        with open(self.folder / f"sensors{count}.csv", "w", encoding="utf-8") as file:
            file.write("t" + "".join(f",s{k}" for k in range(count)) + "\n")
            file.writelines(f"{row / READINGS}" + ",0.123456" * count + "\n" for row in range(READINGS))
        terms = (f'data u({k / count}, t) = "s{k}" from "sensors{count}.csv"\n' for k in range(count))
        return burgers() + "".join(terms)

    def with_field(self, nodes: int) -> str:
        return BOX + network() + f'field f(x, t) = "u" from "{self.table(nodes)}"\nequation u_t = f_x\n' + CONDITIONS

    def with_polygon(self, vertices: int) -> str:
        angles = (2 * math.pi * k / vertices for k in range(vertices))
        rows = (f"{0.9 * math.cos(a)},{0.5 * math.sin(a) + 0.2 * math.cos(3 * a)}\n" for a in angles)
        (self.folder / f"outline{vertices}.csv").write_text("".join(rows), encoding="utf-8")
        return POLYGON.format(f"outline{vertices}.csv")

    def build(self, text: str) -> Cost:
        return self.pdec("build", self.program(text))

    def trainer(self, text: str, options: str, status: int = 0) -> Cost:
        path = self.program(text).with_suffix("")
        if not path.exists():
            self.build(text)
        return command_cost(self.folder, path, *options.split(), status=status)

    def trainer_start(self, text: str) -> Cost:
        """It reads its tables, places its terms and makes its first model before it finds its folder to be a file."""
        return self.trainer(text, f"--out {self.program(text).name}", status=1)

    def resume(self, weights: int) -> Cost:
        """Reads a checkpoint that is already at its limit, and writes it again."""
        self.trained(burgers(weights), steps=1)
        return self.run(burgers(weights), "--method penalty --steps 1 --resume")

    def prompt(self, text: str, entry: str) -> Cost:
        """The median time from a line to its answer. `{}` in the entry is a new number each time."""
        command, pipe = [str(PDEC), "repl", str(self.program(text))], subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True) as process:
            ask(process, "train penalty(steps = 1, batch = 64)")
            seconds = statistics.median(ask(process, entry.format(n + 2)) for n in range(PROMPT_ENTRIES))
            assert process.stdin
            process.stdin.close()
            return Cost(seconds, wait_for(process))


def ask(process: subprocess.Popen[str], entry: str) -> float:
    """Seconds until the entry is carried out. The `help` behind it costs nothing, and marks the end."""
    assert process.stdin and process.stdout
    start = time.perf_counter()
    process.stdin.write(f"{entry}\nhelp undo\n")
    process.stdin.flush()
    for line in process.stdout:
        if line.startswith("error"):
            raise RuntimeError(f"{entry}: {line}")
        if line.startswith("  undo"):
            return time.perf_counter() - start
    raise RuntimeError(f"{entry}: the prompt ended")


class Case(NamedTuple):
    name: str
    size: int
    unit: str
    measure: Callable[[Bench, int], Cost]


def method(name: str, steps: int, options: str, data: str = "") -> Case:
    return Case(f"run, {name}", steps, "steps", lambda b, n: b.run(burgers() + data, f"--steps {n} {options}"))


ONE_STEP = "--method penalty --steps 1"
FORMULA = "data u = -sin(pi*x)*exp(-t)\n"

CASES = [
    method("the default", 10, ""),
    method("project", 5, "--method project"),
    method("penalty", 300, "--method penalty"),
    method("penalty by L-BFGS", 100, "--method penalty --optimizer lbfgs"),
    method("dual", 300, "--method dual"),
    method("augmented dual", 100, "--method dual --augmented true"),
    method("reduced", 300, "--method tanabe --mode reduced"),
    method("pointwise", 100, "--method tanabe --mode pointwise"),
    method("fit", 300, "--method fit", FORMULA),
    Case("run, up to the first step", 3, "terms", lambda b, n: b.first_step(many_terms(n))),
    Case("run, one step", 10, "terms", lambda b, n: b.run(many_terms(n), ONE_STEP)),
    Case("run, one step among holes", 10**5, "points", lambda b, n: b.run(HOLES.format(n), ONE_STEP)),
    Case("run, --resume", 10**4, "weights", Bench.resume),
    Case("table, check", 10**6, "rows", lambda b, n: b.pdec("check", b.program(b.with_data(n)))),
    Case("table, check of a wide one", 10, "columns", lambda b, n: b.pdec("check", b.program(b.with_sensors(n)))),
    Case("table, 10 default steps", 10**6, "rows", lambda b, n: b.run(b.with_data(n), "--steps 10")),
    Case("table, 300 steps of fit", 10**6, "rows", lambda b, n: b.run(b.with_data(n), "--method fit --steps 300")),
    Case("field, one step", 10**5, "nodes", lambda b, n: b.run(b.with_field(n), ONE_STEP)),
    Case("polygon, one step", 100, "corners", lambda b, n: b.run(b.with_polygon(n), ONE_STEP)),
    Case("check", 10, "terms", lambda b, n: b.pdec("check", b.program(many_terms(n)))),
    Case("build", 10, "terms", lambda b, n: b.build(many_terms(n))),
    Case("build, with a table", 10**5, "rows", lambda b, n: b.build(b.with_data(n))),
    Case("trainer, penalty", 300, "steps", lambda b, n: b.trainer(burgers(), f"--method penalty --steps {n}")),
    Case("trainer, start", 10**5, "rows", lambda b, n: b.trainer_start(b.with_data(n))),
    Case("prompt, a constant", 10, "terms", lambda b, n: b.prompt(many_terms(n), "const nu = {}e-2")),
    Case("prompt, a term", 10, "terms", lambda b, n: b.prompt(many_terms(n), "equation flow: u_t = {}*u_xx")),
    Case("prompt, a value", 10, "terms", lambda b, n: b.prompt(many_terms(n), "u_x(1/{}, 1)")),
    Case("eval, a grid", 10**5, "points", lambda b, n: b.result("eval", f"u u_x u_xx --grid {grid(n)}")),
    Case("eval, a table", 10**5, "rows", lambda b, n: b.result("eval", f"--points {b.table(n)}")),
    Case("plot, a map", 1000, "weights", lambda b, n: b.result("plot", "-o u.png", n)),
    Case("plot, the report", 1000, "weights", lambda b, n: b.result("plot", "", n)),
    Case("export, C", 1000, "weights", lambda b, n: b.result("export", "u u_xx -o u.c", n)),
    Case("export, ONNX", 1000, "weights", lambda b, n: b.result("export", "u u_xx -o u.onnx", n)),
    Case("export, VTK", 10**5, "points", lambda b, n: b.result("export", f"--grid {grid(n)} -o u.vtk")),
]


def report(bench: Bench, case: Case) -> bool:
    """Prints the case's row. Returns whether its cost grows no faster than its size."""
    usual, larger = (typical(lambda: case.measure(bench, size)) for size in (case.size, LARGER * case.size))
    is_linear = all(after <= MOST_GROWTH * before for before, after in zip(usual, larger))
    costs = "".join(f"{cost.seconds:9.3f}{cost.megabytes:6.0f}" for cost in (usual, larger))
    print(f"{case.name:27}{case.size:10,} {case.unit:8}{costs}{'' if is_linear else '  grows too fast'}", flush=True)
    return is_linear


def main() -> int:
    parser = argparse.ArgumentParser("./dev bench interfaces", description=__doc__)
    parser.add_argument("words", nargs="*", default=[""], help="time only the cases whose names hold one of these")
    words = parser.parse_args().words
    cases = [case for case in CASES if any(word in case.name for word in words)]
    if not cases:
        parser.error("no case has such a name")
    print(f"{'':27}{'size':>10}{'':9}{'seconds':>9}{'MB':>6}{'ten times':>11}{'MB':>4}")
    with tempfile.TemporaryDirectory(prefix="pdec-") as folder:
        bench = Bench(Path(folder))
        return int(not all([report(bench, case) for case in cases]))


if __name__ == "__main__":
    raise SystemExit(main())
