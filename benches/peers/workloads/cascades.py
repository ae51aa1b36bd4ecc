"""Independent cascades from agents 0 to 9 of a random graph. Building the model is not timed."""

from array import array
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import Timed, Workload, best_time, read, write


def write_edges(agents: int, edges: int, folder: Path) -> None:
    from networkx import gnm_random_graph

    write(folder, "edges", np.array(gnm_random_graph(agents, edges, seed=7).edges))


def cynetdiff(probability: float, runs: int, folder: Path) -> Timed:
    from cynetdiff.models import IndependentCascadeModel

    edges = read(folder, "edges").astype(int)
    senders, targets = np.unique(np.r_[edges, edges[:, ::-1]], axis=0).T
    starts = np.searchsorted(senders, np.arange(senders[-1] + 1))
    model = IndependentCascadeModel(
        array("I", starts), array("I", targets), activation_prob=probability, rng=0
    )
    model.set_seeds(range(10))

    def size() -> int:
        model.reset_model()
        model.advance_until_completion()
        return int(model.get_num_activated_nodes())

    return best_time(lambda: [size() for _ in range(runs)])


def standard_errors_apart(_: Path, own: float, sizes: Any) -> float:
    return float(abs(own - np.mean(sizes)) / np.sqrt(2 * np.var(sizes) / len(sizes)))


WORKLOADS = [
    Workload(
        f"Cascades, {edges:,} edges, p = {probability}, {runs:,} runs",
        5,
        partial(write_edges, agents, edges),
        ["cascades", str(probability), str(runs)],
        {"cynetdiff": partial(cynetdiff, probability, runs)},
        standard_errors_apart,
        4,
    )
    for agents, edges, probability, runs in [
        (1830, 15_555, 0.02, 1000),
        (1830, 15_555, 0.1, 1000),
        (100_000, 1_000_000, 0.1, 100),
    ]
]
