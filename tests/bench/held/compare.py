"""Runs the contestants in turn, and prints each one's best CPU time and the most that it held.

Usage: compare.py FOLDER [WORKLOAD ...]
"""
import os
import re
import subprocess
import sys
from pathlib import Path

FOLDER = Path(sys.argv[1]).resolve()
ROUNDS = int(os.environ.get("ROUNDS", 3))
MIB = 1 << 20

WORKLOADS = {
    "grow": "one array grows",
    "grow8": "eight arrays grow",
    "realloc": "  by realloc",
    "shrink": "eight arrays shrink",
    "regrid": "regridding",
    "random": "1-64 MiB at random",
}
CONTESTANTS = {
    "default arena": ["tinyprof", "--", "default"],
    "supplied memory": ["tinyprof", "--", "supplied"],
    "AMReX CArena": ["amrex", "--"],
    "glibc": ["glibc"],
}


def measure(program, words, workload):
    output = subprocess.run([FOLDER / program, *words, workload], check=True, capture_output=True,
                            text=True).stdout
    return tuple(map(float, re.search(r"^result (\S+) (\d+) (\d+)", output, re.M).groups()))


def compare(workload, contestants):
    best = {}
    for _ in range(ROUNDS):
        for name, (program, *words) in contestants.items():
            result = measure(program, words, workload)
            best[name] = min(result, best.get(name, result))
    peak = best["glibc"][1]
    bound = 1.3 * peak + 16 * MIB
    missed = [name for name, (program, *_) in contestants.items()
              if program == "tinyprof" and best[name][2] > bound]
    cells = "".join(f"{1e3 * seconds:10.0f}{held / MIB:7.0f}" for seconds, _, held in best.values())
    print(f"{WORKLOADS[workload]:20}{peak / MIB:6.0f}{bound / MIB:6.0f}{cells}  "
          + ("MISSED: " + ", ".join(missed) if missed else "ok"), flush=True)


def main():
    contestants = {name: command for name, command in CONTESTANTS.items()
                   if (FOLDER / command[0]).exists()}
    if len(contestants) < len(CONTESTANTS):
        print("Skipped AMReX: not found. `make setup` installs it.")
    print(" " * 32 + "".join(f"{name:>17}" for name in contestants))
    print(f"{'MiB':20}{'peak':>6}{'bound':>6}" + f"{'ms':>10}{'held':>7}" * len(contestants))
    for workload in sys.argv[2:] or WORKLOADS:
        compare(workload, contestants)


main()
