"""From the command to the first training step, for each example."""

from __future__ import annotations

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from support import PDEC, ROOT


def seconds_to_first_step(program: Path) -> float:
    """In a pipe, the first line of progress follows the first step."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        command = [str(PDEC), "run", str(program), "--steps", "2"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            assert process.stderr
            next(line for line in process.stderr if b"step 1" in line)
            seconds = time.perf_counter() - start
            process.communicate()
    return seconds


for example in sorted((ROOT / "examples").glob("*.pde")):
    print(f"{example.stem:14} {statistics.median(seconds_to_first_step(example) for _ in range(3)):.2f} s")
