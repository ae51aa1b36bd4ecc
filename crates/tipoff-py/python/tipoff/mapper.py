"""Mapper graphs, and the selection of extreme clusters (Algorithm 1).

A lens is an array with a value or a row for each point, a function from the points to
such an array, or an object with `fit_transform`. NaN leaves a point out.

A clusterer is `KMeans`, `Dbscan` or `Linkage`, which run in Rust; an object with
`fit_predict`, which is copied for each bin; or a function from one bin's rows to
integer labels, negative for noise. A function is called from several threads and in
any order, so it must give the same rows the same clusters.
"""

import copy
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, Protocol, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._call import Floats, Integers, Progress, floats, to_json
from .errors import InputError


class _BuiltIn:
    _name: str

    def __init__(self, **settings: Any) -> None:
        self.settings = settings

    def __repr__(self) -> str:
        given = ", ".join(f"{name}={value!r}" for name, value in self.settings.items())
        return f"{type(self).__name__}({given})"


class KMeans(_BuiltIn):
    """k-means, with the keys of `tipoff.defaults("kmeans")`."""

    _name = "kmeans"


class Dbscan(_BuiltIn):
    """DBSCAN, with the keys of `tipoff.defaults("dbscan")`."""

    _name = "dbscan"


class Linkage(_BuiltIn):
    """Agglomerative clustering, with the keys of `tipoff.defaults("linkage")`."""

    _name = "linkage"


class _Transformer(Protocol):
    def fit_transform(self, X: Floats, /) -> ArrayLike: ...


class _Labeller(Protocol):
    def fit_predict(self, X: Floats, /) -> ArrayLike: ...


Lens: TypeAlias = ArrayLike | Callable[[Floats], ArrayLike] | _Transformer
Clusterer: TypeAlias = _BuiltIn | Callable[[Floats], ArrayLike] | _Labeller


Metric: TypeAlias = Literal["euclidean", "manhattan", "cosine", "precomputed"]


def _standard(points: ArrayLike, name: str, setting: float, metric: Metric) -> Floats:
    rows = floats(points, "points", 2)
    return _native.standard_lens(rows, name, setting, to_json(metric))


def principal_components(points: ArrayLike, count: int = 1) -> Floats:
    """A lens of each point's scores on the first `count` principal components."""
    return _standard(points, "components", count, "euclidean")


def eccentricity(
    points: ArrayLike, order: float = 1.0, metric: Metric = "euclidean"
) -> Floats:
    """A lens of the power mean of each point's distances to all points."""
    return _standard(points, "eccentricity", order, metric)


def density(
    points: ArrayLike, bandwidth: float, metric: Metric = "euclidean"
) -> Floats:
    """A lens of the mean Gaussian kernel between each point and all points."""
    return _standard(points, "density", bandwidth, metric)


def _values(lens: Any, points: Floats) -> Floats:
    if hasattr(lens, "fit_transform"):
        lens = copy.deepcopy(lens).fit_transform(points)
    elif callable(lens):
        lens = lens(points)
    values = floats(lens, "lens", 1, 2)
    return values[:, np.newaxis] if values.ndim == 1 else values


def _clusterer(clusterer: Any) -> str | Callable[[Floats], Integers]:
    if isinstance(clusterer, _BuiltIn):
        return to_json({clusterer._name: clusterer.settings})

    def cluster(rows: Floats) -> Integers:
        if hasattr(clusterer, "fit_predict"):
            # Bins are clustered side by side, and an estimator holds one fit at a time.
            labels = np.asarray(copy.deepcopy(clusterer).fit_predict(rows))
        else:
            labels = np.asarray(clusterer(rows))
        if labels.shape != (len(rows),) or labels.dtype.kind not in "biu":
            raise InputError("the clusterer must give one integer label for each row")
        return labels.astype(np.int64)

    return cluster


class Graph:
    """A Mapper graph. It can be pickled.

    Attributes:
        nodes: The points in each node, by their rows.
        edges: A row for each edge: its two nodes, and how many points they share.
        components: Each point's connected component, or -1 if it is in no node.
        hint: What to try if the graph has no nodes, else None.
    """

    def __init__(self, native: _native.Graph) -> None:
        self._native = native
        self.nodes: list[Integers] = native.nodes()
        self.edges: Integers = np.array(native.edges(), np.int64).reshape(-1, 3)
        self.components: Integers = native.components()
        self.hint: str | None = native.hint()

    @classmethod
    def from_json(cls, text: str) -> Self:
        """The graph that `to_json` gave, here or in Rust."""
        return cls(_native.Graph(text))

    def to_json(self) -> str:
        """The whole graph, with its settings."""
        return self._native.to_json()

    def export(
        self,
        format: Literal["dot", "graphml", "kepler"],
        names: Sequence[str] | None = None,
    ) -> str:
        """The graph for Graphviz, as GraphML or as KeplerMapper's JSON.

        `names` has one name for each point.
        """
        return self._native.export(format, names)

    def page(
        self,
        title: str = "Mapper graph",
        *,
        names: Iterable[object] | None = None,
        labels: Iterable[object] | None = None,
    ) -> str:
        """A whole HTML page of the graph, coloured by the lens or by `labels`.

        `names` and `labels` each have one entry for each point.
        """
        texts = [own if own is None else list(map(str, own)) for own in (names, labels)]
        return self._native.page(title, *texts)

    def __reduce__(self) -> tuple[Callable[[str], Self], tuple[str]]:
        return self.from_json, (self.to_json(),)

    def __repr__(self) -> str:
        return f"<Mapper graph of {len(self.nodes)} nodes and {len(self.edges)} edges>"


def graph(
    points: ArrayLike,
    lens: Lens,
    clusterer: Clusterer,
    *,
    precomputed: bool = False,
    progress: Progress | None = None,
    **settings: Any,
) -> Graph:
    """Covers the lens with bins, clusters each, and links clusters that share points.

    With `precomputed`, `points` is a square matrix of distances, and so are a bin's
    rows. The settings are the keys of `tipoff.defaults("mapper")`, as in
    `cover={"bins": 10, "overlap": 0.3}`, or `bins=[10, 4]` for each dimension.
    """
    rows = floats(points, "points", 2)
    data = (rows, precomputed, _clusterer(clusterer))
    chosen = to_json(settings)
    return Graph(_native.Graph.build(data, _values(lens, rows), chosen, progress))


def select(
    points: ArrayLike,
    lenses: Iterable[tuple[Lens, Literal["highest", "lowest"] | int]],
    clusterer: Clusterer,
    *,
    keep_soft_clusters: bool = False,
    precomputed: bool = False,
    progress: Progress | None = None,
    **settings: Any,
) -> Integers:
    """The rows that Algorithm 1 keeps. It names some in any data, so it is no evidence.

    Each lens comes with the bin that it aims at. `keep_soft_clusters` also keeps
    clusters that touch another bin. The rest is as for `graph`.
    """
    rows = floats(points, "points", 2)
    aimed = [
        (_values(lens, rows), to_json(aim if isinstance(aim, str) else {"index": aim}))
        for lens, aim in lenses
    ]
    chosen = to_json({"mapper": settings, "keep_soft_clusters": keep_soft_clusters})
    data = (rows, precomputed, _clusterer(clusterer))
    return _native.select(data, aimed, chosen, progress)
