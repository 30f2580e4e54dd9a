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
SIGNS = {"tinyprof": "─ WarpX::Evolve::step", "AMReX": "Excl. Min"}
ROUNDS = int(os.environ.get("ROUNDS", 9))


def start(name, folder, cpu):
    (folder / name).mkdir()
    with open(folder / name / "out", "w") as out:
        return subprocess.Popen(COMMANDS[name], cwd=folder / name, stdout=out,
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


def one_round(turn):
    """All three share one core at the same time: the machine drifts by more than 1 % otherwise."""
    names = list(COMMANDS)
    with tempfile.TemporaryDirectory() as path:
        folder, cpu = Path(path), min(os.sched_getaffinity(0))
        runs = {name: start(name, folder, cpu) for name in names[turn % 3:] + names[:turn % 3]}
        seconds = {name: cpu_seconds(run, name, folder) for name, run in runs.items()}
        meta = json.loads((folder / "tinyprof/p.json").read_text())["meta"]
    return {**seconds, "stated": meta["profiler_seconds"]}


def main():
    rounds = [one_round(turn) for turn in range(ROUNDS)]
    off = statistics.median(each["off"] for each in rounds)
    print(f"WarpX, {off:.1f} s of CPU time with its profiler off; median of {ROUNDS} rounds")
    for name, title in ("tinyprof", "under tinyprof run"), ("AMReX", "with AMReX's profiler"):
        low, median, high = statistics.quantiles(
            100 * (each[name] / each["off"] - 1) for each in rounds)
        verdict = f"   < 1 % {'ok' if median < 1 else 'MISSED'}" if name == "tinyprof" else ""
        print(f"  {title:24}{median:+.2f} % (quartiles {low:+.2f}, {high:+.2f}){verdict}")
    stated = statistics.median(100 * each["stated"] / each["off"] for each in rounds)
    print(f"  {'the report states':24}{stated:+.2f} %, without start-up and the report itself")


main()
