"""Runs each miscompile of tests/faults in many dresses, and counts the bugs that `run` makes of them."""

import argparse
import random
import re
import sqlite3
import statistics
from collections import Counter, defaultdict
from pathlib import Path

from measure import ROOT, firstbug, firstbug_json, fresh, measure

CONFIGURATIONS = ["gcc-12 -O1", "gcc-12 -O2", "gcc-12 -O3", "gcc-12 -Os", "clang-14 -Os"]
KEEPS_ITS_NAME = re.compile(
    r"__\w+|u?int\d+_t|size_t|NULL|main|noinline|noipa|printf|puts|mem\w+|str(?:len|cpy|cmp|cat)|malloc|void|char|short|int|long"
    r"|signed|unsigned|float|double|const|volatile|static|inline|struct|union|enum|typedef|sizeof|if|else|for|while|do"
    r"|switch|case|default|break|continue|goto|return|_Bool|extern"
)
TYPES = ["unsigned", "unsigned char", "unsigned short", "unsigned long"]
OPERATORS = ["+", "-", "*", "^", "&", "|", "<", "=="]


def renamed(text: str, rng: random.Random) -> str:
    names: dict[str, str] = {}

    def rename(found: re.Match[str]) -> str:
        word = found[0]
        if not re.fullmatch(r"[A-Za-z_]\w*", word) or KEEPS_ITS_NAME.fullmatch(word):
            return word
        return names.setdefault(word, f"{rng.choice('pqvwxz')}{rng.randrange(100)}_{len(names)}")

    return re.sub(r"""#include.*|"[^"]*"|'[^']*'|\w+""", rename, text)


def expression(rng: random.Random, depth: int) -> str:
    if depth == 0:
        return rng.choice(["sum", "at", "cells[at & 7]", f"{rng.randrange(99)}u"])
    left, right = expression(rng, depth - 1), expression(rng, rng.randrange(depth))
    return f"((unsigned){left} {rng.choice(OPERATORS)} {right})"


def other_function(name: str, rng: random.Random) -> str:
    statements = [
        f"sum += {expression(rng, 2)};",
        f"if ({expression(rng, 2)}) cells[at & 7] = {expression(rng, 1)};",
        f"switch (sum & 3) {{ case 0: sum ^= {expression(rng, 1)}; break; case 2: sum >>= 1; }}",
    ]
    return (
        f"{rng.choice(['', 'static '])}unsigned {name}(void) {{\n  static {rng.choice(TYPES)} cells[8];\n"
        f"  unsigned sum = {rng.randrange(9)};\n  for (unsigned at = 0; at < {rng.randrange(1, 20)}; at++) {{\n"
        f"    {' '.join(rng.sample(statements, rng.randint(1, 3)))}\n  }}\n  return sum;\n}}\n"
    )


def dressed(fault: str, rng: random.Random) -> str:
    """With other names, other code around it, another way to print, and maybe its `main` as a function."""
    text = renamed(re.sub(r"/\*.*?\*/", "", fault, flags=re.DOTALL), rng)
    text = text.replace("checksum = ", rng.choice(["", "result: ", "checksum = "]))
    others = [f"other_{number}" for number in range(rng.randrange(4))]
    functions = "".join(other_function(name, rng) for name in others)
    calls = [f'  printf("%u\\n", {name}());\n' for name in others]
    if rng.random() < 0.5:
        text = text.replace("int main(void)", rng.choice(["", "__attribute__((noinline)) "]) + "int test(void)")
        calls.insert(rng.randint(0, len(calls)), "  test();\n")
        return f"{text}{functions}int main(void) {{\n{''.join(calls)}}}\n"
    return text.replace("int main(void) {\n", f"{functions}int main(void) {{\n{''.join(calls)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dresses", type=int, default=25)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", default="2")
    arguments = parser.parse_args()
    folder, rng = fresh("identity"), random.Random(arguments.seed)
    (folder / "in").mkdir()
    faults = [
        path for path in sorted((ROOT / "tests" / "faults").glob("*.c")) if not re.search("-(ice|hang)-", path.name)
    ]
    for fault in faults:
        shown = 0
        # Some dresses keep a fault from showing.
        for _ in range(20 * arguments.dresses):
            program = folder / "in" / f"{fault.stem}.{shown}.c"
            program.write_text(dressed(fault.read_text(), rng))
            shown += shows(program, fault.stem)
            if shown == arguments.dresses:
                break
        else:
            raise SystemExit(f"{fault.stem} shows in too few dresses")
    compilers = [word for one in CONFIGURATIONS for word in ("--cc", one)]
    campaign = ["--corpus", "in", "--by", "random", "--no-triage", "--set", "limits.run=200ms", "-j", arguments.jobs]
    firstbug(folder, "run", "out", *campaign, *compilers)
    report(folder)


def shows(program: Path, fault: str) -> bool:
    right = firstbug_json(program.parent, "interpret", program)["stdout"]
    for compiler in (one for one in CONFIGURATIONS if one.startswith(fault[:3])):
        script = f"{compiler} -w {program.name} -o ../binary && timeout 0.2 ../binary"
        if right is not None and measure(["sh", "-c", script], program.parent, accept=range(256)).stdout != right:
            return True
    return False


def report(folder: Path) -> None:
    query = """SELECT name, title, confirming / 1e6 FROM findings JOIN bugs ON bugs.id = bug
               JOIN results USING (position) JOIN programs ON programs.id = program ORDER BY results.campaign_wall"""
    bugs_of: defaultdict[str, Counter[str]] = defaultdict(Counter)
    faults_of: defaultdict[str, set[str]] = defaultdict(set)
    firsts: list[float] = []
    repeats: list[float] = []
    for name, title, seconds in sqlite3.connect(folder / "out" / "campaign.db").execute(query):
        (repeats if title in faults_of else firsts).append(seconds)
        bugs_of[name.split(".")[0]][title] += 1
        faults_of[title].add(name.split(".")[0])
    for fault, bugs in sorted(bugs_of.items()):
        print(fault, *(f"  {count:3} {title}" for title, count in bugs.items()), sep="\n")
    merged, split = (sum(len(each) - 1 for each in side.values()) for side in (faults_of, bugs_of))
    print(f"{len(bugs_of)} faults gave {len(faults_of)} bugs: {merged} merged, {split} split")
    print(f"CPU time to confirm and place a new bug: median {statistics.median(firsts):.1f} s")
    slow = statistics.quantiles(repeats, n=10)[-1]
    print(f"The same for a repeat: median {statistics.median(repeats):.2f} s, nine in ten within {slow:.2f} s")


if __name__ == "__main__":
    main()
