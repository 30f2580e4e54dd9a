"""tiny_profiler.device_synchronize_fraction, on a queue that really is asynchronous."""
import re

from listeners import needs_dl, recording_tool
from mpi_support import MPICC, MpiCase
from support import TINYPROF, Case, build, timers

SAVE = "tiny_profiler.profile_file=p.json"
SETTING = "tiny_profiler.device_synchronize_fraction"
NOTICE = "Times are those of launches and waits"


def synchronized(timer):
    return timer["metrics"]["synchronized_seconds"]["max"]


def sentences(done):
    return " ".join(done.stdout.split())


def blamed(profile, kind):
    return [finding.get("path") or None for finding in profile.get("findings", [])
            if finding["kind"] == kind]


class Queue(Case):
    def start(self, *words):
        self.done = self.call(build("device_steps.c"), SAVE, *words)
        return self.load("p.json")

    def check_shares(self, profile, steps):
        """The queue's own figure holds what a busy machine adds to a kernel of 4 ms."""
        found = timers(profile)
        work = float(re.search(r"push: (.*)", self.done.stderr)[1])
        self.assertGreaterEqual(work, 0.004 * steps)
        self.assertAlmostEqual(synchronized(found["step/push"]), work, delta=0.1 * work)
        self.assertLess(synchronized(found["step/copy"]), 0.1 * work)
        self.assertGreaterEqual(synchronized(found["step/sort"]), 0.002 * (steps // 3))
        self.assertLess(found["step/push"]["inclusive"]["max"], 0.9 * work)

    def test_the_timer_that_launches_gets_the_work_and_not_the_one_that_waits(self):
        profile = self.start(f"{SETTING}=0.1", "queue.steps=201")
        self.check_shares(profile, 201)
        self.assertEqual(profile["synchronization"]["steps"], 20)
        self.assertRegex(sentences(self.done), r"synchronized in 20 of 201 steps\. A step takes "
                         r".* when synchronized: overlap saves \d+ %\. .* Hot spots, synchronized")
        self.assertNotIn(NOTICE, self.done.stdout)
        self.assertNotIn("tinyprof:", self.done.stderr)
        again = self.call(TINYPROF, "report", "p.json")
        self.assertEqual(again.stdout, self.done.stdout)

    def test_a_long_backlog_goes_to_no_timer_and_makes_no_step_slow(self):
        profile = self.start(f"{SETTING}=0.05", "queue.steps=201", "queue.wait_every=1000",
                             "queue.host=0")
        self.check_shares(profile, 201)
        self.assertGreater(profile["synchronization"]["step_seconds"]["max"], 0.004)
        self.assertEqual(blamed(profile, "slow_step") + blamed(profile, "slowdown"), [])

    def test_a_wait_that_no_drawn_step_saw_is_marked_among_the_hot_spots(self):
        self.start(f"{SETTING}=0.05", "queue.steps=61", "queue.wait_every=99", "queue.host=0")
        self.assertRegex(self.done.stdout, r"\npush +61 .*\n(.+\n)*finish \(as it ran\) +1 ")
        self.assertIn("A timer that none of them saw has none", sentences(self.done))

    def test_a_slowdown_is_blamed_on_the_launch_or_else_on_nothing(self):
        growing = "queue.push=1", "queue.growth=0.4", "queue.host=0", "queue.steps=80"
        self.assertEqual(blamed(self.start(f"{SETTING}=0.2", *growing), "slowdown"),
                         [["step", "push"]])
        self.assertEqual(blamed(self.start(*growing), "slowdown"), [None])
        self.assertRegex(sentences(self.done), f"{NOTICE}.* set {SETTING}=0.05")
        self.assertNotIn("synchronized_seconds", self.read("p.json"))

    def test_synchronizing_always_needs_no_notice(self):
        self.start("tiny_profiler.device_synchronize_around_region=1", "queue.steps=3")
        self.assertNotIn("synchronized", self.done.stdout)

    def test_a_program_that_marks_no_steps_is_told(self):
        words = f"{SETTING}=0.5", "queue.steps=5", "queue.marks_steps=0"
        self.start(*words)
        self.assertIn("synchronized:;", self.done.stderr)
        self.assertIn(f"{SETTING} had no effect: the program marks no steps", self.done.stderr)
        self.assertRegex(sentences(self.done), f"{NOTICE}.* tiny_profiler.step_timer")
        self.assertEqual(self.start(*words, "tiny_profiler.step_timer=step")
                         ["synchronization"]["steps"], 2)

    def test_a_run_that_is_too_short_is_told_what_would_do(self):
        self.start(f"{SETTING}=0.0001", "queue.steps=10")
        self.assertIn("had no effect: the run ended before a step was drawn", self.done.stderr)
        advice = re.search(rf"set ({SETTING}=[\d.]*\d)", sentences(self.done))[1]
        self.assertGreater(self.start(advice, "queue.steps=10")["synchronization"]["steps"], 1)


class Ranks(MpiCase):
    def profile(self, *words):
        program = build("device_steps.c", "-DWITH_MPI", compiler=MPICC, package="tinyprof-mpi")
        self.done = self.job(2, program, SAVE, "queue.push=1", "queue.extra=30", "queue.sort=0",
                             "queue.host=0", "queue.steps=41", *words)
        return self.load("p.json")

    def test_ranks_draw_the_same_steps_and_imbalance_is_blamed_on_the_launch(self):
        self.assertEqual(blamed(self.profile(f"{SETTING}=0.2"), "imbalance"), [["step", "push"]])
        first, second = re.findall(r"synchronized:(.*);", self.done.stderr)
        self.assertEqual((first, len(first.split())), (second, 8))

    def test_without_synchronization_imbalance_is_found_but_not_placed(self):
        self.assertEqual(blamed(self.profile(), "imbalance"), [None])
        self.assertIn(NOTICE, self.done.stdout)


@needs_dl
class KokkosTool(Case):
    def start(self, *words, arguments=(), **options):
        """Gives how often Kokkos fenced for itself, and for the tool."""
        program = build("kokkos_device.c", "-Wl,--as-needed", "-ldl")
        self.done = self.call(TINYPROF, "run", SAVE, *words, "--", program, *arguments, **options)
        return tuple(map(int, re.search(r"fences: (\d+) (\d+)", self.done.stdout).groups()))

    def test_the_setting_takes_the_place_of_a_fence_at_every_kernel(self):
        self.assertEqual(self.start(), (102, 0))
        self.assertNotIn(NOTICE, self.done.stdout)
        self.assertEqual(self.start(f"{SETTING}=0.1", "tiny_profiler.step_timer=step"), (0, 5 * 8))
        found = timers(self.load("p.json"))
        self.assertGreater(synchronized(found["step/push"]), 0.004 * 51)
        self.assertLess(synchronized(found["step/copy"]), synchronized(found["step/push"]) / 4)

    def test_only_kernels_on_a_device_make_times_those_of_launches(self):
        for arguments, has_device in ([], True), (["host"], False):
            self.start(f"{SETTING}=0.1", arguments=arguments)
            self.assertEqual(NOTICE in self.done.stdout, has_device)
            self.assertIn("the program marks no steps", self.done.stderr)

    def test_a_next_tool_keeps_the_fences_that_it_expects(self):
        own, _ = self.start(f"{SETTING}=0.1", env={"KOKKOS_TOOLS_LIBS": str(recording_tool())})
        self.assertEqual(own, 102)
