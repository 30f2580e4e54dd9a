"""Sends a fatal signal at a random moment in each of many threaded runs.

Usage: signals.py PROGRAM RUNS
"""
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from signal import SIG_DFL, SIGABRT, SIGBUS, SIGFPE, SIGINT, SIGSEGV, SIGTERM, SIGXCPU, signal

program, runs = Path(sys.argv[1]).resolve(), int(sys.argv[2])
faults = {"hangs": 0, "unreadable profiles": 0, "wrong deaths": 0}
slowest = 0
chance = random.Random(1)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
signal(SIGINT, SIG_DFL)

for _ in range(runs):
    number = chance.choice([SIGTERM, SIGINT, SIGXCPU, SIGABRT, SIGSEGV, SIGBUS, SIGFPE])
    words = chance.choice([[], ["tiny_profiler.checkpoint_seconds=0.005"],
                           ["tiny_profiler.allocator=system"]])
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(
            [program, "tiny_profiler.profile_file=p.json", "tiny_profiler.output_file=o", *words,
             "--", "busy"], cwd=folder, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        time.sleep(chance.uniform(0, 0.04))
        sent = time.monotonic()
        process.send_signal(number)
        try:
            faults["wrong deaths"] += process.wait(timeout=2) != -number
        except subprocess.TimeoutExpired:
            faults["hangs"] += 1
            process.kill()
        slowest = max(slowest, time.monotonic() - sent)
        try:
            cause = json.loads(Path(folder, "p.json").read_text())["meta"]["ended_by"]
        except (OSError, ValueError):
            cause = None
        faults["unreadable profiles"] += cause != number.name

print(f"{runs} runs: " + ", ".join(f"{count} {what}" for what, count in faults.items()) +
      f"; the slowest death took {slowest:.2f} s")
sys.exit(any(faults.values()))
