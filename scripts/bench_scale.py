"""Every command on a campaign and on one of ten times its size; and `merge` on 1,000 shards with 10 million results.

The campaigns repeat the records of a small real one under new seeds, and so no compiler has to run for them.
"""

import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from measure import Cost, firstbug, fresh

REAL = 60
LEVELS = ["-O0", "-O1", "-O2", "-O3", "-Os"]
# tcc has a bug that many programs show.
COMPILERS = ["tcc", *(f"{compiler} {level}" for compiler in ("gcc", "clang") for level in LEVELS)]
RUN = [*(word for compiler in COMPILERS for word in ("--cc", compiler)), "--no-triage", "--rng-seed", "1"]
RUN += ["--generator", "csmith", "--set", "payoff.ration=false"]

REPEAT = """
CREATE TEMP TABLE rounds AS
    WITH RECURSIVE counted(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE (n + 1) * {real} < {size})
    SELECT n * {real} AS shift FROM counted;
INSERT INTO programs SELECT id + shift, origin, bytes, generating, counting, enriching, failure, vector, name
    FROM rounds CROSS JOIN programs WHERE id < {real} AND id + shift < {size};
INSERT INTO results SELECT position + shift, program + shift, verdict, reason, testing, confirming, steps, known,
    campaign_wall, build, quote
    FROM rounds CROSS JOIN results WHERE position <= {real} AND program + shift < {size};
INSERT INTO findings SELECT bug, position + shift, signature, failing, shown, tries, campaign_wall, campaign_cpu,
    build, subtests FROM rounds CROSS JOIN findings WHERE position <= {real} AND position + shift IN (SELECT position FROM results);
INSERT INTO coverage SELECT position + shift, calls, units
    FROM rounds CROSS JOIN coverage WHERE position <= {real} AND position + shift IN (SELECT position FROM results);
UPDATE programs SET origin = json_set(origin, '$.seed', id + 1000000000), name = (id + 1000000000) || substr(name, -9)
    WHERE id >= {real};
"""


def change(campaign: Path, script: str) -> None:
    with closing(sqlite3.connect(campaign / "campaign.db")) as store:
        store.executescript(f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; {script}")


def grown(folder: Path, size: int, with_coverage: bool) -> str:
    name = f"{size}{'-covered' * with_coverage}"
    if not (folder / name).exists():
        shutil.copytree(folder / "real", folder / name)
        change(folder / name, "DELETE FROM coverage;" * (not with_coverage) + REPEAT.format(real=REAL, size=size))
    return name


def shown(cost: Cost) -> str:
    return f"{cost.wall:6.2f} s {cost.megabytes:5.0f} MB"


def time_commands(folder: Path) -> None:
    commands = [
        (10**6, "status {}"),
        (10**6, "run {} --count {size}"),
        (10**6, "report {} --junit junit.xml"),
        (10**6, "triage {} --no-reduce"),
        (10**6, "score {}"),
        (10**6, "export {} suite"),
        (10**6, "order {} --by payoff"),
        (10**6, "merge {}-merged {}"),
        (10**5, "order {}-covered --by per-second --budget 5m"),
        (10**5, "compare {} --by random,tb-g,tb-ar,payoff --out results"),
        (10**5, "distil {}-covered quick --budget 30s"),
    ]
    for large, command in commands:
        costs = []
        for size in (large // 10, large):
            grown(folder, size, "-covered" in command)
            words = command.format(size, size, size=size).split()
            costs.append(firstbug(folder, *words, *(RUN if words[0] == "run" else [])))
        print(f"{command:58} {large // 10:7}: {shown(costs[0])}   {large:8}: {shown(costs[1])}", flush=True)
    print(f"store: {(folder / '1000000' / 'campaign.db').stat().st_size / 10**6:.0f} bytes a program")


def time_merge(folder: Path) -> None:
    first = grown(folder, 10_000, False)
    shards = [f"shard-{part}" for part in range(1000)]
    for part, shard in enumerate(shards):
        shutil.copytree(folder / first, folder / shard)
        change(folder / shard, f"UPDATE programs SET name = id * 1000 + {part}")
    for count in (100, 1000):
        merged = firstbug(folder, "merge", f"merged-{count}", *shards[:count])
        print(f"merge of {count} shards: {shown(merged)}; {merged.stdout.splitlines()[0]}", flush=True)


def main() -> None:
    folder = fresh("scale")
    firstbug(folder, "run", "real", *RUN, "--count", str(REAL), "--coverage")
    {"commands": time_commands, "merge": time_merge}[(sys.argv[1:] or ["commands"])[0]](folder)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
