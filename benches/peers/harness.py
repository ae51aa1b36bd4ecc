"""What a workload is, and how each side of one is run."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

TARGET = Path(os.environ.get("CARGO_TARGET_DIR", "target"))
THREAD_SETTINGS = "RAYON", "OMP", "OPENBLAS", "MKL", "NUMBA", "PARLAY"

Timed = tuple[float, Any]
"""Seconds, and a result that JSON can hold."""
Side = Callable[[Path], Timed]
"""Runs on the inputs in a folder. It imports its own library, as environments differ."""


@dataclass
class Workload:
    name: str
    target: float | None
    """The least ratio that we aim for."""
    write_inputs: Callable[[Path], None]
    ours: list[str]
    """The arguments of `workloads` after the folder."""
    peers: Mapping[str, Side]
    gap: Callable[[Path, Any, Any], float]
    """How far our result is from a peer's."""
    tolerance: float
    numpy1_peers: Mapping[str, Side] = field(default_factory=dict)


def threads() -> int:
    return int(os.environ["OMP_NUM_THREADS"])


def run_on(count: int, *command: object) -> Any:
    """The JSON on the last line that a command prints, with every pool held to `count` threads."""
    limits = {f"{name}_NUM_THREADS": str(count) for name in THREAD_SETTINGS}
    printed = subprocess.check_output(
        [str(part) for part in command], env=os.environ | limits
    )
    return json.loads(printed.splitlines()[-1])


def ours(folder: Path, *arguments: object, count: int = 1) -> Any:
    return run_on(count, TARGET / "release" / "workloads", folder, *arguments)


def best_time(work: Callable[[], Any]) -> Timed:
    """The quickest of a first run and those in the second after it, as on our side.

    The first may spend its time on imports, so it stands alone only if it is long.
    """
    times = []
    while True:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        if sum(times[1:]) > 1 or times[0] > 10:
            return min(times), result


def write(folder: Path, name: str, matrix: Any) -> None:
    """Little-endian doubles: the number of columns, then the rows."""
    np.r_[matrix.shape[1], matrix.ravel()].astype("<f8").tofile(folder / name)


def read(folder: Path, name: str) -> Any:
    numbers = np.fromfile(folder / name, "<f8")
    return numbers[1:].reshape(-1, int(numbers[0]))


def relative_gap(_: Path, own: Any, theirs: Any) -> float:
    return float(np.max(np.abs(np.divide(own, theirs) - 1)))


def largest_gap(_: Path, own: Any, theirs: Any) -> float:
    return float(np.max(np.abs(np.subtract(own, theirs))))
