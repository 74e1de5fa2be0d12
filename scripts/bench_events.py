"""The CPU time that `payoff` takes to reach the optimiser events that `random` has after ten minutes, on x86_64.

Collecting the events takes a compile of its own, which counts for neither. Campaigns are kept, and resumed.
"""

import json
import sqlite3
import statistics
from contextlib import closing

from measure import WORK, firstbug, firstbug_json

RANDOM_SECONDS = 600
PAYOFF_SECONDS = 130
PAYOFF_RUNS = 3
FOLDER = WORK / "events"


def first_sightings(order: str, seed: int, seconds: int) -> dict[str, float]:
    """For each kind of event, the CPU time of generating and testing until a program caused it."""
    name, count, spent = f"{order}-{seed}", 0, 0.0
    flags = ["--by", order, "--rng-seed", str(seed), "--coverage", "--set", "coverage.every-configuration=true"]
    while spent < seconds:
        count += max(5, min(2 * count, int(count * (seconds / spent - 1)))) if count else 20
        firstbug(FOLDER, "run", name, *flags, "--generator=csmith", "--no-triage", "--count", str(count))
        status = firstbug_json(FOLDER, "status", name)
        count, spent = status["programs"], status["cpu_seconds"] - status["cpu_seconds_by_step"]["coverage"]
    with closing(sqlite3.connect(FOLDER / name / "campaign.db")) as store:
        names = dict(store.execute("SELECT id, name FROM units"))
        query = """SELECT sum(generating + counting + testing + confirming) OVER (ORDER BY position) / 1e6, units
                   FROM results JOIN programs ON id = program JOIN coverage USING (position) ORDER BY position DESC"""
        return {names[unit]: at for at, units in store.execute(query) if at <= seconds for unit in json.loads(units)}


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    goal = first_sightings("random", 1, RANDOM_SECONDS)
    runs = [first_sightings("payoff", seed, PAYOFF_SECONDS) for seed in range(PAYOFF_RUNS)]
    print(f"random has {len(goal)} kinds after {RANDOM_SECONDS} s; it met the last at {max(goal.values()):.0f} s")
    times = [[*sorted(run.values()), *[float("inf")] * len(goal)][len(goal) - 1] for run in runs]
    for run, at in zip(runs, times, strict=True):
        shared = len(run.keys() & goal.keys())
        print(f"payoff has as many at {at:.0f} s; at {PAYOFF_SECONDS} s {len(run)}, and {shared} of random's own")
    print(f"median: {statistics.median(times) / RANDOM_SECONDS:.1%} of random's time")


if __name__ == "__main__":
    main()
