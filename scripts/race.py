"""Runs one live campaign of one tool up to a CPU budget, and notes when each distinct bug appeared.

Every tool is timed from outside in the same way: the CPU time of its whole process tree, when a failure shows on disk.
"""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import time
import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path

from measure import CAPPED, FIRSTBUG, firstbug_json, tree_cpu

DRIVER = "compiler_test"
POLL = 0.05

Sightings = dict[str, float]


def watch(command: list[str], folder: Path, budget: float, failures: Callable[[], Iterable[str]]) -> Sightings:
    """The CPU time at which each of the `failures` was first there."""
    tool = subprocess.Popen(
        command,
        cwd=folder,
        env={**os.environ, "CSMITH_HOME": str(folder)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=(folder / "stderr").open("w"),
        start_new_session=True,
    )
    seen: Sightings = {}
    spent = 0.0
    try:
        while spent < budget:
            if tool.poll() is not None:
                raise SystemExit(f"The tool in {folder} stopped early:\n{(folder / 'stderr').read_text()}")
            time.sleep(POLL)
            there = list(failures())
            spent = max(spent, tree_cpu(tool.pid))
            seen |= {failure: spent for failure in there if failure not in seen and spent < budget}
    finally:
        if tool.poll() is None:
            os.killpg(tool.pid, signal.SIGTERM)
        tool.wait()
    return seen


def race_firstbug(ground: Path, folder: Path, budget: float, flags: list[str]) -> Sightings:
    command = [str(FIRSTBUG), "run", "out", "--config", str(ground), "--no-triage", "-j", "1", *flags]
    seen = watch(command, folder, budget, lambda: (path.parent.name for path in folder.glob("out/bugs/*/program.c")))
    return {
        bug["title"]: seen[bug["id"]] for bug in firstbug_json(folder, "status", "out")["bugs"] if bug["id"] in seen
    }


def configurations(ground: Path) -> list[str]:
    compilers = tomllib.loads(ground.read_text())["compiler"]
    commands = [f"{one['command']} {level}".strip() for one in compilers for level in one.get("levels", [""])]
    return [command.replace(" -I", f" -I{shlex.quote(str(ground.parent))}/") for command in commands]


def wrapper(command: str, number: int, limit: int) -> str:
    """compiler_test deletes its logs, and has no limit of its own when it only compiles."""
    quiet = "-w -fno-crash-diagnostics -Wno-int-conversion" if command.startswith("clang") else "-w"
    stage = "-c" if command.startswith("tcc") else "-S"
    return (
        f'#!/bin/sh\n(ulimit -t {limit}; exec {command} {quiet} {stage} "$@") >log 2>&1 && exit\n'
        f'cp "$1" "failures/{number}-$1" && mv log "failures/{number}-$1.log"\nexit 1\n'
    )


def race_driver(ground: Path, folder: Path, budget: float) -> Sightings:
    commands = configurations(ground)
    limit = tomllib.loads(ground.read_text())["limits"]["compile"]
    for name in ("src", "failures"):
        (folder / name).mkdir()
    (folder / "runtime").symlink_to("/usr/include/csmith")
    (folder / "src" / "csmith").symlink_to(shutil.which("csmith") or "csmith")
    for number, command in enumerate(commands):
        (folder / f"cc{number}").write_text(wrapper(command, number, int(limit.removesuffix("s"))))
        (folder / f"cc{number}").chmod(0o755)
    (folder / "compilers").write_text("".join(f"./cc{number}\n" for number in range(len(commands))))
    logs = watch([*CAPPED, DRIVER, "0", "compilers"], folder, budget, lambda: map(str, folder.glob("failures/*.log")))

    # firstbug's own oracle names each failure, outside the budget. One that says the same as another needs no check.
    bugs: Sightings = {}
    checked = set()
    for log, spent in sorted(logs.items(), key=lambda item: item[1]):
        number = int(Path(log).name.split("-")[0])
        said = re.search(r"(?m)(error|ERROR): .*|#[4-9] .*", Path(log).read_text(errors="replace"))
        gist = (number, re.sub(r"0x\w+|[gl]_\d+|func_\d+|[%t]\d+|:\d+", "", said[0] if said else ""))
        if gist not in checked:
            flags = ["--cc", commands[number], "--compile-only", "--compile-limit", limit, "-j", "1"]
            for bug in firstbug_json(folder, "check", log.removesuffix(".log"), *flags)["bugs"]:
                bugs.setdefault(bug["title"], spent)
                # A crash with a bare stack may be any bug.
                if "crash in" not in bug["title"]:
                    checked.add(gist)
    return bugs


def race(tool: str, ground: Path, folder: Path, budget: float, run: int) -> Sightings:
    """`tool` is the driver, or firstbug's flags. A run that is in `folder` already is not made again."""
    result = folder / "bugs.json"
    if not result.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        flags = [*shlex.split(tool), "--rng-seed", str(run)]
        bugs = race_driver(ground, folder, budget) if tool == DRIVER else race_firstbug(ground, folder, budget, flags)
        result.write_text(json.dumps(bugs, indent=1))
    return dict(json.loads(result.read_text()))
