"""What a command costs its user."""

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # at the peak; Linux counts the parent's too, so a caller has to stay small


def wait_for(process: subprocess.Popen[str]) -> float:
    """Returns the peak memory in MB."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return usage.ru_maxrss / 1024


def command_cost(folder: Path, *command: object, output: IO[bytes] | int = subprocess.DEVNULL, status: int = 0) -> Cost:
    """From the command to its end. Raises an error unless it exits with `status`."""
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), cwd=folder, stdout=output, stderr=subprocess.PIPE, text=True) as job:
        assert job.stderr
        messages, megabytes = job.stderr.read(), wait_for(job)
    if job.returncode != status:
        raise RuntimeError(f"{job.args} exited with {job.returncode}:\n{messages}")
    return Cost(time.perf_counter() - start, megabytes)


def typical(measure: Callable[[], Cost], repeat_below: float = 0.5) -> Cost:
    """The median of three. Noise matters less to what takes `repeat_below` seconds, so that is measured once."""
    first = measure()
    return first if first.seconds >= repeat_below else sorted([first, measure(), measure()])[1]
