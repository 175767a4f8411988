"""The programs in solves/ as a user of JAX states them, with their exact answers."""

from collections.abc import Callable
from types import ModuleType
from typing import NamedTuple

import numpy as np
from peers import equations
from peers.derivatives import Array, Derivatives, Network
from scipy.stats import qmc

GRID = (256, 101)  # on which errors are measured


class Problem(NamedTuple):
    low: tuple[float, float]
    high: tuple[float, float]
    network: Network
    equation: equations.Equation
    exact: Callable[[Array], Array]  # gives the first outputs, which are also those with conditions
    outputs: tuple[str, ...]  # their names
    is_evolution: bool  # then the side where the second coordinate ends has no condition
    inner_points: int
    side_points: int

    def inside(self, seed: int, count: int) -> Array:
        return qmc.scale(qmc.Halton(2, seed=seed).random(count), self.low, self.high)

    def sides(self) -> Array:
        (left, bottom), (right, top) = self.low, self.high
        ends = [((left, bottom), (left, top)), ((right, bottom), (right, top)), ((left, bottom), (right, bottom))]
        ends += [] if self.is_evolution else [((left, top), (right, top))]
        return np.concatenate([np.linspace(a, b, self.side_points) for a, b in ends])

    def grid(self) -> Array:
        """In the order of `pdec eval`."""
        return np.stack(np.meshgrid(*map(np.linspace, self.low, self.high, GRID)), -1).reshape(-1, 2)


def relative_error(found: Array, exact: Array) -> float:
    return float(np.linalg.norm(found - exact) / np.linalg.norm(exact))


def poisson(d: Derivatives, m: ModuleType) -> list[Array]:
    """Divided by the size of its source, which weighs it well against the conditions."""
    return [d.laplacian(0) / (2 * np.pi**2) + m.sin(np.pi * d.x[:, 0]) * m.sin(np.pi * d.x[:, 1])]


def sines(points: Array) -> Array:
    return np.sin(np.pi * points).prod(1, keepdims=True)


def cole_hopf(points: Array) -> Array:
    """By the trapezoid rule, which is exact to rounding here."""
    s = np.linspace(-12, 12, 385)
    origin = points[:, :1] - np.sqrt(4 * equations.VISCOSITY * points[:, 1:]) * s
    kernel = np.exp(-np.cos(np.pi * origin) / (2 * np.pi * equations.VISCOSITY) - s * s)
    return -(np.sin(np.pi * origin) * kernel).sum(1, keepdims=True) / kernel.sum(1, keepdims=True)


def kovasznay(points: Array) -> Array:
    rate = equations.REYNOLDS / 2 - np.sqrt(equations.REYNOLDS**2 / 4 + 4 * np.pi**2)
    decay, phase = np.exp(rate * points[:, 0]), 2 * np.pi * points[:, 1]
    return np.stack([1 - decay * np.cos(phase), rate / (2 * np.pi) * decay * np.sin(phase)], 1)


PROBLEMS = {
    "poisson": Problem(
        low=(0, 0),
        high=(1, 1),
        network=Network([2, 20, 20, 1], "tanh", (0, 1)),
        equation=poisson,
        exact=sines,
        outputs=("u",),
        is_evolution=False,
        inner_points=1200,
        side_points=75,
    ),
    "burgers": Problem(
        low=(-1, 0),
        high=(1, 1),
        network=Network([2, 20, 20, 20, 1], "tanh", (0,)),
        equation=equations.burgers,
        exact=cole_hopf,
        outputs=("u",),
        is_evolution=True,
        inner_points=2500,
        side_points=100,
    ),
    "kovasznay": Problem(
        low=(-0.5, -0.5),
        high=(1, 1.5),
        network=Network([2, 20, 20, 20, 3], "tanh", (0, 1)),
        equation=equations.navier_stokes,
        exact=kovasznay,
        outputs=("u", "v"),
        is_evolution=False,
        inner_points=600,
        side_points=50,
    ),
}
