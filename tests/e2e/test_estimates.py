"""Estimated times are marked in every format."""
import csv
import json

from runs import estimated, hot, profile, timer
from support import TINYPROF, Case

HOW = "tiny_profiler.max_overhead=0"


class Reports(Case):
    def report(self, run, *words):
        return self.call(TINYPROF, "report", self.write("run.json", run), *words)

    def test_the_text_marks_estimates_and_what_is_worked_out_from_them(self):
        text = self.report(hot()).stdout
        tree, spots = text.split("\nHot spots ")
        self.assertRegex(spots, r"\nkernel +100000000 +~2.00 s .*\n(\w+ +1 +1.00 s .*\n){2}"
                                r"step +1 +~500 ms")
        self.assertRegex(tree, r"\nmain +1 +4.50 s +1.00 s ")
        self.assertRegex(tree, r"step +1 +3.50 s +~500 ms ")
        self.assertRegex(tree, r"kernel +100000000 +~2.00 s +~2.00 s ")
        self.assertRegex(tree, r"Other \(2 timers\) +1000001 +~2.00 ms +~2.00 ms")
        self.assertIn(f"\n~ Estimated; the largest 95 % bound is 130 ms. {HOW} times", tree)
        self.assertNotIn("*", text)
        self.assertLessEqual(max(map(len, text.splitlines())), 100)

    def test_a_mark_outlasts_the_child_that_causes_it(self):
        for words in ["--depth", "2"], ["--filter", "step"]:
            self.assertRegex(self.report(hot(), *words).stdout, r"step +1 +3.50 s +~500 ms ")
            part = self.report(hot(), *words, "-f", "json").stdout
            self.assertRegex(self.report(part).stdout, r"step +1 +3.50 s +~500 ms ")
        self.assertNotIn("~", self.report(hot(), "--depth", "1").stdout)

    def test_untimed_time_is_an_estimate_beside_one_at_the_top(self):
        self.assertRegex(self.report(profile(estimated(0.1, "f", 1))).stdout, r"\(untimed\) +~0 s")
        self.assertRegex(self.report(hot(), "-t", "0").stdout, r"\(untimed\) +0 s")

    def test_an_exact_run_has_no_mark_in_any_format(self):
        for form in "tree", "amrex", "json", "folded":
            done = self.report(profile(timer("main", 1, timer("f", 1))), "-f", form)
            self.assertNotRegex(done.stdout + done.stderr, "~|stimate|error_seconds")

    def test_json_and_csv_have_the_bounds_and_csv_keeps_its_columns_in_place(self):
        saved = json.loads(self.report(hot(), "-f", "json").stdout)
        step = saved["timers"][0]["children"][0]
        self.assertNotIn("error_seconds", step)
        self.assertAlmostEqual(step["exclusive_error_seconds"], 0.13)
        self.assertEqual(step["children"][0]["error_seconds"], 0.12)
        for table, place in ("timers", 18), ("flat", 15):
            lines = self.report(hot(), "--table", table).stdout.splitlines()
            rows = {row[0]: row[place:place + 2] for row in csv.reader(lines)}
            self.assertEqual([rows[name] for name in ("name", "main", "step", "kernel")],
                             [["error_seconds", "exclusive_error_seconds"], ["", ""], ["", "0.13"],
                              ["0.12", "0.12"]])

    def test_folded_stacks_keep_their_names_and_counts(self):
        done = self.report(hot(), "-f", "folded")
        exact = self.report(hot().replace("error_seconds", "ignored"), "-f", "folded").stdout
        marks = [f"main;step{below};(estimated) 0" for below in ("", ";kernel", ";tiny", ";unseen")]
        self.assertCountEqual(done.stdout.splitlines(), exact.splitlines() + marks)
        self.assertIn("130 ms", done.stderr)
        whole = self.report(hot(), "-f", "folded", "--depth", "2")
        self.assertNotIn("estimate", whole.stdout + whole.stderr)

    def test_amrexs_tables_are_unchanged_and_a_line_follows_them(self):
        text = self.report(hot(), "-f", "amrex").stdout
        exact = self.report(hot().replace("error_seconds", "ignored"), "-f", "amrex").stdout
        self.assertEqual(text, f"{exact}Some times are estimates, within 130 ms (95 %). {HOW} "
                               "times every call.\n")
        self.assertIn("kernel", self.report(text).stdout)

    def test_the_files_of_ranks_merge_to_the_largest_bound_and_cost(self):
        files = [self.write(f"{rank}.json", profile(
            estimated(error, "f", 1),
            meta={"rank": rank, "job_ranks": 2, "profiler_seconds": cost}))
            for rank, (error, cost) in enumerate([(0, 0.25), (0.1, 0.125)])]
        text = self.call(TINYPROF, "report", *files).stdout
        self.assertRegex(text, r"\nf +1( +~1.00 s){2} +1.00 +~1.00 s")
        self.assertIn("bound is 100 ms", text)
        self.assertIn("own cost: about 250 ms a thread, 25.0 % of the run.\n", text)


class Diffs(Case):
    def diff(self, before, after, *words, status=0):
        return self.call(TINYPROF, "diff", self.write("a", before), self.write("b", after), *words,
                         status=status).stdout

    def test_a_change_within_the_bounds_is_no_regression_and_ranks_last(self):
        for words in [], ["--by-name"]:
            text = self.diff(hot(), hot(2.23, 1.01), "--fail-over", "10", *words)
            self.assertRegex(text, r"\nExclusive time.*\n\S*exact +1.00 s .*\n(.+\n)*"
                                   r"\S*kernel +~2.00 s +~2.23 s +~\+230 ms +in bounds")
            self.assertRegex(text, r"kernel +~20.0 ns +~22.3 ns +in bounds")
            self.assertIn("~ Estimated; the largest 95 % bound is 130 ms.", text)
            self.assertIn("Passed", text)
        self.assertIn("Change  ~+230 ms (in bounds)",
                      self.diff(hot(), hot(2.23), "--subtree", "kernel"))

    def test_only_growth_beyond_the_bounds_counts_against_the_limit(self):
        words = "--subtree", "kernel", "--fail-over", "10"
        self.assertIn("Passed", self.diff(hot(), hot(2.43), *words))
        self.assertIn("Failed", self.diff(hot(), hot(2.45), *words, status=1))
        self.assertIn("Passed", self.diff(hot(steps=1), hot(4.75, steps=2), *words))
        self.assertIn("Failed", self.diff(hot(steps=1), hot(4.77, steps=2), *words, status=1))

    def test_json_has_the_bounds(self):
        data = json.loads(self.diff(hot(), hot(2.2), "--json"))
        rows = {row["name"]: row for row in data["timers"]}
        self.assertEqual(rows["kernel"]["after"]["error_seconds"], 0.12)
        self.assertEqual({name: ("within_bounds" in row, "exclusive_within_bounds" in row)
                          for name, row in rows.items() if name in ("kernel", "step", "exact")},
                         {"kernel": (True, True), "step": (False, True), "exact": (False, False)})
        self.assertNotIn("within_bounds", json.loads(
            self.diff(hot(), hot(2.3), "--json", "--subtree", "kernel"))["total"])
