"""libtinyprof-kokkos, under the real Kokkos of Debian's Trilinos."""
import functools
import unittest
from pathlib import Path

from listeners import KOKKOS_TOOL, calls, mpirun, needs_dl, recording_tool
from support import (BINARIES, HEADER, PROGRAMS, TINYPROF, Case, build, heavy, need, pkg_config,
                     run, timers)

INCLUDE = Path("/usr/include/trilinos")
SAVE = "tiny_profiler.profile_file=profile.json"


@functools.cache
def app(own_run=0, with_mpi=False):
    compiler = "mpicxx" if with_mpi else "g++"
    need(compiler)
    if not (INCLUDE / "Kokkos_Core.hpp").exists():
        raise unittest.SkipTest("Kokkos (libtrilinos-kokkos-dev) was not found")
    program = BINARIES / f"kokkos-{own_run}-{with_mpi}"
    flags = [f"-DOWN_RUN={own_run}", *pkg_config("--cflags", "--libs", "tinyprof")]
    run(compiler, "-std=c++14", f"-I{INCLUDE}", PROGRAMS / "kokkos_app.cpp",
        *(flags if own_run else []), *(["-DWITH_MPI"] if with_mpi else []),
        "-ltrilinos_kokkoscore", "-ldl", "-o", program, timeout=600)
    return program


def as_tool(path):
    return {"KOKKOS_TOOLS_LIBS": str(path), "KOKKOS_PROFILE_LIBRARY": str(path)}


class Variables(Case):
    def found(self, *flags):
        program = build("kokkos_variables.c", *flags)
        return self.call(TINYPROF, "run", "--", program).stdout.splitlines()

    def test_an_old_kokkos_finds_the_tool_in_its_variable(self):
        self.assertEqual(self.found(), [f"old {KOKKOS_TOOL}"])

    def test_a_new_kokkos_does_not_see_the_variable_that_it_warns_of(self):
        for flags in [], ["-fsanitize=address"]:
            self.assertEqual(self.found("-DSINCE_3_7", *flags), ["old unset", f"new {KOKKOS_TOOL}"])


@heavy
class KokkosCase(Case):
    def check(self, done, top="", ranks=1):
        """One report, with the program's regions and kernels in it."""
        self.assertEqual(done.stdout.count(HEADER), 1)
        profile = self.load("profile.json")
        found = timers(profile)
        for path, count in (("step", 3), ("step/fill", 3), ("check/sum", 3), ("prefix", 1),
                            ("Kokkos::deep_copy", 1)):
            self.assertEqual(found[top + path]["calls"], count * ranks, path)
        self.assertEqual(profile["meta"]["ended_by"], "finalize")
        return profile


class Unmodified(KokkosCase):
    def profile(self):
        done = self.call(app(), env={**as_tool(KOKKOS_TOOL), "TINYPROF_PARAMS": SAVE})
        self.assertEqual((done.stdout.count("sum 499500"), done.stderr), (3, ""))
        return self.check(done)

    def test_a_space_is_an_arena_with_its_views_by_label(self):
        (arena,) = self.profile()["arenas"]
        sites = {"/".join(site["path"]): (site["allocs"], site["frees"], site["peak_bytes"]["max"])
                 for site in arena["sites"]}
        self.assertEqual(arena["name"], "Host")
        self.assertEqual(sites["View: temperature"], (1, 1, 8000))
        self.assertEqual(sites["step/View: flux"], (3, 3, 16000))

    def test_a_section_that_overlaps_regions_stands_apart(self):
        section = timers(self.profile())["Section: across"]
        self.assertEqual((section["calls"], section["children"]), (3, []))
        self.assertGreater(section["inclusive"]["max"], 0)

    def test_one_pop_too_many_names_and_marks_the_last_region(self):
        done = self.call(TINYPROF, "run", SAVE, "--", app(), env={"EXTRA_POP": "1"})
        self.assertRegex(done.stderr, 'once too often.*"check"')
        self.assertEqual([(one["kind"], one["path"]) for one in self.check(done)["findings"]],
                         [("nesting", ["check"])])

    def test_an_unnamed_kernel_has_its_types_name_and_a_label_stays_as_it_is(self):
        done = self.call(TINYPROF, "run", SAVE, "tiny_profiler.print_threshold=0", "--", app(),
                         env={"UNNAMED": "1"})
        found = {path: timer["calls"] for path, timer in timers(self.check(done)).items()}
        self.assertLessEqual({"Force<double>": 2, "Force<float>": 1, "Force<float>/Half": 1,
                              "f": 1, "1D": 1, "2D sweep": 1, "4step/2": 1}.items(), found.items())
        self.assertEqual(sum(path.startswith("launch_unnamed::{lambda(int") for path in found), 2)
        self.assertIn("\nForce<float>/Half ", done.stdout)

    def test_tinyprof_run_needs_no_variable(self):
        self.check(self.call(TINYPROF, "run", SAVE, "--", app()))

    def test_some_steps_can_be_fenced_in_place_of_every_kernel(self):
        done = self.call(TINYPROF, "run", SAVE, "tiny_profiler.device_synchronize_fraction=0.5",
                         "tiny_profiler.step_timer=check", "--", app())
        profile = self.check(done)
        self.assertEqual((profile["synchronization"]["steps"], done.stderr), (1, ""))
        self.assertNotIn("has_device", profile["synchronization"])
        self.assertIn("synchronized_seconds", timers(profile)["step/fill"]["metrics"])

    def test_a_disabled_profiler_says_nothing(self):
        done = self.call(TINYPROF, "run", "tiny_profiler.enabled=0", SAVE, "--", app())
        self.assertEqual((done.stdout, done.stderr, self.files()), ("sum 499500\n" * 3, "", []))


@needs_dl
class InCompany(KokkosCase):
    def test_a_program_with_a_run_of_its_own_gives_one_report(self):
        for own_run in (1, 2):
            with self.subTest(own_run=own_run):
                done = self.call(TINYPROF, "run", "--", app(own_run), SAVE,
                                 env={"TINYPROF_TOOLS": str(recording_tool())})
                self.check(done, top="own/")
                self.assertEqual((calls(done).count("init"), done.stderr), (1, ""))

    def test_an_mpi_program_gives_one_report(self):
        done = self.call(*mpirun(2), TINYPROF, "run", SAVE, "--", app(with_mpi=True))
        self.assertTrue(self.check(done, ranks=2)["communicators"])

    def test_the_users_own_kokkos_tool_still_gets_its_calls(self):
        done = self.call(TINYPROF, "run", SAVE, "--", app(), env=as_tool(recording_tool()))
        self.check(done)
        seen = calls(done)
        self.assertEqual((seen[0], seen[-1]), ("init chained", "finalize"))
        for call in ("push step", "for fill", "allocate Host flux 16000", "stop section 42"):
            self.assertEqual(seen.count(call), 3, call)

    def test_naming_the_tool_again_does_not_loop(self):
        done = self.call(app(), env={**as_tool(f"{KOKKOS_TOOL};{KOKKOS_TOOL}"),
                                     "TINYPROF_TOOLS": str(KOKKOS_TOOL), "TINYPROF_PARAMS": SAVE})
        self.check(done)
        self.assertIn("already loaded", done.stderr)
        self.assertIn("TINYPROF_TOOLS: cannot use", done.stderr)
