"""Clustering, neighbours, classifiers and persistence, on shapes that were once slow."""

import json
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from harness import Timed, Workload, best_time, ours, read, relative_gap, threads, write

from . import boosting

Tables = dict[str, Any]


def rng() -> np.random.Generator:
    return np.random.default_rng(21)


def blobs(rows: int, columns: int) -> Tables:
    draw = rng()
    centres, y = draw.uniform(-6, 6, (8, columns)), draw.integers(8, size=2 * rows)
    x = centres[y] + draw.normal(size=(2 * rows, columns))
    return {"x": x[:rows], "y": y[:rows, None], "queries": x[rows:]}


def labels(x: Any, draw: np.random.Generator) -> Any:
    z = x[:, :5].sum(1) + 2 * x[:, 0] * x[:, 1] + draw.logistic(size=len(x))
    return z[:, None] > 0


def table(rows: int, columns: int) -> Tables:
    x = rng().normal(size=(rows, columns))
    return {"x": x, "y": labels(x, rng())}


def cases(rows: int, columns: int, correlation: float = 0) -> Tables:
    """A table to fit, and 5,000 new rows. Neighbouring columns have this correlation."""
    draw = rng()
    x = draw.normal(size=(rows + 5000, columns))
    for column in range(1, columns if correlation else 0):
        x[:, column] *= np.sqrt(1 - correlation**2)
        x[:, column] += correlation * x[:, column - 1]
    y = labels(x, draw)
    return {"x": x[:rows], "y": y[:rows], "new_x": x[rows:], "new_y": y[rows:]}


def sphere(rows: int) -> Tables:
    x = table(rows, 5)["x"][:, :3]
    return {"x": x / np.linalg.norm(x, axis=1, keepdims=True)}


def circle(rows: int) -> Tables:
    angles = rng().uniform(0, 2 * np.pi, rows)
    return {
        "x": np.c_[np.cos(angles), np.sin(angles)] + 0.1 * table(rows, 5)["x"][:, :2]
    }


def smooth() -> Tables:
    field = import_module("scipy.ndimage").gaussian_filter(
        rng().normal(size=(96,) * 3), 4
    )
    return {"x": field.reshape(96, -1)}


def walk() -> Tables:
    return {"x": rng().normal(size=(2_000_000, 1)).cumsum(0)}


def sklearn(path: str, **settings: Any) -> Any:
    module, name = path.split(".")
    return getattr(import_module(f"sklearn.{module}"), name)(**settings)


def lengths(diagrams: Any) -> list[float]:
    bars = [np.diff(diagram).ravel().astype(float) for diagram in diagrams]
    return [float(own[own < 1e100].sum()) for own in bars]


def grid_dbscan(radius: float, x: Any, **_: Any) -> Any:
    labels = import_module("dbscan").DBSCAN(x, eps=radius, min_samples=5)[0]
    return [len(set(labels) - {-1}), int((labels >= 0).sum())]


def linkage(method: str, x: Any, **_: Any) -> Any:
    return import_module("fastcluster").linkage_vector(x, method)[:, 2].sum()


def accuracy(model: Any, folder: Path) -> Any:
    return model.score(read(folder, "new_x"), read(folder, "new_y").ravel())


def linear_svm(loss: str, folder: Path) -> Timed:
    x, y = read(folder, "x"), read(folder, "y").ravel()
    seconds, model = best_time(lambda: sklearn("svm.LinearSVC", loss=loss).fit(x, y))
    return seconds, accuracy(model, folder)


def logistic(folder: Path) -> Timed:
    """Timed at its defaults. They stop short of the optimum, so a closer fit gives the result."""
    x, y = read(folder, "x"), read(folder, "y").ravel()
    make = partial(sklearn, "linear_model.LogisticRegression")
    seconds, _ = best_time(lambda: make().fit(x, y))
    return seconds, accuracy(make(tol=1e-9, max_iter=10_000).fit(x, y), folder)


def forest(folder: Path) -> Timed:
    x, y = read(folder, "x"), read(folder, "y").ravel()
    model = sklearn("ensemble.RandomForestClassifier", n_estimators=20).fit(x, y)
    seconds, chances = best_time(lambda: model.predict_proba(x))
    return seconds, np.mean((chances[:, 1] > 0.5) == y)


def on_tables(work: Callable[..., Any], folder: Path) -> Timed:
    tables = {file.name: read(folder, file.name) for file in folder.iterdir()}
    return best_time(partial(work, **tables))


def write_tables(make: Callable[[], Tables], folder: Path) -> None:
    for name, cells in make().items():
        write(folder, name, cells)


def workload(
    name: str,
    make: Callable[[], Tables],
    task: tuple[str, Any],
    peers: dict[str, Callable[[Path], Timed]],
    tolerance: float = 1e-9,
) -> Workload:
    arguments = ["on", task[0], json.dumps(task[1])]
    inputs = partial(write_tables, make)
    return Workload(name, 1, inputs, arguments, peers, relative_gap, tolerance)


