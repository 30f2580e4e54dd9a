"""Runs that have used up their `ulimit -v`."""
import resource
from signal import SIGABRT

from support import HEADER, TINYPROF, Case, build, timers

SAVE = "tiny_profiler.profile_file=p.json"
SHORTENED = "Shortened, because memory ran out"
ENDINGS = [("aborts", -SIGABRT, "SIGABRT"), ("exits", 0, "exit"), ("finalizes", 0, "finalize"),
           ("flushes_often_and_aborts", -SIGABRT, "SIGABRT"),
           ("finalizes_at_the_end_of_its_stack", 0, "finalize"),
           ("aborts_and_gets_back_no_page_that_it_frees", -SIGABRT, "SIGABRT"),
           ("aborts_on_a_small_thread_while_another_takes_all", -SIGABRT, "SIGABRT")]


def no_core():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def cap_memory():
    no_core()
    resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))


class OutOfMemory(Case):
    def play(self, *words, count=0, status=0):
        (self.folder / "p.json").unlink(missing_ok=True)
        done = self.call(build("out_of_memory.c"), SAVE, "--", *words, status=status,
                         env={"TIMERS": str(count)}, preexec_fn=no_core)
        self.assertIn(HEADER, done.stdout)
        return done.stdout, self.load("p.json")

    def test_a_small_profile_stays_whole(self):
        for scenario, status, cause in ENDINGS:
            with self.subTest(scenario):
                output, profile = self.play(scenario, count=100, status=status)
                self.assertEqual((profile["meta"]["ended_by"], len(timers(profile))), (cause, 102))
                self.assertNotIn("shortened", profile["meta"])
                self.assertNotIn(SHORTENED, output)

    def test_a_large_profile_keeps_its_longest_largest_and_open_timers_and_says_so(self):
        for scenario, status, cause in ENDINGS:
            with self.subTest(scenario):
                output, profile = self.play(scenario, count=20000, status=status)
                self.assertEqual((profile["meta"]["ended_by"], profile["meta"]["shortened"]),
                                 (cause, True))
                self.assertGreater(timers(profile)["main/t555"]["inclusive"]["max"], 0.049)
                self.assertEqual(profile["open"][0]["path"], ["main", "refine"])
                arena = profile["arenas"][0]
                self.assertEqual(arena["live_bytes"]["max"], 19999 * 10 + 100000)
                self.assertIn(["main", "t777"], [site["path"] for site in arena["sites"]])
                self.assertIn(SHORTENED, output)
        self.assertIn(SHORTENED, self.call(TINYPROF, "report", "p.json").stdout)

    def test_whichever_step_memory_runs_out_in_there_is_a_report_and_a_profile(self):
        shortened = [self.play(mib, "finalizes_with_a_little_left", count=10000)[1]["meta"]
                     .get("shortened", False) for mib in (1, 4, 8, 12, 16, 24, 200)]
        self.assertEqual((shortened[0], shortened[-1]), (True, False))

    def test_an_uncaught_bad_alloc_leaves_a_profile(self):
        done = self.call(build("bad_alloc.cpp", compiler="g++"), SAVE, status=-SIGABRT,
                         preexec_fn=no_core)
        self.assertIn("bad_alloc", done.stderr)
        self.assertIn("refine", timers(self.load("p.json")))

    def test_a_failed_fortran_allocate_leaves_a_profile(self):
        program = build("failed_allocate.f90", compiler="gfortran", package="tinyprof-fortran")
        done = self.call(program, SAVE, status=None, preexec_fn=cap_memory)
        self.assertIn("Error allocating", done.stderr)
        self.assertEqual(self.load("p.json")["open"][0]["path"], ["refine"])
