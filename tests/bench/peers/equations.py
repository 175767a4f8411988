"""Residuals, written once for JAX and PyTorch. Output 0 is `d(0)`, and its derivative along axis 1 is `d(0, 1)`."""

import math
from collections.abc import Callable
from types import ModuleType

from peers.derivatives import Array, Derivatives

REYNOLDS = 40
VISCOSITY = 0.01 / math.pi

Equation = Callable[[Derivatives, ModuleType], list[Array]]


def burgers(d: Derivatives, _: ModuleType) -> list[Array]:
    return [d(0, 1) + d(0) * d(0, 0) - VISCOSITY * d.laplacian(0)]


def groundwater(d: Derivatives, m: ModuleType) -> list[Array]:
    x, y = d.x[:, 0], d.x[:, 1]
    k = m.exp(m.sin(3 * x) * m.cos(2 * y))
    k_x, k_y = 3 * k * m.cos(3 * x) * m.cos(2 * y), -2 * k * m.sin(3 * x) * m.sin(2 * y)
    return [d(0, 2) - k * d.laplacian(0) - k_x * d(0, 0) - k_y * d(0, 1)]


def navier_stokes(d: Derivatives, _: ModuleType) -> list[Array]:
    u, v = d(0), d(1)
    momentum = [u * d(i, 0) + v * d(i, 1) + d(2, i) - d.laplacian(i) / REYNOLDS for i in (0, 1)]
    return [*momentum, d(0, 0) + d(1, 1)]


def poisson(d: Derivatives, m: ModuleType) -> list[Array]:
    return [d.laplacian(0) + m.sin(d.x[:, 0])]


def plate(d: Derivatives, _: ModuleType) -> list[Array]:
    return [d(0, 0, 0, 0, 0) + 2 * d(0, 0, 0, 1, 1) + d(0, 1, 1, 1, 1) - 1]
