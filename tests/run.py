"""run.py COMMAND... runs test programs side by side, one on each core, and adds up their results.

A program ends with the line "N passed, N failed, N skipped"; one that does not counts as one test.
Its last word names it. Of its output only the skips are shown, unless it fails.
"""
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, as_completed


def summary(counts):
    return "{} passed, {} failed, {} skipped".format(*counts)


def run(command):
    """(the numbers that passed, failed and were skipped; the lines to show)"""
    words = shlex.split(command)
    start = time.monotonic()
    # Two mpiruns that start at once race to make the same temporary folder, so each gets its own.
    # The output goes to a file, since a process that a test left behind would hold a pipe open.
    with tempfile.TemporaryDirectory(prefix="tinyprof-") as folder, tempfile.TemporaryFile() as log:
        status = subprocess.call(words, env={**os.environ, "TMPDIR": folder},
                                 stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        log.seek(0)
        output = log.read().decode(errors="backslashreplace")

    told = re.findall(r"(?m)^(\d+) passed, (\d+) failed, (\d+) skipped$", output)
    skips = sorted(set(re.findall(r"(?m)^Skipped: .*", output)))
    as_one_test = int(status == 0 and not skips), 0, len(skips)
    passed, failed, skipped = map(int, told[-1]) if told else as_one_test
    counts = passed, max(failed, int(status != 0)), skipped
    lines = [f"{words[-1]:40}{time.monotonic() - start:5.0f} s  {summary(counts)}"]
    lines += [f"FAILED with status {status}:", *output.splitlines()] if counts[1] else skips
    return counts, lines if any(counts) else []


def stop_handing_down_ignored_signals():
    """nohup and a shell's & ignore these, and tests die of them. A handler is not inherited."""
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def main(commands):
    stop_handing_down_ignored_signals()
    total = [0, 0, 0]
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    try:
        for job in as_completed([pool.submit(run, command) for command in commands]):
            counts, lines = job.result()
            total = [sum(pair) for pair in zip(total, counts)]
            if lines:
                print("  " + "\n    ".join(lines), flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    print(summary(total))
    return total[1] > 0 or not any(total)


sys.exit(main(sys.argv[1:]))
