"""Broken, huge and oddly named input: no crash, no silent pass, and no file changed.

LEAKPROOF_MUTANTS=N and LEAKPROOF_SEED=N ask for more mutants, or for others.
"""

import os
import random
import re
import shutil
import subprocess
from pathlib import Path

from workspace import CHECK, SOURCE, Workspace

PROGRAM = (Path(__file__).parent / "fixtures/small.cpp").read_text()
FIT = "  centre(rows, 100);\n"


def with_fit(fit: str, before_main: str = "") -> str:
    return PROGRAM.replace(FIT, fit + "\n").replace("int main", before_main + "\nint main")


def mutant(draw: random.Random) -> str:
    token, other = draw.sample(list(re.finditer(r"\w+|\S", PROGRAM)), 2)
    head, tail = PROGRAM[: token.start()], PROGRAM[token.end() :]
    stray = draw.choice([*'{}()"#<;\0\udce9', "/*", "\n#if 0\n"])
    rest: str = draw.choice(
        ["", tail, other[0] + tail, stray + token[0] + tail, tail[draw.randrange(80) :]]
    )
    return head + rest


class Sources(Workspace):
    def outcome(self, text: str) -> subprocess.CompletedProcess[str]:
        self.put("alone/.git", "")
        self.put("alone/a.cpp", text)
        done = self.call("leakproof", "check", "--fix", status=None, cwd=self.root / "alone")
        self.assertIn(done.returncode, (0, 1, 2), text[:2000] + done.stderr)
        self.assertEqual(self.text("alone/a.cpp"), text)
        return done

    def test_a_mutant_passes_only_if_it_was_read(self) -> None:
        first = int(os.environ.get("LEAKPROOF_SEED", "0"))
        for seed in range(first, first + int(os.environ.get("LEAKPROOF_MUTANTS", "40"))):
            with self.subTest(seed=seed):
                done = self.outcome(mutant(random.Random(seed)))
                self.assertNotIn("crashed", done.stderr)
                self.assertFalse(done.returncode == 0 and "not be read" in done.stderr, done.stderr)

    def test_what_is_no_program_is_no_pass(self) -> None:
        for text in (
            PROGRAM.replace("int main", "/* int main"),
            PROGRAM.replace("int main", "#if 0\nint main"),
            "\0".join(PROGRAM),
            "version 1\noid sha256:4d7a\nsize 12\n",
        ):
            self.assertEqual(self.outcome(text).returncode, 2, text)

    def test_a_typo_in_a_fit_is_named_and_leaves_the_run_incomplete(self) -> None:
        done = self.outcome(PROGRAM.replace("i < count; ++i) mean", "i < cuont; ++i) mean"))
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("'cuont'", done.stderr)
        self.assertIn("incomplete", done.stderr)

    def test_a_leak_is_found_in_long_and_deep_code(self) -> None:
        chain = "template <int N> void f() { f<N - 1>(); } template <> void f<0>() {" + FIT + "}"
        for name, text in {
            "macro": with_fit("ALL(centre)", "#define ALL(f) f(rows, 100);"),
            "blocks": with_fit("{" * 200 + FIT + "}" * 200),
            "conditions": with_fit("if (rows[0].x)" * 500 + FIT),
            "sum": with_fit("double q = rows[0].x" + " + 1" * 2000 + ";" + FIT),
            "lines": with_fit("double q = 0;\n" + "q += 3 * q;\n" * 50_000 + FIT),
            "table": with_fit(FIT, "double t[] = {" + "1.5," * 60_000 + "};"),
            "templates": with_fit("f<300>();", chain),
            "recursion": with_fit("f();" + FIT, "void f(); void g() { f(); } void f() { g(); }"),
            "self-inclusion": "#include __FILE__\n" + PROGRAM,
            "carriage returns": PROGRAM.replace("\n", "\r"),
        }.items():
            self.assertIn(CHECK, self.outcome(text).stdout, name)

    def test_code_past_a_limit_is_refused_by_its_name(self) -> None:
        doubling = "".join(f"#define M{i + 1} M{i} M{i}\n" for i in range(40))
        calls = "".join(f"void f{i + 1}() {{ f{i}(); }}\n" for i in range(3000))
        endless = "template <class T> void f(T x) { f(&x); }"
        tree = "template <int N, long K> void f() {"
        tree += "if constexpr (N > 0) f<N - 1, 2 * K>(), f<N - 1, 2 * K + 1>(); }"
        pairs = "template <class, class> struct P {}; using T0 = int;"
        pairs += "".join(f"using T{i + 1} = P<T{i}*, T{i}>;" for i in range(60))
        for limit, text in (
            ("100,000 instantiations", with_fit("f<40, 1>();", tree)),
            ("1,000,000 parts", with_fit("T60 pair;", pairs)),
            ("maximum of 256", with_fit("{" * 300 + FIT + "}" * 300)),
            ("50,000 tokens", with_fit("int q = 1" + " + 1" * 30_000 + ";")),
            ("50,000 tokens", with_fit("int q = M40 1;", "#define M0 1 +\n" + doubling)),
            ("depth of 1024", with_fit("f(1);", endless)),
            ("48 nested loops", with_fit("for (int i = 0; i < 100; ++i)" * 60 + FIT)),
            ("2500 nested calls", with_fit("f3000();", "void f0() {" + FIT + "}" + calls)),
        ):
            done = self.outcome(text)
            self.assertEqual(done.returncode, 2, limit)
            self.assertIn(limit, done.stderr)

    def test_what_runs_away_uncounted_is_stopped(self) -> None:
        nothing = "#define M0\n" + "".join(f"#define M{i + 1} M{i} M{i}\n" for i in range(50))
        for variable, limit, unit in ("SECONDS", "0.2", "s"), ("MB", "100", "MB"):
            self.env[f"LEAKPROOF_LIMIT_{variable}"] = limit
            done = self.outcome(with_fit("M50" + FIT, nothing))
            self.assertEqual(done.returncode, 2)
            self.assertIn(f'a.cpp" is over the limit of {limit} {unit} of', done.stderr)
            del self.env[f"LEAKPROOF_LIMIT_{variable}"]

    def test_a_missing_header_excuses_only_what_it_can_explain(self) -> None:
        header = '#include "plot.h"\n'
        for plotting in "Plot plot;\n\n\n\n\nplot.draw<int>(1);", "EVERY(int i, 3) { show(i); };":
            self.assertEqual(self.outcome(header + with_fit(plotting)).returncode, 0, plotting)
        for slip in "centre(rows 100);", "centre(rows, 100;", "centre(, rows, 100);":
            self.assertEqual(self.outcome(header + with_fit(slip)).returncode, 2, slip)

    def test_a_stack_overflow_in_clang_is_survived(self) -> None:
        # The frames that recovery leaves behind still hold their memory.
        self.env["ASAN_OPTIONS"] = "detect_leaks=0:allow_user_poisoning=0"
        self.env.pop("UBSAN_OPTIONS", None)
        self.assertEqual(self.outcome(with_fit("!" * 60_000 + "getchar();" + FIT)).returncode, 2)


