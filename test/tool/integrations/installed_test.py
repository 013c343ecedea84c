"""leakproof as users get it: installed, packaged, and built from a clone."""

import json
import os
import re
import shutil
from pathlib import Path

from workspace import BUILD, CHECK, SOURCES, Workspace

PROJECT = """\
cmake_minimum_required(VERSION 3.20)
project(user CXX)
enable_testing()
find_package(leakproof REQUIRED)
add_custom_command(OUTPUT made.cpp COMMAND ${CMAKE_COMMAND} -E touch made.cpp)
add_executable(train made.cpp)
leakproof_check(train OPTIONS --require-pipeline)
leakproof_confirm(train ARGS "my rows.csv" WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
target_sources(train PRIVATE $<$<BOOL:ON>:main.cpp>)
add_subdirectory(src)
target_link_libraries(train PRIVATE parts)
"""
LIBRARY = """\
add_library(parts load.cpp prepare.cpp)
target_include_directories(parts PUBLIC ../include)
target_compile_definitions(parts PRIVATE ${SWITCH})
"""


class Installed(Workspace):
    def setUp(self) -> None:
        super().setUp()
        self.call("cmake", "--install", BUILD, "--prefix", self.home / "installed")
        self.prefix = (self.home / "installed").rename(self.home / "moved prefix")
        self.hide_built_program()
        self.env["PATH"] = f"{self.prefix}/bin:{self.env['PATH']}"

    def options(self) -> dict[str, list[str]]:
        """Each command with its options."""
        overview = self.call("leakproof", "--help").stdout.split("Options:")[0]
        return {
            command: re.findall(r"(?m)^  (--[a-z-]+)", self.call("leakproof", command, "-h").stdout)
            for command in re.findall(r"(?m)^  ([a-z]+) ", overview)
        }

    def test_cmake_functions_register_tests_that_fail_on_a_leak(self) -> None:
        self.put("CMakeLists.txt", PROJECT)
        self.put("src/CMakeLists.txt", LIBRARY)
        self.edit("src/prepare.cpp", "  centre(rows);\n", "#ifdef CENTRE\ncentre(rows);\n#endif\n")
        self.edit("main.cpp", "main()", "main(int, char** words)")
        self.edit("main.cpp", '"rows.csv"', "words[1]")
        self.put_rows("my rows.csv")
        for switch, status in ("CENTRE", 8), ("OTHER", 0):
            self.call("cmake", "-GNinja", "-Bbuild", f"-DSWITCH={switch}")
            ctest = "ctest", "--test-dir", "build", "--verbose", "--no-tests=error", "-R"
            log = self.call(*ctest, "leakproof_check_train", status=status).stdout
            self.assertEqual(CHECK in log, bool(status))
            self.call("cmake", "--build", "build")
            log = self.call(*ctest, "leakproof_confirm_train", status=status).stdout
            self.assertEqual(CHECK in log, bool(status))

        self.put("CMakeLists.txt", PROJECT + "leakproof_confirm(parts)\n")
        self.assertIn("cannot be run", self.call("cmake", "-Bbuild", status=1).stderr)

    def test_no_library_is_loaded_from_the_working_folder(self) -> None:
        self.put("libm.so.6", "not a library")
        for folder in BUILD, self.prefix:
            self.call(folder / "bin/leakproof", "--version")

    def test_the_manual_page_has_every_option(self) -> None:
        self.env |= {"MANPATH": f"{self.prefix}/share/man", "MANWIDTH": "100", "LC_ALL": "C"}
        page = self.call("man", "--warnings", "leakproof")
        self.assertEqual(page.stderr, "")
        self.assertIn("--baseline", self.options()["check"])
        for command, options in self.options().items():
            section = page.stdout.split(f"\n   leakproof {command}\n")[1]
            for option in options:
                self.assertRegex(section, rf"(?m)^ {{7}}{option}\b")

    def test_bash_completes(self) -> None:
        def complete(*words: str) -> list[str]:
            script = """
                . /usr/share/bash-completion/bash_completion; __load_completion leakproof
                function=$(complete -p leakproof | sed 's/.*-F \\([^ ]*\\).*/\\1/')
                COMP_WORDS=(leakproof "$@") COMP_CWORD=$#
                "$function" leakproof "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
                echo "${COMPREPLY[@]}"
            """
            return self.call("bash", "-c", script, "bash", *words).stdout.split()

        self.env["XDG_DATA_DIRS"] = f"{self.prefix}/share"
        self.assertEqual(complete("che"), ["check"])
        self.assertEqual(complete("--pr"), ["--print-plugin"])
        self.assertEqual(complete("check", "--"), [*self.options()["check"], "--help"])
        self.assertEqual(complete("check", "--format", "git"), ["github", "gitlab"])
        self.assertEqual(complete("check", "--format", "=", "sa"), ["sarif"])
        self.assertEqual(complete("confirm", "--isolation", ""), ["bubblewrap", "landlock", "none"])
        self.assertEqual(complete("check", "--", "--b"), [])


