#!/usr/bin/env python3
"""The experiments of Jergensen (2019). docs/jergensen.md has the results and the assumptions."""

import itertools
import math
import random
import re
from collections.abc import Sequence
from functools import partial
from statistics import median
from typing import NamedTuple

from lab import HERE, Lab, Record, main, named

TEST_WAVE = "A = 1 and k = 2*pi and phi = 0"

FIRST_ORDER = {
    "unconstrained": ("--method", "fit"),
    "soft": ("--method", "penalty"),
    "reduced": ("--mode", "reduced"),
    "pointwise": ("--mode", "pointwise"),
}
EPOCH_STOPS = [1, 3, 10, 20, 40, 70, 100, 200, 300, 400, 500]
POINTWISE_EPOCHS = 200  # which take longer than all 500 of `soft`
STEPS_PER_EPOCH = 50
JOINT_STOPS = {
    "joint": [10, 30, 60, 100, 120, 140, 160, 200],
    "default": [30, 150, 180, 210, 240, 270, 300, 350, 400],  # whose first 150 steps are its race
}

PROJECTIONS = {
    "adam": (("--optimizer", "adam", "--rate", 1e-4), [10, 30, 100, 300, 1000, 2000, 3000, 5000, 10000]),
    "gauss_newton": ((), [1, 3, 6, 12, 18, 24, 30, 42, 100]),
}


def write_points(lab: Lab, name: str, count: int, most_k: float = 10 * math.pi) -> None:
    """Random points, dealt out to a 10 x 10 x 10 grid of waves."""
    draw = random.Random(2019)
    ranges = (0.2, 5), (0.4 * math.pi, most_k), (-0.5, 0.5)
    waves = list(itertools.product(*([low + (high - low) * i / 9 for i in range(10)] for low, high in ranges)))
    draw.shuffle(waves)
    rows = ([draw.uniform(-1, 1), *wave] for wave in itertools.islice(itertools.cycle(waves), count))
    lab.write_csv(name, ["x", "A", "k", "phi"], rows)


def prepare(lab: Lab) -> None:
    program = (HERE / "waves.pde").read_text(encoding="utf-8")
    if lab.is_short:
        program = program.replace("50, 50, 50, 50, 50", "20, 20").replace("10*pi]", "2.2*pi]")
        write_points(lab, "waves.csv", 5000, 2.2 * math.pi)
    else:
        write_points(lab, "waves.csv", 50000)
    lab.write("waves.pde", program)
    lab.write("default.pde", re.sub(r" = mlp\(.*", "", program))
    lab.write("projection.pde", program.replace('= 0 from "waves.csv"', f"= 0 where {TEST_WAVE}") + "train project\n")


def rms(values: Sequence[float]) -> float:
    return math.hypot(*values) / math.sqrt(len(values))


def look_at_test_wave(lab: Lab, run: str) -> Record:
    """Its amplitude is that of a wave with the same rms."""
    expressions = "u", "error = u - sin(k*x)", "violation = u_xx + k^2*u", "true = sin(k*x)"
    wave = lab.evaluate(run, *expressions, "--at", f"A=1,k={2 * math.pi!r},phi=0", "--grid", 500)
    lab.write_csv(f"{run}-wave.csv", wave, zip(*wave.values()))
    amplitude, error = (rms(wave[name]) / rms(wave["true"]) for name in ("u", "error"))
    return {"wave": {"amplitude": amplitude, "error": error, "violation": rms(wave["violation"])}}


def follow(lab: Lab, name: str) -> list[Record]:
    """Trains by one method, and looks at the result every so often."""
    if name in FIRST_ORDER:
        huber = ("--reduction", "huber") if name == "reduced" else ()
        options = (*FIRST_ORDER[name], *huber, "--batch", 100 if lab.is_short else 1000, "--precision", "f32")
        most = POINTWISE_EPOCHS if name == "pointwise" else math.inf
        stops = [4000] if lab.is_short else [STEPS_PER_EPOCH * epochs for epochs in EPOCH_STOPS if epochs <= most]
    else:
        options, stops = (("--batch", 300), [25]) if lab.is_short else ((), JOINT_STOPS[name])
    program = "default.pde" if name == "default" else "waves.pde"
    return lab.series(name, program, options, stops, partial(look_at_test_wave, lab))


def standing(record: Record) -> dict[str, str]:
    figures = {
        "Data rms": named(record["terms"], "data")["rms"],
        "Violation rms": named(record["terms"], "helmholtz")["rms"],
        "Family L2": named(record["references"], "family")["relative_l2"],
        "Wave L2": record["wave"]["error"],
        "Wave violation": record["wave"]["violation"],
    }
    cost = {"Steps": str(record["steps"]), "Seconds": f"{record['processor']:.1f}"}
    return cost | {name: f"{value:.3g}" for name, value in figures.items()}


