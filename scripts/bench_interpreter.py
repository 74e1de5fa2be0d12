"""How much the interpreter runs, whether it is right, and how its time compares with building and running.

bench_interpreter.py torture FOLDER   GCC's gcc.c-torture/execute, unpacked anywhere
bench_interpreter.py csmith COUNT     Csmith's programs, every other one with swarm options
"""

import json
import random
import re
import resource
import shlex
import statistics
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import CAPPED, FIRSTBUG, WORK, Command

FIRST_SEED = 1_000_001
FEATURES = (
    "pointers volatiles structs unions bitfields comma-operators arrays packed-struct consts jumps divs muls "
    "int8 uint8 math64 compound-assignment embedded-assigns"
)
# A binary that needs more than a second is taken not to end.
RUN_CAPPED = ["prlimit", "--cpu=1", f"--as={2 << 30}", "--core=0"]


@dataclass
class Ran:
    status: int
    stdout: str
    cpu: float


def run(command: Command, folder: Path) -> Ran:
    """Counts CPU time to the microsecond, as GNU time's hundredths are too coarse here."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Ran(done.returncode, done.stdout, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def interpret(file: Path, *flags: str) -> tuple[Any, float]:
    ran = run([FIRSTBUG, "interpret", "--json", "--cc", shlex.join(["gcc", *flags]), file.name], file.parent)
    return json.loads(ran.stdout) if ran.status == 0 else {"outcome": "error", "reason": None, "line": None}, ran.cpu


def label(name: str, answer: Any, stdout: str | None) -> str:
    """Also prints each answer that a person should look at."""
    outcome = str(answer["outcome"])
    if outcome == "defined":
        outcome = "right" if answer["exit"] == 0 and stdout in (None, answer["stdout"]) else "WRONG"
    if outcome not in ("right", "unsupported"):
        print(f"{name}:{answer['line']}: {outcome}: {answer['reason']}")
    return f"{outcome} ({answer['rule']})" if outcome == "undefined" else outcome


def show(title: str, counts: Counter[str]) -> None:
    print(f"{title}: {counts.total()} programs")
    for name, count in counts.most_common():
        print(f"  {name:32} {count:5}  {count / counts.total():6.1%}")


def flags_of(test: Path) -> list[str]:
    """The -f and -std flags that a test asks for on every target."""
    text = test.read_text(errors="replace")
    options = " ".join(re.findall(r'dg-(?:additional-)?options\s+(?:\{\s*)?"([^"]*)"[\s}]*\}', text))
    return [flag for flag in options.split() if flag.startswith(("-f", "-std"))]


def torture(folder: Path) -> None:
    tests = sorted(folder.resolve().glob("*.c"))
    show("torture", Counter(label(test.name, interpret(test, *flags_of(test))[0], None) for test in tests))


def swarm_options(seed: int) -> list[str]:
    draw = random.Random(seed)
    options = [f"--no-{feature}" for feature in FEATURES.split() if draw.random() < 0.25]
    options += ["--inline-function"] * (draw.random() < 0.25)
    options += ["--max-funcs", draw.choice(["4", "7", "10"]), "--max-block-depth", draw.choice(["2", "3", "5"])]
    return options


def csmith_program(seed: int, is_swarm: bool) -> Path:
    """Programs are kept, as generating them takes longer than all the rest."""
    path = WORK / "interpreter" / f"{seed}.c"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        options = swarm_options(seed) if is_swarm else []
        path.write_text(run([*CAPPED, "csmith", "--seed", str(seed), *options], path.parent).stdout)
    return path


def csmith(count: int) -> None:
    counts: dict[bool, Counter[str]] = {False: Counter(), True: Counter()}
    times: list[tuple[float, float]] = []
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        is_swarm = seed % 2 == 0
        program = csmith_program(seed, is_swarm)
        build = run([*CAPPED, "gcc", "-O0", "-w", "-I/usr/include/csmith", program, "-o", "binary"], program.parent)
        binary = run([*RUN_CAPPED, "./binary"], program.parent) if build.status == 0 else build
        if binary.status == 0:
            answer, cpu = interpret(program)
            counts[is_swarm][label(program.name, answer, binary.stdout)] += 1
            times.append((cpu, build.cpu + binary.cpu))
    print(f"{len(times)} of {count} programs end")
    show("default options", counts[False])
    show("swarm options", counts[True])
    ours, theirs = (statistics.mean(column) for column in zip(*times, strict=True))
    median = statistics.median(one / other for one, other in times)
    print(f"CPU time a program: {ours * 1000:.0f} ms, against {theirs * 1000:.0f} ms for gcc -O0 and the binary")
    print(f"ratio of the totals {ours / theirs:.2f}, median ratio {median:.2f}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["torture", folder]:
            torture(Path(folder))
        case ["csmith", number]:
            csmith(int(number))
        case _:
            raise SystemExit(__doc__)
