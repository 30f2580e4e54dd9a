"""Pipes logs of 10 MB and 1 GB into `tinyprof report`, and compares its peak memory."""
import os
import re
import subprocess
import sys
from pathlib import Path

COMMAND, SAMPLE = sys.argv[1:]
REPORT = Path(SAMPLE).read_bytes()
STEP = b"STEP 123456 ends. TIME = 1.234567890e-11 DT = 1.0e-16, residual = 3.21e-09\n"
MEGABYTE = {"steps and a report every MB": (STEP * 13300 + REPORT).rjust(10**6),
            "one line": b"x" * 10**6}
TARGET = 1.5


def scan(words, block, megabytes):
    """CPU seconds and peak KiB. The peak is read from /proc, since rusage counts our fork too."""
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        for _ in range(megabytes):
            child.stdin.write(block)
        child.stdin.write(b"\n" + REPORT)
        child.stdin.flush()
        peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text())[1])
        child.stdin.close()
        child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{words[0]} failed")
    return usage.ru_utime + usage.ru_stime, peak


for shape, block in MEGABYTE.items():
    _, small = scan([COMMAND, "report", "-"], block, 10)
    seconds, large = scan([COMMAND, "report", "-"], block, 1000)
    count_seconds, _ = scan(["wc", "-l"], block, 1000)
    print(f"1 GB log, {shape}: peak {large / 1024:.1f} MiB, {large / small:.2f}x that for 10 MB "
          f"(target: at most {TARGET}x); {seconds:.2f} s of CPU, "
          f"{seconds / count_seconds:.1f}x wc -l")
