"""`tipoff screen`, from CSV files to its report, against `pandas_screen.py`."""

import json
import subprocess
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import TARGET, Timed, Workload, best_time

TIPOFF = str(TARGET / "release" / "tipoff")


def write_market(folder: Path) -> None:
    size = "--companies", "113", "--investors", "1480"
    command = [TIPOFF, "simulate", "--out", str(folder / "market"), *size]
    subprocess.run(command, check=True, capture_output=True)


def our_placebos(folder: Path) -> Any:
    return json.loads((folder / "ours" / "summary.json").read_text())["placebos"]


def script(placebos: int, folder: Path) -> Timed:
    from pandas_screen import screen

    shifts = [placebo["shift"] for placebo in our_placebos(folder)[:placebos]]
    return best_time(lambda: screen(folder / "market", folder / "theirs", shifts))


def differences(folder: Path, _: Any, counts: list[int]) -> float:
    """Pairs with other lenses or another selection, plus the gaps in the placebos' counts."""
    import pandas as pd

    own, theirs = (
        pd.read_csv(folder / side / "pairs.csv", index_col=["investor", "company"])
        for side in ("ours", "theirs")
    )
    own, theirs = own.align(theirs, axis=0)
    columns = ["f1", "f2", "mapper_candidate"]
    own, theirs = own[columns].astype(float), theirs[columns].astype(float)
    alike = np.isclose(own, theirs, atol=1e-9, equal_nan=True).all(axis=1)
    placebos = zip(our_placebos(folder), counts, strict=False)
    return float(np.sum(~alike) + sum(abs(p["candidates"] - n) for p, n in placebos))


WORKLOADS = [
    Workload(
        name,
        target,
        write_market,
        ["screen", TIPOFF],
        {"pandas and KeplerMapper": partial(script, placebos)},
        differences,
        0,
    )
    for name, target, placebos in [
        ("Whole screen, 280,000 trades", 15, 10),
        ("Whole screen, the script without placebos", 10, 0),
    ]
]
