"""Times a loss and its gradient in `pdec bench`, beside the fastest form of the same in JAX or PyTorch."""

import argparse
import json
import math
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import torch
from peers import equations
from peers.derivatives import Array, Derivatives, Forward, Layers, Network, Reverse, Streams, mlp
from support import PDEC

PROGRAMS = Path(__file__).parent / "peers" / "steps"
POINTS = 8192
TYPES = {"f32": np.float32, "f64": np.float64}

Step = Callable[[], float]  # works out the loss and its gradient, and returns the loss


class Case(NamedTuple):
    network: Network
    equation: equations.Equation


CASES = {
    "burgers-20x8": Case(Network([2, *[20] * 8, 1], "tanh", (0,)), equations.burgers),
    "burgers-64x4": Case(Network([2, *[64] * 4, 1], "tanh", (0,)), equations.burgers),
    "burgers-256x4": Case(Network([2, *[256] * 4, 1], "tanh", (0,)), equations.burgers),
    "flow-50x7": Case(Network([3, *[50] * 7, 1], "softplus", (0, 1)), equations.groundwater),
    "navier-stokes-50x4": Case(Network([2, *[50] * 4, 3], "tanh", (0, 1)), equations.navier_stokes),
    "plate-32x3": Case(Network([2, *[32] * 3, 1], "tanh", ()), equations.plate),
    "poisson10-64x3": Case(Network([10, *[64] * 3, 1], "tanh", tuple(range(10))), equations.poisson),
}


class Autograd(Derivatives):
    """PyTorch's eager autograd with `create_graph`: what DeepXDE and PINA do."""

    def __init__(self, network: Network, layers: Layers, x: Array) -> None:
        super().__init__(network, layers, x)
        activation = {"tanh": torch.tanh, "softplus": torch.nn.functional.softplus}[network.activation]
        self.values = mlp(layers, activation, x)
        self.gradients: dict[tuple[int, ...], Array] = {}

    def __call__(self, output: int, *axes: int) -> Array:
        if not axes:
            return self.values[:, output]
        key = (output, *axes[:-1])
        if key not in self.gradients:
            self.gradients[key] = torch.autograd.grad(self(*key).sum(), self.x, create_graph=True)[0]
        return self.gradients[key][:, axes[-1]]


def mean_squares(residuals: list[Array]) -> Array:
    return sum((r * r).mean() for r in residuals)


def jax_step(form: type[Derivatives], case: Case, layers: Layers, x: Array) -> Step:
    def loss(layers: Layers, x: Array) -> Array:
        return mean_squares(case.equation(form(case.network, layers, x), jnp))

    compiled, arguments = jax.jit(jax.value_and_grad(loss)), jax.device_put((layers, x))
    return lambda: float(jax.block_until_ready(compiled(*arguments))[0])


def torch_step(case: Case, layers: Layers, x: Array) -> Step:
    layers, x = jax.tree.map(lambda array: torch.tensor(array, requires_grad=True), (layers, x))
    weights = jax.tree.leaves(layers)

    def step() -> float:
        loss = mean_squares(case.equation(Autograd(case.network, layers, x), torch))
        torch.autograd.grad(loss, weights, allow_unused=True)
        return loss.item()

    return step


def peer_steps(case: Case, precision: str) -> dict[str, Step]:
    rng = np.random.default_rng(0)
    arrays = case.network.first_layers(rng), rng.uniform(-1, 1, (POINTS, case.network.sizes[0]))
    layers, x = jax.tree.map(TYPES[precision], arrays)
    forms = [Reverse, Forward, Streams] if case.network.laplacian_axes else [Reverse, Forward]
    steps = {f"JAX, {form.__name__.lower()}": jax_step(form, case, layers, x) for form in forms}
    return {**steps, "PyTorch": torch_step(case, layers, x)}


def median_ms(step: Step) -> float:
    times: list[float] = []
    while len(times) < 5 or sum(times) < 1:
        start = time.perf_counter()
        step()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def compare(name: str, precision: str) -> float:
    """Prints the case's row, and returns its ratio."""
    command = [str(PDEC), "bench", str(PROGRAMS / f"{name}.pde"), "--precision", precision]
    ours = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["step_ms"]
    steps = peer_steps(CASES[name], precision)
    losses = [step() for step in steps.values()]  # which also compiles them
    if not math.isclose(min(losses), max(losses), rel_tol=1e-3):
        raise RuntimeError(f"the peers of {name} disagree on its loss: {losses}")
    theirs, peer = min((median_ms(step), peer) for peer, step in steps.items())
    print(f"{name:20} pdec {ours:8.2f} ms   {peer:12} {theirs:8.2f} ms   {theirs / ours:5.1f}x", flush=True)
    return theirs / ours


def main() -> int:
    parser = argparse.ArgumentParser("./dev bench peer_steps", description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--precision", choices=list(TYPES), default="f32")
    parser.add_argument("--geomean", type=float, default=0, help="fail if the ratios' geometric mean is under this")
    parser.add_argument("--least", type=float, default=0, help="fail if any ratio is under this")
    options = parser.parse_args()
    for name in set(options.cases) - set(CASES):
        parser.error(f"no case is called {name}")
    jax.config.update("jax_enable_x64", options.precision == "f64")
    ratios = [compare(name, options.precision) for name in options.cases]
    geomean = statistics.geometric_mean(ratios)
    print(f"{options.precision}: geometric mean {geomean:.1f}x, least {min(ratios):.1f}x")
    return int(geomean < options.geomean or min(ratios) < options.least)


if __name__ == "__main__":
    raise SystemExit(main())
