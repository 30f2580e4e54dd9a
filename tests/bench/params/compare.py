"""Usage: compare.py TINYPROF [AMREX]. Prints ratios of CPU time and memory, beside the targets."""
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

ROUNDS = 5
VALUES = ["1", "32 32 64", "1.5e-3  # a comment", '"two words"', "true", "2*n+1"]


def typical(i: int) -> str:
    return f"group{i % 100}.key_{i} = {VALUES[i % len(VALUES)]}\n"


def chain(i: int) -> str:
    return f"k{i} = k{i - 1}+1\n" if i else "k0 = 0\n"


def measure(programs: list[str], line: Callable[[int], str], keys: int,
            *words: str) -> list[tuple[float, float]]:
    """Each program's least seconds and KiB. They take turns, so that noise reaches them alike."""
    runs: list[list[tuple[float, float]]] = [[] for _ in programs]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "inputs")
        path.write_text("".join(map(line, range(keys))))
        for _ in range(ROUNDS):
            for program, results in zip(programs, runs):
                loaded, seconds, kib = subprocess.check_output([program, path, *words]).split()
                if int(loaded) != keys:
                    sys.exit(f"{program} loaded {int(loaded)} keys of {keys}")
                results.append((float(seconds), float(kib)))
    return [min(results) for results in runs]


def row(what: str, ratio: float, target: str, detail: str) -> None:
    print(f"  {what:<42}{ratio:6.2f}x   target {target:<12} {detail}")


def main() -> None:
    ours = sys.argv[1:2]
    print("Parameters")
    (seconds, kib), *peer = measure(sys.argv[1:], typical, 100_000)
    if peer:
        row("load 100,000 keys: speed over AMReX", peer[0][0] / seconds, "3 or more",
            f"{seconds * 1e3:.0f} ms, AMReX {peer[0][0] * 1e3:.0f} ms")
    else:
        print("  Skipped AMReX: it is not installed. `make setup` fetches it.")
    [(many_seconds, many_kib)] = measure(ours, typical, 1_000_000)
    row("time per key, 1,000,000 over 100,000", many_seconds / seconds / 10, "about 1",
        f"{many_seconds * 1e3:.0f} ms")
    row("memory per key, likewise", many_kib / kib / 10, "about 1", f"{many_kib / 1024:.0f} MiB")
    short, long = (measure(ours, chain, n, f"k{n - 1}")[0][0] for n in (100_000, 1_000_000))
    row("time per link of a chain, likewise", long / short / 10, "about 1", f"{long * 1e3:.0f} ms")


if __name__ == "__main__":
    main()
