#!/usr/bin/env python3
"""The experiments of Rong, Zhang and Wang (2022). docs/rong.md has the results and the assumptions."""

import random
import re
from collections.abc import Sequence
from statistics import median

import heads
from lab import HERE, Lab, Record, main, named, read_columns

NODES, WELLS, OBSERVED_PERIODS = 51, 1000, 18

# The best R² of 20 runs, by the percentage of noise and by the number of epochs.
PUBLISHED = {
    "TgNN-LD": {0: 0.99532, 5: 0.99481, 10: 0.99285, 20: 0.98652},
    "TgNN": {0: 0.98735, 5: 0.97524, 10: 0.97614, 20: 0.97007},
    "TgNN-1": {0: 0.97931, 5: 0.95802, 10: 0.96867, 20: 0.94833},
}
PUBLISHED_BY_EPOCHS = {1500: 0.98753, 1700: 0.99382, 1750: 0.99606, 1800: 0.99429, 2000: 0.99532}
NOISE_LEVELS = list(PUBLISHED["TgNN-LD"])

PENALTY = ("--method", "penalty", "--batch", 256)
METHODS = {"TgNN-LD": (), "TgNN": (*PENALTY, "--set", "flow_weight=100"), "TgNN-1": PENALTY}
FIGURES = ["Median R²", "Best R²", "Median L2", "Best L2", "Median seconds", "Best seconds"]


def conductivity(lab: Lab, nodes: int) -> heads.Grid:
    """The program's own K. It is read from a run without steps, for which one known head will do as both tables."""
    lab.write("inlet.csv", "x,y,t,h\n0,0,1,1\n")
    tables = ("--file", "noise0.csv=inlet.csv", "--file", "future.csv=inlet.csv")
    lab.run("untrained", "aquifer.pde", "--steps", 0, *tables)
    values = lab.evaluate("untrained", "K", "--grid", nodes)["K"]
    return [values[first : first + nodes] for first in range(0, len(values), nodes)]


def write_tables(lab: Lab) -> None:
    refinement = 1 if lab.is_short else 3
    solution = heads.solve(conductivity(lab, (NODES - 1) * refinement + 1))
    frames = [[h for row in grid[::refinement] for h in row[::refinement]] for grid in solution]

    def row(period: int, node: int, error: float = 0) -> list[str]:
        y, x = (index * heads.SIDE / (NODES - 1) for index in divmod(node, NODES))
        return [f"{value:.7g}" for value in (x, y, (period + 1) * heads.PERIOD, frames[period][node] + error)]

    draw = random.Random(2022)
    wells = sorted(draw.sample(range(NODES**2), WELLS))
    ranges = [max(course) - min(course) for course in zip(*frames[:OBSERVED_PERIODS])]
    errors = {(p, well): ranges[well] * draw.uniform(-1, 1) for p in range(OBSERVED_PERIODS) for well in wells}
    for level in NOISE_LEVELS:
        lab.write_csv(f"noise{level}.csv", "xyth", (row(*at, level / 100 * error) for at, error in errors.items()))
    future = range(heads.PERIODS - 1, OBSERVED_PERIODS - 1, -16 if lab.is_short else -1)[::-1]
    lab.write_csv("last.csv", "xyth", (row(future[-1], node) for node in range(NODES**2)))
    lab.write_csv("future.csv", "xyth", (row(period, node) for period in future for node in range(NODES**2)))


def prepare(lab: Lab) -> None:
    program = (HERE / "aquifer.pde").read_text(encoding="utf-8")
    if lab.is_short:
        program = program.replace("50, 50, 50, 50, 50, 50, 50", "20, 20, 20, 20, 20")
    lab.write("aquifer.pde", program)
    lab.write("default.pde", re.sub(r" = mlp\(.*|\ntrain .*\n", "", program))
    if not (lab.folder / "future.csv").exists():
        write_tables(lab)


def seeds(lab: Lab) -> range:
    return range(1 if lab.is_short else 5)


def levels(lab: Lab) -> list[int]:
    return NOISE_LEVELS[:1] if lab.is_short else NOISE_LEVELS


def steps(lab: Lab, published: int = 2000) -> int:
    return published // 5 if lab.is_short else published


def setting(seed: int, noise: int = 0) -> tuple[object, ...]:
    return ("--seed", seed, "--file", f"noise0.csv=noise{noise}.csv")


def first_order(lab: Lab, name: str, options: Sequence[object], seed: int, noise: int = 0) -> Record:
    common = ("--precision", "f32", "--steps", steps(lab), *setting(seed, noise))
    return lab.run(f"{name}-{noise}-{seed}", "aquifer.pde", *common, *options)


