"""tinyprof report --callers."""
import csv
import io
import json

from runs import HOSTILE_NAMES, SAMPLE_LOG, estimated, profile, solver, timer
from support import TINYPROF, Case, shared


class Callers(Case):
    def callers(self, run, name, *words, **options):
        return self.call(TINYPROF, "report", self.write("run", run), "--callers", name, *words,
                         **options)

    def data(self, run, name, *words):
        return json.loads(self.callers(run, name, "-f", "json", *words).stdout)

    def test_callers_come_by_time_and_other_timers_stay_out(self):
        text = self.callers(solver(), "halo").stdout
        self.assertIn("halo takes 1.20 s in 401 calls, 16.2 % of the run.", text)
        self.assertRegex(text, r"\nstep ‹ main +400 +1.00 s +83.3 .*\n"
                               r"init ‹ main +1 +200 ms +16.7 .*\n\Z")
        self.assertNotIn("solve", text)

    def test_a_caller_in_several_places_is_one_row_above_its_own_callers(self):
        run = profile(timer("a", 1, timer("fill", 1, timer("wait", 1))),
                      timer("b", 1, timer("fill", 1, timer("wait", 3)), timer("wait", 2)),
                      timer("wait", 4.5))
        self.assertRegex(self.callers(run, "wait").stdout,
                         r"\n\(no timer\) +1 +4.50 s .*\nfill +2 +4.00 s .*\n"
                         r"├─ b +1 +3.00 s .*\n└─ a +1 +1.00 s .*\nb +1 +2.00 s ")
        self.assertEqual([(row["name"], row["callers"])
                          for row in self.data(run, "wait", "--depth", "1")["callers"]],
                         [(None, []), ("fill", []), ("b", [])])

    def test_recursion_counts_every_call_and_no_time_twice(self):
        inner = timer("cycle", 1, timer("down", 1, timer("cycle", 2, calls=4)), calls=2)
        run = profile(timer("solve", 1, timer("cycle", 1, inner)))
        data = self.data(run, "cycle")
        self.assertEqual((data["seconds"], data["calls"], data["recursive_calls"]), (5, 7, 6))
        self.assertEqual([(row["name"], row["seconds"], row["calls"]) for row in data["callers"]],
                         [("solve", 5, 1), ("down", 0, 4), ("cycle", 0, 2)])
        self.assertRegex(self.callers(run, "cycle").stdout, r"\ndown \(recursive\) +4\n")

    def test_figures_are_the_mean_ranks_and_one_that_never_called_counts_as_0(self):
        everywhere = {**timer("io", 2, calls=8, threads=4), "ranks": 4}
        run = profile(timer("plot", 0, everywhere), timer("log", 0, timer("io", 4, calls=2)),
                      meta={"ranks": 4})
        self.assertEqual([(row["name"], row["seconds"], row["calls"])
                          for row in self.data(run, "io")["callers"]],
                         [("plot", 2, 2), ("log", 1, 0.5)])

    def test_small_callers_fold_only_in_the_text(self):
        run = profile(timer("big", 0, estimated(0.1, "x", 997)),
                      *[timer(f"small{i}", 0, timer("x", 1)) for i in range(3)])
        self.assertRegex(self.callers(run, "x", "-t", "1").stdout,
                         r"\nbig +1 +~997 s .*\nOther \(3 callers\) +3 +3.00 s +0.3")
        self.assertIn("small2", self.callers(run, "x", "-t", "0").stdout)
        rows = list(csv.DictReader(io.StringIO(self.callers(run, "x", "-f", "csv").stdout)))
        self.assertEqual([(row["name"], row["seconds"], row["callee_id"]) for row in rows[:3]],
                         [("x", "1000", ""), ("big", "997", "0"), ("small0", "1", "0")])

    def test_a_name_that_is_not_there_gets_a_suggestion(self):
        run = solver(extra=[timer("FabArray::FillBoundary()", 1)])
        for typed, meant in [("slove", "solve"), ("step/halo", "halo"),
                             ("fillboundary", "FabArray::FillBoundary()")]:
            self.assertIn(f"did you mean '{meant}'?", self.callers(run, typed, status=1).stderr)
        self.assertIn("no timer 'zzz'", self.callers(run, "zzz", status=1).stderr)
        self.assertEqual(self.data(run, "FabArray::FillBoundary")["seconds"], 1)

    def test_what_cannot_answer_is_refused(self):
        self.assertIn("no call tree", self.callers(SAMPLE_LOG.read_text(), "x", status=1).stderr)
        for words in ["-o", "x.html"], ["-f", "folded"], ["--filter", "a"], ["--table", "flat"]:
            self.assertIn("--callers", self.callers(solver(), "halo", *words, status=2).stderr)

    def test_names_stay_text(self):
        run = profile(*[timer(name, 1, timer("x", 1)) for name in HOSTILE_NAMES])
        self.assertEqual([row["name"] for row in self.data(run, "x")["callers"]], HOSTILE_NAMES)
        self.assertNotIn("\x1b", self.callers(run, "x").stdout)
        self.assertIn("\n'=cmd|x,", self.callers(run, "x", "-f", "csv").stdout)

    def test_a_real_profiles_callers_add_up_to_its_flat_row(self):
        run = (shared("real-profiles") / "amr-advection-4-ranks.json").read_text()
        for row in json.loads(run)["flat"][::4]:
            callers = self.data(run, row["name"])["callers"]
            self.assertAlmostEqual(sum(one["seconds"] for one in callers), row["inclusive"]["avg"])
            self.assertAlmostEqual(4 * sum(one["calls"] for one in callers), row["calls"])
