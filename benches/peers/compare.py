"""Times each workload on both sides, checks that they agree, and prints the ratios.

`benches/run` installs what this needs. It fails if any results disagree.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from harness import TARGET, Workload, ours, run_on
from workloads import (
    boosting,
    cascades,
    causal,
    mapper,
    nsga,
    screen,
    topology,
    untuned,
)

GROUPS = screen, mapper, topology, cascades, boosting, causal, nsga, untuned
WORKLOADS = {each.name: each for group in GROUPS for each in group.WORKLOADS}


def compare(workload: Workload, folder: Path, threads: int) -> bool:
    workload.write_inputs(folder)
    seconds, result = ours(folder, *workload.ours, count=threads)
    doubled, again = ours(folder, *workload.ours, count=2 * threads)
    times, gap = {}, 0.0
    for environment, peers in (
        ("main", workload.peers),
        ("numpy1", workload.numpy1_peers),
    ):
        python = TARGET / "peers" / environment / "bin" / "python"
        for peer in peers:
            arguments = "--peer", workload.name, peer, folder
            times[peer], theirs = run_on(threads, python, __file__, *arguments)
            gap = max(workload.gap(folder, result, theirs), gap)
            print(f"{peer}: {times[peer]:.3g} s", file=sys.stderr)
    fastest = min(times, key=times.__getitem__)
    ratio, target = times[fastest] / seconds, workload.target
    agrees = gap <= workload.tolerance and result == again
    cells = [
        workload.name,
        fastest,
        f"{times[fastest]:.3g}",
        f"{seconds:.3g}",
        f"{ratio:.1f}" + (", a miss" if target and ratio < target else ""),
        f"{target or ''}",
        f"{seconds / doubled:.2f}",
        f"{gap:.1g}" + ("" if agrees else ", DISAGREES"),
    ]
    print(f"| {' | '.join(cells)} |", flush=True)
    return agrees


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--peer", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer:
        name, peer, folder = options.peer
        sides = {**WORKLOADS[name].peers, **WORKLOADS[name].numpy1_peers}
        print("\n" + json.dumps(sides[peer](Path(folder))))
        return
    chosen = [n for n in WORKLOADS if all(word in n for word in options.words)]
    if not chosen:
        sys.exit("The workloads are:\n" + "\n".join(WORKLOADS))
    print(
        "| Workload | Fastest peer | Peer, s | Ours, s | Ratio | Target "
        "| Twice the threads | Gap |\n|---|---|--:|--:|--:|--:|--:|--:|"
    )
    agreements = []
    for name in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            agreements.append(compare(WORKLOADS[name], Path(scratch), options.threads))
    sys.exit(not all(agreements))


if __name__ == "__main__":
    main()
