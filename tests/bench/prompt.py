"""Times entries at the prompt, from the line to its answer, for a usual program and a larger one."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from support import PDEC

REPEATS = 15

BURGERS = """
const nu = 0.01
space x in [-1, 1]
time t in [0, 1]
network u(x, t)
equation flow: u_t + u*u_x = nu*u_xx
initial u = -sin(pi*x)
boundary u = 0
"""

NAVIER_STOKES = """
const nu = 0.01
space x in [-1, 1], y in [-1, 1], z in [-1, 1]
time t in [0, 1]
network [u, v, w, p](x, y, z, t)
let U = [u, v, w]
equation flow: diff(U, t) + dot(grad(U), U) + grad(p) = nu*laplacian(U)
equation mass: div(U) = 0
initial U = 0
boundary U = [1, 0, 0] where z = 1
boundary U = 0 otherwise
"""

PROGRAMS = {
    "Burgers": (BURGERS, "u_t + u*u_x = {}*nu*u_xx", "u(0.5, 1)"),
    "Navier-Stokes in 3-D": (
        NAVIER_STOKES,
        "diff(U, t) + dot(grad(U), U) + grad(p) = {}*nu*laplacian(U)",
        "u(0.5, 0, 0, 1)",
    ),
}


def ask(process: subprocess.Popen[str], entry: str) -> float:
    """Milliseconds until the entry is carried out. The `help` behind it costs nothing, and marks the end."""
    assert process.stdin and process.stdout
    start = time.perf_counter()
    process.stdin.write(f"{entry}\nhelp undo\n")
    process.stdin.flush()
    for line in process.stdout:
        if line.startswith("error"):
            raise RuntimeError(f"{entry}: {line}")
        if line.startswith("  undo"):
            return 1000 * (time.perf_counter() - start)
    raise RuntimeError(f"{entry}: the prompt ended")


def measure(name: str, text: str, term: str, value: str, folder: Path) -> None:
    (folder / "problem.pde").write_text(text, encoding="utf-8")
    cases: dict[str, Callable[[int], str]] = {
        "a constant": lambda i: f"const nu = {i + 2}e-2",
        "a term": lambda i: "equation flow: " + term.format(i + 2),
        "a value": lambda i: value,
        "a form": lambda i: "diff(u*u_x, x)",
    }
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [PDEC, "repl", "problem.pde"], cwd=folder, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True
    ) as process:
        ask(process, "train penalty(steps = 5)")
        for case, entry in cases.items():
            median = statistics.median(ask(process, entry(i)) for i in range(REPEATS))
            print(f"{name + ', ' + case:36}{median:8.2f} ms")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, (text, term, value) in PROGRAMS.items():
            measure(name, text, term, value, Path(folder))


if __name__ == "__main__":
    main()
