"""Compares TreeSHAP and the causal forest with their peers, one thread each.

cargo build --release -p tipoff-benches --bin explaining
python benches/peers/explaining.py xgboost FOLDER       # writes the models to FOLDER
python benches/peers/explaining.py fasttreeshap FOLDER  # reads them; needs NumPy 1
python benches/peers/explaining.py grf FOLDER           # speed; RSCRIPT names R
python benches/peers/explaining.py accuracy FOLDER      # conditional effects against grf's
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

PROGRAM = Path(os.environ.get("CARGO_TARGET_DIR", "target")) / "release" / "explaining"
DEPTHS = 6, 10
GRF = """library(grf); a <- commandArgs(TRUE); d <- as.matrix(read.csv(a[1], header=FALSE))
p <- ncol(d) - 2
t <- system.time(f <- causal_forest(d[, 1:p], d[, p + 2], d[, p + 1], num.trees=as.integer(a[2]),
                                    seed=1, num.threads=1, compute.oob.predictions=FALSE))
cat(t[3], predict(f, num.threads=1)$predictions)"""


def ours(*arguments: object) -> Any:
    command = [str(part) for part in (PROGRAM, *arguments)]
    one_thread = {**os.environ, "RAYON_NUM_THREADS": "1"}
    return json.loads(subprocess.check_output(command, env=one_thread))


def shap_table() -> tuple[Any, Any]:
    rng = np.random.default_rng(5)
    x = rng.normal(size=(8984, 110)).astype(np.float32)
    z = (
        x[:, :20] @ np.linspace(1, 0.1, 20)
        + 2 * x[:, 0] * x[:, 1]
        + 2 * np.sin(2 * x[:, 2])
    )
    return x[:3984], (z + rng.logistic(size=len(z)) > 0)[:3984]


def compare_shap(model: Path, x: Any, peer: str, explain: Any) -> None:
    start = time.perf_counter()
    values = explain()
    seconds = time.perf_counter() - start
    table = model.with_name("table.json")
    table.write_text(json.dumps(x.tolist()))
    own = ours("shap", model, table)
    gap = np.abs(np.reshape(own["values"], x.shape) - values[:, : x.shape[1]]).max()
    print(
        f"{model.stem}: ours {own['seconds']:.3f} s, {peer} {seconds:.2f} s, gap {gap:.1e}"
    )


def xgboost(folder: Path) -> None:
    import xgboost as xgb

    x, y = shap_table()
    for depth in DEPTHS:
        settings = {
            "objective": "binary:logistic",
            "max_depth": depth,
            "eta": 0.1,
            "nthread": 1,
        }
        booster = xgb.train(settings, xgb.QuantileDMatrix(x, y, nthread=1), 200)
        model = folder / f"depth_{depth}.json"
        booster.save_model(model)

        def explain(booster: Any = booster) -> Any:
            return booster.predict(xgb.DMatrix(x, nthread=1), pred_contribs=True)

        compare_shap(model, x, f"XGBoost {xgb.__version__}", explain)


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


def fasttreeshap(folder: Path) -> None:
    from fasttreeshap import TreeExplainer

    x, _ = shap_table()
    for depth in DEPTHS:
        model = folder / f"depth_{depth}.json"
        trees = json.loads(model.read_text())["learner"]["gradient_booster"]["model"][
            "trees"
        ]

        arrays = [as_arrays(tree) for tree in trees]

        def explain(trees: Any = arrays) -> Any:
            explainer = TreeExplainer({"trees": trees}, algorithm="v2", n_jobs=1)
            return explainer.shap_values(x.astype(float), check_additivity=False)

        compare_shap(model, x, "FastTreeSHAP v2", explain)


def compare_forests(
    folder: Path, name: str, table: Any, effects: Any, trees: int
) -> None:
    """Errors are out of bag, over the rows for which we give an effect."""
    (folder / "causal.json").write_text(json.dumps(table.tolist()))
    np.savetxt(folder / "causal.csv", table, delimiter=",")
    own = ours("causal", folder / "causal.json", trees)
    command = [
        os.environ.get("RSCRIPT", "Rscript"),
        "-e",
        GRF,
        str(folder / "causal.csv"),
    ]
    seconds, *theirs = map(
        float, subprocess.check_output([*command, str(trees)]).split()
    )
    errors = np.array([own["effects"], theirs], float) - effects
    given = ~np.isnan(errors[0])
    rmse = np.sqrt(np.mean(errors[:, given] ** 2, axis=1))
    print(
        f"{name}: ours {own['seconds']:.2f} s, RMSE {rmse[0]:.4f}; "
        f"grf {seconds:.2f} s, RMSE {rmse[1]:.4f}; {np.sum(~given)} rows left out",
        flush=True,
    )


def grf(folder: Path) -> None:
    rng = np.random.default_rng(6)
    x = rng.normal(size=(3984, 30))
    w = rng.random(3984) < 0.5
    effects = 1 + np.maximum(x[:, 0], 0) + 0.5 * x[:, 1]
    y = x[:, 2] + effects * w + rng.normal(size=3984)
    compare_forests(folder, "3,984 x 30", np.c_[x, w, y], effects, 1000)


def accuracy(folder: Path) -> None:
    rng = np.random.default_rng(7)
    for kind in "binary", "continuous":
        for shape in "slope", "step", "constant":
            x = rng.normal(size=(1500, 6))
            pull = 0.8 * x[:, 0] + 0.5 * np.sin(x[:, 1])
            w = pull + rng.normal(size=1500)
            if kind == "binary":
                w = (pull + rng.logistic(size=1500) > 0).astype(np.float64)
            shapes: dict[str, Any] = {
                "slope": 1 + 0.5 * x[:, 2],
                "step": 2.0 * (x[:, 0] > 0),
                "constant": 1.0,
            }
            untreated = 1.5 * x[:, 0] + np.maximum(x[:, 1], 0) + 0.5 * x[:, 0] * x[:, 3]
            y = untreated + shapes[shape] * w + rng.normal(size=1500)
            compare_forests(
                folder, f"{kind}, {shape}", np.c_[x, w, y], shapes[shape], 1000
            )


if __name__ == "__main__":
    studies = {
        study.__name__: study for study in (xgboost, fasttreeshap, grf, accuracy)
    }
    studies[sys.argv[1]](Path(sys.argv[2]))