def training(lab: Lab) -> None:
    """Each method's data error and violation over time, and its prediction of one wave."""
    last = {}
    for name in [*FIRST_ORDER, *JOINT_STOPS]:
        course = [standing(record) for record in follow(lab, name)]
        lab.write_csv(f"{name}-course.csv", course[0], (row.values() for row in course))
        last[name] = course[-1]
    lab.table("training", ["Method", *last["joint"]], [[name, *row.values()] for name, row in last.items()])
    lab.draw("jergensen-training")
    lab.draw("jergensen-wave")


def projection(lab: Lab) -> None:
    """The unconstrained network projected on one wave, by Adam and by Gauss-Newton."""
    start = follow(lab, "unconstrained")[-1]
    anchor = lab.weights("unconstrained")

    def look(run: str) -> Record:
        moved = [a - b for name, tensor in lab.weights(run).items() for a, b in zip(tensor, anchor[name])]
        return look_at_test_wave(lab, run) | {"distance": math.hypot(*moved)}

    def row(record: Record) -> list[object]:
        wave, misfit = record["wave"], named(record["terms"], "data")["rms"]
        figures = wave["violation"], record["distance"], wave["error"], misfit
        spent = record["steps"], f"{record['processor']:.1f}"
        return [*spent, *(f"{figure:.3g}" for figure in figures), f"{wave['amplitude']:.4f}"]

    header = ["Steps", "Seconds", "Violation", "Distance", "Wave L2", "Data rms", "Amplitude"]
    rows = [["before", *row(start | {"steps": 0, "processor": 0, "distance": 0})]]
    for name, (options, stops) in PROJECTIONS.items():
        options = (*options, "--init", "unconstrained.run", "--batch", 200)
        records = lab.series(name, "projection.pde", options, [min(stops[-1], 3000)] if lab.is_short else stops, look)
        lab.write_csv(f"{name}-course.csv", header, [rows[0][1:], *map(row, records)])
        rows.append([name, *row(records[-1])])
    lab.table("projection", ["Optimizer", *header], rows)
    lab.draw("jergensen-projection")


class Case(NamedTuple):
    """A step to time. Each constraint is Helmholtz's equation on an output of its own."""

    layers: tuple[int, ...] = (20, 20)
    batch: int = 100
    constraints: int = 1

    def run(self, lab: Lab, method: str, purpose: str, *options: object) -> str:
        """Returns the run's name. `reduced` has a constraint for each term, and `pointwise` for each component."""
        outputs = [f"u{i}" for i in range(self.constraints)]
        place = f'from "points{self.batch}.csv"'
        fields = outputs if method == "reduced" else [f"[{', '.join(outputs)}]"]
        shape = f"layers = {list(self.layers)}, activation = swish, inputs = [x], gates = [A, k, phi]"
        statements = [
            "space x in [-1, 1]",
            "parameter A in [0.2, 5], k in [0.4*pi, 10*pi], phi in [-0.5, 0.5]",
            f"network [{', '.join(outputs)}](x, A, k, phi) = mlp({shape})",
            f"data u0 = A*sin(k*x + phi) {place}",
            *(f"equation diff({u}, x, 2) + k^2*{u} = 0 {place}" for u in fields),
        ]
        name = "-".join([purpose, method, "x".join(map(str, self.layers)), str(self.batch), str(self.constraints)])
        write_points(lab, f"points{self.batch}.csv", self.batch)
        lab.write(f"{name}.pde", "\n".join(statements) + "\n")
        lab.run(name, f"{name}.pde", *FIRST_ORDER[method], "--batch", self.batch, *options)
        return name

    def timed_run(self, lab: Lab, method: str) -> str:
        return self.run(lab, method, "cost", "--precision", "f32", "--steps", 200)

    def milliseconds(self, lab: Lab, method: str) -> float:
        """The median time from one step to the next."""
        seconds = lab.history(self.timed_run(lab, method))["seconds"]
        return 1e3 * median(later - earlier for earlier, later in itertools.pairwise(seconds))

    def describe(self, lab: Lab) -> list[int]:
        tensors = lab.weights(self.timed_run(lab, "reduced"))
        return [sum(map(len, tensors.values())), self.batch, self.constraints]


CASE_COLUMNS = ["Weights", "Batch", "Constraints"]


def cases(lab: Lab) -> list[Case]:
    if lab.is_short:
        return [Case(constraints=2)]
    return [
        Case(),
        *(Case(layers=layers) for layers in [(10, 10), (35, 35, 35), (50,) * 5]),
        *(Case(batch=batch) for batch in [10, 1000, 10000]),
        *(Case(constraints=count) for count in [2, 4, 8]),
    ]


def cost(lab: Lab) -> None:
    """Milliseconds for a step, by the model's size, the batch and the number of constraints."""
    rows = [[*case.describe(lab), *(f"{case.milliseconds(lab, m):.3g}" for m in FIRST_ORDER)] for case in cases(lab)]
    lab.table("cost", [*CASE_COLUMNS, *FIRST_ORDER], rows)


if __name__ == "__main__":
    main(__doc__, prepare, [training, projection, cost])
