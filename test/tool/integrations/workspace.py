"""A scratch repository that holds a leaky program, as the working folder of one test."""

import os
import random
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ["LEAKPROOF_BUILD"])

# The program centres all rows at this call in src/prepare.cpp, and then splits them.
LEAK = "  centre(rows);\n"
LEAK_LINE = 14
CHECK = "leakproof-fit-before-split"
SOURCES = ("main.cpp", "src/load.cpp", "src/prepare.cpp")

# A program around docs/checks/examples.h that --fix can repair.
FIXABLE = """\ufeff#include "examples.h"
int main() {
  Table rows = load(), train, test;
  Scaler scaler;
  scaler.fit(rows); // COMMENT
  scaler.transform(rows);
  split(rows, /* COMMENT */ train, test);
  std::cout << Model(train).error(test);
}
"""


class Workspace(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory(" of leakproof"))).resolve()
        self.root = self.home / "project"
        shutil.copytree(SOURCE / "test/checks/program/fixtures/scaled", self.root)
        # A test that runs inside a git hook must not touch that hook's repository.
        self.env = {name: value for name, value in os.environ.items() if name[:4] != "GIT_"}
        self.env.pop("NO_COLOR", None)
        self.env |= {
            "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}",
            "XDG_CACHE_HOME": str(self.home / "cache"),
            "LEAKPROOF_NO_BACKGROUND": "1",
            "PRE_COMMIT_HOME": str(self.home / "pre-commit"),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        for role in "AUTHOR", "COMMITTER":
            self.env |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@localhost"}
        self.call("git", "init", "--quiet")

    def call(
        self, *command: str | Path, status: int | None = 0, cwd: Path | None = None
    ) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            command,
            cwd=cwd or self.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            check=False,
        )
        if status is not None:
            self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}\n{done.stderr}")
        return done

    def check(
        self, *words: str, status: int, cwd: Path | None = None
    ) -> subprocess.CompletedProcess[str]:
        return self.call("leakproof", "check", *words, status=status, cwd=cwd)

    def put(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(text.encode(errors="surrogateescape"))

    def text(self, path: str) -> str:
        return (self.root / path).read_bytes().decode(errors="surrogateescape")

    def edit(self, path: str, old: str, new: str) -> None:
        self.assertIn(old, self.text(path))
        self.put(path, self.text(path).replace(old, new, 1))

    def repair(self) -> None:
        self.edit("src/prepare.cpp", LEAK, "")

    def whole_program(self) -> str:
        parts = ("include/table.h", "src/load.cpp", "src/prepare.cpp", "main.cpp")
        return "".join(self.text(part).split("\n", 1)[1] for part in parts)

    def put_rows(self, path: str = "rows.csv") -> None:
        draw = random.Random(1)
        points = [(draw.gauss(0, 1), draw.gauss(0, 1)) for _ in range(200)]
        self.put(path, "".join(f"{a + 5},{b},{int(a + b > 0)}\n" for a, b in points))

    def hide_built_program(self) -> None:
        folders = self.env["PATH"].split(":")
        self.env["PATH"] = ":".join(
            each for each in folders if not Path(each, "leakproof").exists()
        )

    def publish(self) -> Path:
        """A repository of leakproof's working tree, so that uncommitted changes are tested."""
        origin = self.home / "origin"
        shutil.copytree(
            SOURCE,
            origin,
            ignore=lambda folder, names: [
                name
                for name in names
                if Path(folder) == SOURCE
                and (name in (".git", ".deps") or Path(folder, name, "CMakeCache.txt").exists())
            ],
        )
        for words in ["init", "-b", "main"], ["add", "--all"], ["commit", "-m", "Snapshot"]:
            self.call("git", *words, cwd=origin)
        return origin

    def install_hook(self, origin: Path, hook: str, *arguments: str) -> None:
        revision = self.call("git", "rev-parse", "HEAD", cwd=origin).stdout.strip()
        self.put(
            ".pre-commit-config.yaml",
            f"repos:\n- repo: {origin.as_uri()}\n  rev: '{revision}'\n"
            f"  hooks:\n  - id: {hook}\n    args: {list(arguments)}\n",
        )
        self.call("pre-commit", "install")

    def commit(self, status: int) -> str:
        """Commits everything, and gives what the hooks printed."""
        self.call("git", "add", "--all")
        return self.call("git", "commit", "--message", "Change", status=status).stderr
