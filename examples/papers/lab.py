"""What the experiments share: a folder of runs that are made once, and the tables and pictures made of them."""

import argparse
import csv
import io
import json
import os
import resource
import shutil
import subprocess
import sys
from array import array
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent

Columns = dict[str, list[float]]
Record = dict[str, Any]


def read_columns(text: str) -> Columns:
    header, *rows = csv.reader(io.StringIO(text))
    return {name: [float(row[i] or "nan") for row in rows] for i, name in enumerate(header)}


def named(entries: list[Record], name: str) -> Record:
    """One of a summary's terms or references."""
    return next(entry for entry in entries if entry["name"] == name)


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Lab:
    """Runs take one thread, so that their bits and their processor time do not depend on the number of cores."""

    def __init__(self, folder: Path, pdec: str, is_short: bool) -> None:
        self.folder, self.command, self.is_short = folder, pdec, is_short
        folder.mkdir(parents=True, exist_ok=True)

    def execute(self, *command: object) -> str:
        words = list(map(str, command))
        environment = {**os.environ, "OMP_NUM_THREADS": "1"}
        result = subprocess.run(words, cwd=self.folder, env=environment, capture_output=True, text=True, check=False)
        # A method that leaves a term unsatisfied has still given a result.
        if result.returncode and not (result.returncode == 3 and words[:2] == [self.command, "run"]):
            sys.exit(f"{result.stderr}`{' '.join(words)}` failed in {self.folder}")
        return result.stdout

    def read(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="utf-8")

    def write(self, name: str, text: str) -> None:
        """Whole or not at all, since a file that exists is taken as finished."""
        part = self.folder / f"{name}.part"
        part.write_text(text, encoding="utf-8")
        part.replace(self.folder / name)

    def write_csv(self, name: str, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows([header, *rows])
        self.write(name, text.getvalue())

    def evaluate(self, run: str, *arguments: object) -> Columns:
        return read_columns(self.execute(self.command, "eval", f"{run}.run", *arguments))

    def history(self, run: str) -> Columns:
        return read_columns(self.read(f"{run}.run/history.csv"))

    def tensors(self, run: str) -> Columns:
        """The run's model, with each tensor flattened."""
        content = (self.folder / f"{run}.run/model.safetensors").read_bytes()
        start = 8 + int.from_bytes(content[:8], "little")
        header = json.loads(content[8:start])
        spans = {name: entry["data_offsets"] for name, entry in header.items() if name != "__metadata__"}
        return {name: array("d", content[start + a : start + b]).tolist() for name, (a, b) in spans.items()}

    def weights(self, run: str) -> Columns:
        return {name: tensor for name, tensor in self.tensors(run).items() if not name.endswith(".scaling")}

    def train(self, run: str, program: str, *options: object) -> Record:
        """The run's summary, with the `processor` seconds of the whole command."""
        start = processor_seconds()
        self.execute(self.command, "run", program, "--out", f"{run}.run", "--quiet", *options)
        return {**json.loads(self.read(f"{run}.run/summary.json")), "processor": processor_seconds() - start}

    def once(self, run: str, program: str, options: Sequence[object], make: Callable[[], Any]) -> Any:
        """Keeps what `make` gives for as long as the program and the options stay the same."""
        key = [self.read(program), *map(str, options)]
        if (self.folder / f"{run}.json").exists() and (kept := json.loads(self.read(f"{run}.json")))["key"] == key:
            return kept["result"]
        print(f"training {run}", file=sys.stderr)
        result = make()
        self.write(f"{run}.json", json.dumps({"key": key, "result": result}))
        return result

    def run(self, run: str, program: str, *options: object) -> Record:
        return self.once(run, program, options, lambda: self.train(run, program, *options))

    def series(
        self, run: str, program: str, options: Sequence[object], stops: Sequence[int], look: Callable[[str], Record]
    ) -> list[Record]:
        """One run, stopped at each step count and resumed: its summaries, and what `look` finds in it each time.
        Here `processor` is the training so far, without the cost of each command's start and report: a last
        command, which has no step left to take, measures that. A trial does without it."""

        def make() -> list[Record]:
            records = []
            for stop in stops:
                summary = self.train(run, program, *options, "--steps", stop, *(["--resume"] if records else []))
                records.append(summary | look(run))
            again = (*options, "--steps", stops[-1], "--resume")
            idle = 0 if self.is_short else self.train(run, program, *again)["processor"]
            spent = 0.0
            for record in records:
                record["processor"] = spent = spent + max(record["processor"] - idle, 0)
            return records

        return self.once(run, program, [*options, *stops], make)

    def table(self, name: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        """Prints it as Markdown, and keeps it as NAME.csv."""
        self.write_csv(f"{name}.csv", header, rows)
        for row in [header, ["---"] * len(header), *rows]:
            print("| " + " | ".join(map(str, row)) + " |")
        print(flush=True)

    def draw(self, name: str, variables: str = "") -> None:
        """Makes NAME.png from the folder's tables."""
        setup = f"picture = '{name}.png'; {variables}"
        self.execute("gnuplot", "-e", setup, HERE / "pictures/style.gp", HERE / f"pictures/{name}.gp")
        print(f"wrote {self.folder / name}.png", file=sys.stderr)


def main(description: str, prepare: Callable[[Lab], None], experiments: Sequence[Callable[[Lab], None]]) -> None:
    by_name = {experiment.__name__: experiment for experiment in experiments}
    listing = "\n".join(f"  {name:12}{experiment.__doc__}" for name, experiment in by_name.items())
    parser = argparse.ArgumentParser(
        description=description, epilog=f"experiments:\n{listing}", formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("experiment", nargs="?", choices=by_name, help="by default all of them")
    parser.add_argument("--out", type=Path, default=f"{Path(parser.prog).stem}.results", help="by default %(default)s")
    parser.add_argument("--pdec", default="pdec", help="the command, if it is not on the PATH")
    parser.add_argument("--short", action="store_true", help="a trial of a few seconds, in the subfolder `short`")
    arguments = parser.parse_args()
    pdec = shutil.which(arguments.pdec) or parser.error(f"cannot run `{arguments.pdec}`: give its path with --pdec")
    lab = Lab(arguments.out / "short" if arguments.short else arguments.out, os.path.abspath(pdec), arguments.short)
    prepare(lab)
    for experiment in [by_name[arguments.experiment]] if arguments.experiment else experiments:
        experiment(lab)