class FromClone(Workspace):
    """These build leakproof again, which is quick only because ccache has seen every file."""

    def flag_and_confirm(self, prefix: Path) -> None:
        program = prefix / "bin/leakproof"
        self.assertIn(CHECK, self.call(program, "check", status=1).stdout)
        plugin = self.call(program, "--print-plugin").stdout.strip()
        self.assertTrue(Path(plugin).is_relative_to(prefix), plugin)
        tidy = "clang-tidy-19", "-load", plugin, "-checks=-*,leakproof-*"
        self.assertIn(CHECK, self.call(*tidy, "src/prepare.cpp", "--", "-Iinclude").stdout)
        done = self.call(program, "confirm", "--format=json", *SOURCES, "--", "-Iinclude", status=1)
        [finding] = json.loads(done.stdout)["findings"]
        self.assertEqual((finding["check"], finding["verdict"]), (CHECK, "confirmed"))

    def setUp(self) -> None:
        super().setUp()
        # ccache keeps its files under XDG_CACHE_HOME, which a workspace moves.
        moved = self.env.pop("XDG_CACHE_HOME")
        self.env |= {name: os.environ[name] for name in os.environ.keys() & {"XDG_CACHE_HOME"}}
        self.env["CCACHE_DIR"] = self.call("ccache", "--get-config", "cache_dir").stdout.strip()
        self.env |= {"XDG_CACHE_HOME": moved, "LEAKPROOF_NO_INSTALL": "1"}
        self.hide_built_program()

    def test_works_after_the_checkout_is_gone(self) -> None:
        origin, clone = self.publish(), self.home / "clone"
        self.call("git", "clone", origin.as_uri(), clone)
        self.call("./dev", "build", cwd=clone)
        self.call("cmake", "--install", "build", "--prefix", self.home / "installed", cwd=clone)
        self.call("cpack", "--config", "build/CPackConfig.cmake", cwd=clone)
        packages = (clone / "build/packages").rename(self.home / "packages")
        shutil.rmtree(clone)
        shutil.rmtree(origin)

        [deb], [tarball] = packages.glob("*.deb"), packages.glob("*.tar.gz")
        depends = self.call("dpkg-deb", "--field", deb, "Depends").stdout
        self.assertLessEqual(
            {"libclang-cpp19", "libllvm19", "libclang-common-19-dev", "libseccomp2", "bubblewrap"},
            {entry.split()[0] for entry in depends.split(",")},
        )
        self.assertIn("Inst leakproof", self.call("apt-get", "--simulate", "install", deb).stdout)
        self.call("dpkg-deb", "--extract", deb, self.home / "system")
        self.call("tar", "--extract", "--file", tarball, cwd=self.home)
        unpacked = self.home / tarball.name.removesuffix(".tar.gz")

        self.put_rows()
        for prefix in self.home / "installed", self.home / "system/usr", unpacked:
            with self.subTest(prefix.name):
                self.flag_and_confirm(prefix)

    def test_the_second_hook_builds_once(self) -> None:
        self.install_hook(self.publish(), "leakproof-build")
        refusal = self.commit(status=1)
        self.assertIn("building in", refusal)
        self.assertIn(CHECK, refusal)
        self.repair()
        passed = self.commit(status=0)
        self.assertNotIn("building in", passed)
        self.assertIn("1 pipeline found", passed)
