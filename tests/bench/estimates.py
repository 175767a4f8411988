"""Each output's estimated error beside its true one.

A folder may hold programs, which are trained, and finished runs. The truth is the reference of the output's name. A
problem counts as estimated well when all of its outputs that have one are within a factor of 10.
"""

from __future__ import annotations

import argparse
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from support import PDEC

Summary = dict[str, Any]


def run(program: Path, *options: object) -> Summary:
    with tempfile.TemporaryDirectory() as folder:
        command = [PDEC, "run", program, "--quiet", "--out", f"{folder}/run", *options]
        subprocess.run(list(map(str, command)), capture_output=True, check=False)
        return json.loads(Path(folder, "run", "summary.json").read_text())


def judge_again(folder: Path, summary: Summary, programs: Path) -> Summary:
    settings = summary["settings"]
    sets = [word for assignment in settings["set"] for word in ("--set", assignment)]
    program = next(programs.rglob(summary["program"]))
    return run(program, "--init", folder, "--steps", 0, "--precision", settings["precision"], *sets)


def summaries(folder: Path, again: Path | None, options: list[str]) -> dict[str, Summary]:
    found = {}
    for path in sorted(folder.rglob("summary.json")):
        summary = json.loads(path.read_text())
        found[str(path.parent.relative_to(folder))] = judge_again(path.parent, summary, again) if again else summary
    for program in sorted(folder.rglob("*.pde")):
        if not (program.parent / "run.json").exists():
            found[program.stem] = run(program, *options)
    return found


def compare(summary: Summary) -> dict[str, tuple[float, float]]:
    """The estimate and the truth. An output that is reported as free has no estimate."""
    truths = {reference["name"]: reference["relative_l2"] for reference in summary["references"]}
    return {
        name: (math.nan if estimate is None else estimate, truths[name])
        for name, estimate in summary["estimated_error"].items()
        if truths.get(name) is not None
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `pdec run`.", allow_abbrev=False)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--again", type=Path, metavar="PROGRAMS", help="judge finished runs with this build")
    parser.add_argument("--least", type=float, default=0.8, help="fail below this share of problems")
    arguments, options = parser.parse_known_args()
    compared = good = misled = 0
    print(f"{'problem':28}{'output':8}{'estimate':>10}{'truth':>10}{'ratio':>9}")
    for problem, summary in summaries(arguments.folder, arguments.again, options).items():
        pairs = compare(summary)
        within = [truth / 10 <= estimate <= 10 * truth for estimate, truth in pairs.values()]
        for (name, (estimate, truth)), is_within in zip(pairs.items(), within, strict=True):
            misleads = estimate < 1e-3 and truth > 1e-2
            misled += misleads
            note = "  misleads" if misleads else "" if is_within else "  off"
            ratio = estimate / truth if truth else math.inf
            print(f"{problem:28}{name:8}{estimate:10.1e}{truth:10.1e}{ratio:9.2g}{note}")
        if not pairs:
            print(f"{problem:28}no output has a reference")
        if summary["not_unique"]:
            print(f"{problem:28}not unique: {', '.join(summary['not_unique'])}")
        compared += bool(pairs)
        good += bool(pairs) and all(within)
    print(f"{good} of {compared} problems are within a factor of 10")
    print(f"{misled} estimates are under 1e-3 where the truth is over 1e-2")
    return int(misled > 0 or good < arguments.least * compared)


if __name__ == "__main__":
    sys.exit(main())
