"""Times GUDHI and the `persistence` crate side by side, on one thread.

    cargo build --release -p tipoff-benches --bin persistence
    OPENBLAS_NUM_THREADS=1 python benches/peers/time_gudhi.py target/release/persistence

A word after the program keeps only the workloads whose names contain it.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import gudhi
import numpy as np
from gudhi.sklearn.cubical_persistence import CubicalPersistence
from gudhi.wasserstein import wasserstein_distance

BANDWIDTH = 0.03


class Workload(NamedTuple):
    name: str
    arguments: list[str]
    inputs: list[Any]
    peer: Callable[..., float]
    tolerance: float = 1e-9


def clustered_points() -> Any:
    rng = np.random.default_rng(2)
    centres = rng.random((12, 2))
    return centres[rng.integers(12, size=1000)] + 0.06 * rng.normal(size=(1000, 2))


def density(points: Any, side: int) -> Any:
    offsets = np.linspace(-0.2, 1.2, side)[:, None] - points.T[:, None, :]
    across, down = np.exp(-0.5 * (offsets / BANDWIDTH) ** 2)
    return across @ down.T / (len(points) * 2 * np.pi * BANDWIDTH**2)


def total_length(field: Any) -> float:
    diagrams = CubicalPersistence(list(range(field.ndim))).fit_transform([field])[0]
    lengths = np.diff(np.vstack(diagrams))
    return float(lengths[np.isfinite(lengths)].sum())


def density_length(side: int, points: Any) -> float:
    return total_length(-density(points, side))


def random_diagram(size: int, seed: int, longer_by: float) -> Any:
    rng = np.random.default_rng(seed)
    births = rng.random(size)
    return np.c_[births, births + rng.exponential(0.1, size) + longer_by]


def workloads() -> Iterator[Workload]:
    points = clustered_points()
    for side in (128, 1024):
        noise = np.random.default_rng(3).random((side, side))
        for kind, field in (("density", -density(points, side)), ("noise", noise)):
            yield Workload(
                f"{side}² {kind}", ["field", f"{side}x{side}"], [field], total_length
            )
        peer = partial(density_length, side)
        # Our kernels are truncated at six bandwidths.
        yield Workload(
            f"1,000 points to {side}²", ["points", str(side)], [points], peer, 1e-6
        )
    volume = np.random.default_rng(3).random((48, 48, 48))
    yield Workload("48³ noise", ["field", "48x48x48"], [volume], total_length)
    peers = {
        "wasserstein": partial(wasserstein_distance, order=1, internal_p=np.inf),
        "bottleneck": gudhi.bottleneck_distance,
    }
    for task, distance in peers.items():
        for size, shift, kind in (
            (100, 0.0, ""),
            (2000, 0.0, ""),
            (2000, 0.3, ", shifted"),
        ):
            pair = [random_diagram(size, 1, 0.0), random_diagram(size, 2, shift)]
            yield Workload(f"{task}, {size:,} bars{kind}", [task], pair, distance)


def time_peer(workload: Workload) -> tuple[float, float]:
    """The best of at least three runs, and as many more as fit in a second."""
    times: list[float] = []
    while len(times) < 3 or sum(times) < 1:
        start = time.perf_counter()
        check = workload.peer(*workload.inputs)
        times.append(time.perf_counter() - start)
    return min(times), check


def time_ours(program: str, workload: Workload) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, str(n)) for n in range(len(workload.inputs))]
        for file, values in zip(files, workload.inputs, strict=True):
            values.astype("<f8").tofile(file)
        printed = subprocess.check_output(
            [program, *workload.arguments, *map(str, files)],
            env={**os.environ, "RAYON_NUM_THREADS": "1"},
        )
    seconds, check = map(float, printed.split())
    return seconds, check


def main() -> None:
    program, *words = sys.argv[1:]
    print(f"| Workload | GUDHI {gudhi.__version__}, ms | Ours, ms | Ratio |")
    for workload in workloads():
        if all(word in workload.name for word in words):
            (theirs, want), (ours, got) = (
                time_peer(workload),
                time_ours(program, workload),
            )
            if abs(got - want) > workload.tolerance * max(1.0, want):
                sys.exit(f"{workload.name}: we get {got} and GUDHI {want}")
            times = f"{1000 * theirs:.2f} | {1000 * ours:.2f} | {theirs / ours:.1f}"
            print(f"| {workload.name} | {times} |", flush=True)


if __name__ == "__main__":
    main()
