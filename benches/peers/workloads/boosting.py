"""Boosting 200 trees, binning included, and TreeSHAP of one XGBoost model."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import Timed, Workload, best_time, largest_gap, read, threads, write

ROUNDS = 200
SETTINGS = {"max_depth": 6, "eta": 0.1}


def wide_table(rows: int) -> tuple[Any, Any]:
    """`rows` to train on, then 5,000 to test on."""
    rng = np.random.default_rng(5)
    x = rng.normal(size=(rows + 5000, 110)).astype(np.float32)
    linear = x[:, :20] @ np.linspace(1, 0.1, 20)
    z = linear + 2 * x[:, 0] * x[:, 1] + 2 * np.sin(2 * x[:, 2])
    return x, z + rng.logistic(size=len(z)) > 0


def write_split(folder: Path, x: Any, y: Any, rows: int) -> None:
    write(folder, "train", np.c_[x, y][:rows])
    write(folder, "test", np.c_[x, y][rows:])


def write_table(rows: int, folder: Path) -> None:
    write_split(folder, *wide_table(rows), rows)


def read_table(folder: Path, name: str) -> tuple[Any, Any]:
    table = read(folder, name).astype(np.float32)
    return table[:, :-1].copy(), table[:, -1].copy()


def fit_xgboost(
    x: Any, y: Any, settings: dict[str, Any], count: int = 1, rounds: int = ROUNDS
) -> Any:
    import xgboost as xgb

    settings = {"objective": "binary:logistic", "nthread": count, **settings}
    return xgb.train(settings, xgb.QuantileDMatrix(x, y, nthread=count), rounds)


def xgboost(folder: Path) -> Timed:
    x, y = read_table(folder, "train")
    seconds, model = best_time(lambda: fit_xgboost(x, y, SETTINGS, threads()))
    test = read_table(folder, "test")[0]
    return seconds, model.inplace_predict(test, predict_type="margin").tolist()


def lightgbm(folder: Path) -> Timed:
    import lightgbm as lgb

    x, y = read_table(folder, "train")
    # XGBoost's regularisation, so that the trees are of a size.
    like = {"num_leaves": 64, "lambda_l2": 1, "min_data": 1, "min_hessian": 1}
    quiet = {"objective": "binary", "num_threads": threads(), "verbose": -1}
    settings = quiet | SETTINGS | like
    seconds, model = best_time(lambda: lgb.train(settings, lgb.Dataset(x, y), ROUNDS))
    test = read_table(folder, "test")[0]
    return seconds, model.predict(test, raw_score=True).tolist()


def log_loss(y: Any, margins: Any) -> float:
    return float(np.mean(np.logaddexp(0, np.where(y, -1, 1) * np.array(margins))))


def loss_gap(folder: Path, own: Any, theirs: Any) -> float:
    y = read_table(folder, "test")[1]
    return abs(log_loss(y, own) / log_loss(y, theirs) - 1)


def write_model(depth: int, folder: Path) -> None:
    write_table(3984, folder)
    model = fit_xgboost(*read_table(folder, "train"), SETTINGS | {"max_depth": depth})
    model.save_model(folder / "theirs.json")


def xgboost_shap(folder: Path) -> Timed:
    import xgboost as xgb

    model = xgb.Booster({"nthread": threads()}, model_file=folder / "theirs.json")
    x = read_table(folder, "train")[0]
    seconds, shap = best_time(lambda: model.predict(xgb.DMatrix(x), pred_contribs=True))
    return seconds, shap[:, :-1].ravel().tolist()


def as_arrays(tree: dict[str, Any]) -> dict[str, Any]:
    conditions = np.array(tree["split_conditions"], np.float32)
    return {
        "children_left": np.array(tree["left_children"], np.int32),
        "children_right": np.array(tree["right_children"], np.int32),
        "children_default": np.array(tree["left_children"], np.int32),
        "features": np.array(tree["split_indices"], np.int32),
        # FastTreeSHAP sends a value at the threshold left.
        "thresholds": np.nextafter(conditions, np.float32(-np.inf)).astype(float),
        "values": conditions.astype(float)[:, None],
        "node_sample_weight": np.array(tree["sum_hessian"], float),
    }


def fasttreeshap(folder: Path) -> Timed:
    from fasttreeshap import TreeExplainer

    booster = json.loads((folder / "theirs.json").read_text())["learner"]
    trees = [as_arrays(tree) for tree in booster["gradient_booster"]["model"]["trees"]]
    x = read_table(folder, "train")[0].astype(float)
    explainer = partial(TreeExplainer, algorithm="v2", n_jobs=threads())
    seconds, shap = best_time(
        lambda: explainer({"trees": trees}).shap_values(x, check_additivity=False)
    )
    return seconds, shap.ravel().tolist()


WORKLOADS = [
    Workload(
        f"Boosting, {rows:,} × 110",
        target,
        partial(write_table, rows),
        ["boost", json.dumps(SETTINGS | {"rounds": ROUNDS})],
        {"XGBoost": xgboost, "LightGBM": lightgbm},
        loss_gap,
        0.03,
    )
    for rows, target in [(3984, 2), (200_000, 1.2)]
] + [
    Workload(
        f"TreeSHAP, 3,984 rows, depth {depth}",
        5,
        partial(write_model, depth),
        ["shap"],
        {"XGBoost": xgboost_shap},
        largest_gap,
        1e-4,
        {"FastTreeSHAP": fasttreeshap},
    )
    for depth in (6, 10)
]
