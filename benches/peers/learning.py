"""Compares tabular-ml with XGBoost, LightGBM, pymoo and scikit-learn, one thread each.

    cargo build --release -p tipoff-cli -p tipoff-benches
    python benches/peers/learning.py speed ROWS   # boosting, ROWS x 110
    python benches/peers/learning.py xgboost      # log-loss, and models exchanged both ways
    python benches/peers/learning.py nsga2
    python benches/peers/learning.py rivals TABLE OUT

`rivals` refits scikit-learn's models on the folds in OUT/scores.csv, which
`tipoff train TABLE --model all` wrote for the hacked-earnings table.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import xgboost as xgb
from sklearn.metrics import log_loss, roc_auc_score

PROGRAM = Path(os.environ.get("CARGO_TARGET_DIR", "target")) / "release" / "learning"
SETTINGS = {"max_depth": 6, "eta": 0.1}
ROUNDS = 200


def ours(*arguments: object) -> Any:
    command = [str(part) for part in (PROGRAM, *arguments)]
    return json.loads(
        subprocess.check_output(command, env={**os.environ, "RAYON_NUM_THREADS": "1"})
    )


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """The quickest of the runs that fit into about two seconds."""
    times: list[float] = []
    while sum(times) < 2:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def wide_table(rows: int) -> tuple[Any, Any]:
    rng = np.random.default_rng(5)
    x = rng.normal(size=(rows + 5000, 110)).astype(np.float32)
    z = (
        x[:, :20] @ np.linspace(1, 0.1, 20)
        + 2 * x[:, 0] * x[:, 1]
        + 2 * np.sin(2 * x[:, 2])
    )
    return x, z + rng.logistic(size=len(z)) > 0


def fit_ours(folder: Path, x: Any, y: Any, rows: int, settings: dict[str, Any]) -> Any:
    for name, part in ("train", slice(rows)), ("test", slice(rows, None)):
        table = np.c_[x[part], y[part]]
        np.r_[table.shape[1], table.ravel()].astype("<f8").tofile(
            folder / f"{name}.f64"
        )
    return ours("boost", folder, json.dumps({**settings, "rounds": ROUNDS}))


def fit_xgboost(x: Any, y: Any, settings: dict[str, Any]) -> xgb.Booster:
    settings = {"objective": "binary:logistic", "nthread": 1, **settings}
    return xgb.train(settings, xgb.QuantileDMatrix(x, y, nthread=1), ROUNDS)


def loss(y: Any, margins: Any) -> float:
    return float(log_loss(y, 1 / (1 + np.exp(-np.asarray(margins, float)))))


def speed(folder: Path, rows: int) -> None:
    import lightgbm as lgb

    x, y = wide_table(rows)
    own = fit_ours(folder, x, y, rows, SETTINGS)
    print(
        f"tabular-ml {own['seconds']:.3f} s, log-loss {loss(y[rows:], own['margins']):.4f}"
    )
    seconds, booster = timed(lambda: fit_xgboost(x[:rows], y[:rows], SETTINGS))
    margins = booster.inplace_predict(x[rows:], predict_type="margin")
    print(
        f"XGBoost {xgb.__version__} {seconds:.3f} s, log-loss {loss(y[rows:], margins):.4f}"
    )
    # XGBoost's regularisation, so that the trees are of a size.
    like = {
        "num_leaves": 64,
        "lambda_l2": 1,
        "min_data_in_leaf": 1,
        "min_sum_hessian_in_leaf": 1,
    }
    settings = {
        "objective": "binary",
        "num_threads": 1,
        "verbose": -1,
        **SETTINGS,
        **like,
    }
    seconds, model = timed(
        lambda: lgb.train(settings, lgb.Dataset(x[:rows], y[:rows]), ROUNDS)
    )
    margins = model.predict(x[rows:], raw_score=True)
    print(
        f"LightGBM {lgb.__version__} {seconds:.3f} s, log-loss {loss(y[rows:], margins):.4f}"
    )


def exchange(folder: Path) -> None:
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
        own = fit_ours(folder, x, y, rows, settings)["margins"]
        test, booster = xgb.DMatrix(x[rows:]), fit_xgboost(x[:rows], y[:rows], settings)
        booster.save_model(folder / "theirs.json")
        theirs = booster.predict(test, output_margin=True)
        exported = xgb.Booster(model_file=folder / "ours.json").predict(
            test, output_margin=True
        )
        print(
            f"{name}: log-loss {loss(y[rows:], own):.4f}, XGBoost's {loss(y[rows:], theirs):.4f};",
            f"largest gap on import {np.abs(np.array(ours('import', folder)) - theirs).max():.1e},",
            f"on export {np.abs(np.array(own) - exported).max():.1e}",
        )


def nsga2() -> None:
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.indicators.hv import HV
    from pymoo.optimize import minimize
    from pymoo.problems import get_problem

    for name, own in zip(("zdt1", "zdt2", "zdt3"), ours("nsga2"), strict=True):
        times, areas = [], []
        for seed in 1, 2, 3:
            start = time.perf_counter()
            result = minimize(
                get_problem(name), NSGA2(pop_size=100), ("n_gen", 250), seed=seed
            )
            times.append(time.perf_counter() - start)
            areas.append(HV(ref_point=np.array([1.1, 1.1]))(result.F))
        print(
            f"{name}: {own['seconds']:.4f} s, median hypervolume {np.median(own['hypervolumes']):.4f}",
            f"(least {min(own['hypervolumes']):.4f}); pymoo {min(times):.2f} s, {np.median(areas):.4f}",
        )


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
            case ["speed", count]:
                speed(Path(scratch), int(count))
            case ["xgboost"]:
                exchange(Path(scratch))
            case ["nsga2"]:
                nsga2()
            case ["rivals", cases, results]:
                rivals(cases, Path(results))
            case _:
                sys.exit(__doc__)
