"""Runs the contestants in turn, and prints tinyprof's ratio to each peer beside its target.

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
ROUNDS = int(os.environ.get("ROUNDS", 7))
OFF = "tiny_profiler.enabled=0"
EXACT = "tiny_profiler.max_overhead=0"

# Title, workload, our program, parameters, the most times the floor, the least speed-up on AMReX.
ROWS = [
    ("hot timer, default settings", "timer", "tinyprof", [], 0.5, None),
    ("  eight, on two levels", "tree", "tinyprof", [], 0.6, None),
    ("  in a recursive tree", "recursion", "tinyprof", [], 0.6, None),
    ("  main thread, with OpenMP", "timer", "tinyprof-openmp", [], 0.6, None),
    ("  on two threads", "timer2", "tinyprof", [], 0.6, None),
    ("exact timer", "timer", "tinyprof", [EXACT], 1.2, None),
    ("  eight, on two levels", "tree", "tinyprof", [EXACT], 1.25, None),
    ("  in a recursive tree", "recursion", "tinyprof", [EXACT], 1.25, None),
    ("  main thread, with OpenMP", "timer", "tinyprof-openmp", [EXACT], 1.25, None),
    ("  on two threads", "timer2", "tinyprof", [EXACT], 1.2, None),
    ("  1,000 run-time names", "names", "tinyprof", [EXACT], 2.5, None),
    ("timer, enabled=false", "timer", "tinyprof", [OFF], None, 6),
    ("256-byte alloc/free", "fixed", "tinyprof", [], 1.5, 6),
    ("  under a limit", "fixed", "tinyprof", ["tiny_profiler.arena.bench.limit=1GB"], None, None),
    ("  10,000 at a time", "burst", "tinyprof", [], None, None),
    ("churn", "churn", "tinyprof", [], None, 10),
    ("churn, two threads", "churn2", "tinyprof", [], None, 20),
    ("scratch in a timer", "scratch", "tinyprof", [EXACT], None, 3),
    ("1-64 MiB, touched", "large", "tinyprof", [], None, 0.9),
]
FOOTPRINTS = [("resident / asked, churn's sizes", "footprint_small", 1.35),
              ("resident / asked, from 1 MiB", "footprint_large", 1.05)]
TILE_BYTES = [100000, 300000, 1 << 20]
TILES = [("100 KB", "own", TILE_BYTES[:1]), ("300 KB", "own", TILE_BYTES[1:2]),
         ("1 MiB", "own", TILE_BYTES[2:]), ("the three in turn", "own", TILE_BYTES),
         ("  tracked", "tracked", TILE_BYTES), ("  in supplied memory", "supplied", TILE_BYTES)]
TIMER_WORKLOADS = {"timer", "timer2", "tree", "recursion", "names"}


def calls(timers):
    return sum(timer["calls"] + calls(timer["children"]) for timer in timers)


def check_ours(profile, workload, count, parameters):
    if OFF in parameters:
        assert not profile.exists(), "the profiler was not off"
        return
    saved = json.loads(profile.read_text())
    if workload in TIMER_WORKLOADS | {"scratch"}:
        assert calls(saved["timers"]) == count + 1, f"{workload}: timer calls were lost"
        assert ("error_seconds" in profile.read_text()) == (EXACT not in parameters), workload
    if workload not in TIMER_WORKLOADS:
        counted = saved["arenas"][0]["allocs" if "footprint" in workload else "frees"]
        assert counted == count * (2 if workload == "scratch" else 1), f"{workload}: lost blocks"


def check_amrex(output, workload, parameters):
    expected = "kernel_0" if workload == "names" else (
        "work" if workload in TIMER_WORKLOADS else "bench Usage")
    assert (expected in output) != (OFF in parameters), f"{workload}: AMReX did not profile it"


def measure(program, workload, parameters, threaded=False):
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder, "profile.json")
        ours = program.startswith("tinyprof")
        words = [f"tiny_profiler.profile_file={profile}"] if ours else []
        output = subprocess.run(
            [FOLDER / program, "tiny_profiler.print_threshold=0", *words, *parameters, "--",
             workload], check=True, capture_output=True, text=True,
            env={**os.environ, **({"BENCH_THREADED": "1"} if threaded else {})}).stdout
        value, count = re.search(r"^result (\S+) (\d+)", output, re.M).groups()
        if ours:
            check_ours(profile, workload, int(count), parameters)
        elif program == "amrex":
            check_amrex(output, workload, parameters)
        return float(value)


def verdict(ratio, target, is_upper):
    if target is None:
        return f"{ratio:7.2f}x{'':17}"
    met = ratio <= target if is_upper else ratio >= target
    return f"{ratio:7.2f}x {'<=' if is_upper else '>='} {target:<5} {'ok' if met else 'MISSED':7}"


def compare(title, workload, ours, parameters, most, least):
    peers = ["bare"] if OFF not in parameters else []
    peers += ["amrex"] if workload != "timer2" else []  # it does not time other threads
    programs = [program for program in [ours, *peers] if (FOLDER / program).exists()]
    if ours not in programs:
        print(f"{title:30}skipped: it did not build")
        return
    best = {}
    for turn in range(ROUNDS):
        # AMReX takes seconds on two threads, and jemalloc on large blocks.
        for program in programs if turn < 3 or workload not in ("churn2", "large") else [ours]:
            value = measure(program, workload, parameters, ours.endswith("openmp"))
            best[program] = min(value, best.get(program, value))
    line = f"{title:30}{best[ours]:9.1f}"
    line += (f"{best['bare']:11.1f}" + verdict(best[ours] / best["bare"], most, True)
             if "bare" in best else " " * 36)
    if "amrex" in best:
        line += f"{best['amrex']:9.1f}" + verdict(best["amrex"] / best[ours], least, False)
    print(line.rstrip(), flush=True)


def tile_time(kind, threads, sizes):
    with tempfile.TemporaryDirectory() as folder:
        output = subprocess.run([FOLDER / "tiles", kind, str(threads), *map(str, sizes)],
                                cwd=folder, check=True, capture_output=True, text=True).stdout
    return float(re.search(r"^result (\S+)", output, re.M).group(1))


def compare_tiles():
    print(f"{'ns per large block':30}{'1 thread':>9}{'rate of 2 together':>21}"
          f"{'rate of 8 together':>25}")
    for title, kind, sizes in TILES:
        one, *several = (statistics.median(tile_time(kind, threads, sizes) for _ in range(3))
                         for threads in (1, 2, 8))
        verdicts = "".join(verdict(one / time, 0.8, False) for time in several)
        print(f"{title:30}{one:9.1f}{verdicts}".rstrip(), flush=True)


def start_solver(program, words, cpu):
    return subprocess.Popen([FOLDER / program, "params/heat.inputs", *words],
                            text=True, stdout=subprocess.PIPE,
                            preexec_fn=lambda: os.sched_setaffinity(0, [cpu]))


def cpu_seconds(run, is_profiled):
    with run:
        assert ("v_cycle" in run.stdout.read()) == is_profiled
        usage = os.wait4(run.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime


def compare_solver():
    """Both share one core at the same time: the machine drifts by more than 1 % between runs."""
    cpu = min(os.sched_getaffinity(0))
    extra = []
    for turn in range(6 * ROUNDS):
        order = [("heat", []), ("heat-disabled", [OFF])][::1 if turn % 2 else -1]
        runs = {program: start_solver(program, words, cpu) for program, words in order}
        ratio = cpu_seconds(runs["heat"], True) / cpu_seconds(runs["heat-disabled"], False)
        extra.append(100 * (ratio - 1))
    low, median, high = statistics.quantiles(extra)
    print(f"example solver: {median:+.2f} % CPU time on -DTP_DISABLE with the profiler off "
          f"(quartiles {low:+.2f}, {high:+.2f})   < 1 % {'ok' if median < 1 else 'MISSED'}")


def cost_of(count):
    """CPU seconds and peak KiB of a whole run with that many timers, its reports included."""
    with tempfile.TemporaryDirectory() as folder:
        with subprocess.Popen([FOLDER / "scale", "tiny_profiler.profile_file=p.json",
                               "tiny_profiler.output_file=o", "--", str(count)], cwd=folder) as run:
            usage = os.wait4(run.pid, 0)[2]
        with open(Path(folder, "p.json")) as saved:
            assert any(f'"timer_{count - 1}"' in line for line in saved), "timers were lost"
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss


def compare_scales():
    few, many = (min(cost_of(count) for _ in range(3)) for count in (40000, 400000))
    print(f"400,000 timers and sites against 40,000: {many[0] / few[0]:.1f}x the time "
          f"({many[0]:.2f} s), {many[1] / few[1]:.1f}x the memory ({many[1] >> 10} MiB)")


def main():
    def wanted(workload):
        return len(sys.argv) == 2 or workload in sys.argv[2:]

    for peer, what in [("bare", "the floor and raw jemalloc"), ("amrex", "AMReX")]:
        if not (FOLDER / peer).exists():
            print(f"Skipped {what}: not found. `make setup` installs it.")
    print(f"{'ns per operation':30}{'tinyprof':>9}{'floor':>11}{'ours/floor':>11}{'':14}"
          f"{'AMReX':>9}{'AMReX/ours':>11}\n(the floor is two clock reads, or raw jemalloc)")
    for row in ROWS:
        if wanted(row[1]):
            compare(*row)
    for title, workload, most in FOOTPRINTS:
        if wanted(workload):
            print(f"{title:32}{verdict(measure('tinyprof', workload, []), most, True)}".rstrip())
    if wanted("tiles"):
        compare_tiles()
    if wanted("solver"):
        compare_solver()
    if wanted("scale"):
        compare_scales()


main()
