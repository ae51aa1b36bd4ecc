"""`tipoff screen`, from CSV files to its report, against `pandas_screen.py`."""

import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from harness import TARGET, Timed, Workload, best_time

TIPOFF = str(TARGET / "release" / "tipoff")


def write_market(folder: Path) -> None:
    size = "--companies", "113", "--investors", "1480"
    command = [TIPOFF, "simulate", "--out", str(folder / "market"), *size]
    subprocess.run(command, check=True, capture_output=True)


def script(folder: Path) -> Timed:
    from pandas_screen import screen

    return best_time(lambda: screen(folder / "market", folder / "theirs"))


def share_of_pairs_that_differ(folder: Path, *_: Any) -> float:
    import pandas as pd

    own, theirs = (
        pd.read_csv(folder / side / "pairs.csv", index_col=["investor", "company"])
        for side in ("ours", "theirs")
    )
    own, theirs = own.align(theirs, axis=0)
    columns = ["f1", "f2", "mapper_candidate"]
    own, theirs = own[columns].astype(float), theirs[columns].astype(float)
    return float(1 - np.isclose(own, theirs, atol=1e-9, equal_nan=True).all(1).mean())


WORKLOADS = [
    Workload(
        "Whole screen, 280,000 trades",
        15,
        write_market,
        ["screen", TIPOFF],
        {"pandas and KeplerMapper": script},
        share_of_pairs_that_differ,
        0.001,
    )
]
