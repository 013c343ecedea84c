"""Checks that the library agrees with scikit-learn and SciPy to 1e-9 on seeded random inputs.

Usage: compare.py COMPUTE_PROGRAM
"""

import json
import math
import subprocess
import sys
import warnings
from typing import Any

import numpy as np
import sklearn
from scipy import stats
from sklearn import metrics, model_selection

Case = tuple[dict[str, Any], dict[str, Any]]
CASES_PER_KIND = 200
TOLERANCE = 1e-9
rng = np.random.default_rng(1)


def some_size(least: int = 1) -> int:
    return least + int(rng.integers(rng.choice([3, 20, 700])))


def some_weights(rows: int, zeros: bool = True) -> Any:
    if rng.random() < 0.5:
        return None
    weights = rng.random(rows) * 3 + 0.01
    if zeros:
        weights[1:] *= rng.random(rows - 1) < 0.8
    return weights


def some_classes(least: int = 1) -> Any:
    count = int(rng.integers(least, 8))
    if rng.random() < 0.5:
        return np.arange(count)
    return np.sort(rng.choice([-7, -1, 0, 1, 2, 5, 90, 70_000, 2**40], count, replace=False))


def class_figures(truth: Any, predicted: Any, weights: Any) -> dict[str, Any]:
    def scores(average: str | None) -> Any:
        return metrics.precision_recall_fscore_support(
            truth, predicted, average=average, sample_weight=weights, zero_division=0
        )

    outcomes = metrics.multilabel_confusion_matrix(truth, predicted, sample_weight=weights)
    return {
        "accuracy": metrics.accuracy_score(truth, predicted, sample_weight=weights),
        "hamming": metrics.hamming_loss(truth, predicted, sample_weight=weights),
        "per_class": np.transpose(scores(None)),
        "outcomes": outcomes.reshape(-1, 4),
        **{average: scores(average)[:3] for average in ("macro", "micro", "weighted")},
    }


def labels() -> Case:
    """Includes one row, one class, classes never predicted or never true, all right, all wrong."""
    rows, classes = some_size(), some_classes()
    truth = rng.choice(classes, rows, p=rng.dirichlet(np.ones(len(classes))))
    right = rng.random(rows) < rng.choice([0, 0.7, 1])
    predicted = np.where(right, truth, rng.choice(some_classes(), rows))
    weights = some_weights(rows)
    expected = class_figures(truth, predicted, weights)
    expected |= {
        "accuracy_alone": expected["accuracy"],
        "first_class": expected["outcomes"][0],
        "balanced": metrics.balanced_accuracy_score(truth, predicted, sample_weight=weights),
        "confusion": metrics.confusion_matrix(truth, predicted, sample_weight=weights),
    }
    return {"truth": truth, "predicted": predicted, "weights": weights}, expected


def multilabel() -> Case:
    shape = (some_size(), int(rng.integers(2, 7)))
    truth = (rng.random(shape) < rng.choice([0, 0.1, 0.5, 1])).astype(int)
    predicted = truth ^ (rng.random(shape) < rng.choice([0, 0.2, 1]))
    weights = some_weights(shape[0])
    given = {"truth": truth, "predicted": predicted, "weights": weights}
    return given, class_figures(truth, predicted, weights)


def regression() -> Case:
    """Includes one row, a constant truth, exact predictions and a large offset."""
    rows = some_size()
    truth = rng.normal(size=rows) * rng.choice([0, 1, 1, 1e3]) + rng.choice([0, 4, 2.0**20])
    predicted = truth + rng.normal(size=rows) * rng.choice([0, 0.5, 5])
    # With weights, scikit-learn's mean of a constant is off by rounding, and its R² near -1e30.
    weights = some_weights(rows, zeros=False) if np.ptp(truth) > 0 else None
    return {"truth": truth, "predicted": predicted, "weights": weights}, {
        "mae": metrics.mean_absolute_error(truth, predicted, sample_weight=weights),
        "rmse": metrics.mean_squared_error(truth, predicted, sample_weight=weights) ** 0.5,
        "r2": metrics.r2_score(truth, predicted, sample_weight=weights),
        "summary": [truth.mean(), truth.std(), *np.quantile(truth, [0.025, 1])],
    }


