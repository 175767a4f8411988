"""Times a step on two ranks against two threads, counts what the ranks send, and models the step on 64 nodes.

usage: ./dev bench ranks [CASE ...]
"""

import math
import random
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from cluster import ENVIRONMENT, mpirun
from support import Scratch, read_csv

STEPS = 5  # after the first: one round of the joint method
NODES = 64
LATENCY, BANDWIDTH = 2e-6, 10e9  # in seconds and bytes a second, as on InfiniBand of 100 Gbit/s

PROGRAM = """
space x in [-1, 1]
time t in [0, 1]
network u(x, t) = mlp(layers = {layers})
{terms}
"""
BURGERS = "equation u_t + u*u_x = 0.01/pi*u_xx\ninitial u = -sin(pi*x)\nboundary u = 0"
TABLE_ROWS = 200_000


class Case(NamedTuple):
    method: str
    terms: str
    layers: list[int]
    batch: int
    small_batch: int  # about the least with which the step is done in the same way


CASES = {
    "dual": Case("dual", BURGERS, [50] * 4, 50_000, 64),
    "fit": Case("fit", 'data u from "rows.csv"', [50] * 4, TABLE_ROWS, 64),
    "tanabe": Case("tanabe", BURGERS, [30] * 2, 10_000, 400),
}


class Traffic(NamedTuple):
    """What one of two ranks sends in a step."""

    bytes: float
    messages: float


def build(scratch: Scratch, case: Case, layers: list[int]) -> None:
    scratch.write("problem.pde", PROGRAM.format(layers=layers, terms=case.terms))
    scratch.pdec("build", "problem.pde", "--mpi", "--cpu", "native")


def train(scratch: Scratch, case: Case, batch: int, steps: int, ranks: int = 1, threads: int = 1) -> None:
    settings = {
        "OMPI_MCA_hwloc_base_binding_policy": "core" if threads == 1 else "none",
        "OMPI_MCA_pml": "ob1,monitoring",
        "OMPI_MCA_pml_monitoring_enable": "1",
        "OMPI_MCA_pml_monitoring_enable_output": "3",
        "OMPI_MCA_pml_monitoring_filename": "sent",
    }
    options = ("--method", case.method, "--batch", batch, "--steps", steps, "--threads", threads)
    scratch.execute(*mpirun((ranks, "./problem", *options)), env=ENVIRONMENT | settings)


def step_seconds(scratch: Scratch, case: Case, batch: int, ranks: int = 1, threads: int = 1) -> float:
    train(scratch, case, batch, 1 + STEPS, ranks, threads)
    seconds = read_csv(scratch.read("problem.run/history.csv"))["seconds"]
    return (seconds[-1] - seconds[0]) / STEPS


def sent(scratch: Scratch) -> list[int]:
    """The bytes and messages of the first rank in the last job, by Open MPI's own count."""
    line = next(line for line in scratch.read("sent.0.prof").splitlines() if line.startswith("E\t0\t1\t"))
    return [int(cell.split()[0]) for cell in line.split("\t")[3:5]]


def time_two_ranks(scratch: Scratch, case: Case) -> tuple[float, Traffic]:
    train(scratch, case, case.batch, 1, ranks=2)
    before = sent(scratch)
    seconds = step_seconds(scratch, case, case.batch, ranks=2)
    return seconds, Traffic(*((after - first) / STEPS for after, first in zip(sent(scratch), before)))


def repeated_seconds(scratch: Scratch, case: Case) -> float:
    """What every rank repeats: the step without its points, and what ranks leave of it without its network."""
    few, more = (step_seconds(scratch, case, batch) for batch in (case.small_batch, 2 * case.small_batch))
    build(scratch, case, [1])
    one, two = (step_seconds(scratch, case, case.batch, ranks=ranks) for ranks in (1, 2))
    return max(2 * few - more, 0) + max(2 * two - one, 0)


def modelled_seconds(node: float, repeated: float, traffic: Traffic) -> float:
    """A sum or a gather among n ranks takes log2(n) times the messages of two, and 2 (n - 1)/n times the bytes."""
    network = math.log2(NODES) * traffic.messages * LATENCY + 2 * (NODES - 1) / NODES * traffic.bytes / BANDWIDTH
    return repeated + (node - repeated) / NODES + network


def main() -> None:
    heads = ("weights", "2 threads", "2 ranks", "ratio", "sent", "messages", "repeated", f"{NODES} nodes", "speed-up")
    print(" " * 8 + "".join(f"{head:>11}" for head in heads))
    draw = random.Random(0).random
    with tempfile.TemporaryDirectory() as folder:
        scratch = Scratch(Path(folder))
        scratch.write("rows.csv", "x,t,u\n" + "".join(f"{draw()},{draw()},{draw()}\n" for _ in range(TABLE_ROWS)))
        for name in sys.argv[1:] or CASES:
            case = CASES[name]
            build(scratch, case, case.layers)
            threads = step_seconds(scratch, case, case.batch, threads=2)
            ranks, traffic = time_two_ranks(scratch, case)
            weights = scratch.summary()["settings"]["weights"]
            repeated = repeated_seconds(scratch, case)
            model = modelled_seconds(threads, repeated, traffic)
            print(
                f"{name:8}{weights:11}{1e3 * threads:8.1f} ms{1e3 * ranks:8.1f} ms{ranks / threads:11.2f}"
                f"{traffic.bytes / 1e3:8.0f} kB{traffic.messages:11.0f}{1e3 * repeated:8.1f} ms"
                f"{1e3 * model:8.1f} ms{threads / model:11.1f}",
                flush=True,
            )
    print(f"The last two columns are a model, for {NODES} nodes that each have these two cores.")


if __name__ == "__main__":
    main()