def call(work: Callable[..., Any], *arguments: Any) -> Callable[[Path], Timed]:
    return partial(on_tables, partial(work, *arguments))


def kiddo(task: str, setting: float, folder: Path) -> Timed:
    seconds, result = ours(folder, "kiddo", task, setting)
    return seconds, result


def kmeans(settings: dict[str, Any], x: Any, **_: Any) -> Any:
    return (
        sklearn("cluster.KMeans", n_clusters=8, random_state=0, **settings)
        .fit(x)
        .inertia_
    )


def silhouette(x: Any, y: Any, **_: Any) -> Any:
    return sklearn("metrics.silhouette_score", X=x, labels=y.ravel())


def lof(x: Any, **_: Any) -> Any:
    return (
        -sklearn("neighbors.LocalOutlierFactor").fit(x).negative_outlier_factor_.sum()
    )


def isolation(x: Any, **_: Any) -> Any:
    return -sklearn("ensemble.IsolationForest").fit(x).score_samples(x).sum()


def ripser(dimension: int, x: Any, **_: Any) -> Any:
    return lengths(import_module("ripser").ripser(x, maxdim=dimension)["dgms"])


def giotto(dimension: int, x: Any, **_: Any) -> Any:
    compute = import_module("gph").ripser_parallel
    found = compute(x, maxdim=dimension, n_threads=threads())
    return lengths(found["dgms"])


def gudhi_line(x: Any) -> Any:
    cubical = import_module("gudhi.sklearn.cubical_persistence").CubicalPersistence
    return lengths(cubical([0]).fit_transform([x.ravel()])[0])


def cubical_ripser(x: Any) -> Any:
    bars = import_module("tcripser").computePH(x.reshape((96,) * 3), maxdim=2)
    return lengths([bars[bars[:, 0] == dimension, 1:3] for dimension in range(3)])


def write_sparse(folder: Path) -> None:
    x = (rng().random((21_000, 2000)) < 0.01).astype(np.float32)
    y = x[:, :200] @ np.linspace(-2, 2, 200) + rng().logistic(size=len(x)) > 0
    boosting.write_split(folder, x, y, 20_000)


def xgboost_sparse(folder: Path) -> Timed:
    x, y = boosting.read_table(folder, "train")
    compress = import_module("scipy.sparse").csr_matrix
    fit = partial(boosting.fit_xgboost, compress(x), y, boosting.SETTINGS, threads())
    seconds, model = best_time(fit)
    test = compress(boosting.read_table(folder, "test")[0])
    return seconds, model.inplace_predict(test, predict_type="margin").tolist()


def write_narrow(rows: int, tested: int, folder: Path) -> None:
    tables = table(rows + tested, 10)
    boosting.write_split(folder, tables["x"].astype(np.float32), tables["y"], rows)


def write_booster(folder: Path) -> None:
    write_narrow(20_000, 100_000, folder)
    model = boosting.fit_xgboost(
        *boosting.read_table(folder, "train"), boosting.SETTINGS, rounds=300
    )
    model.save_model(folder / "theirs.json")


def xgboost_predict(folder: Path) -> Timed:
    load = import_module("xgboost").Booster
    model = load({"nthread": threads()}, model_file=folder / "theirs.json")
    x = boosting.read_table(folder, "test")[0]
    seconds, margins = best_time(
        lambda: model.inplace_predict(x, predict_type="margin")
    )
    return seconds, margins.tolist()


def write_born_together(folder: Path) -> None:
    for name, deaths in zip("ab", rng().exponential(size=(2, 2000)), strict=True):
        write(folder, name, np.c_[np.zeros(2000), deaths])


def gudhi_squares(a: Any, b: Any) -> Any:
    distance = import_module("gudhi.wasserstein").wasserstein_distance
    return distance(a, b, order=2, internal_p=np.inf)


