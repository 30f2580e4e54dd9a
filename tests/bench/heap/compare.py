"""compare.py TINYPROF PROGRAM runs each workload alone, under `tinyprof run` and heaptrack."""
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

TINYPROF, PROGRAM = (Path(word).resolve() for word in sys.argv[1:])
ROUNDS = int(os.environ.get("ROUNDS", 7))
MIB = 1 << 20
WAYS = {"glibc": [],
        "tinyprof": [TINYPROF, "run", "tiny_profiler.profile_file=p.json", "--"],
        **({"heaptrack": ["heaptrack"]} if shutil.which("heaptrack") else {})}
# Threads, live blocks, the least size, the span of sizes and the pairs; then the target.
PAIRS = {"64 B, one thread": ((1, 1, 64, 1, 10**7), 1.4),
         "64 B, two threads": ((2, 1, 64, 1, 10**7), 1.4),
         "16 to 1,039 B, 65,536 live": ((1, 65536, 16, 1024, 10**7), 1.4),
         "the same on two threads": ((2, 65536, 16, 1024, 10**7), 1.4),
         "64 KiB, untouched": ((1, 1, 65536, 1, 10**6), None),
         "64 KiB on two threads": ((2, 1, 65536, 1, 10**6), None)}
HELD = {"nothing": (0, 1), "2 Mi blocks of 48 B": (2 * MIB, 48),
        "32 Ki blocks of 4 KiB": (32768, 4096), "4 Ki blocks of 64 KiB": (4096, 65536)}


def figure(way, *words):
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run([*WAYS[way], PROGRAM, *map(str, words)], cwd=folder, check=True,
                              capture_output=True, text=True)
        if way == "tinyprof":
            assert json.loads(Path(folder, "p.json").read_text())["arenas"][0]["name"] == "heap"
    return float(re.search(r"figure (\S+)", done.stdout)[1])


def best(*words):
    """heaptrack is so slow that it gets one round, with fewer pairs."""
    rounds = [[figure(way, *words) for way in ("glibc", "tinyprof")] for _ in range(ROUNDS)]
    fewer = [*words[:-1], words[-1] // 20] if words[0] == "pairs" else words
    return (*map(min, zip(*rounds)), figure("heaptrack", *fewer) if "heaptrack" in WAYS else None)


def verdict(value, most):
    return f"   at most {most:.3g}: {'ok' if value <= most else 'MISSED'}" if most else ""


print(f"The heap: CPU time of a malloc and a free{'':7}glibc       tinyprof    heaptrack")
for name, (numbers, target) in PAIRS.items():
    alone, ours, peer = best("pairs", *numbers)
    print(f"  {name:43}{alone:5.1f} ns {ours / alone:12.2f} x"
          + (f"{peer / alone:11.0f} x" if peer else f"{'absent':>13}")
          + verdict(ours / alone, target))
ROUNDS = 1
print(f"The heap: resident MiB, with all of tinyprof run{'':3}glibc      tinyprof    heaptrack")
for name, numbers in HELD.items():
    alone, ours, peer = (bytes_ and bytes_ / MIB for bytes_ in best("hold", *numbers))
    print(f"  {name:46}{alone:8.1f}{ours - alone:+14.1f}"
          + (f"{peer - alone:+13.1f}" if peer else f"{'absent':>13}")
          + verdict(ours - alone, alone / 100 + 4))
print("  heaptrack's figures leave out its two other processes.")
