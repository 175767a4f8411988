"""Drives the built `pdec` as a user would, in a scratch folder."""

from __future__ import annotations

import csv
import io
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any
from unittest import mock

ROOT = Path(__file__).resolve().parents[2]
PDEC = Path(os.environ.get("PDEC", ROOT / "build" / "pdec")).resolve()

Result = subprocess.CompletedProcess[str]


def read_csv(text: str) -> dict[str, list[float]]:
    """The columns of a table of numbers, by name. An empty cell is NaN."""
    header, *rows = csv.reader(io.StringIO(text))
    return {name: [float(row[i] or "nan") for row in rows] for i, name in enumerate(header)}


class Scratch:
    """A folder to run `pdec` in."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="utf-8")

    def pdec(self, *arguments: object, **options: Any) -> Result:
        return self.execute(PDEC, *arguments, **options)

    def execute(
        self, *command: object, status: int | None = 0, stdin: str = "", env: dict[str, str] | None = None
    ) -> Result:
        """Runs a command, and fails unless it exits with `status`. None allows any status but a crash."""
        result = subprocess.run(
            list(map(str, command)),
            cwd=self.folder,
            input=stdin,
            env={"OMP_NUM_THREADS": "1", **os.environ, **(env or {})},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=300,
            check=False,
        )
        crashed = result.returncode < 0 or "Sanitizer" in result.stderr or "runtime error:" in result.stderr
        if crashed or status not in (None, result.returncode):
            raise AssertionError(f"{result.args} exited with {result.returncode}:\n{result.stdout}{result.stderr}")
        return result

    def summary(self, run: str = "problem.run") -> dict[str, Any]:
        return json.loads(self.read(f"{run}/summary.json"))

    def train(self, text: str, *options: object, name: str = "problem", status: int | None = 0) -> dict[str, Any]:
        """Trains a program's text as NAME.pde into NAME.run, and returns the summary."""
        self.write(f"{name}.pde", text)
        self.pdec("run", f"{name}.pde", "--out", f"{name}.run", *options, status=status)
        return self.summary(f"{name}.run")

    def check(self, text: str, *options: object, status: int | None = 0) -> Result:
        """Runs `pdec check` on a program's text, as problem.pde."""
        self.write("problem.pde", text)
        return self.pdec("check", "problem.pde", *options, status=status)

    def evaluate(self, run: str, *arguments: object) -> dict[str, list[float]]:
        """The columns that `pdec eval` prints."""
        return read_csv(self.pdec("eval", run, *arguments).stdout)


class ProgramTest(unittest.TestCase, Scratch):
    """Each test has an empty folder of its own."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="pdec-")))


def hide_gnuplot() -> None:
    """For `setUpModule`, where the tests do not look at pictures: drawing them takes most of a short run."""
    unittest.enterModuleContext(mock.patch.dict(os.environ, PATH="/nonexistent"))


def class_scratch(case: type[unittest.TestCase]) -> Scratch:
    """A folder that lasts for all tests of a class, for `setUpClass` to train in once."""
    return Scratch(Path(case.enterClassContext(tempfile.TemporaryDirectory(prefix="pdec-"))))