BOOST = ["boost", json.dumps(boosting.SETTINGS | {"rounds": boosting.ROUNDS})]
WORKLOADS = [
    *(
        workload(
            f"DBSCAN, 200,000 × {columns}, radius {radius}",
            partial(blobs, 200_000, columns),
            ("dbscan", {"radius": radius}),
            {"PyPI's dbscan": call(grid_dbscan, radius)}
            | ({"a loop over kiddo": partial(kiddo, "dbscan", radius)} if few else {}),
            # PyPI's misses a few points that scikit-learn and we find.
            0.005,
        )
        # The loop visits every pair of neighbours, so it is a rival only where they are few.
        for columns, radius, few in [
            (3, 1.2, False),
            (2, 0.3, False),
            (2, 0.05, True),
            (3, 0.2, True),
        ]
    ),
    workload(
        "DBSCAN, 50,000 × 5, radius 1",
        partial(blobs, 50_000, 5),
        ("dbscan", {"radius": 1}),
        {
            "PyPI's dbscan": call(grid_dbscan, 1),
            "a loop over kiddo": partial(kiddo, "dbscan", 1),
        },
        0.005,
    ),
    *(
        workload(
            f"Nearest {count}, {rows:,} × {columns}",
            partial(blobs, rows, columns),
            ("nearest", count),
            {"kiddo": partial(kiddo, "nearest", count)},
        )
        for rows, columns in [
            (200_000, 2),
            (100_000, 3),
            (50_000, 5),
            (20_000, 8),
            (20_000, 16),
        ]
        for count in (1, 10)
    ),
    *(
        workload(
            f"k-means, 200,000 × 8, k = 8, {name}",
            partial(table, 200_000, 8),
            ("kmeans", {"clusters": 8} | own),
            {"scikit-learn": call(kmeans, theirs)},
            0.01,
        )
        for name, own, theirs in [
            ("default stopping", {}, {}),
            (
                "50 rounds",
                {"max_iterations": 50, "tolerance": 0},
                {"max_iter": 50, "tol": 0},
            ),
        ]
    ),
    *(
        workload(
            f"Linkage, {method}, 10,000 × 8",
            partial(blobs, 10_000, 8),
            ("linkage", {"linkage": method}),
            {"fastcluster": call(linkage, method)},
        )
        for method in ("ward", "single")
    ),
    workload(
        "Silhouette, 5,000 × 300",
        partial(blobs, 5000, 300),
        ("silhouette", "euclidean"),
        {"scikit-learn": call(silhouette)},
    ),
    workload(
        "LOF, 15,000 × 30",
        partial(blobs, 15_000, 30),
        ("lof", {}),
        {"scikit-learn": call(lof)},
    ),
    workload(
        "Isolation forest, 200,000 × 10",
        partial(blobs, 200_000, 10),
        ("isolation", {"trees": 100}),
        {"scikit-learn": call(isolation)},
        0.03,
    ),
    *(
        workload(
            f"Logistic, {rows:,} × {columns:,}"
            + (", correlated" if correlation else ""),
            partial(cases, rows, columns, correlation),
            ("logistic", {}),
            {"scikit-learn": logistic},
            0.001,
        )
        for rows, columns, correlation in [
            (20_000, 500, 0),
            (200_000, 50, 0),
            (300, 3000, 0),
            (1000, 3000, 0),
            (20_000, 100, 0.95),
        ]
    ),
    *(
        workload(
            f"Linear SVM, {rows:,} × {columns}, against the {loss.replace('_', ' ')} loss",
            partial(cases, rows, columns),
            ("svm", {"kernel": "linear"}),
            {"liblinear": partial(linear_svm, loss)},
            0.01 if loss == "hinge" else 0.03,
        )
        for rows, columns in [(5000, 20), (50_000, 8), (2000, 400)]
        for loss in ("hinge", "squared_hinge")
    ),
    workload(
        "Prediction, 100,000 rows, a forest of 20",
        partial(table, 100_000, 10),
        ("forest", {"trees": 20}),
        {"scikit-learn": forest},
        0.01,
    ),
    Workload(
        "Prediction, 100,000 rows, 300 boosted trees",
        1,
        write_booster,
        ["import"],
        {"XGBoost": xgboost_predict},
        boosting.loss_gap,
        1e-6,
    ),
    Workload(
        "Boosting, 20,000 × 2,000, 1% ones",
        1,
        write_sparse,
        BOOST,
        {"XGBoost on sparse input": xgboost_sparse},
        boosting.loss_gap,
        0.03,
    ),
    Workload(
        "Boosting, 500,000 × 10",
        1,
        partial(write_narrow, 500_000, 5000),
        BOOST,
        {"LightGBM": boosting.lightgbm},
        boosting.loss_gap,
        0.03,
    ),
    Workload(
        "Wasserstein, 2,000 bars born at 0, p = 2",
        1,
        write_born_together,
        ["wasserstein", "2"],
        {"GUDHI with POT": call(gudhi_squares)},
        relative_gap,
        1e-9,
    ),
    workload(
        "1-D persistence, a walk of 2 million",
        walk,
        ("grid", [2_000_000]),
        {"GUDHI": call(gudhi_line)},
    ),
    workload(
        "3-D persistence, a smooth 96³ field",
        smooth,
        ("grid", [96] * 3),
        {"CubicalRipser": call(cubical_ripser)},
    ),
    *(
        workload(
            f"Rips to dimension {dimension}, {name}",
            make,
            ("rips", {"max_dimension": dimension}),
            {
                "ripser.py": call(ripser, dimension),
                "giotto-ph": call(giotto, dimension),
            },
            1e-4,
        )
        for dimension, name, make in [
            (1, "a noisy circle of 1,000", partial(circle, 1000)),
            (1, "1,000 × 10 of noise", partial(table, 1000, 10)),
            (2, "a sphere of 300", partial(sphere, 300)),
            (2, "250 × 10 of noise", partial(table, 250, 10)),
        ]
    ),
]
