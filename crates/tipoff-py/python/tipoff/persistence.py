"""Persistence diagrams of grids and point clouds, and distances between diagrams.

A diagram is an array with a row of birth and death for each bar. A bar that never
ends dies at infinity, or at minus infinity if the direction is "superlevel".
"""

from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._call import Floats, Integers, Progress, floats, to_json

Direction: TypeAlias = Literal["sublevel", "superlevel"]
Ground: TypeAlias = Literal["maximum", "euclidean", "manhattan"]


def diagrams(
    field: ArrayLike,
    *,
    direction: Direction = "sublevel",
    progress: Progress | None = None,
    **settings: Any,
) -> list[Floats]:
    """The diagram of each dimension, from 0, of values on a grid of 1 to 3 axes.

    The settings are the keys of `tipoff.defaults("diagrams")`.
    """
    chosen = to_json({"direction": direction, **settings})
    return _native.diagrams(floats(field, "field", 1, 2, 3), chosen, progress)


def rips(
    points: ArrayLike,
    *,
    max_dimension: int = 1,
    max_edge: float | None = None,
    precomputed: bool = False,
    progress: Progress | None = None,
) -> list[Floats]:
    """The Vietoris-Rips diagram of each dimension, from 0 up to 2, as Ripser gives it.

    With `precomputed`, `points` is a square matrix of distances.
    """
    most = None if max_edge == np.inf else max_edge
    chosen = to_json({"max_dimension": max_dimension, "max_edge": most})
    return _native.rips(floats(points, "points", 2), precomputed, chosen, progress)


def delay_embedding(series: ArrayLike, dimension: int, delay: int = 1) -> Floats:
    """A cloud whose row t holds `series` at t, t + `delay` and so on."""
    values = floats(series, "series", 1)
    return _native.delay_embedding(values, max(dimension, 0), max(delay, 0))


def density(
    points: ArrayLike,
    *,
    bandwidth: float,
    step: float,
    margin: float,
    progress: Progress | None = None,
) -> tuple[Floats, list[Floats]]:
    """A Gaussian kernel density of the rows of `points`, and its grid's coordinates.

    The grid has a spacing of `step`, and reaches `margin` beyond the points.
    """
    rows, settings = floats(points, "points", 2), to_json({"bandwidth": bandwidth})
    field, axes = _native.density(rows, margin, step, settings, progress)
    return field, [np.array(axis) for axis in axes]


def _bars(diagram: ArrayLike) -> Floats:
    bars = floats(diagram, "diagram", 1, 2)
    return floats(bars if bars.size else np.empty((0, 2)), "diagram", 2)


def distance_matrix(
    diagrams: Iterable[ArrayLike],
    metric: Literal["bottleneck", "wasserstein"] = "bottleneck",
    *,
    direction: Direction = "sublevel",
    progress: Progress | None = None,
    **settings: Any,
) -> Floats:
    """The exact distance between every two diagrams, with that function's settings."""
    bars = [_bars(diagram) for diagram in diagrams]
    chosen = to_json({metric: settings})
    return _native.distances(bars, to_json(direction), chosen, progress)


def bottleneck(
    a: ArrayLike,
    b: ArrayLike,
    *,
    ground: Ground = "maximum",
    direction: Direction = "sublevel",
) -> float:
    """The longest move in the best matching. Infinite if endless bars cannot match."""
    return float(distance_matrix([a, b], direction=direction, ground=ground)[0, 1])


def wasserstein(
    a: ArrayLike,
    b: ArrayLike,
    *,
    order: float = 1.0,
    ground: Ground = "maximum",
    direction: Direction = "sublevel",
) -> float:
    """The `order`-norm of the moves in the best matching."""
    matrix = distance_matrix(
        [a, b], "wasserstein", direction=direction, order=order, ground=ground
    )
    return float(matrix[0, 1])


def betti_curve(
    diagram: ArrayLike, levels: ArrayLike, *, direction: Direction = "sublevel"
) -> Integers:
    """The number of bars that are alive at each level."""
    at = floats(levels, "levels", 1)
    return _native.betti_curve(_bars(diagram), to_json(direction), at)


def landscapes(
    diagram: ArrayLike,
    levels: ArrayLike,
    *,
    count: int = 5,
    direction: Direction = "sublevel",
) -> Floats:
    """The first `count` persistence landscapes, one a row, at each level."""
    at = floats(levels, "levels", 1)
    return _native.landscapes(_bars(diagram), to_json(direction), at, count)


def landscape_norm(
    diagram: ArrayLike, order: float = 1.0, *, direction: Direction = "sublevel"
) -> float:
    """The exact norm of all the landscapes together."""
    return _native.landscape_norm(_bars(diagram), to_json(direction), order)


def entropy(diagram: ArrayLike, *, direction: Direction = "sublevel") -> float:
    """The entropy of the finite bars' shares of their total length, in nats."""
    return _native.entropy(_bars(diagram), to_json(direction))
