"""Compares the answers of tabular-ml with its peers'. `benches/run` installs them.

    target/peers/main/bin/python benches/peers/accuracy.py STUDY

xgboost            log-loss, and models exchanged both ways
causal             conditional effects against grf's, on six confounded designs
rivals TABLE OUT   scikit-learn's models on the folds in OUT/scores.csv, which
                   `tipoff train TABLE --model all` wrote for the hacked-earnings table
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import xgboost as xgb
from harness import ours, write
from sklearn.metrics import roc_auc_score
from workloads.boosting import (
    ROUNDS,
    SETTINGS,
    fit_xgboost,
    log_loss,
    wide_table,
    write_split,
)
from workloads.causal import errors, grf


def xgboost(folder: Path) -> None:
    from sklearn.datasets import make_classification, make_hastie_10_2

    rng = np.random.default_rng(0)
    gappy, rare = make_classification(
        40_000, 30, n_informative=12, weights=[0.9], flip_y=0.05, random_state=0
    )
    gappy[rng.random(gappy.shape) < 0.1 + 0.05 * rare[:, None]] = np.nan
    spheres, outside = make_hastie_10_2(40_000, random_state=0)
    penalised = {
        "max_depth": 4,
        "eta": 0.1,
        "alpha": 1.0,
        "gamma": 0.5,
        "min_child_weight": 5,
    }
    sampled = {
        **SETTINGS,
        "subsample": 0.8,
        "colsample_bytree": 0.8,
        "colsample_bynode": 0.7,
    }
    tables: list[tuple[str, Any, Any, int, dict[str, Any]]] = [
        ("wide", *wide_table(3984), 3984, SETTINGS),
        ("gappy", gappy, rare, 20_000, sampled),
        ("spheres", spheres, outside > 0, 20_000, penalised),
    ]
    for name, x, y, rows, settings in tables:
        write_split(folder, x, y, rows)
        own = ours(folder, "boost", json.dumps(settings | {"rounds": ROUNDS}))[1]
        test, booster = xgb.DMatrix(x[rows:]), fit_xgboost(x[:rows], y[:rows], settings)
        booster.save_model(folder / "theirs.json")
        theirs = booster.predict(test, output_margin=True)
        exported = xgb.Booster(model_file=folder / "ours.json").predict(
            test, output_margin=True
        )
        print(
            f"{name}: log-loss {log_loss(y[rows:], own):.4f}, XGBoost's {log_loss(y[rows:], theirs):.4f};",
            f"largest gap on import {np.abs(np.array(ours(folder, 'import')[1]) - theirs).max():.1e},",
            f"on export {np.abs(np.array(own) - exported).max():.1e}",
        )


def causal(folder: Path) -> None:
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
            write(folder, "observations", np.c_[x, w, y])
            write(folder, "effects", np.broadcast_to(shapes[shape], 1500)[:, None])
            own, theirs = errors(folder, ours(folder, "causal")[1], grf(folder)[1])
            print(f"{kind}, {shape}: RMSE {own:.4f}, grf's {theirs:.4f}", flush=True)


def rivals(path: str, out: Path) -> None:
    import pandas as pd
    from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    scores = pd.read_csv(out / "scores.csv")
    folds = scores[scores.model == "logistic"]
    table = pd.read_csv(path).iloc[folds.line - 2]
    x, y = table.filter(regex="^(pre|day0|day1|post)_"), table.label
    for name, model in {
        "boost": xgb.XGBClassifier(n_jobs=1),
        "logistic": LogisticRegression(max_iter=1000),
        "svm": SVC(),
        "forest": RandomForestClassifier(300, random_state=0),
        "adaboost": AdaBoostClassifier(random_state=0),
    }.items():
        steps = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), model)
        method = "decision_function" if name == "svm" else "predict_proba"
        peer = cross_val_predict(
            steps, x, y, cv=PredefinedSplit(folds.fold), method=method
        )
        own = roc_auc_score(y, scores[scores.model == name].probability)
        print(
            f"{name}: AUC {own:.3f}, peer's {roc_auc_score(y, peer.reshape(len(y), -1)[:, -1]):.3f}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        match sys.argv[1:]:
            case ["xgboost"]:
                xgboost(Path(scratch))
            case ["causal"]:
                causal(Path(scratch))
            case ["rivals", cases, results]:
                rivals(cases, Path(results))
            case _:
                sys.exit(__doc__)