def figures(runs: Sequence[Record]) -> list[str]:
    r2, l2 = ([named(run["references"], "h")[key] for run in runs] for key in ("r2", "relative_l2"))
    seconds = [run["processor"] for run in runs]
    return [
        *(f"{pick(r2):.6f}" for pick in (median, max)),
        *(f"{pick(l2):.1e}" for pick in (median, min)),
        *(f"{pick(seconds):.1f}" for pick in (median, min)),
    ]


def noise(lab: Lab) -> None:
    """TgNN-LD, TgNN and TgNN-1 at each level of noise."""
    rows = []
    for level in levels(lab):
        for method, options in METHODS.items():
            runs = [first_order(lab, method, options, seed, level) for seed in seeds(lab)]
            rows.append([f"{level}%", method, PUBLISHED[method][level], *figures(runs)])
    lab.table("noise", ["Noise", "Method", "Paper's R²", *FIGURES], rows)


def default(lab: Lab) -> None:
    """The same problem with pdec's own choice of network and method."""
    rows = []
    limit = ("--steps", 40) if lab.is_short else ()
    for level in levels(lab):
        runs = [lab.run(f"default-{level}-{seed}", "default.pde", *limit, *setting(seed, level)) for seed in seeds(lab)]
        unexplained = median(1 - named(run["references"], "h")["r2"] for run in runs)
        rows.append([f"{level}%", *figures(runs), f"{(1 - PUBLISHED['TgNN-LD'][level]) / unexplained:.0f}"])
    lab.table("default", ["Noise", *FIGURES, "Paper's 1 - R² over ours"], rows)


def epochs(lab: Lab) -> None:
    """TgNN-LD after 1,500 to 2,000 epochs."""
    counts = [1500, 2000] if lab.is_short else list(PUBLISHED_BY_EPOCHS)
    stops = [steps(lab, count) for count in counts]
    courses = [
        lab.series(f"epochs-{seed}", "aquifer.pde", ("--precision", "f32", *setting(seed)), stops, lambda _: {})
        for seed in seeds(lab)
    ]
    rows = [[stop, PUBLISHED_BY_EPOCHS[n], *figures(runs)[:4]] for stop, n, *runs in zip(stops, counts, *courses)]
    lab.table("epochs", ["Epochs", "Paper's R²", *FIGURES[:4]], rows)


def multipliers(lab: Lab) -> None:
    """TgNN-LD's last multipliers, and training afresh with those as fixed weights."""
    rising, fixed, rows, terms = [], [], [], ("flow", "lower", "upper")
    for seed in seeds(lab):
        rising.append(first_order(lab, "TgNN-LD", (), seed))
        history = lab.history(f"TgNN-LD-0-{seed}")
        last = [f"{history[f'{term}.multiplier'][-1]:.4g}" for term in terms]
        weights = [f"--set={term}_weight={value}" for term, value in zip(terms, last)]
        fixed.append(first_order(lab, "fixed", (*PENALTY, *weights), seed))
        rows.append([seed, *last, figures(rising[-1:])[0], figures(fixed[-1:])[0]])
    lab.table("multipliers", ["Seed", *(f"λ {term}" for term in terms), "R², rising", "R², fixed"], rows)


def window(lab: Lab) -> None:
    """TgNN-LD until ten losses in a row are below a threshold."""
    rule = ("--window", 10, "--threshold", 0.6 if lab.is_short else 0.035, "--steps", 10000)
    runs = [first_order(lab, "window", rule, seed) for seed in seeds(lab)]
    rows = [[seed, run["steps"], *figures([run])[0:4:2]] for seed, run in enumerate(runs)]
    lab.table("window", ["Seed", "Epochs", "R²", "L2"], rows)


def pictures(lab: Lab) -> None:
    """Losses and multipliers; maps, sections and the prediction against the reference at the last time."""
    for method, options in METHODS.items():
        for seed in seeds(lab) if method == "TgNN-LD" else [0]:
            first_order(lab, method, options, seed)
    lab.draw("rong-training", f"seeds = {len(seeds(lab))}")
    found = lab.evaluate("TgNN-LD-0-0", "h", "logK = log(K)", "--points", "last.csv")
    found["reference"] = read_columns(lab.read("last.csv"))["h"]
    lab.write_csv("prediction.csv", found, zip(*found.values()))
    lab.draw("rong-maps")
    lab.draw("rong-sections")


if __name__ == "__main__":
    main(__doc__, prepare, [noise, default, epochs, multipliers, window, pictures])
