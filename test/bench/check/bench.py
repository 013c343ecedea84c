"""Times `leakproof check`, its hook and the plugin, each against its peer in the same run."""

import argparse
import itertools
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import measure
import programs
from measure import Cost

PARTS = ("files", "hook", "plugin", "project", "tree", "growth")
HOOK = Path(__file__).resolve().parents[3] / "tool/integrations/pre-commit"
MEGABYTES_PER_WORKER = 500
WORKERS = 2


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch
        self.tool = options.build.resolve() / "bin/leakproof"
        self.plugin = subprocess.check_output([self.tool, "--print-plugin"], text=True).strip()
        self.load = [f"-load={self.plugin}", "-checks=-*,leakproof-*"]
        self.flags = ["-std=c++17", "-I/usr/include/eigen3"]
        self.flags += ["-I/usr/include/torch/csrc/api/include"]
        for line in (options.build / "CMakeCache.txt").read_text().splitlines():
            if line.startswith("LEAKPROOF_MLPACK_INCLUDE:"):
                self.flags += ["-isystem", line.partition("=")[2]]
        self.edits = itertools.count(1)
        self.peak_per_worker = 0.0
        self.misses = 0

    def folder(self, name: str) -> Path:
        folder = self.scratch / name
        subprocess.run(["git", "init", "--quiet", folder], check=True)
        return folder

    def run(self, command: list[str], folder: Path, cached: bool = False) -> Cost:
        environment = {
            **os.environ,
            "PATH": f"{self.tool.parent}:{os.environ['PATH']}",
            "XDG_CACHE_HOME": str(self.scratch / "cache"),
            "PRE_COMMIT_HOME": str(self.scratch / "pre-commit"),
            "LEAKPROOF_NO_CACHE": "" if cached else "1",
            "LEAKPROOF_NO_BACKGROUND": "",
            "CI": "",
        }
        return measure.run(command, folder, environment, self.scratch / "output")

    def check(self, folder: Path, *arguments: str) -> Cost:
        return self.run(["leakproof", "check", f"-j{WORKERS}", *arguments], folder, cached=True)

    def empty_cache(self) -> None:
        shutil.rmtree(self.scratch / "cache", ignore_errors=True)
        measure.await_background()

    def cold(self, folder: Path, *arguments: str) -> Cost:
        self.empty_cache()
        return self.check(folder, *arguments)

    def edited(self, file: Path, folder: Path, *arguments: str) -> Cost:
        programs.edit(file, next(self.edits))
        return self.check(folder, *arguments)

    def medians(self, *runs: Callable[[], Cost], times: int = 1) -> list[Cost]:
        """Taken in turns, so that a busy spell slows all alike."""
        rounds = [[run() for run in runs] for _ in range(self.options.repeat * times)]
        return [measure.median(costs) for costs in zip(*rounds, strict=True)]

    def judge(self, bar: str, met: bool) -> str:
        self.misses += not met
        return f"  {bar:<14} {'met' if met else 'MISSED'}"

    def show(self, name: str, ours: Cost, peer: Cost, bar: float | None = None) -> None:
        ratio = peer.seconds / ours.seconds
        met = bar is not None and ratio >= bar and ours.findings == peer.findings > 0
        print(
            row(name, ours, peer),
            f"{ratio:7.1f}x {peer.cpu_seconds / ours.cpu_seconds:7.1f}x",
            self.judge(f"{bar}x", met) if bar else "",
        )

    def one_file(self, library: str, part: str) -> tuple[Path, list[str]]:
        folder = self.folder(f"{part}-{library}")
        (folder / "main.cpp").write_text(programs.pipeline(library))
        return folder, ["main.cpp", "--", *self.flags]

    def file(self, library: str) -> None:
        folder, arguments = self.one_file(library, "file")

        def edited() -> Cost:
            return self.edited(folder / "main.cpp", folder, *arguments)

        def edited_at_once() -> Cost:
            self.cold(folder, *arguments)
            cost = edited()
            measure.await_background()
            return cost

        peer, cold, background, first, later, at_once = self.medians(
            lambda: self.run([self.options.tidy, *self.load, *arguments], folder),
            lambda: self.cold(folder, *arguments),
            measure.await_background,
            edited,
            edited,
            edited_at_once,
        )
        self.show(f"{library} file, empty cache", cold, peer, 2 if library == "libtorch" else 2.5)
        name = "  then in the background"
        print(f"{name:<34} {background.seconds:7.3f} s {background.megabytes:17.0f} MB")
        self.show("  first edit, after that", first, peer, 20)
        self.show("  later edits", later, peer, 20)
        print(row("  first edit, with no pause", at_once, peer), end=" ")
        print(f"{peer.seconds / at_once.seconds:7.1f}x")
        self.peak_per_worker = max(self.peak_per_worker, cold.megabytes, background.megabytes)

    def hook(self) -> None:
        """pre-commit's own start-up is the peer: the same run with a hook that does nothing."""
        folder, _ = self.one_file("mlpack", "hook")
        (folder / "compile_flags.txt").write_text("\n".join(self.flags))
        (folder / ".pre-commit-config.yaml").write_text(programs.hooks(f"{HOOK} installed"))
        subprocess.run(["git", "add", "."], cwd=folder, check=True)

        def commit(hook: str) -> Cost:
            programs.edit(folder / "main.cpp", next(self.edits))
            return self.run(["pre-commit", "run", hook, "--files", "main.cpp"], folder, cached=True)

        self.empty_cache()
        commit("leakproof")
        measure.await_background()
        peer, ours = self.medians(lambda: commit("nothing"), lambda: commit("leakproof"), times=2)
        extra = 1000 * (ours.seconds - peer.seconds)
        print(row("hook, edited mlpack file", ours, peer), f"{extra:+5.0f} ms")

    def overhead(self, library: str, times: int) -> None:
        folder, arguments = self.one_file(library, "plugin")
        # This check matches only inline assembly, of which there is none.
        empty = [self.options.tidy, "-checks=-*,hicpp-no-assembler", *arguments]
        peer, ours = self.medians(
            lambda: self.run(empty, folder),
            lambda: self.run([self.options.tidy, *self.load, *arguments], folder),
            times=times,
        )
        extra = ours.seconds / peer.seconds - 1
        print(
            row(f"plugin, {library} file", ours, peer),
            f"{extra:+8.1%} {ours.cpu_seconds / peer.cpu_seconds - 1:+8.1%}",
            self.judge("+5%", extra <= 0.05 and ours.findings > 0),
        )

    def project(self) -> None:
        folder = self.folder("project")
        files = programs.write_project(folder, self.options.units, self.flags)
        runner = self.options.tidy.replace("clang-tidy", "run-clang-tidy")
        peer = self.run([runner, *self.load, f"-j{WORKERS}", "-p", "."], folder)
        (cold,) = self.medians(lambda: self.cold(folder))
        self.show(f"{len(files)} units, empty cache", cold, peer, 6)
        self.peak_per_worker = max(self.peak_per_worker, cold.megabytes / WORKERS)

        def first_edit(library: str) -> Callable[[], Cost]:
            untouched = (file for file in files if file.parent.name.startswith(library))

            def run() -> Cost:
                measure.await_background()
                return self.edited(next(untouched), folder)

            return run

        libraries = ("eigen", "mlpack", "std")
        edits = self.medians(*map(first_edit, libraries))
        for library, cost in zip(libraries, edits, strict=True):
            self.show(f"  one edit, to a file on {library}", cost, peer, 200)
        slowest = max(cost.seconds for cost in edits)
        print(f"{'  the slowest of those':<34} {slowest:7.3f} s{'':<51}", end="")
        print(self.judge("under 1 s", slowest < 1))

    def tree(self, strangers: int) -> None:
        alone, inside = self.folder("alone"), self.folder("inside")
        for folder in alone, inside:
            (folder / "demo").mkdir()
            programs.write_many_units(folder / "demo", 3)
        programs.write_strangers(inside, strangers)
        peer, ours = self.medians(
            lambda: self.cold(alone, "demo/main.cpp"),
            lambda: self.cold(inside, "demo/main.cpp"),
            times=3,
        )
        ratio = ours.cpu_seconds / peer.cpu_seconds
        print(
            row(f"among {strangers} sources, to alone", ours, peer),
            f"{ours.seconds / peer.seconds:7.2f}x {ratio:7.2f}x",
            self.judge("at most 1.5x", ratio <= 1.5 and ours.findings == peer.findings > 0),
        )

    def growth(self, name: str, write: Callable[[Path, int], None], size: int) -> None:
        small, large = self.folder(f"{name} small"), self.folder(f"{name} large")
        write(small, size)
        write(large, 10 * size)
        before, after = self.medians(lambda: self.cold(small), lambda: self.cold(large))
        self.empty_cache()
        time, memory = after.cpu_seconds / before.cpu_seconds, after.megabytes / before.megabytes
        print(
            f"{f'{name}, {size} to {10 * size}':<34}",
            f"CPU {before.cpu_seconds:5.2f} to {after.cpu_seconds:5.2f} s: {time:4.1f}x,",
            f"memory {before.megabytes:4.0f} to {after.megabytes:4.0f} MB: {memory:4.1f}x ",
            self.judge("at most 12x", max(time, memory) <= 12 and after.findings > 0),
        )