def probability_figures(truth: Any, table: Any, training: Any, weights: Any) -> list[float]:
    classes, counts = np.unique(training, return_counts=True)
    guess = np.tile(counts / counts.sum(), (len(truth), 1))
    log_score = -metrics.log_loss(truth, table, sample_weight=weights)
    of_truth = table[np.arange(len(truth)), np.searchsorted(classes, truth)]
    scores = table[:, 1] if len(classes) == 2 else table
    return [
        log_score,
        log_score + metrics.log_loss(truth, guess, sample_weight=weights),
        metrics.mean_squared_error(np.ones(len(truth)), of_truth, sample_weight=weights) ** 0.5,
        metrics.roc_auc_score(truth, scores, sample_weight=weights, multi_class="ovr"),
    ]


def probabilities() -> Case:
    """Includes tied scores, probabilities of exactly 0 and 1, and a single column."""
    classes = some_classes(least=2)
    truth, training = (np.append(classes, rng.choice(classes, some_size(0))) for _ in range(2))
    even = np.ones(len(classes))
    steps = rng.choice([1, 4, 2**30])
    table = rng.multinomial(steps, rng.dirichlet(even, len(truth))) / steps
    weights = some_weights(len(truth), zeros=False)
    single = len(classes) == 2 and rng.random() < 0.5
    column = 1 if single else int(rng.integers(len(classes)))
    target = classes[column]
    against_rest = np.column_stack([1 - table[:, column], table[:, column]])
    given = {"truth": truth, "table": table[:, 1:] if single else table, "target": target}
    return given | {"training": training, "weights": weights}, {
        "all": probability_figures(truth, table, training, weights),
        "target": probability_figures(truth == target, against_rest, training == target, weights),
    }


def folds() -> Case:
    count = int(rng.integers(2, 8))
    truth = rng.permutation(np.append([9] * (count + 4), rng.choice(some_classes(), some_size(12))))
    name = str(rng.choice(["plain", "stratified", "forward"]))
    gap = int(rng.integers(2)) if name == "forward" else 0
    splitter = {
        "plain": model_selection.KFold(count),
        "stratified": model_selection.StratifiedKFold(count),
        "forward": model_selection.TimeSeriesSplit(count, gap=gap),
    }[name]
    given = {"truth": truth, "folds": count, "splitter": name, "gap": gap}
    return given, {"folds": list(splitter.split(truth, truth))}


def distributions() -> Case:
    wins, losses, freedom, t = some_size(0), some_size(), some_size(), rng.normal() * 4
    return {"wins": wins, "losses": losses, "freedom": freedom, "t": t}, {
        "sign_test": stats.binomtest(wins, wins + losses).pvalue,
        "student": stats.t.sf(t, freedom),
    }


def agree(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, list):
        return len(ours) == len(theirs) and all(map(agree, ours, theirs))
    if ours is None:
        return math.isnan(theirs)
    return math.isclose(ours, theirs, rel_tol=TOLERANCE, abs_tol=TOLERANCE)


def main() -> int:
    warnings.simplefilter("ignore")
    lines, expectations = [], []
    for kind in (labels, multilabel, regression, probabilities, folds, distributions):
        for _ in range(CASES_PER_KIND):
            given, expected = kind()
            given = {key: value for key, value in given.items() if value is not None}
            lines.append(json.dumps(given | {"kind": kind.__name__}, default=lambda x: x.tolist()))
            expectations.append(expected)
    answers = subprocess.check_output([sys.argv[1]], input="\n".join(lines), text=True).splitlines()
    faults = 0
    for line, expected, answer in zip(lines, expectations, map(json.loads, answers), strict=True):
        for name, theirs in expected.items():
            if not agree(answer[name], theirs):
                faults += 1
                print(f"{name}: {answer[name]} against {theirs} for {line[:400]}")
    print(f"{len(lines)} inputs against scikit-learn {sklearn.__version__}: {faults} disagreements")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
