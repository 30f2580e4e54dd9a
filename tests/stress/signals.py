"""Ends many runs by a signal at a random moment. Each must die of it, and leave a profile.

Usage: signals.py RUNS [SEED]
"""
import collections
import contextlib
import json
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from mpi_support import MPICC, launcher, program
from support import ROOT, STAGE, TINYPROF, build, run

SIGNALS = [signal.Signals["SIG" + name] for name in
           "TERM INT XCPU ABRT SEGV BUS FPE HUP QUIT PIPE USR1 USR2 ALRM".split()]
FILES = ["tiny_profiler.profile_file=p.json", "tiny_profiler.output_file=o"]
SETTINGS = [[], ["tiny_profiler.checkpoint_seconds=0.005"], ["tiny_profiler.allocator=system"]]
# Half of the runs have every add-on loaded, a sampler that interrupts often, and the watchdog.
STARTS = [[], [TINYPROF, "run", "tiny_profiler.sample_hz=1000", "tiny_profiler.hang_seconds=0.05",
               "--"]]
RANKS = 3
PATIENCE_SECONDS = 20


class Fault(Exception):
    pass


def cause_in(path):
    if not path.exists():
        raise Fault(f"no {path.name}")
    if run(TINYPROF, "report", path, status=None).returncode:
        raise Fault(f"{path.name} does not open")
    return json.loads(path.read_text())["meta"]["ended_by"]


def wait_for(process):
    try:
        return process.wait(PATIENCE_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        raise Fault("a hang") from None


def lone(scenario, longest_delay, *other_causes):
    def attempt(folder, number, chance):
        words = [*chance.choice(STARTS), build("endings.c"), *FILES, *chance.choice(SETTINGS),
                 "--", scenario]
        with subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL) as process:
            process.stdout.readline()
            time.sleep(chance.uniform(0, longest_delay))
            process.send_signal(number)
            if wait_for(process) != -number:
                raise Fault(f"status {process.returncode}")
        cause = cause_in(folder / "p.json")
        if cause not in (number.name, *other_causes):
            raise Fault(f"a profile that says {cause}")
    return attempt


def job(folder, number, chance):
    """The signal goes to one rank or to all, while they wait for a late one or merge."""
    late = f"{chance.randrange(RANKS)}:sleep={chance.choice([0, 50, 5000])}"
    steps = f"MPI_Init initialize timers=2000 barrier pid {late} finalize sleep=9000 MPI_Finalize"
    words = [*launcher(), "-n", str(RANKS), *chance.choice(STARTS), program("mpi_script.c"), *FILES,
             "--", *steps.split()]
    with subprocess.Popen(words, cwd=folder, text=True, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        pids = []
        while len(pids) < RANKS and (line := process.stdout.readline()):
            pids += re.findall(r" pid (\d+)", line)
        time.sleep(chance.uniform(0, 0.1))
        # MPICH handles SIGUSR1 itself.
        number = signal.SIGUSR2 if number == signal.SIGUSR1 else number
        for pid in chance.choice([pids, [chance.choice(pids)]]):
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(pid), number)
        if wait_for(process) == 0:
            raise Fault("status 0")
    merged = [folder / "p.json"] if (folder / "p.json").exists() else []
    for path in merged or [folder / f"p.{rank}.json" for rank in range(RANKS)]:
        cause_in(path)


KINDS = {"busy": lone("busy", 0.04), "out of memory": lone("busy_without_memory", 0.04),
         "in finalize": lone("finalizes_among_busy_threads", 0.15, "finalize"), "ranks": job}
# Its length and that of SIGNALS share no factor, so each kind meets each signal.
ROTA = ["busy", "out of memory", "in finalize"] * 3 + ["ranks"]


def main(runs, seed=1):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):  # a shell may ignore these
        signal.signal(number, signal.SIG_DFL)
    rota = ROTA
    if not (STAGE / "lib/libtinyprof-mpi.so").exists() or not shutil.which(MPICC):
        subprocess.check_call([ROOT / "tests/support/skip.sh", "libtinyprof-mpi was not built"])
        rota = ROTA[:-1]
    tried, good = collections.Counter(), collections.Counter()
    for i in range(runs):
        kind, number = rota[i % len(rota)], SIGNALS[i % len(SIGNALS)]
        tried[kind] += 1
        with tempfile.TemporaryDirectory() as folder:
            try:
                KINDS[kind](Path(folder), number, random.Random(f"{seed} {i}"))
                good[kind] += 1
            except Fault as fault:
                print(f"run {i} ({kind}, {number.name}): {fault}", flush=True)
    print(f"{sum(good.values())} of {runs} runs died of their signal and left a profile: " +
          ", ".join(f"{kind} {good[kind]}/{tried[kind]}" for kind in tried))
    return good == tried


if __name__ == "__main__":
    sys.exit(not main(*map(int, sys.argv[1:])))
