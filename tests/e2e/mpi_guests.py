"""Jobs of programs/mpi_guest.c, whose ranks may differ in how much of tinyprof they have."""
import re

from mpi_support import MPICC, MpiCase, program
from support import HEADER, TINYPROF, build, timers

SAVE = "tiny_profiler.profile_file=p.json"
RUN = [TINYPROF, "run", SAVE, "--"]
TALK = "MPI_Init talk MPI_Finalize"
TIMED = f"MPI_Init initialize={SAVE} talk flush finalize MPI_Finalize"


def plain(steps=TALK):
    """Nothing of tinyprof's is needed, so the linker leaves its library out."""
    return [build("mpi_guest.c", "-Wl,--as-needed", compiler=MPICC), *steps.split()]


def core_only(steps):
    return [build("mpi_guest.c", "-DTIMED", compiler=MPICC), *steps.split()]


def linked(steps=TIMED):
    return [program("mpi_guest.c", "-DTIMED"), *steps.split()]


def one_each(*commands):
    """The launcher's words for a job with one rank of each command."""
    return [word for command in commands for word in (":", "-n", 1, *command)][1:]


def said(done, what):
    """What each rank said, in order of rank."""
    found = re.findall(rf"rank (\d+) {what} (-?\d+)\n", done.stdout)
    return [int(value) for _, value in sorted(found, key=lambda pair: int(pair[0]))]


def warnings(done):
    return [line for line in done.stderr.splitlines() if line.startswith("tinyprof:")]


class GuestCase(MpiCase):
    def script(self, name, text):
        (self.folder / self.write(name, f"#!/bin/sh\n{text}\n")).chmod(0o755)
        self.scripts = [*getattr(self, "scripts", []), name]
        return self.folder / name

    def results(self):
        return [name for name in self.files() if name not in getattr(self, "scripts", [])]

    def clear(self):
        for name in self.results():
            (self.folder / name).unlink()

    def check_sums(self, done, ranks):
        self.assertEqual(said(done, "sum"), [sum(range(ranks))] * ranks, done.stderr)

    def check_merged(self, done, profiled, ranks, reports=1):
        """The program's result is right, and all that is left is one profile of these ranks."""
        self.check_sums(done, ranks)
        self.assertEqual((done.stdout.count(HEADER), warnings(done), self.results()),
                         (reports, [], ["p.json"]))
        profile = self.load("p.json")
        meta, waits = profile["meta"], timers(profile)["MPI_Waitall"]
        self.assertEqual((meta["ranks"], meta["job_ranks"], waits["calls"]),
                         (len(profiled), ranks, len(profiled)))
        self.assertIn(waits["inclusive"].get("max_rank", 0), profiled)
        if len(profiled) < ranks:
            self.assertIn(f"Only {len(profiled)} of {ranks} ranks" if len(profiled) > 1
                          else f"Rank {profiled[0]} of {ranks}", done.stdout)
        self.clear()

    def check_alone(self, done, profiled, ranks, why):
        """Each of these ranks has left a file, and the command merges them."""
        self.check_sums(done, ranks)
        self.assertEqual((done.stdout.count(HEADER), self.results()),
                         (len(profiled), [f"p.{rank}.json" for rank in profiled]))
        self.assertRegex("\n".join(warnings(done)),
                         rf"^(tinyprof: rank \d reports alone: {why}.*\n?)+$")
        merged = self.call(TINYPROF, "report", *self.results())
        self.assertRegex(merged.stdout, rf"\b{len(profiled)} (of {ranks} )?ranks")
        self.clear()
