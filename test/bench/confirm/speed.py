"""Times `leakproof confirm` on one clear finding against 100 runs of the program, 2 at once."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROGRAM = Path(__file__).resolve().parents[3] / "docs/examples/select-on-noise/leaky.cpp"
FLAGS = ["-O0"]
# The shorter a run, the more the probes and the isolation count.
EPOCHS = [150, 600]
REPEATS = 3


def seconds(command: list[str], status: int, times: int = 1) -> float:
    def once(_: int) -> None:
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != status:
            sys.exit(f"{command[0]} exited with {done.returncode}:\n{done.stderr}")

    start = time.perf_counter()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(once, range(times)))
    return time.perf_counter() - start


def compare(tool: str, epochs: int) -> None:
    Path("train.cpp").write_text(PROGRAM.read_text().replace("epoch < 30;", f"epoch < {epochs};"))
    confirm = [tool, "confirm", "--jobs=2", "train.cpp"]
    seconds(["c++", *FLAGS, "train.cpp", "-o", "plain"], 0)
    first = seconds([*confirm, "--no-effect", "--", *FLAGS], 1)
    again = subprocess.run(
        [*confirm, "--no-effect", "--arg=other", "--", *FLAGS],
        capture_output=True,
        text=True,
        check=False,
    )
    if "compiling" in again.stderr:
        sys.exit("other arguments led to a new build")
    peer = seconds(["./plain"], 0, times=100)
    print(f"100 runs of {peer / 50:.2f} s, 2 at once: {peer:.1f} s")
    print(f"  confirm with its build: {first:.1f} s; with other arguments there is none")
    for name, options in ("verdict and baselines", ["--no-effect"]), ("with the effect", []):
        command = [*confirm, *options, "--", *FLAGS]
        ours = statistics.median(seconds(command, 1) for _ in range(REPEATS))
        print(f"  {name}: {ours:.2f} s, {peer / ours:.1f} times as fast", flush=True)


def main() -> None:
    tool = str(Path(sys.argv[1]).resolve() / "bin/leakproof")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        for epochs in EPOCHS:
            compare(tool, epochs)


if __name__ == "__main__":
    main()
