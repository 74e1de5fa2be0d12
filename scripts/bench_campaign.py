"""A campaign beside Csmith's own driver, on the same seeds and the same 4 or 10 configurations."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from measure import FIRSTBUG, WORK, firstbug_json, fresh, measure, own_processes

SEEDS = range(1001, 1101)
LEVELS = {"4": ["-O0", "-O2"], "10": ["-O0", "-O1", "-O2", "-O3", "-Os"]}[(sys.argv[1:] or ["4"])[0]]
COMPILERS = [f"{compiler} {level}" for compiler in ("gcc", "clang") for level in LEVELS]
CORES = len(os.sched_getaffinity(0))


def driver_cpu(part: int) -> float:
    """One compiler_test for each core, as its own `launchn` does."""
    home = fresh(f"campaign/driver-{part}")
    (home / "src").mkdir()
    (home / "runtime").symlink_to("/usr/include/csmith")
    (home / "compilers").write_text("".join(f"{compiler}\n" for compiler in COMPILERS))
    (home / "seeds").write_text("".join(f"{seed}\n" for seed in SEEDS[part::CORES]))
    # It picks no seeds and does not count every program. With no seed left this writes none, which ends it.
    wrapper = home / "src" / "csmith"
    wrapper.write_text(
        "#!/bin/sh\nseed=$(head -n 1 seeds) && sed -i 1d seeds\n"
        f'[ -n "$seed" ] && exec {shutil.which("csmith")} --seed "$seed" "$@"\n'
    )
    wrapper.chmod(0o755)
    command = ["compiler_test", "0", "compilers", "--with-wrong-code-bugs"]
    cost = measure(command, home, {**os.environ, "CSMITH_HOME": str(home)}, accept=range(256))
    if (home / "seeds").read_text():
        raise SystemExit(f"compiler_test stopped early:\n{cost.stderr}")
    return cost.cpu


def main() -> None:
    with ThreadPoolExecutor(CORES) as pool:
        driver = sum(pool.map(driver_cpu, range(CORES)))

    folder = fresh("campaign/firstbug")
    flags = [word for compiler in COMPILERS for word in ("--cc", compiler)]
    command = [str(FIRSTBUG), "run", "out", "--seeds", f"{SEEDS[0]}-{SEEDS[-1]}", *flags]
    start = time.perf_counter()
    run = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    first_test, megabytes, own = 0.0, 0.0, 0.0
    while not (ended := os.wait4(run.pid, os.WNOHANG))[0]:
        try:
            # A probe is compiled under the same name, but is not Csmith's.
            if not first_test and any("Seed:" in path.read_text() for path in folder.glob("out/scratch/*/program.c")):
                first_test = time.perf_counter() - start
            peaks = [re.findall(r"VmHWM:\s*(\d+)", (path / "status").read_text()) for path in own_processes(run.pid)]
            megabytes = max(megabytes, sum(int(peak[0]) for peak in peaks if peak) / 1024)
            times = [(path / "stat").read_text().rsplit(") ")[-1].split()[11:13] for path in own_processes(run.pid)]
            own = max(own, sum(int(ticks) for pair in times for ticks in pair) / os.sysconf("SC_CLK_TCK"))
        except OSError:
            pass
        time.sleep(0.2 if first_test else 0.02)
    wall, cpu = time.perf_counter() - start, ended[2].ru_utime + ended[2].ru_stime
    status = firstbug_json(folder, "status", "out")

    print(shlex.join(command[1:]), f"in {WORK}")
    print(f"programs            {status['programs']}, {status['verdicts']}")
    print(f"CPU time            {cpu:.1f} s, against {driver:.1f} s for compiler_test: {cpu / driver:.1%}")
    print(f"cores busy          {cpu / wall / CORES:.1%}")
    print(f"first test starts   after {first_test:.2f} s")
    print(f"firstbug itself     {own / cpu:.2%} of the CPU, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
