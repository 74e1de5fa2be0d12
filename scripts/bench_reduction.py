"""Triage beside plain C-Vise: `crashes` from the proving ground, or `miscompiles` buried in Csmith programs.

Plain C-Vise takes minutes for each and does not change with firstbug, so its results are kept: remove
target/bench/plain to measure them again.
"""

import argparse
import json
import os
import random
import re
import shlex
import shutil
import signal
import subprocess
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from measure import ROOT, WORK, firstbug, fresh, measure, tree, tree_cpu

INCLUDE = shlex.quote(f"-I{ROOT}/configs/include")
CLANG = f"clang-14 -O2 -ffreestanding -nostdlibinc {INCLUDE}"
CRASHES = {
    "m68k-load": (16, f"{CLANG} --target=m68k", "Cannot select: .* = load.*zext from i8"),
    "m68k-store": (386, f"{CLANG} --target=m68k", "Cannot select: .* = store"),
    "m68k-extend": (206, f"{CLANG} --target=m68k", "Cannot select: .* = sign_extend_inreg"),
    "nvptx": (2, f"{CLANG} --target=nvptx64", "Unsupported expression in static initializer"),
    "aarch64": (56, f"{CLANG} --target=aarch64 -mllvm -global-isel", "unable to legalize instruction: .*G_ZEXTLOAD"),
    "h8300": (92, f"h8300-hms-gcc -O3 {INCLUDE} {INCLUDE}-h8300", "internal compiler error: in byte_reg"),
}
MISCOMPILES = {
    "gcc-narrowed-minimum": "gcc-12 -O1",
    "gcc-multiply-into-unsigned-max": "gcc-12 -O1",
    "gcc-clamp-with-crossed-bounds": "gcc-12 -O1",
    "gcc-copy-zero-or-one-byte": "gcc-12 -O2",
    "gcc-loop-distribution-reorders-clear": "gcc-12 -O3",
    "gcc-trip-count-endless-loop": "gcc-12 -O2",
    "clang-gvn-stale-load": "clang-14 -Os",
    "clang-indvars-drops-loop-exit": "clang-14 -Os",
}
CSMITH_HEADERS = "-I/usr/include/csmith"
ENVIRONMENT = {**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1", "ASAN_OPTIONS": "detect_leaks=0:symbolize=0"}

# The usual script for wrong code, with its cheapest checks first. The failing binary must keep its exit status.
SANITIZER_TEST = """#!/bin/sh
ulimit -t 10
run() (ulimit -t 1; ulimit -f 1024; exec "$@")
gcc-12 -fsyntax-only -Werror=return-type -Werror=implicit -Werror=int-conversion -Werror=format small.c || exit 1
{reference} -w small.c -o good && run ./good >good.txt || exit 1
{compiler} -w small.c -o bad || exit 1
run ./bad >bad.txt
[ $? = {status} ] || exit 1
[ {status} = 0 ] && cmp -s good.txt bad.txt && exit 1
for sanitizers in address,undefined memory; do
    clang-14 -Werror=uninitialized -Werror=unsequenced -fsanitize=$sanitizers -fno-sanitize-recover=all small.c -o san &&
        run setarch -R ./san >san.txt && cmp -s good.txt san.txt || exit 1
done
"""


@dataclass
class Result:
    cpu: float
    size: int
    is_capped: bool = False
    triage_cpu: float | None = None
    """With the versions, the pass and the report."""


def preprocess(folder: Path, compiler: str) -> None:
    """With `CLANG`, it has small stand-ins for the system headers, which GCC accepts too."""
    measure([*shlex.split(compiler), "-w", CSMITH_HEADERS, "-E", "-P", "program.c", "-o", "small.c"], folder)


def plain(folder: Path, compiler: str, source: str, test: str, cap: float) -> Result:
    """C-Vise on the preprocessed source, with one test at a time so that none is wasted, for at most `cap` seconds."""
    kept = folder / "result.json"
    if kept.exists():
        earlier = Result(**json.loads(kept.read_text()))
        if not earlier.is_capped or earlier.cpu >= cap:
            return earlier
    fresh(str(folder.relative_to(WORK)))
    (folder / "program.c").write_text(source)
    preprocess(folder, compiler)
    (folder / "test.sh").write_text(test)
    (folder / "test.sh").chmod(0o755)
    # The sanitizers reserve terabytes of address space, so that cannot be capped.
    command = ["prlimit", "--core=0", "cvise", "--n", "1", "--tidy", "--timeout", "100000", "./test.sh", "small.c"]
    with (folder / "log").open("w") as log:
        cvise = subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    cpu = 0.0
    while (ended := os.wait4(cvise.pid, os.WNOHANG))[0] == 0 and (cpu := tree_cpu(cvise.pid)) < cap:
        time.sleep(1)
    is_capped = ended[0] == 0
    if is_capped:
        subprocess.run(["kill", f"-{signal.SIGKILL.value}", *map(str, tree(cvise.pid))], check=False)
        cvise.wait()
    elif ended[1] != 0 or "cannot run" in (folder / "log").read_text():
        raise SystemExit(f"C-Vise failed: see {folder / 'log'}")
    else:
        cpu = ended[2].ru_utime + ended[2].ru_stime
    result = Result(cpu, (folder / "small.c").stat().st_size, is_capped)
    kept.write_text(json.dumps(asdict(result)))
    return result


def ours(folder: Path, *campaign: str | Path) -> Result:
    """The time of reducing is that of triage, less that of a triage which is handed the reduced program."""
    firstbug(folder, "run", "out", "--no-triage", *campaign)
    shutil.copytree(folder / "out", folder / "handed")
    whole = firstbug(folder, "triage", "out").cpu
    [reduced] = folder.glob("out/bugs/*/reduced.c")
    shutil.copy(reduced, folder / "handed" / "bugs" / reduced.parent.name)
    rest = firstbug(folder, "triage", "handed", "--no-reduce").cpu
    return Result(whole - rest, reduced.stat().st_size, triage_cpu=whole)


def bury(fault: str, host: str, rng: random.Random) -> str:
    """Scatters the fault's globals and functions among Csmith's. `func_1` runs it, and its result is checksummed."""
    fault = re.sub(r"/\*.*?\*/|#include.*?\n|  return 0;\n(?=\}\n$)", "", fault, flags=re.DOTALL)
    fault = re.sub(r'printf\("checksum = %.\\n", (.*)\);', r"g_0 = \1;", fault)
    fault = fault.replace("int main(void)", "__attribute__((noinline)) void func_0(void)").replace("NULL", "0")
    function = re.compile(r"^\S.*\) \{\n(?: .*\n)*\}\n", re.MULTILINE)
    lines = host.splitlines(keepends=True)

    def scatter(pieces: list[str], before: str) -> None:
        places = [number for number, line in enumerate(lines) if re.match(before, line)]
        for place, piece in reversed(list(zip(sorted(rng.choices(places, k=len(pieces))), pieces, strict=True))):
            lines.insert(place, piece)

    variables = function.sub("", fault).strip() + "\nstatic uint32_t g_0;\n"
    scatter(variables.splitlines(keepends=True), r"static [^(]*\bg_\d+.* = ")
    scatter(function.findall(fault), r"/\* -{20,} \*/")
    scatter(['    transparent_crc(g_0, "g_0", print_hash_value);\n'], r"    transparent_crc")
    program = "".join(lines).replace("/* --- FORWARD DECLARATIONS --- */", "void func_0(void);")
    return re.sub(r"( func_1\(void\)\n\{.*\n)", r"\1    func_0();\n", program)


def exit_status(folder: Path, compiler: str) -> int:
    """Of the binary, as a shell gives it."""
    measure([*shlex.split(compiler), "-w", CSMITH_HEADERS, "program.c", "-o", "program"], folder)
    return int(measure(["sh", "-c", "(ulimit -t 1; exec ./program >output); echo $?"], folder).stdout)


def reference_for(compiler: str) -> str:
    return "clang-14 -O0" if compiler.startswith("gcc") else "gcc-12 -O0"


def sanitizer_test(compiler: str, status: int) -> str:
    return SANITIZER_TEST.format(reference=reference_for(compiler), compiler=compiler, status=status)


def buried(name: str, first_seed: int) -> Path:
    """A folder with the first Csmith program of 45 to 55 KB that passes the sanitizer script with the fault in it."""
    folder, compiler = WORK / "buried" / f"{name}-{first_seed}", MISCOMPILES[name]
    if (folder / "status").exists():
        return folder
    fresh(f"buried/{folder.name}")
    fault = (ROOT / "tests" / "faults" / f"{name}.c").read_text()
    start = first_seed + 100 * list(MISCOMPILES).index(name)
    for seed in range(start, start + 500):
        host = measure(["csmith", "--seed", str(seed), "--max-funcs", "6"], folder).stdout
        if 45_000 <= len(host) <= 55_000:
            (folder / "program.c").write_text(bury(fault, host, random.Random(seed)))
            status = exit_status(folder, compiler)
            preprocess(folder, CLANG)
            test = ["sh", "-c", sanitizer_test(compiler, status)]
            if subprocess.run(test, cwd=folder, env=ENVIRONMENT, capture_output=True, check=False).returncode == 0:
                (folder / "status").write_text(str(status))
                return folder
    raise SystemExit(f"{name} shows in none of the programs")


def miscompile(name: str, arguments: argparse.Namespace) -> tuple[Result | None, Result | None]:
    compiler, case = MISCOMPILES[name], buried(name, arguments.first_seed)
    source, mine, theirs = (case / "program.c").read_text(), None, None
    if arguments.only != "plain":
        folder = fresh(f"reduction/{case.name}")
        (folder / "in").mkdir()
        (folder / "in" / "program.c").write_text(source)
        mine = ours(folder, "--corpus", "in", "--cc", compiler, "--cc", reference_for(compiler))
    if arguments.only != "ours":
        test = sanitizer_test(compiler, int((case / "status").read_text()))
        theirs = plain(WORK / "plain" / case.name, CLANG, source, test, arguments.cap)
    return mine, theirs


def crash(name: str, arguments: argparse.Namespace) -> tuple[Result | None, Result | None]:
    (seed, compiler, message), mine, theirs = CRASHES[name], None, None
    if arguments.only != "plain":
        ground = ROOT / "configs" / "proving-ground.toml"
        mine = ours(fresh(f"reduction/{name}"), "--config", ground, "--seeds", str(seed), "--cc", compiler)
    if arguments.only != "ours":
        quiet = "-w -fno-crash-diagnostics" if compiler.startswith("clang") else "-w"
        test = f"#!/bin/sh\nulimit -t 10\n{compiler} {quiet} -S small.c -o small.s 2>&1 | grep -q '{message}'\n"
        source = measure(["csmith", "--seed", str(seed)], fresh("generated")).stdout
        theirs = plain(WORK / "plain" / name, compiler, source, test, arguments.cap)
    return mine, theirs


def describe(who: str, result: Result | None) -> str:
    if result is None:
        return ""
    triage = f" ({result.triage_cpu:4.1f} s for all of triage)" if result.triage_cpu else ""
    return f"  {who} {result.cpu:6.1f} s{triage}, {result.size:5} bytes{' when stopped' if result.is_capped else ''}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="`crashes`, `miscompiles` or single failures; by default all")
    parser.add_argument("--cap", type=float, default=3600, help="CPU seconds after which plain C-Vise is stopped")
    parser.add_argument("--first-seed", type=int, default=5000, help="of the programs that hide the miscompiles")
    parser.add_argument("--only", choices=["ours", "plain"])
    arguments = parser.parse_args()
    groups = {"crashes": list(CRASHES), "miscompiles": list(MISCOMPILES)}
    for name in [name for word in arguments.names or groups for name in groups.get(word, [word])]:
        mine, theirs = (crash if name in CRASHES else miscompile)(name, arguments)
        print(f"{name:37}{describe('firstbug', mine)}{describe('C-Vise', theirs)}", flush=True)


if __name__ == "__main__":
    main()
