"""Imbalance over threads, in programs whose true story is known."""
import os
import re
import signal

from mpi_support import MPICC, TOOL_CACHE, MpiCase
from openmp_support import RUN, SETTINGS, OpenmpCase, findings, ratios
from support import ROOT, TINYPROF, build, heavy, need, run


class WithGcc(OpenmpCase):
    def test_every_construct_is_measured_and_gives_the_same_result(self):
        found = ratios(self.play(*RUN, self.program(), "constructs"))
        self.assertEqual(len(found), 3 + 10 + 2 * 8 + 4)
        for path, ratio in found.items():
            # On a busy machine, one thread may take several items of a dynamic loop.
            most = 3.01 if path.startswith("combined") or "others" in path else 2.3
            self.assertTrue(1.6 < ratio < most, f"{path}: {ratio}")
        alone = self.call(self.program(), "constructs", env=SETTINGS)
        self.assertEqual(*[re.findall("result .*", done.stdout) for done in (alone, self.done)])
        self.assertEqual(set(ratios(self.load("p.json")).values()), {None})

    def test_tasks_at_a_barrier_are_work(self):
        profile = self.play(*RUN, self.program(), "tasks")
        self.assertEqual(len(ratios(profile)), 6)
        for path, ratio in ratios(profile).items():
            # A runtime need not share them evenly. Their timer would count waiting for a CPU too.
            line = re.search(f"pieces {path.split('/')[0]} (.*)", self.done.stdout)[1]
            pieces = [int(count) for count in line.split()]
            self.assertAlmostEqual(ratio, 3 * max(pieces) / sum(pieces), delta=0.4, msg=path)
        self.assertAlmostEqual(profile["meta"]["openmp"]["mean_seconds"], 0.2, delta=0.05)
        self.assertEqual(findings(profile), [])

    def test_waiting_for_a_task_is_no_work(self):
        found = ratios(self.play(*RUN, self.program(), "waits_for_tasks"))
        self.assertIn("taskgroup", found)
        for path, ratio in found.items():
            self.assertGreater(ratio, 2.1, path)

    def test_a_steady_straggler_is_named_with_its_timer_and_its_cost(self):
        profile = self.play(self.program(package="tinyprof-openmp"), "steady")
        self.assert_steady(profile)
        self.assertLess(ratios(profile)["step/even"], 1.4)
        self.assertAlmostEqual(findings(profile)[0]["seconds"], 0.2, delta=0.08)
        report = " ".join(self.done.stdout.split())
        self.assertIn("most in step/push", report)
        self.assertRegex(report, r"OpenMP efficiency \d+ % = serialization \d+ % x load balance")
        self.assertRegex(self.done.stdout, r"thr\.(?s:.*)push .* [12]\.\d\d ")
        self.assertIn("Thread 2 is nearly always the slowest: try schedule(dynamic).", report)

    def test_a_straggler_that_rotates_is_as_costly(self):
        profile = self.play(*RUN, self.program(package="tinyprof-openmp"), "rotating")
        self.assert_steady(profile)
        self.assertIn("The slow thread changes", findings(profile)[0]["text"])

    def test_threads_that_share_one_cpu_have_no_imbalance(self):
        cpu = min(os.sched_getaffinity(0))
        profile = self.play(*RUN, self.program(), "healthy",
                            preexec_fn=lambda: os.sched_setaffinity(0, {cpu}))
        self.assertEqual(findings(profile), [])
        self.assertGreater(profile["efficiency"]["threads"]["load_balance"], 0.93)
        self.assertLess(profile["efficiency"]["threads"]["scheduling"], 0.6)

    def test_a_program_with_no_timers_gets_its_factors(self):
        profile = self.play(*RUN, self.program("-DNO_TIMERS"), "half_serial")
        factors = profile["efficiency"]["threads"]
        self.assertTrue(profile["meta"]["plain"])
        self.assertAlmostEqual(factors["serialization"], 2 / 3, delta=0.1)
        self.assertGreater(factors["load_balance"], 0.9)
        self.assertEqual(profile["efficiency"]["parallel"], factors["parallel"])
        self.assertEqual(findings(profile), [])

    def test_a_run_that_dies_in_a_region_keeps_the_earlier_ones(self):
        profile = self.play(*RUN, self.program(), "dies", status=-signal.SIGSEGV)
        self.assert_steady(profile)
        self.assertIsNone(ratios(profile)["last"])

    def test_a_league_of_teams_does_no_harm(self):
        self.assert_twice(ratios(self.play(*RUN, self.program(), "league"))["after"])
        self.assertIn("result 88\n", self.done.stdout)


