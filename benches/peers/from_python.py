"""Times the Python package beside its peers in one process, on a small and a large input.

`benches/run --python` installs what this needs. Each side gives one figure, such as a held-out
accuracy or a total length, and the table shows both. Conversions are part of the time.
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import gudhi
import numpy as np
import pandas as pd
from gph import ripser_parallel
from gudhi import hera, representations, wasserstein
from gudhi.sklearn.cubical_persistence import CubicalPersistence
from harness import best_time
from kmapper import Cover, KeplerMapper
from lightgbm import LGBMClassifier, LGBMRegressor
from ripser import ripser
from scipy.spatial.distance import cdist
from sklearn import cluster, decomposition, ensemble, linear_model, neural_network, svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import pairwise_distances
from tipoff import estimators, mapper, persistence
from xgboost import DMatrix, XGBClassifier, XGBRegressor

Work = Callable[[], float]
Row = tuple[str, Work, dict[str, Work]]
"""A name, our side, and each peer's."""

rng = np.random.default_rng(41)


def table(rows: int, columns: int) -> tuple[Any, Any]:
    """A data frame of correlated, heavy-tailed and binary columns, and a noisy outcome."""
    x = 0.7 * rng.standard_t(5, (rows, columns)) + 0.5 * rng.normal(size=(rows, 1))
    x[:, 2::3] = x[:, 2::3] > 0.5
    y = x[:, 0] - x[:, 1] + x[:, 2] * x[:, 3] + rng.logistic(size=rows) / 2
    return pd.DataFrame(x).add_prefix("x"), y


def held_out(model: Any, x: Any, y: Any) -> Work:
    """Fits on four fifths of the rows, and scores the rest."""
    cut = len(y) * 4 // 5
    return lambda: float(model.fit(x[:cut], y[:cut]).score(x[cut:], y[cut:]))


def learners(scale: int) -> Iterator[Row]:
    def row(name: str, rows: int, columns: int, own: Any, **peers: Any) -> Row:
        x, y = table(rows, columns)
        y = y if "regress" in name else y > 0.8
        sides = {peer: held_out(model, x, y) for peer, model in peers.items()}
        return f"{name}, {rows:,} × {columns}", held_out(own, x, y), sides

    light = {"learning_rate": 0.3, "max_depth": 6, "num_leaves": 64, "verbose": -1}
    yield row(
        "Boosting",
        600 * scale,
        24,
        estimators.BoostClassifier(),
        XGBoost=XGBClassifier(),
        LightGBM=LGBMClassifier(n_jobs=1, **light),
    )
    yield row(
        "Boosted regression",
        600 * scale,
        24,
        estimators.BoostRegressor(),
        XGBoost=XGBRegressor(),
        LightGBM=LGBMRegressor(n_jobs=1, **light),
    )
    yield row(
        "A forest of 30",
        300 * scale,
        24,
        estimators.ForestClassifier(trees=30),
        sklearn=ensemble.RandomForestClassifier(30),
    )
    yield row(
        "AdaBoost",
        300 * scale,
        24,
        estimators.AdaBoostClassifier(),
        sklearn=ensemble.AdaBoostClassifier(),
    )
    yield row(
        "Logistic",
        1000 * scale,
        70,
        estimators.LogisticClassifier(),
        sklearn=linear_model.LogisticRegression(),
    )
    yield row(
        "Linear SVM",
        600 * scale,
        40,
        estimators.SvmClassifier(kernel="linear"),
        liblinear=svm.LinearSVC(),
    )
    yield row(
        "Radial SVM with probabilities",
        240 + 60 * scale,
        15,
        estimators.SvmClassifier(),
        libsvm=CalibratedClassifierCV(svm.SVC(), cv=3, ensemble=False),
    )
    yield row(
        "A network, 20 epochs",
        200 * scale,
        24,
        estimators.NetworkClassifier(epochs=20, patience=None, dropout=0),
        sklearn=neural_network.MLPClassifier(
            (64, 32), batch_size=64, max_iter=20, learning_rate_init=0.003
        ),
    )

    x, y = table(5000, 24)
    own, peer = estimators.BoostRegressor().fit(x, y), XGBRegressor().fit(x, y)
    few, many = table(20 * scale, 24)[0], table(scale**2 * 20, 24)[0]
    booster = peer.get_booster()
    yield (
        f"Prediction, {len(many):,} rows",
        lambda: np.abs(own.predict(many)).mean(),
        {"XGBoost": lambda: np.abs(peer.predict(many)).mean()},
    )
    yield (
        f"TreeSHAP, {len(few):,} rows",
        lambda: np.abs(own.shap(few).values).mean(),
        {
            "XGBoost": lambda: np.abs(
                booster.predict(DMatrix(few), pred_contribs=True)[:, :-1]
            ).mean()
        },
    )


def torus(count: int) -> Any:
    """Points near a torus, in single precision and by column, as other tools hand them on."""
    u, v = rng.uniform(0, 2 * np.pi, (2, count))
    points = [(2 + np.cos(u)) * np.cos(v), (2 + np.cos(u)) * np.sin(v), np.sin(u)]
    return (points + rng.normal(0, 0.03, (3, count))).astype("f4").T


