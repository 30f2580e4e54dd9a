"""The timeline, read back with the trace engine of Chrome's DevTools."""
import json
import re
import signal
import time

from listeners import mpirun, trace_engine
from support import HEADER, ROOT, Case, build, heavy, need, timers


class TraceCase(Case):
    def trace(self, scenario, *settings, **options):
        return self.call(build("listened.c"), "tiny_profiler.trace_file=trace.json",
                         *(f"tiny_profiler.{word}" for word in settings), "--", scenario, **options)

    def events(self, phase, name="trace.json"):
        return [event for event in self.load(name)["traceEvents"] if event["ph"] == phase]

    def tracks(self, name="trace.json"):
        """The engine drops a span that is badly nested, so all of them must be found."""
        reader = ROOT / "tests/core/timeline/read_trace.cjs"
        tracks = json.loads(self.call("node", reader, trace_engine(), name).stdout)
        self.assertEqual(sum(sum(track["paths"].values()) for track in tracks),
                         len(self.events("X", name)))
        return tracks

    def assert_line(self, text, ending):
        self.assertEqual(text.splitlines()[-1],
                         f"Timeline: {self.folder.resolve()}/trace.json holds {ending}")


class Contents(TraceCase):
    def test_it_has_nested_spans_step_marks_and_live_bytes(self):
        done = self.trace("thirty")
        self.assert_line(done.stdout, "61 whole CPU spans on 1 thread; 30 steps (1 to 30)")
        self.assertEqual([mark["args"]["step"] for mark in self.events("i")], list(range(1, 31)))
        self.assertEqual([(sample["name"], sample["args"]["live_bytes"])
                          for sample in self.events("C")],
                         [("field", 100), ("field", 0)] * 30 + [("field", 0)])

    @heavy
    def test_a_viewer_nests_the_spans_as_the_timers_were(self):
        self.trace("thirty")
        self.assertEqual(self.tracks(), [{"pid": 0, "name": "main thread", "paths": {
            "main": 1, "main/solve": 30, "main/solve/smooth": 30}}])

    def test_its_times_are_those_of_the_profile(self):
        self.trace("thirty", "profile_file=profile.json")
        seconds = timers(self.load("profile.json"))["main"]["inclusive"]["max"]
        self.assertAlmostEqual(self.events("X")[0]["dur"] / 1e6 / seconds, 1, delta=0.01)

    @heavy
    def test_threads_that_have_ended_keep_their_tracks(self):
        self.assert_line(self.trace("threads").stdout, "1207 whole CPU spans on 7 threads; 0 steps")
        paths = [track["paths"] for track in self.tracks()]
        self.assertEqual(paths.count({"left open": 1, "left open/task": 200}), 6)

    def test_a_window_clips_the_timer_around_it(self):
        for window in ("10 20", '"10 20"'):
            self.assert_line(self.trace("thirty", f"trace_steps={window}").stdout,
                             "22 whole CPU spans and 1 clipped, on 1 thread; 11 steps (10 to 20)")

    @heavy
    def test_a_viewer_nests_a_windows_spans_in_the_clipped_one(self):
        self.trace("thirty", "trace_steps=10 20")
        self.assertEqual(self.tracks()[0]["paths"],
                         {"main": 1, "main/solve": 11, "main/solve/smooth": 11})

    def test_a_window_that_was_never_reached_is_said_plainly(self):
        self.assert_line(self.trace("thirty", "trace_steps=40 50").stdout,
                         "0 whole CPU spans; 0 steps; the run never reached trace_steps = 40 50: "
                         "it made 30 calls of tp_step")
        self.assertEqual(self.events("X"), [])
        self.assertIn("6 steps (25 to 30); the run never reached the end of trace_steps = 25 50",
                      self.trace("thirty", "trace_steps=25 50").stdout)

    @heavy
    def test_dropped_events_are_counted_and_the_rest_is_well_nested(self):
        done = self.trace("threads", "trace_memory=16KiB", "output_file=/dev/null")
        dropped = int(re.search(r"(\d+) events dropped \(raise", done.stderr)[1])
        self.assertEqual(len(self.events("X")) + dropped, 1207)
        self.assertLess(len(self.events("X")), 16 * 1024 / 24)
        self.assertEqual(self.load("trace.json")["otherData"]["dropped_events"], dropped)
        self.assertIn({"main": 1}, [track["paths"] for track in self.tracks()])

    def test_names_stay_text(self):
        self.trace("odd_names")
        self.assertEqual(self.events("X")[0]["name"], '"},{\n\t\\ %s \\xff')
        self.assertEqual(self.events("C")[0]["name"], 'a"\\\n')

    def test_a_second_run_starts_an_empty_timeline(self):
        self.assert_line(self.trace("twice").stdout,
                         "3 whole CPU spans on 1 thread; 1 step (number 1)")


