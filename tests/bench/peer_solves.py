"""Solves three problems in JAX within a budget, and times the `pdec run` that reaches the same error."""

import argparse
import json
import math
import re
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from peers import solvers
from peers.problems import GRID, PROBLEMS, Problem, relative_error
from peers.solvers import Outcome
from support import PDEC
from timing import command_cost, typical

PROGRAMS = Path(__file__).parent / "peers" / "solves"
FIRST_STEPS, STRIDE = 15, 1.1  # of the step limits that pdec is tried with


class Peer(NamedTuple):
    solver: Callable[[solvers.Pinn, solvers.Watch], None]
    budget: float  # in seconds
    shares_network: bool  # else pdec chooses its own
    target: float  # how many times sooner pdec should be


PEERS = {
    "Adam, L-BFGS": Peer(solvers.adam_then_lbfgs, 60, False, 50),
    "Gauss-Newton": Peer(solvers.gauss_newton, 25, True, 3),
}


class Arrival(NamedTuple):
    steps: int
    seconds: float  # from the command to its end
    training_seconds: float


def with_network(text: str, problem: Problem) -> str:
    shape = f"mlp(layers = {problem.network.sizes[1:-1]}, activation = {problem.network.activation})"
    return re.sub(r"^network .*", rf"\g<0> = {shape}", text, flags=re.MULTILINE)


def solution(run: Path, problem: Problem) -> np.ndarray:
    command = [str(PDEC), "eval", str(run), *problem.outputs, "--grid", ",".join(map(str, GRID))]
    return np.loadtxt(subprocess.check_output(command, text=True).splitlines()[1:], delimiter=",")[:, len(GRID) :]


def arrival(text: str, problem: Problem, goal: Outcome) -> Arrival | None:
    """A longer run passes through a shorter one. So one run is resumed until it gets there, and is then timed anew.

    Gives up where it ends by itself, or has trained for as long as the peer.
    """
    exact = problem.exact(problem.grid())
    with tempfile.TemporaryDirectory(prefix="pdec-") as name:
        folder, run, steps = Path(name), Path(name) / "problem.run", FIRST_STEPS
        (folder / "problem.pde").write_text(text, encoding="utf-8")
        command = [PDEC, "run", "problem.pde", "--steps"]

        def summary() -> dict[str, Any]:
            return json.loads((run / "summary.json").read_text(encoding="utf-8"))

        command_cost(folder, *command, steps)
        while relative_error(solution(run, problem), exact) > goal.error:
            if summary()["steps"] < steps or summary()["seconds"]["train"] > goal.seconds:
                return None
            steps = math.ceil(STRIDE * steps)
            command_cost(folder, *command, steps, "--resume")
        seconds = typical(lambda: command_cost(folder, *command, steps), repeat_below=2).seconds
        return Arrival(steps, seconds, summary()["seconds"]["train"])


def peer_outcome(name: str, peer: str, store: Path | None) -> Outcome:
    kept, key = json.loads(store.read_text()) if store and store.exists() else {}, f"{name}: {peer}"
    if key not in kept:
        kept[key] = solvers.solve(PROBLEMS[name], PEERS[peer].solver, PEERS[peer].budget)._asdict()
    if store:
        store.write_text(json.dumps(kept, indent=1))
    return Outcome(**kept[key])


def compare(name: str, peer: str, goal: Outcome) -> bool:
    """Prints a row, and returns whether the target is met."""
    problem, text = PROBLEMS[name], (PROGRAMS / f"{name}.pde").read_text(encoding="utf-8")
    ours = arrival(with_network(text, problem) if PEERS[peer].shares_network else text, problem, goal)
    print(f"{name:10} {peer}  {goal.error:.1e} in {goal.seconds:4.1f} s (+{goal.compile_seconds:.1f} to jit)", end="")
    if not ours:
        print("   pdec did not get there as soon", flush=True)
        return False
    ratio, target = goal.seconds / ours.seconds, PEERS[peer].target
    print(f"   pdec {ours.seconds:5.2f} s ({ours.training_seconds:5.2f} for {ours.steps:4} steps)", end="")
    print(f"{ratio:7.1f}x{'' if ratio >= target else f', under {target}x'}", flush=True)
    return ratio >= target


def main() -> int:
    parser = argparse.ArgumentParser("./dev bench peer_solves", description=__doc__)
    parser.add_argument("problems", nargs="*", default=list(PROBLEMS), metavar="PROBLEM", help=", ".join(PROBLEMS))
    parser.add_argument("--keep", type=Path, metavar="FILE", help="keep the peers' figures here, and reuse them")
    options = parser.parse_args()
    for name in set(options.problems) - set(PROBLEMS):
        parser.error(f"no problem is called {name}")
    pairs = [(name, peer) for name in options.problems for peer in PEERS]
    return int(not all([compare(name, peer, peer_outcome(name, peer, options.keep)) for name, peer in pairs]))


if __name__ == "__main__":
    raise SystemExit(main())
