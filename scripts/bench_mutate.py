"""Counts the distinct crashes that `mutate` finds in a folder of tests, and that the unchanged tests do not give.

Each crash's parent is compiled unchanged by the command that its mutant crashed.
"""

import argparse
import json
import shlex
import sqlite3
from pathlib import Path
from typing import Any

from measure import firstbug, firstbug_json, fresh, measure

CRASH_WORDS = ("internal compiler error", "confused by earlier errors", "Stack dump", "error in backend", "to signal")
QUERY = """SELECT origin, failing FROM findings JOIN results USING (position) JOIN programs ON programs.id = program
           WHERE bug = ? ORDER BY position"""


def crashes_unchanged(tests: Path, origin: Any, configuration: Any, number: int, folder: Path) -> bool:
    """A reduced bug is a parent that crashes by design, and counts as one."""
    if "parent_source" in origin:
        return True
    flags = origin.get("flags", {}).get(str(number), [])
    quiet = ["-w", "-fno-crash-diagnostics"] if configuration["family"] == "clang" else ["-w"]
    command = [*configuration["argv"], *flags, *quiet, "-c", tests / origin["parent"], "-o", "parent.o"]
    log = measure(["timeout", "60", *command], folder, accept=range(256)).stderr
    return any(words in log for words in CRASH_WORDS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", type=Path)
    parser.add_argument("--cpu-time", default="10m")
    parser.add_argument("--flags", default="", help="more flags for `firstbug run`")
    parser.add_argument("--campaign", type=Path, help="count this campaign, and run none")
    arguments = parser.parse_args()
    tests, folder = arguments.tests.resolve(), fresh("mutate")
    campaign = (arguments.campaign or folder / "out").resolve()
    if not arguments.campaign:
        flags = [
            "--generator=mutate",
            "--mutate",
            str(tests),
            "--cpu-time",
            arguments.cpu_time,
            *shlex.split(arguments.flags),
        ]
        firstbug(folder, "run", campaign, "--generator", "mutate", "--no-triage", *flags)

    status, database = firstbug_json(folder, "status", campaign), sqlite3.connect(campaign / "campaign.db")
    configurations = json.loads(database.execute("SELECT toolchain FROM builds").fetchone()[0])["configurations"]
    print("| Bug | First at, CPU s | Mutants | Valid code | Needs a mutant |\n" + "|---" * 5 + "|")
    counts = {True: 0, False: 0}
    for bug in status["bugs"]:
        sightings = [(json.loads(one), json.loads(ids)[0]) for one, ids in database.execute(QUERY, [bug["id"]])]
        is_new = not any(
            crashes_unchanged(tests, origin, configurations[number], number, folder)
            for origin, number in sightings[:20]
        )
        is_valid = not bug["on_invalid_code"]
        counts[is_valid] += is_new and bug["kind"] == "crash"
        print(f"| {bug['title']} | {bug['first_cpu_seconds']:.0f} | {bug['programs']} | {is_valid} | {is_new} |")
    print(f"\n{status['programs']} mutants in {status['cpu_seconds']:.0f} s: {status['cpu_seconds_by_step']}")
    print(f"Crashes that need a mutant: {counts[True]} on valid code, and {counts[False]} on invalid code")


if __name__ == "__main__":
    main()
