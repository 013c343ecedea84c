"""pre-commit, the GitHub Action and the GitLab job, with the program that was just built."""

import json
import os
import re
import shutil
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import yaml
from workspace import CHECK, LEAK, SOURCE, SOURCES, Workspace

GUARDED = f"#ifdef CENTRE\n{LEAK}#endif\n"


class PreCommit(Workspace):
    def test_refuses_a_leak_wherever_the_change_is(self) -> None:
        self.install_hook(self.publish(), "leakproof")
        self.assertIn(CHECK, self.commit(status=1))
        self.edit("src/prepare.cpp", LEAK, GUARDED)
        self.assertIn("4 files read, 1 pipeline found, 0 findings", self.commit(status=0))

        self.edit("include/table.h", "struct Row", "#define CENTRE\nstruct Row")
        self.assertIn(CHECK, self.commit(status=1))
        self.call("git", "reset", "--hard")
        self.edit("src/prepare.cpp", GUARDED, LEAK)
        self.assertIn(CHECK, self.commit(status=1))

        self.hide_built_program()
        self.assertIn("not on the PATH", self.commit(status=1))

    def test_takes_flags_from_a_database_or_its_arguments(self) -> None:
        origin = self.publish()
        self.edit("src/prepare.cpp", LEAK, GUARDED)
        self.install_hook(origin, "leakproof")
        self.commit(status=0)
        # Only the header is staged from here on, and no database lists a header.
        self.put("include/table.h", self.text("include/table.h") + "\n")
        self.put(".git/info/exclude", "build\nelsewhere\nuntracked.cpp\nforced.h\n")
        entries = [
            {"directory": str(self.root), "file": file, "command": f"c++ -DCENTRE -c {file}"}
            for file in SOURCES
        ]
        self.put("build/compile_commands.json", json.dumps(entries))
        self.assertIn(CHECK, self.commit(status=1))

        (self.root / "build").rename(self.root / "elsewhere")
        self.install_hook(origin, "leakproof", "-p", "elsewhere")
        self.assertIn(CHECK, self.commit(status=1))

        self.put("untracked.cpp", self.whole_program())
        self.put("forced.h", "#define CENTRE\n")
        self.install_hook(origin, "leakproof", "--", "-include", "forced.h")
        refusal = self.commit(status=1)
        self.assertIn(CHECK, refusal)
        self.assertNotIn("untracked.cpp", refusal)

    def test_a_file_name_is_no_option(self) -> None:
        self.install_hook(self.publish(), "leakproof", "--exclude", "main.cpp")
        self.repair()
        self.commit(status=0)
        self.put("-j 2.cpp", self.whole_program().replace("Parts parts;", LEAK + "Parts parts;"))
        self.assertIn(CHECK, self.commit(status=1))


class Action(Workspace):
    action: Any = yaml.safe_load((SOURCE / "action.yml").read_text())

    def run_action(self, status: int, **given: str) -> str:
        """Runs the steps that have no condition, as the runner would, and gives their log."""
        inputs = {name: each["default"] for name, each in self.action["inputs"].items()}
        inputs |= {name.replace("_", "-"): value for name, value in given.items()}

        def expand(text: str) -> str:
            return re.sub(r"\$\{\{ inputs\.(\S+) }}", lambda name: inputs[name[1]], text)

        self.put("../outputs", "")
        self.env |= {"GITHUB_ACTION_PATH": str(SOURCE), "GITHUB_OUTPUT": f"{self.home}/outputs"}
        log = ""
        for step in self.action["runs"]["steps"]:
            if "if" not in step:
                self.env |= {name: expand(value) for name, value in step.get("env", {}).items()}
                log += self.call(
                    *("bash", "-eo", "pipefail", "-c", expand(step["run"])),
                    status=status if step["id"] == "run" else 0,
                    cwd=self.root / expand(step.get("working-directory", ".")),
                ).stdout
        return log

    def test_annotates_and_writes_sarif(self) -> None:
        log = self.run_action(1, working_directory="src", sarif_file="../out/a b.sarif")
        self.assertIn("\n::warning file=src/prepare.cpp,line=14,", log)
        self.assertEqual(self.text("../outputs"), "exit-code=1\n")
        self.assertEqual(len(json.loads(self.text("out/a b.sarif"))["runs"][0]["results"]), 1)
        self.repair()
        self.assertIn("1 pipeline found", self.run_action(0, args="--require-pipeline"))

    def test_inputs_and_source_lines_are_not_obeyed(self) -> None:
        self.edit("src/prepare.cpp", LEAK, "  centre(rows); // ##[error]obeyed\n")
        log = self.run_action(1, args="--exclude '$(touch run) *'\n-- -Iinclude")
        self.assertFalse((self.root / "run").exists())
        self.assertRegex(log, r"(?s)\n::stop-commands::(\S+)\n.*obeyed.*\n::\1::\n::warning")
        self.assertIn("not closed", self.run_action(2, args="'a"))
        self.assertIn("check or confirm", self.run_action(2, command="chek"))

    def test_asks_for_a_build_when_nothing_is_installed(self) -> None:
        self.hide_built_program()
        self.run_action(127)
        self.assertRegex(self.text("../outputs"), "^build=[0-9a-f]{64}\n")


