"""Repeats campaigns of Csmith's own driver, compiler_test, on a proving ground, to set beside `firstbug trials`.

It is timed from outside: the CPU time of its whole process tree, when a failure shows on disk.
"""

import argparse
import os
import re
import shlex
import shutil
import signal
import statistics
import subprocess
import time
import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path

from measure import CAPPED, firstbug_json, fresh, tree_cpu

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


def campaign(ground: Path, folder: Path, budget: float) -> Sightings:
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ground", type=Path)
    parser.add_argument("--seconds", type=int, default=70, help="the CPU time of each campaign")
    parser.add_argument("--repeats", type=int, default=10)
    arguments = parser.parse_args()
    ground, seconds = arguments.ground.resolve(), arguments.seconds
    campaigns = [campaign(ground, fresh(f"driver/{repeat}"), seconds) for repeat in range(arguments.repeats)]
    first = statistics.mean(min(bugs.values(), default=seconds) for bugs in campaigns)
    print(f"{DRIVER} finds {statistics.mean(map(len, campaigns)):.1f} distinct bugs in {seconds} s of CPU time.")
    print(
        f"The mean time to the first is {first:.1f} s.\n\n| Bug | Seconds, in each campaign that found it |\n|---|---|"
    )
    for title in sorted({title for bugs in campaigns for title in bugs}):
        print(f"| {title} | {', '.join(f'{bugs[title]:.1f}' for bugs in campaigns if title in bugs)} |")


if __name__ == "__main__":
    main()
