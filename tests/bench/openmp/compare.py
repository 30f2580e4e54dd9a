"""compare.py ADD_ON PROGRAM... runs each program with the OpenMP add-on and without, in turn."""
import os
import subprocess
import sys

ROUNDS = 5
SETTINGS = {"TINYPROF_PARAMS": "tiny_profiler.output_file=/dev/null tiny_profiler.max_overhead=0",
            "OMP_PROC_BIND": "true"}


def best(program, add_on):
    """The nanoseconds of each workload, alone and with the add-on."""
    found = {}
    for _ in range(ROUNDS):
        for side, preload in enumerate(("", add_on)):
            printed = subprocess.run([program], check=True, capture_output=True, text=True,
                                     env={**os.environ, **SETTINGS, "LD_PRELOAD": preload}).stdout
            for name, figure in (line.split(": ") for line in printed.splitlines()):
                pair = found.setdefault(name, [float("inf")] * 2)
                pair[side] = min(pair[side], float(figure))
    return found


def verdict(what, ratio, most):
    print(f"  {what}: {ratio:.2f} x (target: at most {most}) {'ok' if ratio <= most else 'MISSED'}")


for program in sys.argv[2:]:
    figures = best(program, sys.argv[1])
    print(f"OpenMP with {program.rpartition('-')[2]}: ns on two threads, alone and with the add-on")
    for name, (alone, measured) in figures.items():
        print(f"  {name:24} {alone:8.0f} {measured:8.0f} {measured - alone:+7.0f}")
    verdict("10,000 other timers against none",
            figures["the same, among 10,000"][1] / figures["region with a timer"][1], 1.2)
    verdict("region with work against the same alone",
            figures["region with work"][1] / figures["region with work"][0], 1.02)
