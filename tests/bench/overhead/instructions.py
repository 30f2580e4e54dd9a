"""instructions.py FOLDER counts the instructions of a timer's begin and end. Where a slow counter
hides them, they still show what a timer will cost on another CPU."""
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

FEW, MANY = 400000, 1400000
# Title, program, kind of name, max_overhead, aim.
ROWS = [("counted", "pairs", "literal", 1, 25),
        ("  main thread, with OpenMP", "pairs-openmp", "literal", 1, 40),
        ("exact", "pairs", "literal", 0, 40),
        ("  main thread, with OpenMP", "pairs-openmp", "literal", 0, 55),
        ("  1,000 run-time names", "pairs", "names", 0, None)]


def per_call(program, kind, overhead):
    """The difference of two runs, so that the start and the report drop out."""
    settings = f"tiny_profiler.max_overhead={overhead} tiny_profiler.output_file=/dev/null"
    env = {**os.environ, "TINYPROF_PARAMS": settings, "TINYPROF_CLOCK": "counter",
           "OMP_WAIT_POLICY": "passive"}
    few, many = (int(re.search(r"Collected : (\d+)", subprocess.run(
        ["valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null",
         Path(sys.argv[1], program), kind, str(count)],
        env=env, check=True, capture_output=True, text=True).stderr)[1]) for count in (FEW, MANY))
    return (many - few) / (MANY - FEW)


def main():
    if not shutil.which("valgrind"):
        print("Skipped the counts of instructions: valgrind was not found.")
        return
    print("instructions per timer, over the same function without one")
    for title, program, kind, overhead, aim in ROWS:
        count = round(per_call(program, kind, overhead) - per_call("pairs-disabled", kind, 0))
        verdict = f" <= {aim} {'ok' if count <= aim else 'MISSED'}" if aim else ""
        print(f"{title:30}{count:9}{verdict}", flush=True)


main()
