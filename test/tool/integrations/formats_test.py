"""Each format is read back as its consumer reads it."""

import base64
import json
import os
import re
import shutil
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit
from xml.etree import ElementTree

from workspace import CHECK, FIXABLE, LEAK, LEAK_LINE, SOURCE, SOURCES, Workspace

# The last byte is not UTF-8.
AWKWARD = "::a,b %0A <s>&\"'{0}[x](y) é\x1b\udce9"
AWKWARD_AS_TEXT = AWKWARD[:-1] + "\ufffd"


def offsets(text: bytes, region: Any) -> tuple[int, int]:
    """The bytes that a SARIF region stands for."""
    lines = text.decode(errors="surrogateescape").splitlines(keepends=True)

    def offset(line: int, column: int) -> int:
        before = "".join(lines[: line - 1]) + lines[line - 1][: column - 1]
        return len(before.encode(errors="surrogateescape"))

    start = offset(region["startLine"], region["startColumn"])
    return start, offset(region["endLine"], region["endColumn"])


def edited(text: bytes, edits: list[tuple[int, int, Any]]) -> bytes:
    for begin, end, new in sorted(edits, key=lambda edit: edit[:2], reverse=True):
        inserted = base64.b64decode(new["binary"]) if "binary" in new else new["text"].encode()
        text = text[:begin] + inserted + text[end:]
    return text


def annotations(text: str) -> list[dict[str, str]]:
    """Reads workflow commands as GitHub's runner does."""

    def decode(part: str, codes: str) -> str:
        return re.sub(f"%({codes})", lambda code: chr(int(code[1], 16)), part)

    found = []
    for line in re.split("\r|\n", text.removesuffix("\n")):
        command = re.fullmatch(r"::(\w+) (.*?)::(.*)", line)
        assert command, line
        pairs = (pair.split("=", 1) for pair in command[2].split(","))
        found.append(
            {name: decode(value, "0D|0A|3A|2C|25") for name, value in pairs}
            | {"level": command[1], "message": decode(command[3], "0D|0A|25")}
        )
    return found


