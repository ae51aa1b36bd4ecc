"""NSGA-II with 100 members for 250 generations, checked by hypervolume at (1.1, 1.1)."""

from functools import partial
from pathlib import Path

import numpy as np
from harness import Timed, Workload, best_time, relative_gap


def pymoo(number: int, _: Path) -> Timed:
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.indicators.hv import HV
    from pymoo.optimize import minimize
    from pymoo.problems import get_problem

    problem = get_problem(f"zdt{number}")
    seconds, result = best_time(
        lambda: minimize(problem, NSGA2(pop_size=100), ("n_gen", 250), seed=1)
    )
    return seconds, HV(ref_point=np.array([1.1, 1.1]))(result.F)


WORKLOADS = [
    Workload(
        f"NSGA-II, ZDT{number}",
        30,
        lambda _: None,
        ["nsga2", str(number)],
        {"pymoo": partial(pymoo, number)},
        relative_gap,
        0.01,
    )
    for number in (1, 2, 3)
]
