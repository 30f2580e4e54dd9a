"""AMReX programs that were built without tinyprof, under `tinyprof run`."""
import os
import re
import sys
import unittest
from pathlib import Path

from sample_support import assert_heap_and_samples
from support import HEADER, PROGRAMS, TINYPROF, Case, heavy, need, timers
from test_amrex import AMREX, compiled, linked

WARPX = Path(os.environ["TOOL_CACHE"]) / "warpx/bin"
ODD = PROGRAMS / "amrex_odd.cpp"
STEPS = 4
# With one thread, sums have the same last digits in every run. No compiler is on the path.
ALONE = {"OMP_NUM_THREADS": "1", "PATH": ""}


def plasma(dimensions):
    def each(value):
        return " ".join([value] * dimensions)
    return f"""max_step = {STEPS}
geometry.dims = {dimensions}
amr.n_cell = {each("16")}
amr.max_grid_size = 8
amr.max_level = 0
geometry.prob_lo = {each("-1e-5")}
geometry.prob_hi = {each("1e-5")}
boundary.field_lo = {each("periodic")}
boundary.field_hi = {each("periodic")}
algo.particle_shape = 1
particles.species_names = electrons
electrons.species_type = electron
electrons.injection_style = NUniformPerCell
electrons.num_particles_per_cell_each_dim = {each("1")}
electrons.profile = constant
electrons.density = 1e24
electrons.momentum_distribution_type = parse_momentum_function
electrons.momentum_function_ux(x,y,z) = "0.01 * sin(3e5 * x)"
electrons.momentum_function_uy(x,y,z) = 0
electrons.momentum_function_uz(x,y,z) = "max(0, 0.01 * cos(3e5 * z))"
warpx.reduced_diags_names = energy
energy.type = FieldEnergy
energy.intervals = 1
tiny_profiler.print_threshold = 0
"""


SCRIPT = """from pywarpx import warpx
warpx.load_inputs_file("inputs")
warpx.evolve()
"""


def rows(report):
    """The name and calls of each row in AMReX's tables of timers."""
    return sorted(re.findall(r"(?m)^(\S.*?) +(\d+)(?: +[\d.e-]+){3} +[\d.]+%$", report))


@heavy
class WarpX(Case):
    maxDiff = None

    def setUp(self):
        if not (WARPX / "warpx.2d").exists():
            raise unittest.SkipTest("WarpX was not found; `make setup` installs it")
        super().setUp()

    def results(self):
        energy = self.read("diags/reducedfiles/energy.txt")
        (self.folder / "diags/reducedfiles/energy.txt").unlink()
        self.assertGreater(float(energy.split()[-1]), 0)
        return energy, self.read("warpx_used_inputs")

    def check(self, dimensions, *command):
        self.write("inputs", plasma(dimensions))
        stock = self.call(*command, env=ALONE)
        expected = self.results()
        done = self.call(TINYPROF, "run", "tiny_profiler.profile_file=p.json", "--", *command,
                         env=ALONE)
        self.assertEqual(self.results(), expected)
        self.assertEqual((done.stdout.count(HEADER), done.stderr), (1, stock.stderr))
        self.assertRegex(done.stdout, rf"─ WarpX::Evolve::step +{STEPS} ")
        self.assertRegex(done.stdout, r"─ Efield_fp \(3 tags\) ")

        profile = self.load("p.json")
        self.assertEqual((profile["meta"]["steps"], profile["meta"]["ended_by"]),
                         (STEPS, "finalize"))
        self.assertTrue(any("WarpX::Evolve::step/WarpX::OneStep" in path
                            for path in timers(profile)))
        self.assertIn("Cpu Memory", [one["name"] for one in profile["arenas"] if one["allocs"]])
        assert_heap_and_samples(self, profile)
        tables = self.call(TINYPROF, "report", "--format", "amrex", "p.json").stdout
        self.assertGreater(len(rows(stock.stdout)), 100)
        self.assertEqual(rows(tables), rows(stock.stdout))

    def test_in_two_dimensions(self):
        self.check(2, WARPX / "warpx.2d", "inputs")

    def test_in_three_dimensions(self):
        self.check(3, WARPX / "warpx.3d", "inputs")

    def test_from_python(self):
        self.check(2, WARPX / "python", self.write("plasma.py", SCRIPT))

    def test_an_override_of_tinyprof_run_reaches_it(self):
        self.write("inputs", plasma(2))
        done = self.call(TINYPROF, "run", "max_step=2", "--", WARPX / "warpx.2d", "inputs",
                         env=ALONE)
        self.assertEqual(re.findall(r"STEP (\d) ends", done.stdout), ["1", "2"])


