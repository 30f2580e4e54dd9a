"""What `tinyprof run` adds to the CPU time of LAMMPS on one rank. Several ranks spin while they
wait, so their CPU time says little; bench-mpi-calls has the cost of a message.

Usage: lammps.py TINYPROF
"""
import re
import sys
from pathlib import Path

from rivals import ALONE, FULL, LIGHT, compare, profiled

TINYPROF = Path(sys.argv[1]).resolve()
MELT = Path(__file__).resolve().with_name("melt.lammps")


def check(outputs):
    results = {tuple(re.findall(r"(?m)^ +\d+ +[-.\d ]+$", output)) for output in outputs.values()}
    assert len(results) == 1 and all(results), results


for steps in 300, 1200:
    program = ["lmp", "-in", MELT, "-var", "steps", str(steps), "-log", "none"]
    compare(f"LAMMPS, {steps} steps", {ALONE: program, **profiled(TINYPROF, program)},
            [(FULL, ALONE, 2), (LIGHT, ALONE, 1)], check)
