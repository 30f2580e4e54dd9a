"""Builds and runs programs against an install, in folders outside the checkout."""
import atexit
import functools
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests/e2e/programs"
SHARED = ROOT.parent / "shared"
STAGE = Path(os.environ["TINYPROF_STAGE"])
TINYPROF = STAGE / "bin/tinyprof"
HEADER = "TinyProfiler total time across processes"

# run.py sets the tier. `make setup test` installs none of these tools.
TIER = "all"
HEAVY_TOOLS = {"chromium", "clang", "clang++", "cmake", "git", "go", "hpcc", "jq", "mpifort.mpich",
               "node", "valgrind"}

BINARIES = Path(tempfile.mkdtemp(prefix="tinyprof-e2e-"))
atexit.register(shutil.rmtree, BINARIES)

ENV = {key: value for key, value in os.environ.items()
       if not key.startswith(("TINYPROF_", "AMREX_DEFAULT", "AMREX_INPUTS"))}
ENV["PKG_CONFIG_PATH"] = str(STAGE / "lib/pkgconfig")


def run(*words, cwd=None, env=None, status=0, timeout=120, **options):
    """The finished process. Fails unless it exits with `status`; None accepts any."""
    done = subprocess.run([str(word) for word in words], cwd=cwd, env={**ENV, **(env or {})},
                          capture_output=True, encoding="utf-8", errors="backslashreplace",
                          timeout=timeout, **options)
    if status is not None and done.returncode != status:
        raise AssertionError(f"{shlex.join(done.args)} exited with {done.returncode}, not {status}"
                             f"\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}")
    return done


def pkg_config(*words):
    return shlex.split(run("pkg-config", *words).stdout)


def heavy(test):
    """Marks a test or class that `make test-all` runs and `make test` leaves out: it builds the
    library again, or needs a tool that is not in the group "test" of tests/packages.txt."""
    test.is_heavy = True
    return test


def only_if(applies):
    """Marks a test or class for one kind of build. Other builds leave it out, with no skip."""
    def mark(test):
        test.is_left_out = not applies
        return test
    return mark


def need(*programs):
    """Skips the test unless all of these are on the path."""
    for program in programs:
        assert TIER != "quick" or program not in HEAVY_TOOLS, f"a test of {program} must be @heavy"
        if not shutil.which(program):
            raise unittest.SkipTest(f"{program} was not found")


def shared(name):
    """A path in the outside test data; skips the test where it is absent."""
    if not (SHARED / name).exists():
        raise unittest.SkipTest(f"the outside data {name} is absent, and cannot be installed")
    return SHARED / name


def node_tests(script, **options):
    """Runs a file of node:test tests. A skip in it becomes a skip of the calling test."""
    need("node")
    output = run("node", "--test-reporter=tap", script, timeout=900, **options).stdout
    skips = re.findall(r"(?m)^ *(?:not )?ok \d+ - (.* # (?:SKIP|TODO).*)", output)
    if skips:
        raise unittest.SkipTest("; ".join(skips))


@functools.cache
def build(source, *flags, compiler="gcc", package="tinyprof"):
    """Builds a file of programs/, or any absolute path, once per set of arguments."""
    need(compiler)
    program = Path(tempfile.mkdtemp(dir=BINARIES)) / Path(source).stem
    run(compiler, "-O2", "-g", "-Wall", "-Wextra", "-Werror", "-pthread", PROGRAMS / source, *flags,
        *pkg_config("--cflags", "--libs", package), "-lm", "-o", program,
        cwd=program.parent, timeout=600)
    return program


def timers(profile):
    """A saved profile's timers by path, such as "main/step"."""
    found = {}
    pending = [("", timer) for timer in profile["timers"]]
    while pending:
        prefix, timer = pending.pop()
        found[prefix + timer["name"]] = timer
        pending += [(prefix + timer["name"] + "/", child) for child in timer["children"]]
    return found


class Case(unittest.TestCase):
    """Each test gets an empty working folder."""

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="tinyprof-case-"))
        self.addCleanup(shutil.rmtree, self.folder)

    def call(self, *words, **options):
        return run(*words, **{"cwd": self.folder, **options})

    def write(self, name, text):
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    def read(self, name):
        return (self.folder / name).read_text()

    def load(self, name):
        return json.loads(self.read(name))

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())
