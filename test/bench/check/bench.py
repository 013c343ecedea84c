"""Times `leakproof check` and the plugin, each against its peer in the same run."""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import programs

PARTS = ("files", "plugin", "project", "growth")


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float
    findings: int


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch
        self.tool = str(options.build.resolve() / "bin/leakproof")
        self.plugin = subprocess.check_output([self.tool, "--print-plugin"], text=True).strip()
        self.load = [f"-load={self.plugin}", "-checks=-*,leakproof-*"]
        self.flags = ["-std=c++17", "-I/usr/include/eigen3"]
        self.flags += ["-I/usr/include/torch/csrc/api/include"]
        for line in (options.build / "CMakeCache.txt").read_text().splitlines():
            if line.startswith("LEAKPROOF_MLPACK_INCLUDE:"):
                self.flags += ["-isystem", line.partition("=")[2]]

    def folder(self, name: str) -> Path:
        folder = self.scratch / name
        (folder / ".git").mkdir(parents=True)
        return folder

    def run(self, command: list[str], folder: Path, cached: bool = False) -> Cost:
        environment = {**os.environ, "XDG_CACHE_HOME": str(self.scratch / "cache")}
        environment["LEAKPROOF_NO_CACHE"] = "" if cached else "1"
        log = self.scratch / "output"
        with log.open("w") as out:
            start = time.perf_counter()
            child = subprocess.Popen(command, cwd=folder, env=environment, stdout=out, stderr=out)
            _, child.returncode, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
        findings = log.read_text().count(" [leakproof-")
        return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, findings)

    def check(self, folder: Path, *arguments: str) -> Cost:
        return self.run([self.tool, "check", "-j2", *arguments], folder, cached=True)

    def cold(self, folder: Path, *arguments: str) -> Cost:
        shutil.rmtree(self.scratch / "cache", ignore_errors=True)
        return self.check(folder, *arguments)

    def edited(self, file: Path, folder: Path, *arguments: str) -> Cost:
        programs.edit(file, time.monotonic_ns() % 1000)
        return self.check(folder, *arguments)

    def best(self, *runs: Callable[[], Cost], times: int = 1) -> list[Cost]:
        """The fastest of each, taken in turns so that a busy spell slows all alike."""
        rounds = [[run() for run in runs] for _ in range(self.options.repeat * times)]
        return [min(costs) for costs in zip(*rounds, strict=True)]

    def one_file(self, library: str, part: str) -> tuple[Path, list[str]]:
        folder = self.folder(f"{part}-{library}")
        (folder / "main.cpp").write_text(programs.pipeline(library))
        return folder, ["main.cpp", "--", *self.flags]

    def file(self, library: str) -> None:
        folder, arguments = self.one_file(library, "file")
        peer, cold, first, later = self.best(
            lambda: self.run([self.options.tidy, *self.load, *arguments], folder),
            lambda: self.cold(folder, *arguments),
            lambda: self.edited(folder / "main.cpp", folder, *arguments),
            lambda: self.edited(folder / "main.cpp", folder, *arguments),
        )
        show(f"{library} file, empty cache", cold, peer)
        show(f"{library} file, first edit", first, peer)
        show(f"{library} file, later edits", later, peer)

    def overhead(self, library: str) -> None:
        folder, arguments = self.one_file(library, "plugin")
        # This check matches only inline assembly, of which there is none.
        empty = [self.options.tidy, "-checks=-*,hicpp-no-assembler", *arguments]
        peer, ours = self.best(
            lambda: self.run(empty, folder),
            lambda: self.run([self.options.tidy, *self.load, *arguments], folder),
            times=2,
        )
        extra = ours.seconds / peer.seconds - 1, ours.cpu_seconds / peer.cpu_seconds - 1
        name = f"plugin, {library} file"
        print(f"{row(name, ours, peer)} {extra[0]:+8.1%} {extra[1]:+8.1%}", flush=True)

    def project(self) -> None:
        folder = self.folder("project")
        files = programs.write_project(folder, self.options.units, self.flags)
        runner = self.options.tidy.replace("clang-tidy", "run-clang-tidy")
        peer = self.run([runner, *self.load, "-j2", "-p", "."], folder)
        name = f"{len(files)} units"
        show(f"{name}, empty cache", self.cold(folder), peer)
        (edited,) = self.best(lambda: self.edited(files[1], folder))
        show(f"{name}, one edit", edited, peer)

    def growth(self, name: str, write: Callable[[Path, int], None], size: int) -> None:
        small, large = self.folder(f"{name} small"), self.folder(f"{name} large")
        write(small, size)
        write(large, 10 * size)
        before, after = self.best(lambda: self.cold(small), lambda: self.cold(large))
        print(
            f"{name}, {size} to {10 * size}:"
            f" {after.cpu_seconds / before.cpu_seconds:.1f} times the CPU time,"
            f" {after.megabytes / before.megabytes:.1f} times the memory"
            f" (findings: {before.findings} and {after.findings})",
            flush=True,
        )


def row(name: str, ours: Cost, peer: Cost) -> str:
    return (
        f"{name:<30} {ours.seconds:7.3f} s {peer.seconds:8.3f} s {ours.megabytes:6.0f} MB"
        f" {ours.findings:>4} /{peer.findings:>4}"
    )


def show(name: str, ours: Cost, peer: Cost) -> None:
    ratios = peer.seconds / ours.seconds, peer.cpu_seconds / ours.cpu_seconds
    print(f"{row(name, ours, peer)} {ratios[0]:7.1f}x {ratios[1]:7.1f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--units", type=int, default=200, help="the size of the project")
    parser.add_argument("--repeat", type=int, default=3, help="runs to take the fastest of")
    parser.add_argument("--only", choices=PARTS, action="append", help="run just this part")
    parser.add_argument("--tidy", default="clang-tidy-19")
    options = parser.parse_args()
    parts = options.only or PARTS
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    print(f"{'':<30} leakproof       peer    memory   findings    ratio   in CPU")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        for library in ("eigen", "mlpack", "libtorch") if "files" in parts else ():
            bench.file(library)
        for library in ("std", "eigen") if "plugin" in parts else ():
            bench.overhead(library)
        if "project" in parts:
            bench.project()
        if "growth" in parts:
            bench.growth("units", programs.write_many_units, 20)
            bench.growth("function length", programs.write_long_function, 200)
            bench.growth("call depth", programs.write_deep_calls, 10)
    print(f"load {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
