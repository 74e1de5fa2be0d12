"""Measures the native generator.

sanitize [TESTS]  builds that many tests with both families' sanitizers, and checks every line that they print
speed [TESTS]     compares the CPU time of generating with that of compiling
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from measure import firstbug, fresh, measure

PACK = 250
EXPECT = "// firstbug-expect "
SANITIZERS = ["-O0", "-fsanitize=undefined,address,float-cast-overflow", "-fno-sanitize-recover=all"]


def generate(folder: Path, seed: int) -> tuple[list[str], float]:
    """Writes pack.c. Gives the lines that it must print, and the CPU time."""
    cost = firstbug(folder, "generate", "--seed", str(seed), "--tests", str(PACK))
    (folder / "pack.c").write_text(cost.stdout)
    return [line.removeprefix(EXPECT) for line in cost.stdout.splitlines() if line.startswith(EXPECT)], cost.cpu


def sanitize(tests: int) -> None:
    folder = fresh("native-sanitize")
    total, failures = 0, 0
    for seed in range(1, tests // PACK + 1):
        expected, _ = generate(folder, seed)
        total += len(expected)
        for compiler in ["gcc", "clang"]:
            measure([compiler, "-w", *SANITIZERS, "pack.c", "-o", "pack"], folder)
            # ASan reserves more address space than the usual cap allows, so it bounds its own memory.
            ran = subprocess.run(
                ["prlimit", "--cpu=20", "--core=0", "./pack"],
                cwd=folder,
                env={"ASAN_OPTIONS": "hard_rss_limit_mb=2000", "PATH": os.environ["PATH"]},
                capture_output=True,
                text=True,
                check=False,
            )
            printed = set(ran.stdout.splitlines())
            missing = [line for line in expected if line not in printed]
            if missing or ran.returncode != 0:
                failures += 1
                shutil.copy(folder / "pack.c", folder / f"{seed}.c")
                print(f"seed {seed}, {compiler}: expected {missing[:1]} {ran.stderr.strip()[:200]}", flush=True)
    print(f"{total} tests, {failures} failed builds. Read each: it is a fault of ours, or a compiler's bug at -O0.")


def speed(tests: int) -> None:
    folder = fresh("native-speed")
    builds = [f"{compiler} {level}" for compiler in ["gcc", "clang"] for level in ["-O0", "-O2", "-O3"]]
    seconds = dict.fromkeys(["generating", *builds], 0.0)
    total = 0
    for seed in range(1, tests // PACK + 1):
        expected, cpu = generate(folder, seed)
        total += len(expected)
        seconds["generating"] += cpu
        for build in builds:
            seconds[build] += measure([*build.split(), "-w", "-c", "pack.c", "-o", "pack.o"], folder).cpu
    for name, cpu in seconds.items():
        print(f"{name:12} {1000 * cpu / total:5.2f} ms a test")


def main() -> None:
    match sys.argv[1:]:
        case ["sanitize", *count] if len(count) <= 1:
            sanitize(int(count[0]) if count else 100_000)
        case ["speed", *count] if len(count) <= 1:
            speed(int(count[0]) if count else 2000)
        case _:
            raise SystemExit(__doc__)


if __name__ == "__main__":
    main()
