"""The time-aware selection: at scale, and beside HiGHS on a campaign that has coverage."""

import sys
from pathlib import Path

import highspy
import numpy as np
import pandas as pd

from measure import firstbug, fresh

TESTS, UNITS = 10_000, 5_000


def bench_scale() -> None:
    """A few units are in every test and most are rare, and longer tests cover more, as in real coverage."""
    rng, folder = np.random.default_rng(1), fresh("selection/scale")
    seconds = rng.lognormal(0, 0.8, TESTS)
    chance = np.minimum(1, (30 / np.arange(1, UNITS + 1)) ** 1.3)
    covered = [np.flatnonzero(rng.random(UNITS) < chance * time**0.7) for time in seconds]
    tests = pd.DataFrame({"seconds": seconds.round(6), "calls": [len(units) * 7 for units in covered]})
    tests.to_csv(folder / "tests.csv", index_label="test")
    pairs = {"test": np.repeat(np.arange(TESTS), [len(units) for units in covered]), "unit": np.concatenate(covered)}
    pd.DataFrame(pairs).to_csv(folder / "coverage.csv", index=False)
    print(f"{TESTS} tests by {UNITS} units, {len(pairs['unit'])} pairs")
    for order in ["cuckoo", "per-second"]:
        for budget in ["1%", "5%", "50%"]:
            cost = firstbug(folder, "order", ".", "--by", order, "--budget", budget)
            print(f"  {order} at {budget}: {cost.wall:.1f} s, {cost.megabytes:.0f} MB; {cost.stderr.strip()}")


def highs(seconds: pd.Series, coverage: pd.DataFrame, budget: float, limit: float) -> int:
    """Equations 4 to 6 as they are. Only the solve is limited, not the building of the model."""
    units = [seconds.index.get_indexer(tests) for _, tests in coverage.groupby("unit")["test"]]
    count, solver = len(seconds) + len(units), highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("time_limit", limit)
    everything = np.arange(count, dtype=np.int32)
    solver.addVars(count, np.zeros(count), np.ones(count))
    solver.changeColsIntegrality(count, everything, np.full(count, highspy.HighsVarType.kInteger))
    solver.changeColsCost(count, everything, (everything >= len(seconds)).astype(float))
    solver.changeObjectiveSense(highspy.ObjSense.kMaximize)
    solver.addRow(0, budget, len(seconds), everything[: len(seconds)], seconds.to_numpy())
    for unit, tests in enumerate(units):
        columns = np.append(tests, len(seconds) + unit).astype(np.int32)
        solver.addRow(0, highspy.kHighsInf, len(columns), columns, np.append(np.ones(len(tests)), -1))
    solver.run()
    chosen = seconds.index[np.array(solver.getSolution().col_value[: len(seconds)]) > 0.5]
    return int(coverage[coverage["test"].isin(chosen)]["unit"].nunique())


def bench_campaign(campaign: Path) -> None:
    folder = fresh("selection/campaign")
    firstbug(folder, "export", campaign.resolve(), ".")
    seconds = pd.read_csv(folder / "tests.csv", dtype={"test": str}).set_index("test")["seconds"]
    coverage = pd.read_csv(folder / "coverage.csv", dtype=str)
    units = coverage["unit"].nunique()
    print(f"{campaign.name}: {len(seconds)} programs, {units} units")
    for percent in [0.5, 1, 2, 5]:
        cost = firstbug(folder, "order", ".", "--by", "per-second", "--budget", f"{percent}%")
        ours = coverage[coverage["test"].isin(cost.stdout.split())]["unit"].nunique()
        peer = highs(seconds, coverage, seconds.sum() * percent / 100, 2 * cost.wall)
        quality = cost.stderr.strip().split(", ", 1)[-1]
        print(f"  {percent}%: {ours} ({ours / units:.1%}) in {cost.wall:.2f} s, {quality}; HiGHS in twice that: {peer}")


if __name__ == "__main__":
    bench_scale()
    for path in sys.argv[1:]:
        bench_campaign(Path(path))
