"""What profiling adds to WarpX's CPU time: under `tinyprof run`, and with AMReX's own profiler.

Usage: warpx.py TINYPROF WARPX
"""
import sys
from pathlib import Path

from rivals import ALONE, FULL, LIGHT, compare, profiled

TINYPROF, WARPX = (Path(word).resolve() for word in sys.argv[1:])
# Alone, WarpX runs AMReX's profiler.
OFF = "no profiler"
PAIRS = [(FULL, ALONE, 2), (FULL, OFF, None), (LIGHT, OFF, 1), (ALONE, OFF, None)]
# The first two do the same work. Timers and temporary arrays go by the number of boxes. In the
# last, start-up, the report and the first calls' metrics weigh less, as they do in a real run.
CASES = {"4 boxes of 128 x 128, AMReX's default size":
         ["amr.n_cell=256 256", "amr.max_grid_size=128", "max_step=40"],
         "16 boxes of 32 x 32": ["amr.n_cell=128 128", "amr.max_grid_size=32", "max_step=160"],
         "128 x 128 for five times as long":
         ["amr.n_cell=256 256", "amr.max_grid_size=128", "max_step=200"]}


def check(outputs):
    for name, output in outputs.items():
        assert ("WarpX::Evolve::step" in output) == (name != OFF), name
        assert ("Excl. Min" in output) == (name == ALONE), name


for case, words in CASES.items():
    program = [WARPX, Path(__file__).resolve().with_name("plasma.inputs"), *words]
    off = [*program, "tiny_profiler.enabled=0", "tiny_profiler.memprof_enabled=0"]
    compare(f"WarpX, {case}", {ALONE: program, OFF: off, **profiled(TINYPROF, program)}, PAIRS,
            check)
