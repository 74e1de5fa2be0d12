"""The yardstick: live campaigns at equal CPU time on one part of the proving ground.

Runs are kept in target/bench/payoff, so after a change only the folders that you delete are run again.
"""

import argparse
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

from measure import ROOT, WORK
from race import DRIVER, race

GROUNDS = {"tuning": "proving-ground.toml", "held-out": "held-out-ground.toml"}
ORDERS = {order: f"--by {order}" for order in ("random", "tb-g", "tb-ar", "payoff")}
LEVERS = ["swarm", "bandit", "rewrite", "forecast", "ration"]
TOOLS = {
    DRIVER: DRIVER,
    **ORDERS,
    **{f"without-{lever}": f"--set payoff.{lever}=false" for lever in LEVERS},
    "with-random-flags": "--set payoff.random-flags=true",
}
RESAMPLES = 2000

Array = NDArray[np.float64]
"""The seconds to each bug, a row for each run. A bug that a run missed has the whole budget."""


def measures(times: Array, budget: float) -> Array:
    """For each run: the logarithms of the time to the first bug and of the mean time to each, and the bugs found."""
    return np.stack([np.log(times.min(axis=1)), np.log(times).mean(axis=1), (times < budget).sum(axis=1)], axis=1)


def resampled(times: Array, budget: float, rng: np.random.Generator) -> Array:
    """The three figures, first as measured and then for each resample of the runs."""
    runs = measures(times, budget)
    picks = np.vstack([np.arange(len(runs)), rng.integers(len(runs), size=(RESAMPLES, len(runs)))])
    means = runs[picks].mean(axis=1)
    return np.column_stack([np.exp(means[:, :2]), means[:, 2]])


def shown(values: Array) -> str:
    low, high = np.percentile(values[1:], [2.5, 97.5])
    return f"{values[0]:.2f} ({low:.2f}-{high:.2f})"


def plot(times: dict[str, Array], budget: float, path: Path) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "firstbug"})
    figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    clock = np.linspace(0, budget, 101)
    for tool, own in times.items():
        found = (own[:, :, None] < clock).sum(axis=1)
        error = 1.96 * found.std(axis=0, ddof=1) / np.sqrt(len(own))
        axes.plot(clock, found.mean(axis=0), label=tool)
        axes.fill_between(clock, found.mean(axis=0) - error, found.mean(axis=0) + error, alpha=0.15)
    axes.set(xlabel="CPU seconds", ylabel="distinct bugs (mean and 95% interval)")
    axes.legend()
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=GROUNDS)
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=[DRIVER, *ORDERS])
    parser.add_argument("--budget", type=int, default=70, help="CPU seconds for each run")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()
    budget, tools, ground = arguments.budget, arguments.tools, ROOT / "configs" / GROUNDS[arguments.part]
    folder = WORK / "payoff" / f"{arguments.part}-{budget}s"
    # The two parts share no seed.
    seeds = [run + 1000 * list(GROUNDS).index(arguments.part) for run in range(arguments.runs)]

    with ThreadPoolExecutor(arguments.jobs) as pool:
        started = {
            (tool, seed): pool.submit(race, TOOLS[tool], ground, folder / tool / str(seed), budget, seed)
            for seed in seeds
            for tool in tools
        }
    runs = {key: run.result() for key, run in started.items()}
    bugs = sorted({bug for run in runs.values() for bug in run})
    times = {
        tool: np.array([[runs[tool, seed].get(bug, budget) for bug in bugs] for seed in seeds], float) for tool in tools
    }

    rng = np.random.default_rng(0)
    figures = {tool: resampled(own, budget, rng) for tool, own in times.items()}
    ours = figures.get("payoff", figures[tools[-1]])
    print(f"{len(bugs)} distinct bugs; {arguments.runs} runs of {budget} s; 95% bootstrap intervals\n")
    print("| Tool | First bug, s | Each bug, s | Times payoff's | Bugs | payoff's, times these |\n" + "|---" * 6 + "|")
    for tool, own in figures.items():
        columns = [own[:, 0], own[:, 1], own[:, 1] / ours[:, 1], own[:, 2], ours[:, 2] / own[:, 2]]
        print(f"| {tool} | {' | '.join(map(shown, columns))} |")
    if DRIVER in times and "payoff" in times:
        common = (times[DRIVER] < budget).any(axis=0)
        theirs, own = (resampled(times[tool][:, common], budget, rng)[:, 1] for tool in (DRIVER, "payoff"))
        print(f"\nOn the {common.sum()} bugs that {DRIVER} found at all, it takes {shown(theirs / own)} times as long.")
        as_many = np.sort(times["payoff"], axis=None)[(times[DRIVER] < budget).sum() - 1]
        print(f"payoff has as many bugs after {as_many:.1f} s as {DRIVER} has at the end.")
    print(f"\nSeconds to each bug, and the runs that found it\n\n| Bug | {' | '.join(tools)} |")
    print("|---" * (len(tools) + 1) + "|")
    for column, bug in enumerate(bugs):
        cells = [
            f"{np.exp(np.log(own[:, column]).mean()):.0f} ({(own[:, column] < budget).sum()})" for own in times.values()
        ]
        print(f"| {bug} | {' | '.join(cells)} |")
    plot(times, budget, folder / "bugs-against-time.svg")


if __name__ == "__main__":
    main()