class Occasions(TraceCase):
    def test_exit_and_a_fatal_signal_write_it(self):
        for scenario, status in (("exits", 3), ("killed", -signal.SIGTERM)):
            self.assert_line(self.trace(scenario, status=status).stdout,
                             "3 whole CPU spans and 1 clipped, on 1 thread; 1 step (number 1)")
            self.assertEqual(self.events("X")[-1]["name"], "dying")
            (self.folder / "trace.json").unlink()
            self.assertEqual(self.files(), [])

    def test_a_flush_writes_it(self):
        self.trace("flushes_and_vanishes")
        self.assertEqual(len(self.events("X")), 3)

    def test_a_forked_child_leaves_it_alone(self):
        self.assertIn("files after the child: 0", self.trace("forks").stdout)
        self.assertEqual((self.files(), len(self.events("X"))), (["trace.json"], 3))

    def test_its_line_follows_the_report_into_a_file(self):
        self.assertEqual(self.trace("one", "output_file=report").stdout, "")
        self.assertIn(HEADER, self.read("report"))
        self.assert_line(self.read("report"), "3 whole CPU spans on 1 thread; 1 step (number 1)")

    def test_an_unwritable_file_is_reported_at_the_start_and_fails_the_end(self):
        done = self.trace("one", "trace_file=/dev/absent/trace.json", status=4)
        self.assertRegex(done.stderr.splitlines()[0], "trace_file = .* cannot be written: No such")
        self.assertIn(HEADER, done.stdout)
        self.assertNotIn("Timeline", done.stdout)

    def test_mistaken_settings_are_named(self):
        for setting, message in (("trace_steps=20 10", "is not a first and a last step"),
                                 ("trace_steps=1 2 3", "is not a first and a last step"),
                                 ("trace_steps=-1 2", "is not a first and a last step"),
                                 ("trace_steps=soon", "trace_steps"),
                                 ("trace_memory=100", "is less than"),
                                 ("profile_file=trace.json", "would overwrite profile_file")):
            self.assertIn(message, self.trace("one", setting).stderr)


@heavy
class Ranks(TraceCase):
    def test_each_rank_has_a_file_and_the_pages_command_joins_them(self):
        launch = mpirun(2)
        need("jq")
        program = build("listened.c", "-DWITH_MPI", compiler="mpicc", package="tinyprof-mpi")
        before = time.time()
        done = self.call(*launch, program, "tiny_profiler.trace_file=trace.json",
                         "tiny_profiler.trace_steps=2 4", "--", "thirty")
        self.assertEqual(self.files(), ["trace.0.json", "trace.1.json"])
        self.assertEqual(done.stdout.count("Timeline: "), 1)
        for name in self.files():
            start = (self.load(name)["baseTimeNanoseconds"] / 1e9
                     + self.events("X", name)[0]["ts"] / 1e6)
            self.assertTrue(before <= start <= time.time())
        page = (ROOT / "docs/timeline.md").read_text()
        self.call("sh", "-c", re.search(r"^jq .*", page, re.M)[0])
        self.assertEqual(sorted((track["pid"], track["paths"]["main/solve"])
                                for track in self.tracks("job.json")), [(0, 3), (1, 3)])
