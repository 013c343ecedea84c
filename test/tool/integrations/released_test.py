"""What users stored with a release, in fixtures/released, still serves."""

import json
from pathlib import Path

from workspace import Workspace

RELEASED = Path(__file__).parent / "fixtures/released"


def keys_of(value: object, path: str = "") -> set[str]:
    """The path and the type of each value in a JSON document."""
    if isinstance(value, dict):
        return {key for name, part in value.items() for key in keys_of(part, f"{path}.{name}")}
    if isinstance(value, list):
        return {key for part in value for key in keys_of(part, f"{path}[]")}
    return {f"{path}: {type(value).__name__}"}


class Released(Workspace):
    def test_baseline_1_accepts_its_finding(self) -> None:
        self.check(status=1)
        self.put("baseline.json", (RELEASED / "baseline-1.json").read_text())
        self.check("--baseline=baseline.json", status=0)

    def test_report_1_has_lost_no_key(self) -> None:
        report = json.loads(self.check("--format=json", status=1).stdout)
        released = json.loads((RELEASED / "report-1.json").read_text())
        self.assertEqual(keys_of(released) - keys_of(report), set())

    def test_model_file_1_shows_the_leak(self) -> None:
        self.put("other/acme/learn.h", (RELEASED / "learn.h").read_text())
        self.put("other/train.cpp", (RELEASED / "train.cpp").read_text())
        done = self.check("--models", str(RELEASED / "models-1.yaml"), "other/train.cpp", status=1)
        self.assertRegex(done.stdout, r"train\.cpp:6:\d+: warning: .*fit-before-split")