@heavy
class OddPrograms(Case):
    def start(self, *flags):
        program = linked(compiled(ODD, "-fPIC", *flags))
        return self.call(TINYPROF, "run", "tiny_profiler.profile_file=p.json", "--", program,
                         env=ALONE)

    def test_timers_and_blocks_may_come_before_initialize_and_end_after_finalize(self):
        done = self.start()
        self.assertEqual((done.stdout.count(HEADER), done.stderr), (1, ""))
        self.assertEqual([path for path, timer in timers(self.load("p.json")).items()
                          if timer["calls"] and "::" not in path], ["inside"])

    def test_blocks_of_an_arena_that_keeps_no_sizes_are_counted_as_the_program_counts_them(self):
        program = linked(compiled(PROGRAMS / "amrex_blocks.cpp", "-fPIC"))
        done = self.call(TINYPROF, "run", "tiny_profiler.profile_file=p.json", "--", program)
        counted = [f'{one["name"]}: {one["allocs"]} {one["frees"]} {one["live_bytes"]["max"]}'
                   for one in self.load("p.json")["arenas"] if one["name"].startswith("Own")]
        self.assertEqual(len(counted), 21)
        self.assertEqual(counted, re.findall(r"(?m)^Own \d+: .*", done.stdout))

    def test_modules_for_two_dimensions_and_for_three_each_get_a_run(self):
        for name in "2d", "3d":
            self.call("g++", "-shared", "-fopenmp", compiled(ODD, "-fPIC"), f"-L{AMREX}/lib",
                      f"-Wl,-rpath,{AMREX}/lib", f"-lamrex_{name}", "-o", f"{name}.so")
        script = ("from ctypes import *\nfor name in './2d.so', './3d.so':\n"
                  "    CDLL(name).main(1, (c_char_p * 2)(b'app', None))")
        done = self.call(TINYPROF, "run", "tiny_profiler.print_threshold=0", "--", sys.executable,
                         "-c", script, env=ALONE)
        self.assertEqual((done.stdout.count(HEADER), rows(done.stdout), done.stderr), (2, [], ""))
        self.assertEqual(["\ninside " in report for report in done.stdout.split(HEADER)],
                         [False, True, True])

    def test_a_member_that_the_adapter_lacks_leaves_amrexs_profiler_in_place(self):
        done = self.start("-DNEWER")
        self.assertRegex(done.stderr, r"AMReX \S+ is a version or build that tinyprof cannot serve")
        self.assertIn(("inside", "1"), rows(done.stdout))

    def test_the_programs_own_tp_initialize_succeeds(self):
        done = self.start("-DOWN_RUN")
        self.assertIn("starts before the program's own tp_initialize", done.stderr)
        self.assertIn(("inside", "1"), rows(done.stdout))


@heavy
class Unserved(Case):
    """The program prints what it prints alone, and one line says why there is no tree."""

    def compile(self, name, *flags):
        need("g++")
        self.call("g++", "-O2", "-fPIC", PROGRAMS / "amrex_mock.cpp", *flags, "-o", name)
        return self.folder / name

    def library(self, version, *flags):
        return self.compile(f"lib{version}.so", "-shared", f'-DVERSION="{version}"', *flags)

    def check(self, *command, lines):
        done = self.call(TINYPROF, "run", "--", *command)
        self.assertIn("has fabs\n", done.stdout)
        self.assertEqual(done.stdout, self.call(*command).stdout)
        self.assertEqual(re.findall(r"(?m)^tinyprof: (.*)", done.stderr), lines)

    def test_another_version(self):
        self.check(self.compile("app", "-DPROGRAM", self.library("19.01")), lines=[
            "AMReX 19.01 is a version or build that tinyprof cannot serve, so its own profiler "
            "runs instead"])

    def test_one_that_binds_its_own_symbols(self):
        library = self.library("19.01-7-g0123456789ab-dirty", "-Wl,-Bsymbolic")
        self.check(self.compile("app", "-DPROGRAM", library), lines=[
            "AMReX 19.01-7-g0123456789ab-dirty binds its own symbols, so its own profiler runs "
            "instead"])

    def test_one_without_its_profiler(self):
        line = "was built without TinyProfiler, so it has no timers or arenas to show"
        user = "-DPROGRAM", "-DNO_PROFILER"
        self.check(self.compile("app", *user, self.library("19.01", "-DNO_PROFILER")),
                   lines=[f"AMReX 19.01 {line}"])
        self.check(self.compile("app", *user, '-DVERSION="19.01"'), lines=[f"AMReX {line}"])

    def test_one_that_is_part_of_a_stripped_program(self):
        self.check(self.compile("app", "-s", "-DPROGRAM", '-DVERSION="19.01"'), lines=[
            "AMReX is linked statically and needs a rebuild with tinyprof's adapter, so its own "
            "profiler runs instead"])

    def test_two_in_scopes_of_their_own_each_keep_their_calls(self):
        modules = [self.compile(f"{version}.so", "-shared", "-DPROGRAM", self.library(version))
                   for version in ("18.01", "19.01")]
        script = "import ctypes, sys\nfor name in sys.argv[1:] * 2: ctypes.CDLL(name).work()"
        self.check(sys.executable, "-c", script, *modules, lines=[
            f"AMReX {version} is a version or build that tinyprof cannot serve, so its own "
            "profiler runs instead" for version in ("18.01", "19.01")])
