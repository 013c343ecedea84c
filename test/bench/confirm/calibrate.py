"""How often `leakproof confirm` is wrong, and how many trials it needs, over many data sets."""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FIXTURES = Path(__file__).resolve().parent / "fixtures"


@dataclass(frozen=True)
class Scenario:
    name: str
    kind: str
    program: str
    arguments: str
    runs: int


SCENARIOS = [
    Scenario("balanced", "honest", "holdout", "90 30 2 0.5 0", 80),
    Scenario("9:1", "honest", "holdout", "150 50 2 0.9 0", 80),
    Scenario("10 classes", "honest", "holdout", "150 50 10 0.1 0", 80),
    Scenario("10 held-out rows", "honest", "holdout", "50 10 2 0.5 0", 80),
    Scenario("regression", "honest", "regression", "", 80),
    Scenario("5 folds", "honest", "folds", "60 5", 60),
    Scenario("leave-one-out", "honest", "folds", "40 40", 40),
    Scenario("scaler before 1-NN", "harmless", "holdout", "90 30 2 0.5 1", 200),
    Scenario("selection", "harmful", "selection", "", 20),
    Scenario("target encoding", "harmful", "encoding", "", 20),
    Scenario("oversampling", "harmful", "oversampling", "", 20),
    Scenario("two classes", "printed", "table", "even holds=row model=nearest", 75),
    Scenario("9:1, constant", "printed", "table", "rare holds=row model=mean", 75),
    Scenario("five classes", "printed", "table", "five holds=row model=nearest", 75),
    Scenario("long tail, mean", "printed", "table", "tail holds=row model=mean metric=rmse", 75),
    Scenario("two classes", "groups", "table", "even holds=person model=nearest", 100),
    Scenario("9:1, constant", "groups", "table", "rare holds=person model=mean", 100),
    Scenario("long tail, mean", "groups", "table", "tail holds=person model=mean metric=rmse", 100),
    Scenario("split by row", "overlap", "table", "even holds=row model=nearest", 20),
]
# What counts against each kind, and the largest share of its runs that may.
FAULTS = {
    "honest": ("beats chance or is confirmed", 0.01),
    "harmless": ("is called inflated", 0.01),
    "harmful": ("is not called inflated", 0.05),
    "printed": ("beats chance", 0.01),
    "groups": ("beats chance or is confirmed", 0.01),
    "overlap": ("is not confirmed", 0.05),
}


def table(labels: str, seed: int) -> str:
    """Thirty people of one to six rows each, which are alike and share a label."""
    draw = random.Random(seed)
    lines = []
    for person in range(30):
        label = {
            "even": draw.randrange(2),
            "rare": int(person < 2 or draw.random() < 0.05),
            "five": draw.randrange(5),
            "tail": round(draw.lognormvariate(0, 1.5), 3),
        }[labels]
        a, b = draw.gauss(label, 1), draw.gauss(0, 1)
        for _ in range(draw.randint(1, 6)):
            lines.append(f"{person},{draw.gauss(a, 0.02):.4f},{draw.gauss(b, 0.02):.4f},{label}\n")
    return "".join(lines)


def confirm(tool: Path, scenario: Scenario, seed: int) -> dict[str, Any]:
    command = [str(tool), "confirm", "--format=json", f"--seed={seed}"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = FIXTURES
        if scenario.program == "table":
            folder = Path(scratch)
            labels, settings = scenario.arguments.split(maxsplit=1)
            (folder / "table.awk").write_text((FIXTURES / "table.awk").read_text())
            (folder / "rows.csv").write_text(table(labels, seed))
            command += [f"--run=awk -f table.awk {settings} rows.csv", "--data=rows.csv"]
            command += ["--label=-1"] + ["--group=1"] * (scenario.kind != "printed")
        else:
            command += [f"{scenario.program}.cpp"]
            command += [f"--arg={word}" for word in scenario.arguments.split()]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if not done.stdout:
        sys.exit(f"{scenario.name}, seed {seed}:\n{done.stderr}")
    report: dict[str, Any] = json.loads(done.stdout)
    return report


def is_wrong(kind: str, report: dict[str, Any]) -> bool | None:
    """None where the run did not answer the question."""
    findings, pipelines = report["findings"], report["pipelines"]
    if kind == "overlap":
        return not findings
    if kind in ("printed", "groups"):
        return {0: False, 1: True}.get(report["exit_code"])
    if kind == "honest":
        answers = [each["beats_chance"] for each in pipelines] + [
            {"confirmed": True, "refuted": False}.get(each["verdict"]) for each in findings
        ]
    else:
        answers = [each["inflated"] for each in findings]
    if kind == "harmful":
        return not any(answers)
    return True if any(answers) else None if None in answers or not answers else False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--share", type=float, default=1, help="of the runs, for a quick look")
    parser.add_argument("--only", default="", help="the scenarios whose name or kind has this")
    options = parser.parse_args()
    tool = options.build.resolve() / "bin/leakproof"
    outcomes: dict[str, list[bool | None]] = {}
    print(f"{'scenario':<22}{'kind':<10}{'runs':>5}{'wrong':>7}{'no answer':>11}{'trials':>8}")
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        for number, scenario in enumerate(SCENARIOS):
            if options.only not in f"{scenario.name} {scenario.kind}":
                continue
            seeds = range(max(1, round(scenario.runs * options.share)))
            reports = [confirm(tool, scenario, 1000 * number + seed) for seed in seeds]
            own = [is_wrong(scenario.kind, report) for report in reports]
            outcomes.setdefault(scenario.kind, []).extend(own)
            trials = statistics.median(report.get("trials", 0) for report in reports)
            print(
                f"{scenario.name:<22}{scenario.kind:<10}{len(own):>5}{own.count(True):>7}"
                f"{own.count(None):>11}{trials:>8.0f}",
                flush=True,
            )
    passes = True
    for kind, own in outcomes.items():
        fault, limit = FAULTS[kind]
        answered = len(own) - own.count(None)
        print(f"{kind}: {own.count(True)} of {answered} {fault} (limit {limit:.0%})")
        passes &= answered >= 0.9 * len(own) and own.count(True) <= limit * answered
    return int(not passes)


if __name__ == "__main__":
    sys.exit(main())
