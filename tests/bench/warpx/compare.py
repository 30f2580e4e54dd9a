"""What profiling adds to WarpX's CPU time: under `tinyprof run`, and with AMReX's own profiler.

Usage: compare.py TINYPROF WARPX
"""
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

TINYPROF, WARPX = (Path(word).resolve() for word in sys.argv[1:])
PROGRAM = [WARPX, Path(__file__).resolve().with_name("inputs")]
COMMANDS = {
    "off": [*PROGRAM, "tiny_profiler.enabled=0", "tiny_profiler.memprof_enabled=0"],
    "tinyprof": [TINYPROF, "run", "tiny_profiler.profile_file=p.json", "--", *PROGRAM],
    "AMReX": PROGRAM}
SIGNS = {"tinyprof": " WarpX::Evolve::step ", "AMReX": "Excl. Min"}
# The first two do the same work. Timers and temporary arrays go by the number of boxes. In the
# last, start-up, the report and the first calls' metrics weigh less, as they do in a real run.
CASES = {"4 boxes of 128 x 128, AMReX's default size":
         ["amr.n_cell=256 256", "amr.max_grid_size=128", "max_step=40"],
         "16 boxes of 32 x 32": ["amr.n_cell=128 128", "amr.max_grid_size=32", "max_step=160"],
         "128 x 128 for five times as long":
         ["amr.n_cell=256 256", "amr.max_grid_size=128", "max_step=200"]}
ROUNDS = int(os.environ.get("ROUNDS", 5))


def start(name, words, folder, cpu):
    (folder / name).mkdir()
    with open(folder / name / "out", "w") as out:
        return subprocess.Popen(COMMANDS[name] + words, cwd=folder / name, stdout=out,
                                env={**os.environ, "OMP_NUM_THREADS": "1"},
                                preexec_fn=lambda: os.sched_setaffinity(0, [cpu]))


def cpu_seconds(run, name, folder):
    with run:
        _, status, usage = os.wait4(run.pid, 0)
    output = (folder / name / "out").read_text()
    assert status == 0, output
    for profiler, sign in SIGNS.items():
        assert (sign in output) == (profiler == name), f"{name} was profiled by {profiler}"
    return usage.ru_utime + usage.ru_stime


def one_round(turn, words):
    """All three share one core at the same time: the machine drifts by more than 1 % otherwise."""
    names = list(COMMANDS)
    with tempfile.TemporaryDirectory() as path:
        folder, cpu = Path(path), min(os.sched_getaffinity(0))
        order = names[turn % 3:] + names[:turn % 3]
        runs = {name: start(name, words, folder, cpu) for name in order}
        seconds = {name: cpu_seconds(run, name, folder) for name, run in runs.items()}
        meta = json.loads((folder / "tinyprof/p.json").read_text())["meta"]
    return {**seconds, "stated": meta["profiler_seconds"]}


def compare(case, words):
    rounds = [one_round(turn, words) for turn in range(ROUNDS)]
    off = statistics.median(each["off"] for each in rounds)
    print(f"WarpX, {case}: {off:.1f} s of CPU time with its profiler off; {ROUNDS} rounds")
    for name, title in ("tinyprof", "under tinyprof run"), ("AMReX", "with AMReX's profiler"):
        low, median, high = statistics.quantiles(
            100 * (each[name] / each["off"] - 1) for each in rounds)
        verdict = f"   < 1 % {'ok' if median < 1 else 'MISSED'}" if name == "tinyprof" else ""
        print(f"  {title:24}{median:+.2f} % (quartiles {low:+.2f}, {high:+.2f}){verdict}")
    stated = statistics.median(100 * each["stated"] / each["off"] for each in rounds)
    print(f"  {'the report states':24}{stated:+.2f} %, without start-up and the report itself")


for each_case in CASES.items():
    compare(*each_case)
