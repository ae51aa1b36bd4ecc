"""A causal forest of 1,000 trees with its nuisance fits. Each side gives effects out of bag."""

import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from harness import TARGET, Timed, Workload, read, threads, write

GRF = """library(grf); a <- commandArgs(TRUE); threads <- as.integer(a[2])
numbers <- readBin(a[1], "double", file.size(a[1]) / 8)
d <- matrix(numbers[-1], ncol=numbers[1], byrow=TRUE); p <- ncol(d) - 2
t <- system.time(f <- causal_forest(d[, 1:p], d[, p + 2], d[, p + 1], num.trees=1000, seed=1,
                                    num.threads=threads, compute.oob.predictions=FALSE))
cat(t[3], predict(f, num.threads=threads)$predictions)"""


def write_trial(folder: Path) -> None:
    rng = np.random.default_rng(6)
    x = rng.normal(size=(3984, 30))
    treated = rng.random(3984) < 0.5
    effects = 1 + np.maximum(x[:, 0], 0) + 0.5 * x[:, 1]
    outcomes = x[:, 2] + effects * treated + rng.normal(size=3984)
    write(folder, "observations", np.c_[x, treated, outcomes])
    write(folder, "effects", effects[:, None])


def grf(folder: Path, count: int = 1) -> Timed:
    rscript = TARGET / "peers" / "main" / "bin" / "Rscript"
    command = [str(rscript), "-e", GRF, str(folder / "observations"), str(count)]
    seconds, *effects = map(float, subprocess.check_output(command).split())
    return seconds, effects


def errors(folder: Path, own: Any, theirs: Any) -> Any:
    """Both sides' root mean squared errors, over the rows for which we give an effect."""
    misses = np.array([own, theirs], float) - read(folder, "effects").T
    return np.sqrt(np.mean(misses[:, ~np.isnan(misses[0])] ** 2, axis=1))


def excess_error(folder: Path, own: Any, theirs: Any) -> float:
    our_error, their_error = errors(folder, own, theirs)
    return float(our_error / their_error - 1)


WORKLOADS = [
    Workload(
        "Causal forest, 3,984 × 30",
        5,
        write_trial,
        ["causal"],
        {"grf": lambda folder: grf(folder, threads())},
        excess_error,
        0.05,
    )
]
