"""Times `pdec build` and a trainer's start, for a usual program, a long one and one with a large table."""

import random
import statistics
import tempfile
import time
from pathlib import Path

from support import PDEC, Scratch

BURGERS = """
space x in [-1, 1]
time t in [0, 1]
network u(x, t)
equation u_t + u*u_x = 0.01/pi*u_xx
initial u = -sin(pi*x)
boundary u = 0
"""

FLOW = """
space x in [0, 1], y in [0, 1], z in [0, 1]
time t in [0, 1]
network [u, v, w, p](x, y, z, t)
let U = [u, v, w]
equation diff(U, t) + dot(grad(U), U) + grad(p) = 0.01*laplacian(U)
equation div(U) = 0
initial U = [sum(sin(n*pi*y)/n^2, n, 1, 50), 0, 0]
boundary U = 0
"""

CASES = {
    "Burgers": (BURGERS, 0),
    "Navier-Stokes in 3-D": (FLOW, 0),
    "Burgers, 1e5 rows": (BURGERS, 10**5),
    "Burgers, 1e6 rows": (BURGERS, 10**6),
}


def seconds(scratch: Scratch, repeats: int, *command: object, status: int = 0) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        scratch.execute(*command, status=status)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    print(f"{'':24}{'build':>9}{'size':>9}{'--help':>10}{'ready':>10}")
    draw = random.Random(0).random
    with tempfile.TemporaryDirectory() as name:
        scratch = Scratch(Path(name))
        for case, (program, rows) in CASES.items():
            scratch.write("rows.csv", "x,t,u\n" + "".join(f"{draw():.6f},{draw():.6f},0\n" for _ in range(rows)))
            scratch.write("problem.pde", program + ('data u from "rows.csv"' if rows else ""))
            build = seconds(scratch, 3, PDEC, "build", "problem.pde")
            megabytes = (scratch.folder / "problem").stat().st_size / 1e6
            answer = seconds(scratch, 9, "./problem", "--help")
            # A trainer reads its tables, places its terms and makes its first model before it asks for its folder.
            ready = seconds(scratch, 9, "./problem", "--out", "problem.pde", status=1)
            print(f"{case:24}{build:7.2f} s{megabytes:6.0f} MB{1e3 * answer:7.1f} ms{1e3 * ready:7.1f} ms")


if __name__ == "__main__":
    main()
