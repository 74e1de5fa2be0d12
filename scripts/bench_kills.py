"""200 SIGKILLs at random moments of one campaign, and the same campaign left in peace."""

import random
import subprocess
import time
from pathlib import Path

from measure import FIRSTBUG, firstbug, firstbug_json, fresh

KILLS = 200
# Small batches, as each start generates the batch in hand again.
BATCH = 4
FLAGS = ["--seeds", "1-100000", "--cc", "tcc", "-j", "3", "--set", f"batches={{first={BATCH},largest={BATCH}}}"]
FLAGS += ["--csmith-args", "--max-funcs 2 --max-block-depth 1 --max-array-dim 1"]


def orphans(folder: Path) -> list[str]:
    def is_inside(process: Path) -> bool:
        try:
            return (process / "cwd").readlink().is_relative_to(folder)
        except OSError:
            return False

    return [process.name for process in Path("/proc").glob("[0-9]*") if is_inside(process)]


def outcome(folder: Path, name: str, count: int) -> tuple[object, ...]:
    firstbug(folder, "run", name, *FLAGS, "--count", str(count))
    firstbug(folder, "export", name, f"{name}.suite")
    tests = [line.split(",")[0] for line in (folder / f"{name}.suite" / "tests.csv").read_text().splitlines()[1:]]
    return (
        tests,
        (folder / f"{name}.suite" / "faults.csv").read_text(),
        firstbug_json(folder, "status", name)["verdicts"],
    )


def main() -> None:
    folder, rng, programs = fresh("kills"), random.Random(1), 0
    for kill in range(KILLS):
        run = subprocess.Popen([FIRSTBUG, "run", "killed", *FLAGS], cwd=folder, stderr=subprocess.PIPE)
        # Its first line follows the probes, which get only some of the kills.
        if run.stderr and rng.random() < 0.9:
            run.stderr.readline()
        time.sleep(rng.expovariate(4))
        if run.poll() is not None:
            raise SystemExit(f"the campaign ended by itself before kill {kill + 1}")
        run.kill()
        run.communicate()
        deadline = time.monotonic() + 10
        while left := orphans(folder):
            if time.monotonic() > deadline:
                raise SystemExit(f"kill {kill + 1} left the processes {left}")
            time.sleep(0.02)
        if (folder / "killed" / "campaign.db").exists():
            earlier, programs = programs, firstbug_json(folder, "status", "killed")["programs"]
            if programs < earlier:
                raise SystemExit(f"kill {kill + 1} lost {earlier - programs} results")
    count = (programs // BATCH + 10) * BATCH
    killed = outcome(folder, "killed", count)
    if killed != outcome(folder, "calm", count):
        raise SystemExit(f"the two campaigns in {folder} differ")
    print(f"{KILLS} kills over the first {programs} programs; the same order, bugs and verdicts: {killed[2]}")


if __name__ == "__main__":
    main()