def row(name: str, ours: Cost, peer: Cost) -> str:
    return (
        f"{name:<34} {ours.seconds:7.3f} s {peer.seconds:8.3f} s {ours.megabytes:6.0f} MB"
        f" {ours.findings:>4} /{peer.findings:>4}"
    )


def run_parts(bench: Bench, parts: list[str]) -> None:
    print(f"{'':<34} leakproof       peer    memory   findings    ratio   in CPU   bar")
    if "files" in parts:
        for library in ("eigen", "mlpack", "libtorch"):
            if library == "libtorch" and not Path("/usr/include/torch").is_dir():
                print("SKIPPED: libtorch is not installed")
            else:
                bench.file(library)
    if "hook" in parts:
        bench.hook()
    if "plugin" in parts:
        bench.overhead("std", times=10)
        bench.overhead("eigen", times=2)
    if "project" in parts:
        bench.project()
    if peak := bench.peak_per_worker:
        print(f"{'peak memory per worker':<34} {peak:27.0f} MB{'':<30}", end="")
        print(bench.judge(f"under {MEGABYTES_PER_WORKER} MB", peak < MEGABYTES_PER_WORKER))
    if "tree" in parts:
        bench.tree(5000)
    if "growth" in parts:
        bench.growth("units", programs.write_many_units, 100)
        bench.growth("function length", programs.write_long_function, 1000)
        bench.growth("call depth", programs.write_deep_calls, 100)
    bench.empty_cache()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--units", type=int, default=200, help="the size of the project")
    parser.add_argument("--repeat", type=int, default=3, help="runs to take the median of")
    parser.add_argument("--only", choices=PARTS, action="append", help="run just this part")
    parser.add_argument("--tidy", default="clang-tidy-19")
    options = parser.parse_args()
    if options.units < 4 * options.repeat:
        parser.error("--units must be at least four times --repeat: each edit takes a new file")
    measure.adopt_orphans()
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}, medians of {options.repeat}+")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        run_parts(bench, options.only or list(PARTS))
    print(f"{bench.misses} missed, load {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
