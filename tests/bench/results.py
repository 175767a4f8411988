"""Times what follows a run, from the command to its end, at a usual size and at ten times that."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from support import PDEC, Scratch

PROGRAM = """
space x in [-1, 1]
time t in [0, 1]
network u(x, t) = mlp(layers = [20, 20, 20])
equation u_t + u*u_x = 0.01/pi*u_xx
initial u = -sin(pi*x)
boundary u = 0
"""

CASES = {
    "eval, one point": ["eval", "--at", "x=0,t=1"],
    "eval, 1e5 points": ["eval", "--grid", "1000,100"],
    "eval, 1e6 points": ["eval", "--grid", "1000,1000"],
    "eval, 1e6 points of u, u_x, u_xx": ["eval", "u", "u_x", "u_xx", "--grid", "1000,1000"],
    "plot, a curve as SVG": ["plot", "--at", "t=1", "-o", "u.svg"],
    "plot, a map as PNG": ["plot", "-o", "u.png"],
    "plot, the report": ["plot"],
    "export, C": ["export", "u", "u_xx", "-o", "u.c"],
    "export, ONNX": ["export", "u", "u_xx", "-o", "u.onnx"],
    "export, VTK of 1e5 points": ["export", "--grid", "1000,100", "-o", "u.vtk"],
    "export, VTK of 1e6 points": ["export", "--grid", "1000,1000", "-o", "u.vtk"],
}


def measure(folder: Path, command: str, *options: str) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    with open(folder / "output", "wb") as output:
        start = time.perf_counter()
        process = subprocess.Popen([PDEC, command, "problem.run", *options], cwd=folder, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        Scratch(folder).train(PROGRAM, "--method", "penalty", "--steps", 200)
        for case, arguments in CASES.items():
            seconds, megabytes = sorted(measure(folder, *arguments) for _ in range(3))[1]
            print(f"{case:36}{seconds:7.2f} s{megabytes:7.0f} MB")


if __name__ == "__main__":
    main()
