"""Whatever leakproof writes, it loses nothing of the user's."""

import contextlib
import fcntl
import json
import os
import shutil
import subprocess
import time
from pathlib import Path

from workspace import CHECK, FIXABLE, SOURCE, SOURCES, Workspace


def is_open_for_writing_elsewhere(path: Path) -> bool:
    for link in Path("/proc").glob("[0-9]*/fd/*"):
        with contextlib.suppress(OSError):
            is_ours = link.parts[2] == str(os.getpid())
            if not is_ours and link.readlink() == path and link.lstat().st_mode & 0o200:
                return True
    return False


class Repairs(Workspace):
    def setUp(self) -> None:
        super().setUp()
        shutil.copy(SOURCE / "docs/checks/examples.h", self.root)
        self.put("train.cpp", FIXABLE)
        self.check("--fix", "train.cpp", status=0)
        self.fixed = self.text("train.cpp")
        self.put("train.cpp", FIXABLE)

    def start(self) -> "subprocess.Popen[bytes]":
        command = ["leakproof", "check", "--fix", "train.cpp"]
        return subprocess.Popen(command, cwd=self.root, env=self.env, stderr=subprocess.DEVNULL)

    def test_runs_at_once_make_the_edit_once(self) -> None:
        for _ in range(8):
            self.put("train.cpp", FIXABLE)
            runs = [self.start() for _ in range(3)]
            self.assertEqual([run.wait() for run in runs], [0, 0, 0])
            self.assertEqual(self.text("train.cpp"), self.fixed)
        self.assertEqual([path.name for path in self.root.glob("train*")], ["train.cpp"])

    def test_a_save_between_the_analysis_and_the_edit_is_kept(self) -> None:
        path, added = self.root / "train.cpp", "int main() { // Saved meanwhile.\n"
        saved = FIXABLE.replace("int main() {\n", added)
        for by_rename in False, True:
            self.put("train.cpp", FIXABLE)
            with path.open("r+") as file:
                fcntl.lockf(file, fcntl.LOCK_EX)
                run = self.start()
                while run.poll() is None and not is_open_for_writing_elsewhere(path):
                    time.sleep(0.05)
                self.assertIsNone(run.poll(), "it did not wait for the lock")
                if by_rename:
                    self.put("saved", saved)
                    (self.root / "saved").replace(path)
                else:
                    file.write(saved)
                    file.flush()
            self.assertEqual(run.wait(), 0)
            self.assertEqual(self.text("train.cpp"), self.fixed.replace("int main() {\n", added))

    def test_what_was_written_is_said_even_if_another_file_fails(self) -> None:
        self.put("z.cpp", FIXABLE)
        (self.root / "z.cpp").chmod(0o444)
        said = self.check("--fix", "train.cpp", "z.cpp", status=2).stderr
        self.assertIn(f"repaired {CHECK} at train.cpp", said)


class Outputs(Workspace):
    def refused(self, path: str, *command: str) -> None:
        before = self.text(path)
        self.assertIn("would overwrite", self.call("leakproof", *command, status=2).stderr)
        self.assertEqual(self.text(path), before)

    def test_an_included_file_stays_whatever_its_name(self) -> None:
        for name, text in (
            ("k.inc", "const int k = 1;\n"),
            ("weights.json", "const int w[] = {1};\n"),
            ("empty.def", ""),
        ):
            self.put(name, text)
            self.put("main.cpp", f'#include "{name}"\n' + self.text("main.cpp"))
            (self.root / f"{name}.log").symlink_to(name)
            (self.root / f"{name}.sarif").hardlink_to(self.root / name)
            for output in name, f"json=./{name}", f"{name}.log", f"{name}.sarif":
                self.refused(name, "check", "--output", output)
        self.refused("empty.def", "check", "--write-baseline", "empty.def")

    def test_settings_stay(self) -> None:
        entries = [
            {"directory": str(self.root), "file": file, "command": f"c++ @flags.txt -c {file}"}
            for file in SOURCES
        ]
        self.put("compile_commands.json", json.dumps(entries))
        self.put("flags.txt", "-Iinclude\n")
        self.put(".clang-tidy", "Checks: '*'\n")
        for name in "compile_commands.json", "flags.txt", ".clang-tidy":
            self.refused(name, "check", "--output", name)
        said = self.check("--write-baseline", "new.json", "--output", "./new.json", status=2).stderr
        self.assertIn("would overwrite", said)

    def test_what_confirm_and_merge_read_stays(self) -> None:
        self.put_rows()
        self.put("settings.json", "{}")
        self.put("shard.html", "trials")
        for name in "rows.csv", "settings.json":
            self.refused(name, "confirm", "--output", name, *SOURCES, "--", "-Iinclude")
        self.refused("shard.html", "confirm", "--state=shard.html", "--output=shard.html", *SOURCES)
        self.refused("shard.html", "merge", "shard.html", "--output", "shard.html")

    def test_an_earlier_report_is_replaced_whatever_its_name(self) -> None:
        names = "text", "json", "sarif", "github", "gitlab", "junit"
        outputs = [f"--output={name}={name}" for name in names]
        self.check(*outputs, status=1)
        self.check(*outputs, "absent.cpp", status=2)
        self.repair()
        self.check(*outputs, status=0)
        self.check(*outputs, "--format", "json", status=0)
        self.assertEqual([self.text(name) for name in ("text", "gitlab")], ["", "[]\n"])

    def test_a_file_that_is_named_as_a_report_is_replaced(self) -> None:
        self.put("report.json", "x" * 100_000)
        self.check("--output", "json=report.json", status=1)
        self.assertEqual(json.loads(self.text("report.json"))["exit_code"], 1)
