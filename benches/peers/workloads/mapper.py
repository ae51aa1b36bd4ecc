"""A whole Mapper graph. Each side gives the members of its nodes."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import Timed, Workload, best_time, read, write

OVERLAP = 0.25


def sparse_returns(folder: Path) -> None:
    rng = np.random.default_rng(1)
    returns = rng.normal(size=(1830, 2000))
    write(folder, "points", returns * (rng.random(returns.shape) < 0.25))
    write(folder, "lens", rng.random((1830, 1)))


def blobs(folder: Path) -> None:
    rng = np.random.default_rng(1)
    centres = 3 * rng.normal(size=(20, 10))
    points = centres[rng.integers(20, size=100_000)] + rng.normal(size=(100_000, 10))
    write(folder, "points", points)
    write(folder, "lens", points[:, :2])


def settings(method: str) -> tuple[int, Any]:
    from sklearn.cluster import DBSCAN, KMeans

    if method == "kmeans":
        return 3, KMeans(150, n_init=1, random_state=0)
    return 10, DBSCAN(eps=2.0, min_samples=5)


def kepler(method: str, folder: Path) -> Timed:
    from kmapper import Cover, KeplerMapper

    points, lens = read(folder, "points"), read(folder, "lens")
    bins, clusterer = settings(method)
    seconds, graph = best_time(
        lambda: KeplerMapper().map(
            lens, points, clusterer=clusterer, cover=Cover(bins, OVERLAP)
        )
    )
    return seconds, list(graph["nodes"].values())


def tda_mapper(method: str, folder: Path) -> Timed:
    from tdamapper.core import mapper_graph
    from tdamapper.cover import CubicalCover

    points, lens = read(folder, "points"), read(folder, "lens")
    bins, clusterer = settings(method)
    # Numba compiles on the first call.
    mapper_graph(points[:200], lens[:200], CubicalCover(2), settings("dbscan")[1])
    seconds, graph = best_time(
        lambda: mapper_graph(points, lens, CubicalCover(bins, OVERLAP), clusterer)
    )
    return seconds, [[int(i) for i in ids] for _, ids in graph.nodes(data="ids")]


def scatter_gap(folder: Path, own: Any, theirs: Any) -> float:
    """k-means starts at random, so its nodes can only be equally many and equally tight."""
    points = read(folder, "points")

    def scatter(nodes: Any) -> float:
        return float(sum(len(node) * points[node].var(axis=0).sum() for node in nodes))

    return abs(scatter(own) / scatter(theirs) - 1) + abs(len(own) - len(theirs))


def unshared_nodes(_: Path, own: Any, theirs: Any) -> float:
    return len(set(map(frozenset, own)) ^ set(map(frozenset, theirs)))


WORKLOADS = [
    Workload(
        "Mapper, k-means, 1,830 × 2,000",
        8,
        sparse_returns,
        ["mapper", "kmeans"],
        {"KeplerMapper": partial(kepler, "kmeans")},
        scatter_gap,
        0.01,
        {"tda-mapper": partial(tda_mapper, "kmeans")},
    ),
    Workload(
        "Mapper, DBSCAN, 100,000 × 10",
        4,
        blobs,
        ["mapper", "dbscan"],
        {"KeplerMapper": partial(kepler, "dbscan")},
        unshared_nodes,
        0,
    ),
]
