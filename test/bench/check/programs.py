"""The programs that the benchmark checks. Each has exactly one leak."""

import json
import random
from pathlib import Path

FIXTURES = Path(__file__).parent / "fixtures"
EXTRA_HEADERS = ("chrono", "deque", "iomanip", "map", "memory", "numeric", "set", "sstream")
SPLIT = "  std::shuffle("


def pipeline(library: str) -> str:
    return (FIXTURES / f"{library}.cpp").read_text()


def edit(file: Path, number: int) -> None:
    """Moves the split, to a share that no earlier run has seen."""
    file.write_text(file.read_text().replace("0.8", f"0.8{number}", 1))


def hooks(entry: str) -> str:
    """A configuration for pre-commit with the hooks `leakproof` and `nothing`."""
    listed = [
        {"id": name, "name": name, "entry": command, "language": "system", "require_serial": True}
        for name, command in (("leakproof", entry), ("nothing", "true"))
    ]
    return json.dumps({"repos": [{"repo": "local", "hooks": listed}]})


def write_project(folder: Path, units: int, flags: list[str]) -> list[Path]:
    """A quarter mlpack, half Eigen, a quarter plain C++; each has its own includes and folder."""
    chance = random.Random(1)
    entries, files = [], []
    for number in range(units):
        library = ("mlpack", "eigen", "eigen", "std")[number % 4]
        home = folder / f"{library}{number}"
        (home / "include").mkdir(parents=True)
        headers = chance.sample(EXTRA_HEADERS, chance.randint(1, 4))
        own = "".join(f"#include <{name}>\n" for name in headers)
        (home / "include/settings.h").write_text(f"#pragma once\n{own}const int run = {number};\n")
        file = home / "main.cpp"
        file.write_text('#include "settings.h"\n' + pipeline(library))
        arguments = ["c++", *flags, f"-I{home}/include", "-c", str(file)]
        entries.append({"directory": str(home), "file": str(file), "arguments": arguments})
        files.append(file)
    (folder / "compile_commands.json").write_text(json.dumps(entries))
    return files


def write_strangers(folder: Path, count: int) -> None:
    """Unrelated programs of five sources each, which use the same names as the pipelines do."""
    for number in range(count):
        home = folder / f"other{number // 5}"
        home.mkdir(exist_ok=True)
        text = pipeline("std").replace("int main", f"int run{number}" if number % 5 else "int main")
        (home / f"part{number % 5}.cpp").write_text(text)


def _with_steps(declarations: str, steps: str) -> str:
    text = pipeline("std").replace("int main", declarations + "int main")
    return text.replace(SPLIT, steps + SPLIT)


def _step(number: int) -> str:
    return f"  for (Row& row : rows) row.x[{number % 2}] += {number};\n"


def write_long_function(folder: Path, length: int) -> None:
    (folder / "main.cpp").write_text(_with_steps("", "".join(map(_step, range(length)))))


def write_deep_calls(folder: Path, depth: int) -> None:
    functions = "void step0(std::vector<Row>&) {}\n" + "".join(
        f"void step{n}(std::vector<Row>& rows) {{\n{_step(n)}  step{n - 1}(rows);\n}}\n"
        for n in range(1, depth + 1)
    )
    (folder / "main.cpp").write_text(_with_steps(functions, f"  step{depth}(rows);\n"))


def write_many_units(folder: Path, units: int) -> None:
    row = "#include <vector>\nstruct Row {\n  std::vector<double> x;\n  double y;\n};\n"
    for n in range(units):
        function = f"void step{n}(std::vector<Row>& rows) {{\n{_step(n)}}}\n"
        (folder / f"step{n}.cpp").write_text(row + function)
    declarations = "".join(f"void step{n}(std::vector<Row>&);\n" for n in range(units))
    calls = "".join(f"  step{n}(rows);\n" for n in range(units))
    (folder / "main.cpp").write_text(_with_steps(declarations, calls))
