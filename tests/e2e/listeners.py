"""What the tests of hooks, tools, Kokkos and the timeline share."""
import functools
import os
import tempfile
import unittest
from pathlib import Path

from support import BINARIES, PROGRAMS, STAGE, need, only_if, pkg_config, run

HAS_DL = "-ldl" in pkg_config("--static", "--libs", "tinyprof")
KOKKOS_TOOL = STAGE / "lib/libtinyprof-kokkos.so"
needs_dl = only_if(HAS_DL)


@functools.cache
def recording_tool(name="libtool.so", tag="tool"):
    """programs/recording_tool.c, as a library of that name in a folder of its own."""
    library = Path(tempfile.mkdtemp(dir=BINARIES)) / name
    run("gcc", "-shared", "-fPIC", f'-DTAG="{tag}"', PROGRAMS / "recording_tool.c", "-o", library)
    return library


def calls(done, tag="tool"):
    """What a recording tool printed."""
    return [line[len(tag) + 2:] for line in done.stdout.splitlines() if line.startswith(tag + ": ")]


def mpirun(ranks):
    """The words that start a job. Skips the test without MPI."""
    need("mpirun", "mpicc")
    if not (STAGE / "lib/libtinyprof-mpi.so").exists():
        raise unittest.SkipTest("libtinyprof-mpi was not built")
    return ["env", "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
            "OMPI_MCA_rmaps_base_oversubscribe=1", "OMPI_MCA_btl=self,vader",
            "OMPI_MCA_mpi_yield_when_idle=1", "mpirun", "-n", ranks]


def trace_engine():
    """The module of the DevTools trace engine. Skips the test without it."""
    need("node")
    module = (Path(os.environ.get("TOOL_CACHE", "/"))
              / "trace/node_modules/@paulirish/trace_engine/models/trace/trace.js")
    if not module.exists():
        raise unittest.SkipTest("the DevTools trace engine is absent; `make setup` installs it")
    return module
