"""compare.py TINYPROF PROGRAM gives what the default rate adds to the CPU time of fixed work."""
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

TINYPROF, PROGRAM = (Path(word).resolve() for word in sys.argv[1:])
ROUNDS = int(os.environ.get("ROUNDS", 7))
TARGET = 0.5
RUN = [TINYPROF, "run", "tiny_profiler.output_file=/dev/null"]
COMMANDS = {"alone": [],
            "off": [*RUN, "tiny_profiler.profile_file=off.json", "tiny_profiler.sample_hz=0", "--"],
            "on": [*RUN, "tiny_profiler.profile_file=on.json", "--"]}


def times(run):
    """The CPU seconds of the work, and of all else."""
    with run:
        work = float(run.stdout.read())
        _, status, usage = os.wait4(run.pid, 0)
    assert status == 0
    return work, usage.ru_utime + usage.ru_stime - work


def one_round(turn, threads):
    """All three share one core at the same time, so that the machine's drift cancels."""
    names, cpu = list(COMMANDS), min(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as folder:
        runs = {name: subprocess.Popen([*COMMANDS[name], PROGRAM, str(threads)], cwd=folder,
                                       stdout=subprocess.PIPE,
                                       preexec_fn=lambda: os.sched_setaffinity(0, [cpu]))
                for name in names[turn % 3:] + names[:turn % 3]}
        alone, off, on = (times(runs[name]) for name in names)
        profile = json.loads(Path(folder, "on.json").read_text())
    assert sum(row["seconds"] for row in profile["functions"] if "source" in row) > 0.9 * on[0]
    return (100 * (on[0] / alone[0] - 1), 100 * profile["meta"]["profiler_seconds"] / on[0],
            1000 * (on[1] - off[1]))


for count in 1, 4:
    added, stated, once = zip(*(one_round(turn, count) for turn in range(ROUNDS)))
    low, median, high = statistics.quantiles(added)
    print(f"Sampling at the default rate, {count} thread(s), {ROUNDS} rounds")
    print(f"  against the program alone   {median:+.2f} % (quartiles {low:+.2f}, {high:+.2f})"
          f"   < {TARGET} % {'ok' if median < TARGET else 'MISSED'}")
    print(f"  the report states           {count * statistics.median(stated):+.2f} %")
    print(f"  once, for start and names   {statistics.median(once):+.0f} ms")
