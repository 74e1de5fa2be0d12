"""Times whole commands, for the benchmarks."""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "target" / "bench"
FIRSTBUG = ROOT / "target" / "release" / "firstbug"

# Bounds the peers' compilers and programs, as firstbug bounds its own.
CAPPED = ["prlimit", "--cpu=3600", f"--as={8 << 30}", "--core=0"]

Command = Sequence[str | Path]


@dataclass
class Cost:
    wall: float
    cpu: float
    """Of the command and all its children."""
    megabytes: float
    stdout: str
    stderr: str


def fresh(name: str) -> Path:
    folder = WORK / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def measure(command: Command, folder: Path, env: dict[str, str] | None = None, accept: Sequence[int] = (0,)) -> Cost:
    caps = [] if command[0] == FIRSTBUG else CAPPED
    # GNU time, as a child forked from a large Python process would count that memory as its own.
    with tempfile.NamedTemporaryFile("r") as usage, tempfile.TemporaryFile("w+") as stdout:
        start = time.perf_counter()
        done = subprocess.run(
            ["/usr/bin/time", "-q", "-f", "%U %S %M", "-o", usage.name, *caps, *command],
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
        wall = time.perf_counter() - start
        if done.returncode not in accept:
            raise SystemExit(f"{command[0]} ended with status {done.returncode}:\n{done.stderr}")
        user, system, kilobytes = map(float, usage.read().split())
        stdout.seek(0)
        return Cost(wall, user + system, kilobytes / 1024, stdout.read(), done.stderr)


def firstbug(folder: Path, *arguments: str | Path) -> Cost:
    return measure([FIRSTBUG, *arguments], folder, accept=(0, 1))


def firstbug_json(folder: Path, *arguments: str | Path) -> Any:
    return json.loads(firstbug(folder, *arguments, "--json").stdout)


def fastest(costs: Sequence[Cost]) -> Cost:
    return min(costs, key=lambda cost: cost.wall)


def tree(pid: int) -> list[int]:
    """The process and all below it, each before its children."""
    try:
        lists = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:
        return []
    return [pid, *(below for children in lists for child in children.split() for below in tree(int(child)))]


def tree_cpu(pid: int) -> float:
    """Of the process and all below it, also those that have ended."""
    ticks = 0
    for member in tree(pid):
        with contextlib.suppress(OSError):
            ticks += sum(map(int, Path(f"/proc/{member}/stat").read_text().rsplit(") ")[-1].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def own_processes(pid: int) -> list[Path]:
    """firstbug and its supervisors."""
    children = [path.read_text().split() for path in Path(f"/proc/{pid}/task").glob("*/children")]
    return [Path(f"/proc/{each}") for each in [str(pid), *(child for some in children for child in some)]]
