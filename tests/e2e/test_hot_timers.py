"""Hot timers with the real watcher. tests/core/timer/estimate_test.c checks the arithmetic."""
import platform
import re
import signal

from support import Case, build, timers

CALLS = 2000000


class Hot(Case):
    def play(self, program, scene, *settings, **options):
        words = [f"tiny_profiler.{word}" for word in ("profile_file=p.json", *settings)]
        done = self.call(program, *words, "--", scene, **options)
        self.assertEqual(done.stderr, "")
        return done.stdout

    def check(self, is_estimate, name="p.json"):
        found = timers(self.load(name))
        loop, kernel = found["loop"], found["loop/kernel"]
        self.assertEqual((kernel["calls"], "error_seconds" in kernel), (CALLS, is_estimate))
        self.assertNotIn("error_seconds", loop)
        self.assertLessEqual(kernel["inclusive"]["max"], loop["inclusive"]["max"])
        return kernel

    def test_it_is_counted_however_the_program_was_built(self):
        for flags, options in [([], {}), (["-O0"], {}), (["-xc++"], {"compiler": "g++"}),
                               (["-flto"], {}), ([], {"package": "tinyprof-plugin"})]:
            with self.subTest(flags=flags, **options):
                printed = self.play(build("hot.c", *flags, **options), "loop")
                self.assertEqual(printed.split("\n")[:3], ["threads 1", "flags 0", "threads 2"])
                self.check(True)

    def test_it_is_counted_from_fortran(self):
        self.play(build("hot.f90", compiler="gfortran", package="tinyprof-fortran"), "loop")
        self.check(True)

    def test_it_is_counted_on_the_systems_clock(self):
        self.play(build("hot.c"), "loop", env={"TINYPROF_CLOCK": "system"})
        self.check(True)

    def test_each_thread_of_a_team_counts_under_the_main_threads_timer(self):
        self.play(build("hot.c", "-fopenmp"), "loop", env={"OMP_WAIT_POLICY": "passive"})
        self.assertEqual(self.check(True)["threads"], 2)

    def test_some_settings_time_every_call_and_start_no_thread(self):
        for settings in ["max_overhead=0"], ["report=amrex"], ["trace_file=/dev/null"]:
            with self.subTest(settings):
                self.assertNotIn("threads 2", self.play(build("hot.c"), "loop", *settings))
                self.check(False)
        self.play(build("hot.c"), "loop", "report=amrex", "max_overhead=1")
        self.check(True)

    def test_checkpoints_and_samples_share_one_thread(self):
        printed = self.play(build("hot.c"), "loop", "checkpoint_seconds=0.001")
        self.assertEqual(re.findall(r"threads (\d+)\n", printed), ["2", "2"])
        self.check(True)

    def test_rare_waits_show_in_a_timer_that_is_nearly_always_empty(self):
        self.play(build("hot.c"), "waits")
        poll = timers(self.load("p.json"))["poll"]
        self.assertGreater(poll["error_seconds"], 0)
        self.assertGreater(poll["inclusive"]["max"] + poll["error_seconds"], 0.3)

    def test_the_watcher_of_a_batch_job_does_not_wait_for_the_program_to_block(self):
        done = self.call("chrt", "--batch", "0", build("hot.c"), "--", "waits")
        self.assertIn("threads 2\nordinary 1\n", done.stdout)

    def test_a_crash_and_the_end_of_the_last_thread_leave_the_estimate(self):
        for scene, status in ("abort", -signal.SIGABRT), ("pthread_exit", 0):
            self.play(build("hot.c"), scene, status=status)
            self.check(True)
            (self.folder / "p.json").unlink()

    def test_a_forked_child_gets_a_watcher_of_its_own(self):
        self.call(build("hot.c"), "--", "fork")
        self.check(True, *self.files())

    def test_an_inlined_end_knows_that_its_fibre_has_moved_to_another_thread(self):
        # With this flag, gcc keeps a thread's address across a call, as it always does on Arm.
        flags = ["-mno-tls-direct-seg-refs"] if platform.machine() == "x86_64" else []
        done = self.call(build("fibre.c", *flags))
        self.assertIn('"job" ended on another thread', done.stderr)
