"""Densities, diagrams and distances. A diagram is checked by the total length of its bars."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import Timed, Workload, best_time, read, relative_gap, write

BANDWIDTH = 0.03
SIDE = 1024


def clustered_points() -> Any:
    rng = np.random.default_rng(2)
    centres = rng.random((12, 2))
    return centres[rng.integers(12, size=1000)] + 0.06 * rng.normal(size=(1000, 2))


def density(points: Any) -> Any:
    offsets = np.linspace(-0.2, 1.2, SIDE)[:, None] - points.T[:, None, :]
    across, down = np.exp(-0.5 * (offsets / BANDWIDTH) ** 2)
    return across @ down.T / (len(points) * 2 * np.pi * BANDWIDTH**2)


def write_points(folder: Path) -> None:
    write(folder, "points", clustered_points())


def write_density(folder: Path) -> None:
    write(folder, "field", -density(clustered_points()))


def write_noise(folder: Path) -> None:
    write(folder, "field", np.random.default_rng(3).random((SIDE, SIDE)))


def write_diagrams(longer_by: float, folder: Path) -> None:
    for name, seed, extra in ("a", 1, 0.0), ("b", 2, longer_by):
        rng = np.random.default_rng(seed)
        births = rng.random(2000)
        write(folder, name, np.c_[births, births + rng.exponential(0.1, 2000) + extra])


def total_length(field: Any) -> float:
    from gudhi.sklearn.cubical_persistence import CubicalPersistence

    lengths = np.diff(np.vstack(CubicalPersistence([0, 1]).fit_transform([field])[0]))
    return float(lengths[np.isfinite(lengths)].sum())


def numpy_density(folder: Path) -> Timed:
    seconds, field = best_time(partial(density, read(folder, "points")))
    return seconds, field.sum()


def gudhi_points(folder: Path) -> Timed:
    points = read(folder, "points")
    return best_time(lambda: total_length(-density(points)))


def gudhi_field(folder: Path) -> Timed:
    return best_time(partial(total_length, read(folder, "field")))


def gudhi_wasserstein(folder: Path) -> Timed:
    from gudhi.wasserstein import wasserstein_distance

    a, b = read(folder, "a"), read(folder, "b")
    return best_time(lambda: wasserstein_distance(a, b, order=1, internal_p=np.inf))


def gudhi_bottleneck(folder: Path) -> Timed:
    from gudhi import bottleneck_distance

    return best_time(partial(bottleneck_distance, read(folder, "a"), read(folder, "b")))


# Our kernels end at six bandwidths, hence the looser tolerance from points.
WORKLOADS = [
    Workload(name, target, inputs, [task], peer, relative_gap, tolerance)
    for name, target, inputs, task, peer, tolerance in [
        (
            "Points to diagram, 1,000 points on 1024²",
            3,
            write_points,
            "diagram",
            {"NumPy and GUDHI": gudhi_points},
            1e-6,
        ),
        (
            "Density alone",
            None,
            write_points,
            "density",
            {"NumPy": numpy_density},
            1e-6,
        ),
        (
            "2-D persistence, 1024² density",
            1,
            write_density,
            "field",
            {"GUDHI": gudhi_field},
            1e-9,
        ),
        (
            "2-D persistence, 1024² noise",
            1,
            write_noise,
            "field",
            {"GUDHI": gudhi_field},
            1e-9,
        ),
    ]
] + [
    Workload(
        f"{task.title()}, 2,000 bars{kind}",
        target,
        partial(write_diagrams, longer_by),
        [task],
        peer,
        relative_gap,
        1e-9,
    )
    for task, target, peer in [
        ("wasserstein", 4, {"GUDHI with POT": gudhi_wasserstein}),
        ("bottleneck", 2, {"GUDHI": gudhi_bottleneck}),
    ]
    for kind, longer_by in [("", 0.0), (", far apart", 0.3)]
]
