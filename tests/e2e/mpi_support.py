"""Builds MPI programs with the MPI that the install was built for, and runs them on this host."""
import functools
import os
import shutil
import subprocess
import time
import unittest
from pathlib import Path

from support import ENV, STAGE, Case, build, need, run

MPICC = os.environ.get("MPICC", "mpicc")


def tool(name):
    """mpirun or mpifort, from beside MPICC."""
    found = str(Path(MPICC).with_name(Path(MPICC).name.replace("mpicc", name)))
    need(found)
    return found


@functools.cache
def is_open_mpi():
    return "Open" in run(tool("mpirun"), "--version").stdout


def launcher():
    if not is_open_mpi():
        return [tool("mpirun"), "-launcher", "fork", "-iface", "lo", "-genv", "UCX_TLS", "self,sm"]
    settings = {"plm": "isolated", "pml": "ob1", "btl": "self,vader", "oob_tcp_if_include": "lo",
                "mpi_yield_when_idle": "1"}
    return [tool("mpirun"), "--allow-run-as-root", "--oversubscribe", "--bind-to", "none",
            *[word for setting in settings.items() for word in ("--mca", *setting)]]


def program(source, *flags):
    return build(source, *flags, compiler=MPICC, package="tinyprof-mpi")


def communicators(profile):
    return {one["id"]: one for one in profile["communicators"]}


def figures(communicator):
    """{"Send": (calls, bytes), ...}"""
    return {one["name"][len("MPI_"):]: (one["calls"], one["bytes"])
            for one in communicator["operations"]}


class MpiCase(Case):
    maxDiff = None

    def setUp(self):
        if not (STAGE / "lib/libtinyprof-mpi.so").exists() or not shutil.which(MPICC):
            raise unittest.SkipTest("libtinyprof-mpi was not built")
        super().setUp()

    def job(self, ranks, *words, **options):
        """More programs may follow, after ":"."""
        return self.call(*launcher(), "-n", ranks, *words, stdin=subprocess.DEVNULL, **options)

    def start(self, ranks, *words):
        """A job that runs on; its output goes to the file "log"."""
        with open(self.folder / "log", "w") as log:
            job = subprocess.Popen([str(word) for word in (*launcher(), "-n", ranks, *words)],
                                   cwd=self.folder, env=ENV, stdin=subprocess.DEVNULL, stdout=log,
                                   stderr=log)
        self.addCleanup(job.wait, 60)
        self.addCleanup(job.terminate)
        return job

    def wait_until(self, condition):
        deadline = time.monotonic() + 90
        while not condition():
            self.assertLess(time.monotonic(), deadline, self.read("log"))
            time.sleep(0.05)
