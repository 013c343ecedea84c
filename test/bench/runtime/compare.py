"""Times the library against scikit-learn and SciPy on the same arrays and the same cores.

Each side's time is its best of three turns, and the other side gets the best of its ways to do the
work. The answers must agree. Exits 1 when a target is missed.

Usage: compare.py TIMED_PROGRAM [WORK ...]
"""

import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy
import sklearn
from scipy import stats
from sklearn import datasets, metrics, model_selection, naive_bayes, neighbors
from threadpoolctl import threadpool_info

CORES = len(os.sched_getaffinity(0))
MEMORY_LIMIT_MB = 200
rng = np.random.default_rng(0)


@dataclass
class Case:
    title: str
    arrays: tuple[Any, Any]
    count: int
    ways: list[Callable[[], float]]
    tolerance: float = 1e-5


def permutation() -> Iterator[Case]:
    def theirs(x: Any, y: Any, count: int, jobs: int) -> float:
        model = naive_bayes.GaussianNB()
        result = model_selection.permutation_test_score(
            model, x, y, cv=5, n_permutations=count, n_jobs=jobs
        )
        return float(result[0])

    large = datasets.make_classification(50_000, 20, n_informative=8, n_classes=4, random_state=0)
    for (x, y), count in [
        (datasets.load_iris(return_X_y=True), 100),
        (datasets.load_digits(return_X_y=True), 100),
        (large, 30),
    ]:
        title = f"naive Bayes, {x.shape[0]:,} x {x.shape[1]}, {count} permutations"
        ways: list[Callable[[], float]] = [partial(theirs, x, y, count, j) for j in (1, CORES)]
        yield Case(title, (x, y.astype(float)), count, ways)


def bootstrap() -> Iterator[Case]:
    def theirs(a: Any, b: Any, batch: int) -> float:
        # Resampling the differences is the same test as paired=True, and faster.
        result = stats.bootstrap(
            (a - b,), np.mean, n_resamples=5000, method="percentile", batch=batch, rng=rng
        )
        return float(result.confidence_interval.high)

    for kind, rows in [
        ("right/wrong", 300),
        ("right/wrong", 30_000),
        ("real", 300),
        ("real", 30_000),
    ]:
        a, b = rng.random((2, rows))
        if kind == "right/wrong":
            a, b = (a < 0.9).astype(float), (b < 0.88).astype(float)
        ways: list[Callable[[], float]] = [
            partial(theirs, a, b, cells // rows) for cells in (200_000, 5_000_000)
        ]
        noise = 0.25 * (a - b).std() / math.sqrt(rows)
        yield Case(f"{rows:,} {kind} scores, 5,000 rounds", (a, b), 5000, ways, noise)


def report() -> Iterator[Case]:
    def theirs(truth: Any, predicted: Any) -> float:
        result = metrics.classification_report(truth, predicted, output_dict=True)
        return float(result["macro avg"]["f1-score"])

    for rows in (1000, 10_000_000):
        truth, guess = rng.integers(10, size=(2, rows))
        predicted = np.where(rng.random(rows) < 0.8, truth, guess)
        ways: list[Callable[[], float]] = [partial(theirs, truth, predicted)]
        yield Case(f"{rows:,} rows, 10 classes", (truth, predicted), 0, ways)


def duplicates() -> Iterator[Case]:
    def theirs(training: Any, held_out: Any, dtype: Any) -> float:
        search = neighbors.NearestNeighbors(radius=0.05 * 8, algorithm="brute", n_jobs=CORES)
        search.fit(training.astype(dtype, copy=False))
        found = search.radius_neighbors(held_out.astype(dtype, copy=False), return_distance=False)
        return sum(len(matches) > 0 for matches in found)

    for rows, held, rank in [(5000, 1000, 64), (50_000, 10_000, 64), (50_000, 10_000, 8)]:
        x = rng.normal(size=(rows + held, rank))
        if rank < 64:
            x = x @ rng.normal(size=(rank, 64)) + 0.1 * rng.normal(size=(rows + held, 64))
        copies = held // 100
        x[-copies:] = x[:copies] + 0.01 * rng.normal(size=(copies, 64))
        x = (x - x.mean(axis=0)) / x.std(axis=0)
        arrays = (x[:rows], x[rows:])
        ways: list[Callable[[], float]] = [
            partial(theirs, *arrays, dtype) for dtype in (np.float64, np.float32)
        ]
        kind = "independent" if rank == 64 else "correlated"
        yield Case(f"{rows:,} against {held:,} rows, 64 {kind} features", arrays, 64, ways)


TARGETS = {permutation: 10, bootstrap: 20, report: 10, duplicates: 2}


def time_theirs(case: Case) -> tuple[float, float]:
    def once(way: Callable[[], float]) -> tuple[float, float]:
        start = time.perf_counter()
        answer = way()
        return time.perf_counter() - start, answer

    return min(once(way) for way in case.ways)


def time_ours(program: str, work: str, case: Case) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        for index, array in enumerate(case.arrays):
            array.tofile(Path(folder) / str(index))
        output = subprocess.check_output([program, work, folder, str(case.count)])
    return [float(word) for word in output.split()]


def main() -> int:
    program, *chosen = sys.argv[1:]
    kernels = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
    print(f"scikit-learn {sklearn.__version__}, SciPy {scipy.__version__}, BLAS kernels {kernels}")
    print(f"{CORES} cores, load {os.getloadavg()[0]:.1f}\n")
    print("| work | input | theirs (ms) | ours (ms) | ratio | target | memory (MB) | |")
    print("|---|---|---:|---:|---:|---:|---:|---|")
    failed = False
    for cases, target in TARGETS.items():
        work = cases.__name__
        for case in cases() if work in chosen or not chosen else ():
            # In turns, so that a passing load falls on both sides.
            turns = [(time_ours(program, work, case), time_theirs(case)) for _ in range(3)]
            ours, memory, answer = min(turn[0] for turn in turns)
            theirs, expected = min(turn[1] for turn in turns)
            verdict = "ok" if theirs / ours >= target and memory < MEMORY_LIMIT_MB else "MISSED"
            if not abs(answer - expected) <= case.tolerance:
                verdict = f"WRONG: {answer} against {expected}"
            failed |= verdict != "ok"
            print(
                f"| {work} | {case.title} | {1e3 * theirs:,.1f} | {1e3 * ours:,.2f} "
                f"| {theirs / ours:,.1f} | {target} | {memory:.0f} | {verdict} |",
                flush=True,
            )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
