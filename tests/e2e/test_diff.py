"""tinyprof diff."""
import json

from runs import HOSTILE_NAMES, SAMPLE_LOG, arena, hostile, profile, solver, spread, timer
from support import TINYPROF, Case


class DiffCase(Case):
    def diff(self, before, after, *words, **options):
        return self.call(TINYPROF, "diff", self.write("a", before), self.write("b", after), *words,
                         **options)

    def data(self, before, after, *words, **options):
        data = json.loads(self.diff(before, after, "--json", *words, **options).stdout)
        data["timers"] = {"/".join(row["path"]): row for row in data["timers"]}
        return data

    def failures(self, before, after, *words):
        data = self.data(before, after, *words, status=1)
        return {path for path, row in data["timers"].items() if row["fails"]}


class Figures(DiffCase):
    def test_the_largest_change_comes_first_with_time_per_call_and_step(self):
        text = self.diff(solver(), solver(solve=0.08, init=0.5)).stdout
        self.assertIn("Change  +2.50 s (+33.8%)", text)
        self.assertRegex(text, r"\nExclusive time .*\nmain/step/solve +5.00 s +8.00 s +\+3.00 s +"
                               r"\+60.0% .*\nmain/init +1.00 s +500 ms +-500 ms +-50.0%")
        self.assertRegex(text, r"\nmain/step/solve( +50.0 ms +80.0 ms +\+60.0%){2}\n")

    def test_long_paths_that_end_alike_are_told_apart_and_stay_on_one_line(self):
        def run(seconds):
            def copy(own):
                return timer("FabArray::ParallelCopy_finish()", 0, timer("MPI_Waitall", own))
            return profile(timer("main", 0, timer("regrid", 0, copy(seconds)),
                                 timer("step", 0, timer("reflux", 0, copy(2 * seconds)),
                                       timer("n" * 70, seconds / 2))))
        self.assertRegex(self.diff(run(1), run(2)).stdout,
                         r"\nExclusive time .*\n\[5\] reflux/\.\.\./MPI_Waitall +2.00 s .*\n"
                         r"\[4\] regrid/\.\.\./MPI_Waitall +1.00 s .*\n\S+…n+ +500 ms ")

    def test_time_is_the_slowest_threads_and_time_per_call_is_the_mean(self):
        busy = {**timer("work", 2, calls=8, threads=4), "inclusive": spread(2, 3)}
        after = self.data(profile(busy), profile(busy))["timers"]["work"]["after"]
        self.assertEqual((after["inclusive"], after["per_call"], after["per_step"]), (3, 1, None))

    def test_calls_and_timers_that_appeared_or_went(self):
        text = self.diff(solver(extra=[timer("old", 1)]),
                         solver(steps=150, extra=[timer("new", 2)])).stdout
        self.assertRegex(text, r"\nCalls .*\nmain/step/halo +400 +600 +\+200 +\+50.0%")
        self.assertRegex(text, r"\nAppeared .*\nmain/step/new +1 +2.00 s")
        self.assertRegex(text, r"\nWent .*\nmain/step/old +1 +1.00 s")

    def test_peak_memory_is_ranked_by_arena_and_site(self):
        runs = [solver(arenas=[arena("field", {"main/init": 100, "main/step/solve": size})],
                       meta={"peak_resident_bytes": spread(9000 + size / 2)})
                for size in (1000, 3000)]
        self.assertEqual(
            [list(row.values()) for row in self.data(*runs)["memory"]],
            [["field", [], 1100, 3100], ["field", ["main", "step", "solve"], 1000, 3000],
             [None, [], 9500, 10500], ["field", ["main", "init"], 100, 100]])
        self.assertRegex(self.diff(*runs).stdout, r"field: main/step/solve +1000 B +3000 B")

    def test_only_parameters_and_labels_that_differ_are_listed(self):
        text = self.diff(
            solver(params={"same": ["1"], "n": ["8", "8"], "old": ["x"]}),
            solver(params={"same": ["1"], "n": ["8 8"]}, meta={"labels": {"git": "f00"}})).stdout
        self.assertIn('differ\nn: 8 8 -> "8 8"\nold: x -> (not set)\n\n', text)
        self.assertIn("git: (not set) -> f00", text)

    def test_runs_that_are_hard_to_compare_get_warnings(self):
        other = solver(meta={"ranks": 2, "threads": 8, "complete": False, "ended_by": "SIGTERM"})
        runs = solver(), other
        for output in self.diff(*runs).stdout, self.diff(*runs, "--json").stderr:
            self.assertIn("ranks differ: 1 before, 2 after", output)
            self.assertIn("threads per rank differ: 1 before, 4 after", output)
            self.assertIn("complete before, incomplete (ended by SIGTERM) after", output)
        self.assertEqual(self.data(solver(), solver())["warnings"], [])

    def test_top_limits_a_ranking_and_says_so(self):
        runs = [profile(*[timer(f"t{i}", scale * i) for i in range(1, 31)]) for scale in (1, 2)]
        self.assertIn("... and 10 more", self.diff(*runs).stdout)
        self.assertIn("\nt1 ", self.diff(*runs, "--top", "0").stdout)

    def test_the_ending_of_the_output_file_chooses_the_format(self):
        for name, start in ("out.json", "{"), ("out.html", "<!DOCTYPE"), ("out", "About as fast"):
            self.diff(solver(), solver(), "-o", name)
            self.assertTrue(self.read(name).startswith(start))

    def test_names_stay_text(self):
        self.assertEqual(set(self.data(hostile(1), hostile(2))["timers"]), set(HOSTILE_NAMES))
        text = self.diff(hostile(1), hostile(2), "--fail-over", "1", status=1).stdout
        self.assertNotRegex(text, "\x1b|\u202e|\nbreak")
        self.assertIn("line\\x0abreak", text)


