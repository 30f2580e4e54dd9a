"""Runs one program in several ways, and says what one way costs more than another."""
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

ROUNDS = int(os.environ.get("ROUNDS", 5))
ALONE, FULL, LIGHT = "alone", "tinyprof run", "--light"
ENVIRONMENT = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def profiled(tinyprof, program):
    words = ["tiny_profiler.profile_file=p.json", "--", *program]
    return {FULL: [tinyprof, "run", *words], LIGHT: [tinyprof, "run", "--light", *words]}


def start(words, folder, cpus):
    folder.mkdir()
    with open(folder / "out", "w") as out:
        return subprocess.Popen(words, cwd=folder, stdin=subprocess.DEVNULL, stdout=out,
                                env=ENVIRONMENT, preexec_fn=lambda: os.sched_setaffinity(0, cpus))


def cpu_seconds(run, folder):
    with run:
        _, status, usage = os.wait4(run.pid, 0)
    assert status == 0, (folder / "out").read_text()
    return usage.ru_utime + usage.ru_stime


def stated_cost(folder):
    """Also makes sure that the add-ons were at work in the one run, and not in the other."""
    full, light = (json.loads((folder / name / "p.json").read_text()) for name in (FULL, LIGHT))
    for profile in full, light:
        has_heap = any(arena["name"] == "heap" for arena in profile["arenas"])
        assert has_heap == ("functions" in profile) == (profile is full)
    return full["meta"]["profiler_seconds"]


def one_round(commands, turn, check):
    """All share one core at the same time: the machine drifts by more than 1 % otherwise."""
    names = list(commands)
    first = turn % len(names)
    with tempfile.TemporaryDirectory() as path:
        folder, cpus = Path(path), [min(os.sched_getaffinity(0))]
        runs = {name: start(commands[name], folder / name, cpus)
                for name in names[first:] + names[:first]}
        seconds = {name: cpu_seconds(run, folder / name) for name, run in runs.items()}
        check({name: (folder / name / "out").read_text() for name in names})
        return {**seconds, "stated": stated_cost(folder)}


def compare(title, commands, pairs, check):
    """A pair is a way, the way to set it against, and the target in per cent or None. `check` gets
    each way's output."""
    rounds = [one_round(commands, turn, check) for turn in range(ROUNDS)]
    alone = statistics.median(each[ALONE] for each in rounds)
    print(f"{title}: {alone:.1f} s of CPU time alone; {ROUNDS} rounds")
    for name, base, target in pairs:
        low, median, high = statistics.quantiles(
            100 * (each[name] / each[base] - 1) for each in rounds)
        verdict = f"   < {target} % {'ok' if median < target else 'MISSED'}" if target else ""
        print(f"  {name + ' against ' + base:40}{median:+.2f} % "
              f"(quartiles {low:+.2f}, {high:+.2f}){verdict}")
    stated = statistics.median(100 * each["stated"] / each[ALONE] for each in rounds)
    print(f"  {'the report states':40}{stated:+.2f} %, without start-up and the report itself")
