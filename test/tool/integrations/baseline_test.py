"""--baseline, --write-baseline, --exclude and --require-pipeline."""

import json
import subprocess

from workspace import CHECK, LEAK, Workspace

FILE = "baseline.json"
SCORE = "if ((w[0] * row.x[0] + w[1] * row.x[1] > 0.5) == row.y) ++correct;"


class Baseline(Workspace):
    def setUp(self) -> None:
        super().setUp()
        self.check("--write-baseline", FILE, status=0)

    def gate(self, *words: str, status: int) -> subprocess.CompletedProcess[str]:
        return self.check("--baseline", FILE, *words, status=status)

    def test_is_versioned_sorted_and_free_of_lines(self) -> None:
        self.put("a.cpp", self.whole_program())
        self.gate("--write-baseline", ".", status=0)
        finding = {"check": CHECK, "code": "centre(rows)", "function": "prepare"}
        self.assertEqual(
            json.loads(self.text(FILE)),
            {
                "leakproof_baseline": 1,
                "findings": [finding | {"file": file} for file in ("a.cpp", "src/prepare.cpp")],
                "pipelines": [{"file": file, "function": "main"} for file in ("a.cpp", "main.cpp")],
                "unreadable": [],
            },
        )

    def test_survives_edits_moves_and_other_editors(self) -> None:
        self.edit("src/prepare.cpp", LEAK, "\n// caf\udce9\ncentre (\r\n rows /* all */);\n")
        (self.root / "src/prepare.cpp").rename(self.root / "src/parts.cpp")
        (self.root / "main.cpp").rename(self.root / "train.cpp")
        self.put(FILE, "\ufeff" + self.text(FILE).replace("\n", "\r\n"))
        self.root = self.root.rename(self.home / "elsewhere")
        passed = self.gate(status=0)
        self.assertEqual(passed.stdout, "")
        self.assertIn("the baseline accepts 1 finding", passed.stderr)
        self.assertNotIn("stale", passed.stderr)
        self.check("--baseline", f"../{FILE}", "parts.cpp", status=0, cwd=self.root / "src")

    def test_does_not_accept_a_copy_or_a_second_leak(self) -> None:
        self.put("a.cpp", self.whole_program())
        self.assertRegex(self.gate(status=1).stdout, r"^a\.cpp:")
        (self.root / "a.cpp").unlink()

        self.repair()
        start, body = self.whole_program().split("int main() {")
        loaded = f'{{\nTable rows = load("rows.csv");\n{LEAK}'
        block = loaded + body.replace('load("rows.csv")', "rows")
        self.put("a.cpp", f"{start}int main() {{{block}}}")
        self.gate("--write-baseline", status=0)
        self.put("a.cpp", f"{start}int main() {{{block}{block}}}")
        self.assertEqual(self.gate(status=1).stdout.count(CHECK), 1)
        self.gate("--write-baseline", status=0)
        self.assertEqual(json.loads(self.text(FILE))["findings"][0]["count"], 2)
        self.gate(status=0)

    def test_reports_a_stale_entry_until_it_is_written_again(self) -> None:
        self.repair()
        self.assertRegex(self.gate(status=0).stderr, "stale.*'centre.rows.'.*src/prepare.cpp")
        self.gate("--write-baseline", status=0)
        self.assertNotIn("stale", self.gate(status=0).stderr)

    def test_fails_when_a_pipeline_goes_out_of_sight(self) -> None:
        self.edit("main.cpp", SCORE, "++correct;")
        self.check(status=0)
        for named in [], ["src/prepare.cpp"]:
            self.assertRegex(self.gate(*named, status=2).stderr, "main.cpp.*no longer recognised")
        (self.root / "main.cpp").unlink()
        self.gate(status=2)
        self.gate("--write-baseline", status=0)
        self.gate(status=0)

    def test_a_run_on_other_files_neither_judges_nor_drops_entries(self) -> None:
        written = self.text(FILE)
        self.put("idle.cpp", "int main() {}")
        self.assertNotIn("stale", self.gate("idle.cpp", status=0).stderr)
        self.gate("--write-baseline", "idle.cpp", status=0)
        self.assertEqual(self.text(FILE), written)

    def test_accepts_only_the_unreadable_files_that_it_lists(self) -> None:
        broken = '#include "absent.h"\nint main() { Rows rows = readRows("a.csv"); }\n'
        self.put("old.cpp", broken)
        self.gate(status=2)
        self.gate("--write-baseline", status=0)
        self.assertIn("accepts this file as unreadable", self.gate(status=0).stderr)
        self.put("new.cpp", broken)
        self.put("old.cpp", "int main() {}")
        self.assertIn("old.cpp is no longer unreadable", self.gate(status=2).stderr)

    def test_a_bad_file_is_explained_and_never_overwritten(self) -> None:
        good = self.text(FILE)
        for text, cause in (
            ("<<<<<<< HEAD\n", "mend it"),
            ("[]", "it is no baseline"),
            (good.replace('baseline": 1', 'baseline": 2'), "version 2"),
            (good.replace('"code"', '"cod"'), "findings[0].code"),
            (good.replace('"pipelines"', '"pipes"'), "pipelines"),
        ):
            self.put(FILE, text)
            self.assertIn(cause, self.gate(status=2).stderr)
            self.gate("--write-baseline", status=2)
            self.assertEqual(self.text(FILE), text)
        self.assertIn("--write-baseline", self.check("--baseline=absent", status=2).stderr)
        self.check("--write-baseline", "main.cpp", status=2)
        self.check("--write-baseline", "absent/folder.json", status=2)
        self.put(FILE, good)
        self.gate("--output", FILE, status=2)
        self.assertEqual(self.text(FILE), good)


class Selection(Workspace):
    def test_exclude_takes_paths_and_patterns(self) -> None:
        self.put("lab/old [1]/try.cpp", self.whole_program())
        self.repair()
        for pattern in (
            *("lab", "./lab/", "lab/old [1]", "old*", "try.cpp", "t*.cpp", "lab/*.cpp"),
            *("**/old*/try.cpp", f"{self.root}/l*"),
        ):
            self.assertIn("4 files read", self.check("--exclude", pattern, status=0).stderr)
        for pattern in "", "la", "old*/try.cpp", "project":
            self.check("--exclude", pattern, status=1)

    def test_an_excluded_file_is_still_read_for_its_program(self) -> None:
        self.check("--exclude", "src/load.cpp", status=1)
        self.assertIn("1 pipeline found", self.check("--exclude", "src", status=0).stderr)

    def test_require_pipeline(self) -> None:
        self.repair()
        self.check("--require-pipeline", status=0)
        self.edit("main.cpp", SCORE, "++correct;")
        self.assertIn("no pipeline", self.check("--require-pipeline", status=2).stderr)