class ActionLint(Workspace):
    def lint(self, workflow: str) -> None:
        self.put(".github/workflows/test.yml", workflow)
        self.call(os.environ["LEAKPROOF_ACTIONLINT"])

    def test_the_manuals_workflow_fits_the_action(self) -> None:
        shutil.copy(SOURCE / "action.yml", self.root)
        blocks = (SOURCE / "docs/integrations.md").read_text().split("```")
        [workflow] = (block.removeprefix("yaml") for block in blocks if "runs-on" in block)
        local, count = re.subn(r"uses: \S+/leakproof@\S+", "uses: ./", workflow)
        self.assertEqual(count, 1)
        self.lint(local)

    def test_the_steps(self) -> None:
        # actionlint reads steps only in workflows.
        inputs = {name: {"type": "string"} for name in Action.action["inputs"]}
        job = {
            "runs-on": "ubuntu-24.04",
            "outputs": {name: each["value"] for name, each in Action.action["outputs"].items()},
            "steps": Action.action["runs"]["steps"],
        }
        self.lint(yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"a": job}}))


class GitLab(Workspace):
    job: Any = yaml.safe_load(Path(SOURCE, "tool/integrations/gitlab-ci.yml").read_text())[
        "leakproof"
    ]

    def run_job(self, parts: list[str], status: int, **variables: str) -> str:
        """With variables from the top of the user's file, which the job's own would override."""
        self.env |= variables | self.job.get("variables", {})
        script = "\n".join(line for part in parts for line in self.job[part])
        return self.call("sh", "-ec", script, status=status).stdout

    def test_the_job_leaves_the_reports_that_it_declares(self) -> None:
        self.put("a.txt", "")
        self.put("b.txt", "")
        log = self.run_job(["before_script", "script"], 1, LEAKPROOF_ARGS="--exclude *.txt")
        self.assertIn(CHECK, log)
        reports = self.job["artifacts"]["reports"]
        self.assertEqual(json.loads(self.text(reports["codequality"]))[0]["check_name"], CHECK)
        self.assertEqual(ElementTree.fromstring(self.text(reports["junit"])).get("failures"), "1")
        self.run_job(["script"], 0, LEAKPROOF_ARGS="--exclude prepare.cpp")

    def test_the_job_builds_a_branch_a_tag_or_a_commit(self) -> None:
        self.hide_built_program()
        for tool in "apt-get", "cmake":
            self.put(f"../bin/{tool}", "#!/bin/sh\n")
            (self.home / "bin" / tool).chmod(0o755)
        self.env |= {"PATH": f"{self.home}/bin:{self.env['PATH']}", "TMPDIR": str(self.home)}
        self.call("git", "checkout", "-b", "main")
        for name in "commit", "tag", "branch":
            self.put("dev", f"#!/bin/sh\necho built {name}\n")
            (self.root / "dev").chmod(0o755)
            self.commit(status=0)
        self.call("git", "tag", "v1", "HEAD~")
        first = self.call("git", "rev-parse", "HEAD~2").stdout.strip()
        for revision, name in ("", "branch"), ("v1", "tag"), (first, "commit"):
            log = self.run_job(
                ["before_script"],
                0,
                LEAKPROOF_REPOSITORY=self.root.as_uri(),
                LEAKPROOF_REVISION=revision,
            )
            self.assertIn(f"built {name}", log)
