"""Times `leakproof confirm` on one clear finding against 100 runs of the program, 2 at once."""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROGRAM = Path(__file__).resolve().parents[3] / "docs/examples/select-on-noise/leaky.cpp"
# Unoptimised and with 20 times the epochs, so that training takes most of a run.
FLAGS = ["-O0"]


def seconds(command: list[str], status: int, times: int = 1) -> float:
    def once(_: int) -> None:
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != status:
            sys.exit(f"{command[0]} exited with {done.returncode}:\n{done.stderr}")

    start = time.perf_counter()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(once, range(times)))
    return time.perf_counter() - start


def main() -> None:
    tool = str(Path(sys.argv[1]).resolve() / "bin/leakproof")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        source = PROGRAM.read_text().replace("epoch < 30;", "epoch < 600;")
        Path("train.cpp").write_text(source)
        confirm = [tool, "confirm", "--jobs=2", "train.cpp"]
        seconds(["c++", *FLAGS, "train.cpp", "-o", "plain"], 0)
        first = seconds([*confirm, "--no-effect", "--", *FLAGS], 1)
        peer = seconds(["./plain"], 0, times=100)
        print(f"100 runs, 2 at once: {peer:.1f} s; confirm with its build: {first:.1f} s")
        for name, options in ("verdict and baselines", ["--no-effect"]), ("with the effect", []):
            ours = seconds([*confirm, *options, "--", *FLAGS], 1)
            print(f"{name}: {ours:.1f} s, {peer / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