def mappers(scale: int) -> Iterator[Row]:
    def row(name: str, count: int, own: Any, peer: Any) -> Row:
        points = torus(count)
        lens, cover = points[:, :1], {"bins": 12, "overlap": 0.3}
        return (
            f"Mapper, {name}, {count:,} on a torus",
            lambda: len(mapper.graph(points, lens, own, cover=cover).nodes),
            {
                "KeplerMapper": lambda: len(
                    KeplerMapper().map(
                        lens, points, clusterer=peer, cover=Cover(12, 0.3)
                    )["nodes"]
                )
            },
        )

    count, radius = 500 * scale, 0.9 / scale**0.4
    yield row(
        "DBSCAN",
        count,
        mapper.Dbscan(radius=radius, min_points=4),
        cluster.DBSCAN(radius, min_samples=4),
    )
    yield row("k-means", count, mapper.KMeans(clusters=4), cluster.KMeans(4))

    wide = table(400 * scale, 120)[0].to_numpy()
    yield (
        f"Two principal components, {len(wide):,} × 120",
        lambda: np.abs(mapper.principal_components(wide, 2)).mean(),
        {"sklearn": lambda: np.abs(decomposition.PCA(2).fit_transform(wide)).mean()},
    )
    cloud = table(260 + 40 * scale, 20)[0].to_numpy()
    yield (
        f"Eccentricity, {len(cloud):,} × 20",
        lambda: mapper.eccentricity(cloud).mean(),
        {
            "SciPy": lambda: cdist(cloud, cloud).mean(),
            "sklearn": lambda: pairwise_distances(cloud).mean(),
        },
    )
    yield (
        f"Density lens, {len(cloud):,} × 20",
        lambda: mapper.density(cloud, 3).mean(),
        {
            "sklearn": lambda: np.exp(
                pairwise_distances(cloud, squared=True) / -18
            ).mean()
        },
    )


def length(diagrams: Any) -> float:
    lengths = np.diff(np.vstack(diagrams))
    return float(lengths[np.isfinite(lengths)].sum())


def bars(count: int) -> Any:
    births = rng.gamma(2, size=count)
    return np.c_[births, births + rng.exponential(0.3, count)]


def topology(scale: int) -> Iterator[Row]:
    points = torus(100 + 12 * scale)
    yield (
        f"Rips, {len(points):,} on a torus",
        lambda: length(persistence.rips(points)),
        {
            "ripser.py": lambda: length(ripser(points)["dgms"]),
            "giotto-ph": lambda: length(ripser_parallel(points)["dgms"]),
        },
    )
    shape = 30 + 6 * scale, 50 + 14 * scale
    field = rng.normal(size=shape).cumsum(0).cumsum(1).round()
    yield (
        f"2-D persistence, a Brownian sheet of {shape[0]} × {shape[1]:,}",
        lambda: length(persistence.diagrams(field)),
        {"GUDHI": lambda: length(CubicalPersistence([0, 1]).fit_transform([field])[0])},
    )
    a, b = bars(30 + 15 * scale), bars(20 + 10 * scale)
    yield (
        f"Bottleneck, {len(a):,} and {len(b):,} bars",
        lambda: persistence.bottleneck(a, b),
        {
            "GUDHI": lambda: gudhi.bottleneck_distance(a, b),
            "Hera": lambda: hera.bottleneck_distance(a, b, 0),
        },
    )
    yield (
        f"Wasserstein, {len(a):,} and {len(b):,} bars",
        lambda: persistence.wasserstein(a, b),
        {"GUDHI with POT": lambda: wasserstein.wasserstein_distance(a, b)},
    )
    many, levels = bars(100 * scale), np.linspace(0, 10, 500)
    landscape = representations.Landscape(5, 500, sample_range=[0, 10])
    curve = representations.BettiCurve(predefined_grid=levels)
    yield (
        f"Landscapes, {len(many):,} bars",
        lambda: persistence.landscapes(many, levels).sum(),
        {"GUDHI": lambda: landscape(many).sum() / np.sqrt(2)},
    )
    yield (
        f"Betti curve, {len(many):,} bars",
        lambda: persistence.betti_curve(many, levels).sum(),
        {"GUDHI": lambda: curve(many).sum()},
    )


def main(words: list[str]) -> None:
    warnings.simplefilter("ignore")
    lines = []
    for scale in 1, 100:
        for name, own, peers in [*learners(scale), *mappers(scale), *topology(scale)]:
            if not all(word in name for word in words):
                continue
            seconds, figure = best_time(own)
            timed = {peer: best_time(work) for peer, work in peers.items()}
            peer = min(timed, key=lambda peer: timed[peer][0])
            (theirs, other), ratio = timed[peer], timed[peer][0] / seconds
            cells = f"{theirs:.2g} | {seconds:.2g} | {ratio:.1f} | {figure:.4g}, {other:.4g}"
            lines.append((ratio, f"| {name} | {peer} | {cells} |"))
            print(lines[-1][1], file=sys.stderr)
    print(
        "| Workload | Fastest peer | Peer, s | Ours, s | Ratio | Our figure, theirs |"
    )
    print("|---|---|--:|--:|--:|--:|", *(line for _, line in sorted(lines)), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