class Subtrees(DiffCase):
    def test_a_subtree_is_named_by_its_path_or_the_end_of_it(self):
        for name in "main/step", "step":
            data = self.data(solver(), solver(init=9), "--subtree", name, "--fail-over", "1")
            self.assertEqual(set(data["timers"]), {"step", "step/solve", "step/halo"})
            self.assertAlmostEqual(data["total"]["after"]["inclusive"], 6.1)

    def test_a_name_may_hold_a_slash(self):
        run = profile(timer("main", 1, timer("I/O", 2)))
        self.assertEqual(list(self.data(run, run, "--subtree", "main/I/O")["timers"]), ["I/O"])

    def test_a_missing_or_ambiguous_subtree_is_an_error(self):
        for name, message in [("slove", "a has no timer 'slove'; did you mean 'main/step/solve'?"),
                              ("halo", "'main/init/halo' or 'main/step/halo'")]:
            done = self.diff(solver(), solver(), "--subtree", name, status=1)
            self.assertIn(message, done.stderr)


class Gate(DiffCase):
    def test_it_fails_over_the_limit_and_not_at_it(self):
        self.assertIn("Passed", self.diff(solver(), solver(0.055), "--fail-over", "10").stdout)
        self.assertEqual(self.failures(solver(), solver(solve=0.056), "--fail-over", "10"),
                         {"main/step/solve"})

    def test_a_tiny_timer_cannot_fail_unless_the_floor_is_lowered(self):
        runs = [solver(extra=[timer("tiny", seconds)]) for seconds in (1e-6, 1e-3)]
        self.diff(*runs, "--fail-over", "5")
        self.assertEqual(self.failures(*runs, "--fail-over", "5", "--floor", "0"),
                         {"main/step/tiny"})

    def test_a_longer_or_shorter_run_passes_unless_its_steps_are_slower(self):
        for steps in 25, 400:
            self.diff(solver(), solver(steps=steps), "--fail-over", "5")
            self.assertEqual(self.failures(solver(), solver(0.06, steps), "--fail-over", "10"),
                             {"main/step", "main/step/solve"})
        self.diff(solver(), solver(steps=400), "--fail-over", "5", "--totals", status=1)

    def test_a_new_timer_fails_through_the_total(self):
        before = profile(timer("a", 1))
        text = self.diff(before, profile(timer("a", 1), timer("new", 1)), "--fail-over", "50",
                         status=1).stdout
        self.assertRegex(text, r"Over the limit .*\nwhole run +1.00 s +2.00 s")


class Logs(DiffCase):
    def test_a_log_is_compared_with_a_profile_by_name(self):
        run = profile(timer("main()", 1, timer("x", 1, timer("solve<a, b> 2", 9)),
                            timer("solve<a, b> 2", 7.5)), params={"n": ["1"]})
        data = self.data(SAMPLE_LOG.read_text(), run)
        self.assertEqual((data["by"], data["params"]), ("name", None))
        self.assertEqual(data["timers"]["solve<a, b> 2"]["percent"], 100)
        self.assertNotIn("Other", data["timers"])
        self.assertTrue(data["timers"]["x"]["maybe_in_other"])
        self.assertNotIn("maybe_in_other", data["timers"]["REG::step"])

    def test_two_logs_compare_in_a_region_and_one_may_come_from_a_pipe(self):
        slower = SAMPLE_LOG.read_text().replace("8.25", "9.25").replace("4 OMP", "2 OMP")
        done = self.call(TINYPROF, "diff", SAMPLE_LOG, "-", "--subtree", "step", "--fail-over=10",
                         input=slower, status=1)
        self.assertRegex(done.stdout, r"Over the limit .*\nsolve<a, b> 2 +8.25 s +9.25 s")
        self.assertIn("threads per rank differ: 4 before, 2 after", done.stdout)
        self.assertNotIn("main()", done.stdout)


class BadInput(DiffCase):
    def test_a_bad_side_is_named_and_the_old_output_stays(self):
        self.write("out", "old")
        for text in "", "hello", solver()[:200], solver().replace('"version": 1', '"version": 2'):
            done = self.diff(solver(), text, "-o", "out", status=1)
            self.assertRegex(done.stderr, r"^tinyprof: b\b")
            self.assertEqual((self.read("out"), self.files()), ("old", ["a", "b", "out"]))

    def test_it_never_overwrites_an_input(self):
        self.assertIn("would be lost", self.diff(solver(), solver(), "-o", "./a", status=2).stderr)
        with open(self.folder / "a") as file:
            self.call(TINYPROF, "diff", "-", "b", "-o", "a", stdin=file, status=2)
        self.assertEqual(self.read("a"), solver())

    def test_it_takes_two_files(self):
        for words in [], ["a"], ["a", "b", "c"], ["-", "-"]:
            self.call(TINYPROF, "diff", *words, status=2)


class Peaks(Case):
    def test_bytes_are_whole_numbers_and_a_peak_that_one_run_lacks_is_no_change(self):
        known = arena("field", {"main": 4096})
        self.write("a.json", solver(arenas=[known]))
        self.write("b.json", solver(arenas=[{**known, "peak_bytes": None}]))
        self.assertNotIn("Peak memory", self.call(TINYPROF, "diff", "a.json", "b.json").stdout)
        self.assertRegex(self.call(TINYPROF, "diff", "a.json", "b.json", "--json").stdout,
                         r'"before": ?4096,')