class Coverage(OpenmpCase):
    def test_the_scenarios_make_every_call_that_is_wrapped(self):
        wrapped = re.findall(r"CALL\((\w+),", (ROOT / "src/addons/openmp/calls.h").read_text())
        made = re.findall(r"GOMP_(\w+)", run("nm", "-u", self.program()).stdout)
        self.assertGreater(len(wrapped), 20)
        self.assertEqual(set(wrapped) - set(made), set())


class WithGfortran(OpenmpCase):
    def test_a_program_with_no_timers_has_the_finding(self):
        profile = self.play(*RUN, build("openmp_regions.f90", "-fopenmp", compiler="gfortran"))
        self.assertEqual(self.done.stdout, "result 270000\n")
        self.assert_twice(profile["timers"][0]["thread_imbalance"])
        self.assertRegex(self.done.stderr, "1. .* lost to imbalance over threads")


class WithMpi(MpiCase, OpenmpCase):
    compiler = MPICC

    def test_ranks_merge_in_the_job_and_from_their_own_files(self):
        program = self.program("-DWITH_MPI")
        self.job(2, *RUN, program, "steady", env=SETTINGS)
        profile = self.load("p.json")
        self.assert_steady(profile)
        self.assertIn("On each rank, one thread", findings(profile)[0]["text"])
        self.assertAlmostEqual(findings(profile)[0]["seconds"], 0.2, delta=0.08)
        self.assertAlmostEqual(profile["meta"]["openmp"]["slowest_seconds"], 1.1, delta=0.15)

        self.job(2, *RUN, program, "dies", env=SETTINGS, status=None)
        own = sorted(self.folder.glob("p.[01].json"))
        self.call(TINYPROF, "report", *own, "--format", "json", "-o", "merged.json")
        self.assert_steady(self.load("merged.json"))


@heavy
class WithClang(WithGcc):
    compiler = "clang"


class WithNewCompiler:
    """conda-forge's, with its own runtime."""

    def program(self, *flags, package="tinyprof"):
        prefix = TOOL_CACHE / self.compiler
        system = run("gcc", "-print-multiarch").stdout.strip()
        return build("openmp_regions.c", "-fopenmp", "--sysroot=/", f"-B/usr/lib/{system}",
                     f"-idirafter/usr/include/{system}", f"-I{prefix}/include", f"-L{prefix}/lib",
                     f"-Wl,-rpath,{prefix}/lib", *flags,
                     compiler=str(prefix / "bin" / self.compiler), package=package)


@heavy
class WithNewGcc(WithNewCompiler, WithGcc):
    pass


@heavy
class WithNewClang(WithNewCompiler, WithClang):
    pass


@heavy
class WithGccOnLlvmsRuntime(OpenmpCase):
    def test_nothing_is_counted_twice(self):
        need("clang")
        runtime = run("clang", "-print-file-name=libomp.so.5").stdout.strip()
        (self.folder / "libgomp.so.1").symlink_to(runtime)
        profile = self.play(*RUN, self.program(), "steady",
                            env={"LD_LIBRARY_PATH": str(self.folder), "KMP_VERSION": "1"})
        self.assertIn("LLVM OMP", self.done.stderr)
        self.assert_steady(profile)
        self.assertAlmostEqual(profile["meta"]["openmp"]["slowest_seconds"], 0.55, delta=0.08)