class Files(Workspace):
    def test_links_in_a_circle_are_no_obstacle(self) -> None:
        (self.root / "src/up").symlink_to("..")
        (self.root / "src/self.cpp").symlink_to("self.cpp")
        (self.root / "src/gone.cpp").symlink_to("nowhere.cpp")
        self.assertEqual(self.check(status=1).stdout.count(CHECK), 1)
        self.assertIn("does not exist", self.check("src/self.cpp", status=2).stderr)

    def test_a_folder_that_cannot_be_read_is_no_pass(self) -> None:
        self.put("locked/a.cpp", PROGRAM)
        self.repair()
        (self.root / "locked").chmod(0)
        unprivileged = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
        check = [*(unprivileged if os.geteuid() == 0 else []), "leakproof", "check"]
        self.assertIn("'locked' cannot be read", self.call(*check, status=2).stderr)
        self.call(*check, "--exclude=locked")

    def test_a_working_folder_that_is_gone_is_named(self) -> None:
        script = 'mkdir gone && cd gone && rmdir ../gone && leakproof check "$0"'
        self.assertIn("folder is gone", self.call("sh", "-c", script, self.root, status=2).stderr)

    def test_a_baseline_that_is_none_is_refused_and_kept(self) -> None:
        for text, cause in ("[" * 10**6, "no baseline"), ("{\n<<<<<<< HEAD\n", "merge conflict"):
            self.put("accepted.json", text)
            self.assertIn(cause, self.check("--write-baseline=accepted.json", status=2).stderr)
            self.assertEqual(self.text("accepted.json"), text)

    def test_an_awkward_name_stays_text_in_patches_and_on_the_terminal(self) -> None:
        name = 'odd/a "b"\\\n%s\x1b[2J é\udce9.cpp'
        text = (
            '#include "examples.h"\nint main() {\n  Table rows = load(), train, test;\n'
            "  Scaler scaler;\n  scaler.fit(rows);\n  scaler.transform(rows);\n"
            "  split(rows, train, test);\n  std::cout << Model(train).error(test);\n}\n"
        )
        self.put(name, text)
        shutil.copy(SOURCE / "docs/checks/examples.h", self.root / "odd")
        self.put("a.patch", self.check("--diff", "odd", status=1).stdout)
        self.put("a.dot", self.call("leakproof", "explain", "--format=dot", "odd").stdout)
        self.assertEqual(self.call("dot", "-Tsvg", "a.dot").stderr, "")
        for done in (
            self.call("leakproof", "explain", "odd"),
            self.check(name + ".cpp", status=2),
            self.check("--fix", "odd", status=0),
        ):
            self.assertNotIn("\x1b", done.stdout + done.stderr)
        self.call("git", "apply", "--reverse", "a.patch")
        self.assertEqual(self.text(name), text)

    def test_a_finding_without_an_edit_is_said_to_have_none(self) -> None:
        for option in "--fix", "--diff":
            self.assertIn("has no safe edit", self.check(option, status=1).stderr)
