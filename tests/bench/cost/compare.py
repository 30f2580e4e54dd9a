"""Prints the cost that each profile states beside the cost that was measured in the same run.

Usage: compare.py FOLDER [WORKLOAD ...]
"""
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

FOLDER = Path(sys.argv[1]).resolve()
ROUNDS = int(os.environ.get("ROUNDS", 5))
LEAST, MOST = 0.6, 1.6
# One process, with no launcher and no network.
ALONE = {"OMPI_MCA_ess_singleton_isolated": "1", "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self",
         "UCX_TLS": "self"}

# Title, program, workload, settings.
ROWS = [
    ("exact timer", "serial", "timer", ["max_overhead=0"]),
    ("hot timer, and the watcher", "serial", "timer", []),
    ("timer in a timeline", "serial", "timer", ["trace_file=/dev/null"]),
    ("256-byte block", "serial", "small", []),
    ("  under a limit", "serial", "small", ["arena.bench.limit=1GB"]),
    ("300 KiB block", "serial", "large", []),
    ("tracked block", "serial", "tracked", []),
    ("MPI_Allreduce", "mpi", "reduction", []),
    ("MPI_Irecv, Isend and Waitall", "mpi", "halo", []),
    ("tp_flush", "serial", "flush", []),
    ("exact timer, and checkpoints", "serial", "timer",
     ["max_overhead=0", "checkpoint_seconds=0.001"]),
]


def measure(program, workload, settings):
    """Nanoseconds for each call of the workload: stated, measured, and without the profiler."""
    with tempfile.TemporaryDirectory() as folder:
        words = [f"tiny_profiler.{word}"
                 for word in ["profile_file=p.json", "output_file=report", *settings]]
        output = subprocess.run([FOLDER / program, *words, "--", workload], cwd=folder, check=True,
                                capture_output=True, text=True, env={**os.environ, **ALONE}).stdout
        stated = json.loads(Path(folder, "p.json").read_text())["meta"]["profiler_seconds"]
    figures = re.search(r"result (.+) (.+) (.+)\nothers (.+)", output).groups()
    whole, plain, calls, others = map(float, figures)
    return [1e9 * seconds / calls for seconds in (stated, whole - plain + others, plain)]


def verdict(stated, measured, plain):
    """A small difference of two large times is mostly noise, and its ratio says nothing."""
    if max(stated, measured) < plain / 2:
        return f"{'':10}both are under half of the plain calls' {plain:.1f} ok"
    ratio = stated / measured
    return f"{ratio:7.2f}x  {LEAST} to {MOST} {'ok' if LEAST <= ratio <= MOST else 'MISSED'}"


def compare(title, program, workload, settings):
    if not (FOLDER / program).exists():
        print(f"{title:30}skipped: it needs MPI")
        return
    rounds = [measure(program, workload, settings) for _ in range(ROUNDS)]
    stated, measured, plain = (statistics.median(figures) for figures in zip(*rounds))
    print(f"{title:30}{stated:10.1f}{measured:10.1f}{verdict(stated, measured, plain)}", flush=True)


print(f"{'own cost, ns per operation':30}{'stated':>10}{'measured':>10}")
for row in ROWS:
    if len(sys.argv) == 2 or row[2] in sys.argv[2:]:
        compare(*row)
