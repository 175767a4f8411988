#!/usr/bin/env python3
"""Tanabe's step in PyTorch, checked against pdec's and timed beside it. Run it with a Python that has torch."""

import math
import sys
import time
from collections.abc import Callable
from statistics import median

import torch
from jergensen import CASE_COLUMNS, Case, cases, prepare
from lab import Lab, main, read_columns
from torch import Tensor

LOW, HIGH = [0.2, 0.4 * math.pi, -0.5], [5, 10 * math.pi, 0.5]


class Problem:
    """A case with pdec's own first weights, points and scale of the data."""

    def __init__(self, lab: Lab, case: Case, method: str, dtype: torch.dtype) -> None:
        start = case.run(lab, method, "start", "--steps", 0)
        tensors = {name.split(".", 1)[1]: torch.tensor(v, dtype=dtype) for name, v in lab.tensors(start).items()}
        self.offset, self.scale = tensors.pop("scaling").view(-1, 2).T
        self.weights = {name: tensor.requires_grad_() for name, tensor in tensors.items()}
        self.widths = [*case.layers, case.constraints]
        columns = read_columns(lab.read(f"points{case.batch}.csv"))
        x, amplitude, k, phase = torch.tensor(list(columns.values()), dtype=dtype)
        low, high = torch.tensor([LOW, HIGH], dtype=dtype)
        gates = 2 * (torch.stack([amplitude, k, phase], 1) - low) / (high - low) - 1
        self.points = x[:, None], torch.cat([gates, torch.ones_like(x)[:, None]], 1), k[:, None] ** 2
        self.target = amplitude * torch.sin(k * x + phase)
        history = lab.history(case.run(lab, "unconstrained", "scale", "--steps", 1))
        self.data_weight = history["loss"][0] / history["data"][0] ** 2

    def forward(self, weights: dict[str, Tensor], x: Tensor, gates: Tensor, k2: Tensor) -> tuple[Tensor, Tensor]:
        """The residuals and the outputs. Derivatives are pushed through the layers by hand, which spares autograd two
        nested passes for each output."""
        value, first, second = x, torch.ones_like(x), torch.zeros_like(x)
        for layer, width in enumerate(self.widths):
            matrix = weights[f"{layer}.weight"].view(-1, width)
            value, first, second = value @ matrix + weights[f"{layer}.bias"], first @ matrix, second @ matrix
            if f"{layer}.gates" in weights:
                gate, s = gates @ weights[f"{layer}.gates"].view(-1, width), torch.sigmoid(value)
                bell = s * (1 - s)
                slope, bend = s + value * bell, bell * (2 + value * (1 - 2 * s))
                value, first, second = gate * value * s, gate * slope * first, gate * (slope * second + bend * first**2)
        u = self.offset + self.scale * value
        return self.scale * second + k2 * u, u

    def gradient(self, value: Tensor) -> Tensor:
        parts = torch.autograd.grad(value, list(self.weights.values()), retain_graph=True)
        return torch.cat([part.flatten() for part in parts])

    def objective_gradient(self, u: Tensor) -> Tensor:
        return self.gradient(self.data_weight * (u[:, 0] - self.target).square().mean())


def tanabe(descent: Tensor, g: Tensor, jacobian: Tensor) -> Tensor:
    """JᵀΛ, for one system or a batch of them."""
    multipliers = torch.linalg.solve(jacobian @ jacobian.mT, g - jacobian @ descent)
    return (multipliers[..., None, :] @ jacobian)[..., 0, :]


def reduced(problem: Problem) -> Tensor:
    residuals, u = problem.forward(problem.weights, *problem.points)
    descent, g = problem.objective_gradient(u), residuals.square().mean(0)
    return descent + tanabe(descent, g.detach(), torch.stack([problem.gradient(one) for one in g]))


def pointwise(problem: Problem) -> Tensor:
    residuals, u = problem.forward(problem.weights, *problem.points)
    descent = problem.objective_gradient(u)
    rows_at = torch.func.jacrev(lambda *arguments: problem.forward(*arguments)[0])
    with torch.no_grad():
        parts = torch.func.vmap(rows_at, in_dims=(None, 0, 0, 0))(problem.weights, *problem.points)
        return descent + tanabe(descent, residuals, torch.cat(list(parts.values()), -1)).mean(0)


Direction = Callable[[Problem], Tensor]


def disagreement(lab: Lab, case: Case, direction: Direction) -> float:
    """Between this direction and the one that a step of SGD takes in pdec, relative, in f64."""
    problem = Problem(lab, case, direction.__name__, torch.float64)
    moved = lab.weights(case.run(lab, direction.__name__, "step", "--steps", 1, "--optimizer", "sgd", "--rate", 1))
    after = torch.tensor([value for tensor in moved.values() for value in tensor], dtype=torch.float64)
    theirs = torch.cat(list(problem.weights.values())).detach() - after
    return float((direction(problem) - theirs).norm() / theirs.norm())


def milliseconds(lab: Lab, case: Case, direction: Direction) -> float:
    """The median of 20 steps of Adam in f32, after 3 that warm up."""
    problem = Problem(lab, case, direction.__name__, torch.float32)
    weights = list(problem.weights.values())
    adam, seconds = torch.optim.Adam(weights, lr=1e-3, fused=True), []
    for _ in range(23):
        start = time.perf_counter()
        for tensor, part in zip(weights, direction(problem).split([len(tensor) for tensor in weights])):
            tensor.grad = part
        adam.step()
        seconds.append(time.perf_counter() - start)
    return 1e3 * median(seconds[3:])


def pytorch(lab: Lab) -> None:
    """Milliseconds for a step of `reduced` and of `pointwise`, on one thread."""
    torch.set_num_threads(1)
    rows = []
    for case in cases(lab):
        rows.append(row := [*case.describe(lab)])
        for direction in (reduced, pointwise):
            if not (difference := disagreement(lab, case, direction)) < 1e-6:
                sys.exit(f"the two {direction.__name__} steps differ by {difference:.1e} for {case}")
            ours, theirs = case.milliseconds(lab, direction.__name__), milliseconds(lab, case, direction)
            row += [f"{ours:.3g}", f"{theirs:.3g}", f"{theirs / ours:.1f}"]
    columns = [f"{who} {method}" for method in ("reduced", "pointwise") for who in ("pdec", "PyTorch", "Ratio")]
    lab.table("pytorch", [*CASE_COLUMNS, *columns], rows)
    lab.draw("jergensen-cost")


if __name__ == "__main__":
    main(__doc__, prepare, [pytorch])
