"""./dev on a system that lacks the optional packages, with stand-ins for apt and CMake."""

import shutil

from workspace import SOURCE, Workspace

ABSENT = "libtorch|-14|-22"
TOOLS = {
    "dpkg-query": "exit 1",
    "apt-cache": f'! echo "$2" | grep -qE "{ABSENT}" && echo "Version: 4"',
    "apt-get": f'! echo "$*" | grep -E "{ABSENT}"',
    "sudo": '"$@"',
    "micromamba": "",
    "cmake": 'echo "cmake $*" >>log',
    "ctest": "echo ctest >>log",
    "clang-format-19": "echo format >>log",
    "shellcheck": "",
}
BASICS = "bash sh env dirname basename grep nproc git xargs awk sort sed"


class Dev(Workspace):
    def setUp(self) -> None:
        super().setUp()
        shutil.copy(SOURCE / "dev", self.root)
        shutil.copytree(SOURCE / ".ci", self.root / ".ci")
        for name, body in TOOLS.items():
            self.put(f"../bin/{name}", f"#!/bin/sh\n{body}\n")
            (self.home / "bin" / name).chmod(0o755)
        for name in BASICS.split():
            (self.home / "bin" / name).symlink_to(shutil.which(name) or name)
        self.put("test/bench/quick/run", "#!/bin/sh\necho bench >>log\n")
        (self.root / "test/bench/quick/run").chmod(0o755)
        self.env |= {"PATH": str(self.home / "bin"), "CI": "true"}
        self.env |= {"LEAKPROOF_NO_SKIPS": "", "LEAKPROOF_NO_INSTALL": ""}

    def test_each_command_goes_on_and_ends_by_naming_what_it_skipped(self) -> None:
        for words, done in (["test"], "ctest"), (["lint"], "format"), (["bench", "quick"], "bench"):
            self.put("log", "")
            said = self.call("./dev", *words).stderr
            self.assertIn(done, self.text("log").splitlines())
            self.assertIn("-DLEAKPROOF_EXTRA_PLUGINS= ", self.text("log"))
            last = "\n".join(said.splitlines()[-3:])
            self.assertRegex(last, "(?s)WARNING: libtorch.*WARNING.*LLVM 14.*WARNING.*LLVM 22")

    def test_a_linter_that_did_not_run_is_named(self) -> None:
        done = self.call("./dev", "lint")
        self.assertIn("not run: ruff mypy clang-tidy-22", done.stderr)
        self.assertIn("clean, as far as it ran", done.stdout)

    def test_the_projects_own_ci_skips_nothing(self) -> None:
        self.put("../bin/apt-get", "#!/bin/sh\n")
        self.assertIn("libtorch-dev cannot be installed", self.call(".ci/run", status=2).stderr)