class Formats(Workspace):
    def report(self, name: str, *words: str, status: int = 1) -> str:
        text = self.check("--format", name, *words, status=status).stdout
        return text.encode(errors="surrogateescape").decode(errors="strict")

    def sarif(self, *words: str, status: int = 1) -> Any:
        log = json.loads(self.report("sarif", *words, status=status))
        self.assertEqual(log["version"], "2.1.0")
        return log["runs"][0]

    def marked(self, run: Any, location: Any) -> str:
        """The text that a SARIF location of one line stands for."""
        place = location["physicalLocation"]
        artifact, region = place["artifactLocation"], place["region"]
        uri = urljoin(run["originalUriBaseIds"][artifact["uriBaseId"]]["uri"], artifact["uri"])
        with open(unquote(urlsplit(uri).path, errors="surrogateescape"), "rb") as file:
            text: str = file.read().decode("utf-8-sig", "replace")
        line = text.splitlines()[int(region["startLine"]) - 1]
        return line[int(region["startColumn"]) - 1 : int(region["endColumn"]) - 1]

    def test_json_holds_the_finding_and_the_pipeline(self) -> None:
        report = json.loads(self.report("json"))
        [finding], [pipeline] = report["findings"], report["pipelines"]
        self.assertEqual((report["version"], report["exit_code"]), (1, 1))
        self.assertEqual(
            [finding[key] for key in ("check", "file", "line", "column", "function")],
            [CHECK, "src/prepare.cpp", LEAK_LINE, 3, "prepare"],
        )
        self.assertEqual(finding["notes"][-1]["file"], "main.cpp")
        self.assertLessEqual({"fit", "split", "score"}, {s["kind"] for s in pipeline["steps"]})
        self.assertEqual(report["files"], ["include/table.h", *SOURCES])

    def test_sarif_leads_from_the_fit_to_the_score(self) -> None:
        run = self.sarif()
        [result] = run["results"]
        self.assertEqual(run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"], CHECK)
        steps = result["codeFlows"][0]["threadFlows"][0]["locations"]
        self.assertEqual(self.marked(run, steps[0]["location"]), "centre(rows)")
        self.assertIn("== row.y", self.marked(run, steps[-1]["location"]))
        self.assertTrue(run["invocations"][0]["executionSuccessful"])

    def test_the_edits_in_a_report_are_those_that_fix_makes(self) -> None:
        shutil.copy(SOURCE / "docs/checks/examples.h", self.root)
        for comment in "é {0}", "\udce9":
            self.put("fixed.cpp", FIXABLE.replace("COMMENT", comment).replace("\n", "\r\n"))
            original = (self.root / "fixed.cpp").read_bytes()
            edits = json.loads(self.report("json", "fixed.cpp"))["findings"][0]["fix"]
            [change] = self.sarif("fixed.cpp")["results"][0]["fixes"][0]["artifactChanges"]
            self.check("--fix", "fixed.cpp", status=0)
            fixed = (self.root / "fixed.cpp").read_bytes()
            self.assertEqual(edited(original, [(e["begin"], e["end"], e) for e in edits]), fixed)
            replacements = [
                (*offsets(original, each["deletedRegion"]), each["insertedContent"])
                for each in change["replacements"]
            ]
            self.assertEqual(edited(original, replacements), fixed)

    def test_columns_count_characters(self) -> None:
        self.edit("src/prepare.cpp", LEAK, "\t/* é 数 🙂 \udce9 */" + LEAK)
        self.put("src/prepare.cpp", "\ufeff" + self.text("src/prepare.cpp").replace("\n", "\r\n"))
        run = self.sarif()
        self.assertEqual(self.marked(run, run["results"][0]["locations"][0]), "centre(rows)")

    def test_paths_start_at_the_repository_from_any_folder(self) -> None:
        done = self.check("--format=gitlab", "prepare.cpp", status=1, cwd=self.root / "src")
        [issue] = json.loads(done.stdout)
        self.assertEqual(issue["location"], {"path": "src/prepare.cpp", "lines": {"begin": 14}})
        self.assertEqual((issue["check_name"], issue["severity"]), (CHECK, "major"))
        outside = self.check("--format=gitlab", "project", status=1, cwd=self.home)
        self.assertEqual(outside.stdout, done.stdout)

        self.put("module/.git", "gitdir: ../.git/modules/module\n")
        self.put("module/a.cpp", self.whole_program())
        [issue] = json.loads(self.report("gitlab", "module"))
        self.assertEqual(issue["location"]["path"], "module/a.cpp")

    def test_fingerprints_survive_edits_and_tell_findings_apart(self) -> None:
        before = self.sarif()["results"][0]["partialFingerprints"]["leakproof/v1"]
        self.edit("src/prepare.cpp", LEAK, "\n\n  centre( /* all */\n rows );\n")
        self.put("twin.cpp", self.whole_program())
        self.root = self.root.rename(self.home / "elsewhere")
        edited, twin = (issue["fingerprint"] for issue in json.loads(self.report("gitlab")))
        self.assertEqual(edited, before)
        self.assertNotEqual(twin, before)

    def test_github_annotates_the_line(self) -> None:
        self.put(".clang-tidy", "WarningsAsErrors: 'leakproof-*'\n")
        [annotation] = annotations(self.report("github"))
        self.assertEqual(
            [annotation[key] for key in ("level", "file", "line", "col", "title")],
            ["error", "src/prepare.cpp", str(LEAK_LINE), "3", CHECK],
        )
        self.assertRegex(annotation["message"], r"\nmain\.cpp:\d+:\d+: ")

    def test_junit_fails_passes_and_skips(self) -> None:
        def outcomes(*words: str, status: int) -> list[str]:
            suite = ElementTree.fromstring(self.report("junit", *words, status=status))[0]
            self.assertEqual(int(suite.attrib["tests"]), len(suite))
            self.assertEqual(int(suite.attrib["failures"]), len(suite.findall("*/failure")))
            return [case[0].tag for case in suite]

        self.put("clean.cpp", self.whole_program().replace(LEAK, ""))
        self.put("idle.cpp", "int main() {}")
        self.assertEqual(outcomes(status=1), ["failure", "system-out"])
        self.assertEqual(outcomes("idle.cpp", status=0), ["skipped"])
        self.assertEqual(outcomes("idle.cpp", "--require-pipeline", status=2), ["error"])

    def test_an_awkward_name_stays_text(self) -> None:
        folder = "<"  # With it, the path holds "</script>".
        name = f"{folder}/script>\r\n{AWKWARD}.cpp"
        shown = f"{folder}/script>\r\n{AWKWARD_AS_TEXT}.cpp"
        self.put(name, self.whole_program())
        self.assertEqual(json.loads(self.report("json", folder))["findings"][0]["file"], shown)
        self.assertEqual(json.loads(self.report("gitlab", folder))[0]["location"]["path"], shown)
        run = self.sarif(folder)
        self.assertEqual(self.marked(run, run["results"][0]["locations"][0]), "centre(rows)")
        [annotation] = annotations(self.report("github", folder))
        self.assertEqual(annotation["file"], shown.replace("\x1b", "?"))
        self.assertIn(annotation["file"], annotation["message"])
        case = ElementTree.fromstring(self.report("junit", folder))[0][0]
        self.assertEqual(case.attrib["file"], shown.replace("\x1b", "\ufffd"))
        self.assertIn(case.attrib["file"], case[0].text or "")

    def test_a_failed_run_replaces_every_report_and_its_words_stay_text(self) -> None:
        names = "json", "sarif", "github", "gitlab", "junit"
        outputs = [f"--output={name}=out/{name}" for name in names]
        self.repair()
        self.check(*outputs, status=0)
        self.check(*outputs, f"{AWKWARD}\n\uffff.cpp", status=2)
        self.assertIn(AWKWARD_AS_TEXT, json.loads(self.text("out/json"))["gaps"][0]["message"])
        self.assertIn(AWKWARD_AS_TEXT, json.loads(self.text("out/gitlab"))[0]["description"])
        [run] = json.loads(self.text("out/sarif"))["runs"]
        [invocation] = run["invocations"]
        self.assertNotIn("results", run)
        self.assertFalse(invocation["executionSuccessful"])
        self.assertIn(
            "{{0}}[x] (y)", invocation["toolExecutionNotifications"][0]["message"]["text"]
        )
        self.assertIn("::a,b %0A <s>", annotations(self.text("out/github"))[0]["message"])
        error = ElementTree.parse(self.root / "out/junit").findall(".//error")[0]
        self.assertIn("<s>&\"'{0}", error.attrib["message"])

    def test_unreadable_code_is_no_pass(self) -> None:
        (self.root / "include/table.h").unlink()
        run = self.sarif("main.cpp", status=2)
        self.assertFalse(run["invocations"][0]["executionSuccessful"])
        self.assertEqual({result["ruleId"] for result in run["results"]}, {"leakproof-incomplete"})
        issues = json.loads(self.report("gitlab", "main.cpp", status=2))
        self.assertEqual(len({issue["fingerprint"] for issue in issues}), len(run["results"]))

    def test_a_broken_file_does_not_cost_github_the_findings(self) -> None:
        self.put("broken.cpp", "int main() {\n" + "  int = ;\n" * 12 + "}\n")
        run = self.sarif()
        [invocation] = run["invocations"]
        self.assertTrue(invocation["executionSuccessful"])
        self.assertNotIn(
            "error", [each["level"] for each in invocation["toolExecutionNotifications"]]
        )
        self.assertEqual(
            [each["ruleId"] for each in run["results"][:2]], [CHECK, "leakproof-incomplete"]
        )
        shown = [each["title"] for each in annotations(self.report("github"))]
        self.assertEqual(shown, [CHECK, "leakproof-incomplete"])

        for number in range(11):
            self.put(f"broken{number}.cpp", "int main() { int = ; }")
        self.assertIn("has 2 more", annotations(self.report("github"))[-1]["message"])

    def test_sarif_has_the_line_hash_that_github_works_out(self) -> None:
        self.edit("src/prepare.cpp", LEAK, "\tcentre(rows); // é 🙂\r\n")
        rest = "".join(self.text("src/prepare.cpp").splitlines(keepends=True)[LEAK_LINE - 1 :])
        units = re.sub("[ \t\r]", "", rest).encode("utf-16-le")[:200]
        total = sum(unit * 37 ** (99 - i) for i, unit in enumerate(memoryview(units).cast("H")))
        prints = self.sarif()["results"][0]["partialFingerprints"]
        self.assertEqual(prints["primaryLocationLineHash"], f"{total % 2**64:x}:1")

    def test_output_leaves_the_screen_to_people(self) -> None:
        shown = self.check("--format", "json", "--output", "a=b.json", status=1).stdout
        self.assertEqual(shown, self.report("text"))
        self.assertEqual(self.text("a=b.json"), self.report("json"))
        shown = self.report("github", "--output", "text=log", "--output", "junit=unit.xml")
        self.assertEqual(shown, self.report("github"))
        self.assertEqual(self.text("log"), self.report("text"))

    def test_mistakes_are_explained_and_lose_nothing(self) -> None:
        source = self.text("main.cpp")
        for words, cause in (
            (["--format", "xml"], "choose one of text, json, sarif"),
            (["--output", "main.cpp"], "would overwrite the input"),
            (["--output", "src"], "cannot write 'src'"),
            (["--output", "/dev/full"], "No space left"),
            (["--output", "json=a", "--output", "sarif=./a"], "twice"),
        ):
            self.assertIn(cause, self.check(*words, status=2).stderr)
        self.assertEqual(self.text("main.cpp"), source)

    def test_colour_is_for_terminals_without_no_color(self) -> None:
        def on_terminal(command: str) -> str:
            return self.call("script", "-qec", command, os.devnull, status=1).stdout

        self.env["TERM"] = "xterm"
        self.assertIn("\x1b[", on_terminal("leakproof check --output text=log"))
        self.assertNotIn("\x1b", self.text("log"))
        self.assertIn("\x1b[", on_terminal("NO_COLOR= leakproof check"))
        self.assertNotIn("\x1b", on_terminal("NO_COLOR=1 leakproof check"))


class Verdicts(Workspace):
    def confirm(self, *words: str, status: int) -> dict[str, Any]:
        """One run's reports, each as its consumer reads it."""
        readers: dict[str, Callable[[str], Any]] = {
            "json": json.loads,
            "sarif": lambda text: json.loads(text)["runs"][0],
            "github": annotations,
            "gitlab": json.loads,
            "junit": lambda text: ElementTree.fromstring(text)[0],
        }
        outputs = [f"--output={name}=../{name}" for name in readers]
        self.call(
            "leakproof", "confirm", *outputs, *words, *SOURCES, "--", "-Iinclude", status=status
        )
        return {name: read(self.text(f"../{name}")) for name, read in readers.items()}

    def test_every_format_gives_the_verdict(self) -> None:
        self.put_rows()
        self.edit("src/prepare.cpp", "\n\n", "\n#include <cstdlib>\n")
        self.edit("src/prepare.cpp", LEAK, '  if (!std::getenv("HONEST"))\n' + LEAK)
        [flagged] = json.loads(self.check("--format=gitlab", status=1).stdout)
        for verdict, status, levels in (
            ("confirmed", 1, ["error", "error", "critical", "failure"]),
            ("refuted", 0, ["note", "notice", "info", "system-out"]),
        ):
            reports = self.confirm(status=status)
            [finding], [result] = reports["json"]["findings"], reports["sarif"]["results"]
            [annotation], [issue] = reports["github"], reports["gitlab"]
            self.assertEqual((finding["verdict"], result["properties"]["verdict"]), (verdict,) * 2)
            self.assertEqual(
                [
                    result["level"],
                    annotation["level"],
                    issue["severity"],
                    reports["junit"][0][0].tag,
                ],
                levels,
            )
            self.assertTrue(annotation["message"].startswith(verdict), annotation)
            self.assertEqual(issue["fingerprint"], flagged["fingerprint"])
            self.assertGreater(reports["json"]["pipelines"][0]["score"], 0.4)
            self.env["HONEST"] = "1"

    def test_a_program_that_crashes_is_no_pass(self) -> None:
        self.repair()
        reports = self.confirm(status=2)
        self.assertFalse(reports["sarif"]["invocations"][0]["executionSuccessful"])
        self.assertEqual(reports["junit"].get("errors"), "1")
