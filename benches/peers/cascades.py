"""Times independent cascades beside cynetdiff, on the same graphs and one thread.

Usage: python cascades.py PATH/TO/release/cascades

Building the model is not timed. Each side reports the better of two batches.
"""

import array
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import networkx as nx
from cynetdiff.models import IndependentCascadeModel

# Agents, edges, probability, runs.
WORKLOADS = [
    (1830, 15_555, 0.02, 1000),
    (1830, 15_555, 0.1, 1000),
    (100_000, 1_000_000, 0.1, 100),
]


def time_peer(graph: nx.Graph, probability: float, runs: int) -> tuple[float, float]:
    arcs = nx.to_scipy_sparse_array(graph, format="csr")
    model = IndependentCascadeModel(
        array.array("I", arcs.indptr[:-1].tolist()),
        array.array("I", arcs.indices.tolist()),
        activation_prob=probability,
        rng=0,
    )
    model.set_seeds(range(10))
    times, sizes = [], []
    for _ in range(2):
        start, batches = time.perf_counter(), 0
        while time.perf_counter() - start < 0.3:
            for _ in range(runs):
                model.reset_model()
                model.advance_until_completion()
                sizes.append(model.get_num_activated_nodes())
            batches += 1
        times.append((time.perf_counter() - start) / batches)
    return min(times), sum(sizes) / len(sizes)


def time_ours(graph: nx.Graph, probability: float, runs: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        edges = Path(folder) / "edges.txt"
        nx.write_edgelist(graph, edges, data=False)
        command = [sys.argv[1], str(edges), str(probability), str(runs)]
        seconds, size = subprocess.check_output(command, text=True).split()
    return float(seconds), float(size)


def main() -> None:
    print("| Edges | p | Runs | cynetdiff s | Ours s | Ratio | Mean spreads |")
    for agents, edges, probability, runs in WORKLOADS:
        graph = nx.gnm_random_graph(agents, edges, seed=7)
        peer, peer_size = time_peer(graph, probability, runs)
        ours, our_size = time_ours(graph, probability, runs)
        print(
            f"| {edges} | {probability} | {runs} | {peer:.3g} | {ours:.3g} "
            f"| {peer / ours:.1f} | {peer_size:.2f}, {our_size:.2f} |"
        )


if __name__ == "__main__":
    main()
