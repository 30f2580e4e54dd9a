"""Builds MPI programs with the MPI that the install was built for, and runs them on this host."""
import functools
import os
import re
import shutil
import subprocess
import time
import unittest
from pathlib import Path

from support import ENV, STAGE, Case, build, need, run

MPICC = os.environ.get("MPICC", "mpicc")
TOOL_CACHE = Path(os.environ.get("TOOL_CACHE", "absent"))
# MPI 5's standard ABI has no Fortran library yet.
HAS_FORTRAN = not MPICC.endswith("_abi")


def wrapper_settings(mpicc):
    """conda-forge's wrappers name compilers that are not installed. Its MPICH sets no search path,
    and has modules that only a newer gfortran reads, whose linker skips the system's folders."""
    prefix = Path(mpicc).parents[1] if TOOL_CACHE in Path(mpicc).parents else None
    search = f"-Wl,-rpath,{prefix}/lib"
    return {"OMPI_CC": "gcc", "OMPI_CXX": "g++", "OMPI_FC": "gfortran",
            "MPICH_CC": f"gcc {search}", "MPICH_CXX": f"g++ {search}",
            "MPICH_FC": f"{TOOL_CACHE}/gcc/bin/gfortran {search},--allow-shlib-undefined"
            } if prefix else {}


ENV.update(wrapper_settings(MPICC))


def tool(name, mpicc=MPICC):
    """mpirun or mpifort, from beside `mpicc`."""
    found = str(Path(mpicc).with_name(Path(mpicc).name.replace("_abi", "").replace("mpicc", name)))
    need(found)
    return found


@functools.cache
def open_mpi_version(mpicc=MPICC):
    """Its first number, or 0 for another MPI."""
    found = re.search(r"\(Open.*\) (\d+)", run(tool("mpirun", mpicc), "--version").stdout)
    return int(found[1]) if found else 0


def is_open_mpi():
    return open_mpi_version() > 0


def launcher(mpicc=MPICC):
    mpirun = tool("mpirun", mpicc)
    if not open_mpi_version(mpicc):
        return [mpirun, "-launcher", "fork", "-iface", "lo", "-genv", "UCX_TLS", "self,sm"]
    # Version 5 refuses to be kept to the loopback interface. On one host it connects over no other.
    # Unless its output is raw, it may move half a line to another rank's, or to the other stream.
    local = (["--mca", "plm", "isolated", "--mca", "oob_tcp_if_include", "lo",
              "--mca", "btl", "self,vader"] if open_mpi_version(mpicc) < 5 else
             ["--mca", "btl", "self,sm", "--output", ":raw"])
    return [mpirun, "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", *local,
            "--mca", "pml", "ob1", "--mca", "mpi_yield_when_idle", "1"]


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
