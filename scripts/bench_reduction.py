"""Triage beside plain C-Vise, on real failures from the proving ground.

Plain C-Vise takes minutes for each and does not change with firstbug, so its results are kept: remove
target/bench/plain to measure them again.
"""

import os
import shlex
from concurrent.futures import ThreadPoolExecutor

from measure import ROOT, WORK, firstbug, firstbug_json, fresh, measure

INCLUDE = shlex.quote(f"-I{ROOT}/configs/include")
CLANG = f"clang-14 -O2 -ffreestanding -nostdlibinc {INCLUDE}"
FAILURES = {
    "m68k-load": (16, f"{CLANG} --target=m68k", "Cannot select: .* = load.*zext from i8"),
    "m68k-store": (386, f"{CLANG} --target=m68k", "Cannot select: .* = store"),
    "m68k-extend": (206, f"{CLANG} --target=m68k", "Cannot select: .* = sign_extend_inreg"),
    "nvptx": (2, f"{CLANG} --target=nvptx64", "Unsupported expression in static initializer"),
    "aarch64": (56, f"{CLANG} --target=aarch64 -mllvm -global-isel", "unable to legalize instruction: .*G_ZEXTLOAD"),
    "h8300": (92, f"h8300-hms-gcc -O3 {INCLUDE} {INCLUDE}-h8300", "internal compiler error: in byte_reg"),
}


def plain(name: str) -> tuple[float, int]:
    """CPU seconds and bytes. One test at a time, so that none is wasted, and with Clang's crash reports off."""
    seed, compiler, message = FAILURES[name]
    folder = WORK / "plain" / name
    if not (folder / "cpu").exists():
        fresh(f"plain/{name}")
        compiler += " -w -fno-crash-diagnostics" if compiler.startswith("clang") else " -w"
        (folder / "program.c").write_text(measure(["csmith", "--seed", str(seed)], folder).stdout)
        measure([*shlex.split(compiler), "-I/usr/include/csmith", "-E", "-P", "program.c", "-o", "small.c"], folder)
        test = f"#!/bin/sh\nulimit -t 10\n{compiler} -S small.c -o small.s 2>&1 | grep -q '{message}'\n"
        (folder / "test.sh").write_text(test)
        (folder / "test.sh").chmod(0o755)
        environment = {**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"}
        cost = measure(["cvise", "--n", "1", "--tidy", "./test.sh", "small.c"], folder, environment)
        (folder / "cpu").write_text(str(cost.cpu))
    return float((folder / "cpu").read_text()), (folder / "small.c").stat().st_size


def ours(name: str) -> tuple[float, int]:
    """All of triage: blame, versions and the report too."""
    seed, compiler, _ = FAILURES[name]
    folder, ground = fresh(f"reduction/{name}"), ROOT / "configs" / "proving-ground.toml"
    firstbug(folder, "run", "out", "--config", ground, "--seeds", str(seed), "--cc", compiler, "--no-triage")
    cpu = firstbug(folder, "triage", "out").cpu
    return cpu, firstbug_json(folder, "triage", "out")["bugs"][0]["reduced_bytes"]


def main() -> None:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        rows = list(zip(FAILURES, list(pool.map(plain, FAILURES)), pool.map(ours, FAILURES), strict=True))
    for name, (plain_cpu, plain_bytes), (cpu, size) in rows:
        print(
            f"{name:12} CPU {cpu:5.1f} s against {plain_cpu:5.1f} s ({cpu / plain_cpu:.0%}); "
            f"{size} bytes against {plain_bytes} ({size / plain_bytes:.0%})"
        )


if __name__ == "__main__":
    main()
