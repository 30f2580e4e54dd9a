"""Logs as people cut, paste and save them."""
import csv
import json
import random
import re

from runs import SAMPLE_LOG
from support import HEADER, TINYPROF, Case, shared

LINES = SAMPLE_LOG.read_text().splitlines(keepends=True)
TOTAL, EXCLUSIVE, INCLUSIVE = LINES[6], "".join(LINES[8:16]), "".join(LINES[17:25])
TOP_ROWS = "".join(LINES[8:12] + LINES[17:21])


def figures(profile):
    """All of a profile's rows, whichever table has them."""
    found = set()
    for row in profile["flat"] + [row for region in profile["regions"] for row in region["flat"]]:
        found |= {(row["name"], row["max_calls"], key, *map(row[key].get, ("min", "avg", "max")))
                  for key in ("inclusive", "exclusive") if key in row}
    return found | {(row["name"], row["allocs"], row["peak_bytes"]["max"])
                    for arena in profile["arenas"] for row in arena["flat"]}


class Excerpts(Case):
    def report(self, text, form, *words):
        return self.call(TINYPROF, "report", self.write("job.log", text), "-f", form, *words).stdout

    def profile(self, text):
        return json.loads(self.report(text, "json"))

    def diff(self, before, after, *words, **options):
        return self.call(TINYPROF, "diff", self.write("a.log", before), self.write("b.log", after),
                         *words, **options)

    def test_every_format_says_that_it_is_partial(self):
        marks = {"tree": "Partial:", "amrex": "Partial:", "html": "Partial:", "folded": "(partial)",
                 "json": '"partial":true', "hatchet": '"partial"', "csv": ",true\n"}
        saved = self.report(TOTAL + TOP_ROWS, "json")
        for form, mark in marks.items():
            with self.subTest(form):
                self.assertIn(mark, self.report(TOTAL + TOP_ROWS, form))
                self.assertIn(mark, self.report(saved, form))
                self.assertNotIn(mark, self.report("".join(LINES), form))
        self.report(TOP_ROWS, "pprof", "-o", "out")
        self.assertIn(b"Partial:", (self.folder / "out").read_bytes())

    def test_a_time_that_is_missing_is_not_zero(self):
        rows = csv.DictReader(self.report(TOP_ROWS, "csv").splitlines())
        self.assertEqual([(r["name"], r["inclusive_max"], r["exclusive_max"]) for r in rows],
                         [("main()", "10", ""), ("solve<a, b> 2", "", "8")])
        self.assertEqual(self.report(TOP_ROWS, "folded"),
                         "solve<a, b>\\x202 7000000000\n(partial) 0\n")
        self.assertIn("It has no inclusive times.", self.profile(EXCLUSIVE)["meta"]["note"])
        self.assertIn("It has no exclusive times.", self.profile(INCLUSIVE)["meta"]["note"])
        self.assertNotIn("Incl.", self.report(EXCLUSIVE, "amrex"))
        self.assertNotIn("Excl.", self.report(INCLUSIVE, "amrex", "-t", "90"))

    def test_the_tree_ranks_and_folds_by_the_times_that_it_has(self):
        text = self.report("MPI initialized with 2 MPI processes\n" + EXCLUSIVE, "tree", "-t", "5")
        self.assertRegex(text, r"\n2 ranks")
        self.assertRegex(text, r"calls +excl\S+\nsolve.* 7.00 s\nmain.* 1.75 s\nOther")

    def test_some_rows_of_memory_are_shown_without_sums(self):
        text = self.report("".join(LINES[LINES.index("Cpu Memory Usage:\n"):][:5]), "tree")
        self.assertRegex(text, r"\nCpu Memory\n.*main\(\) +4 +2 +12.0 MiB")

    def test_a_total_that_is_missing_is_not_made_up(self):
        self.assertNotIn("seconds", self.profile(EXCLUSIVE)["meta"])
        text = self.report(EXCLUSIVE, "tree")
        self.assertNotIn(HEADER, text)
        self.assertNotIn("10.0 s", text)
        self.assertIn("about 10 s", " ".join(text.split()))
        self.assertRegex(self.report(EXCLUSIVE, "amrex"), r"solve<a, b> 2 .* 80.00%")

    def test_a_diff_compares_only_what_both_have(self):
        done = self.diff("".join(LINES), TOTAL + TOP_ROWS.replace(" 8  80", " 9  90"), "--json")
        diff = json.loads(done.stdout)
        self.assertEqual({row["name"]: (row["status"], row["after"]["inclusive"],
                                        row["after"]["exclusive"]) for row in diff["timers"]},
                         {"solve<a, b> 2": ("both", None, 9), "main()": ("both", 10, None)})
        self.assertEqual((diff["after"]["partial"], diff["verdict"]["causes"]), (True, []))
        self.assertIn("after: Partial:", done.stderr)
        text = self.diff("".join(LINES), TOTAL + TOP_ROWS).stdout
        self.assertNotRegex(text, "Went|Peak memory|Exclusive time")

    def test_a_verdict_from_an_excerpt_says_that_the_cause_may_be_missing(self):
        slower = TOTAL.replace("9.5 ... 9.75 ... 10", "19 ... 19.5 ... 20")
        self.assertIn("A partial log may lack the timers that explain it.",
                      self.diff("".join(LINES), slower + TOP_ROWS).stdout)
        self.assertNotIn("may lack", self.diff("".join(LINES), TOTAL + TOP_ROWS).stdout)

    def test_without_a_total_there_is_no_verdict_and_no_gate(self):
        slower = EXCLUSIVE.replace("6          7          8", "7          9         11")
        self.assertRegex(self.diff(EXCLUSIVE, slower).stdout,
                         r"^No verdict.*\n +\+2.00 s +\+28.6% +solve<a, b> 2\n")
        done = self.diff(EXCLUSIVE, slower, "--fail-over", "5", status=1)
        self.assertIn("nothing to check", done.stderr)

    def test_the_note_on_several_runs_is_given_once(self):
        log = self.write("job.log", "".join(LINES * 2 + LINES[:4]))
        for form in "tree", "amrex", "csv":
            done = self.call(TINYPROF, "report", log, "-f", form)
            said = " ".join((done.stdout + done.stderr).split())
            self.assertEqual(said.count("holds 3 runs; this is the report of run 2"), 1)
            self.assertIn("it died", said)

    def test_a_region_s_row_of_no_calls_survives_saving(self):
        log = "".join(LINES).replace("2     30", "2      0")
        self.assertEqual(self.report(self.report(log, "json"), "tree"), self.report(log, "tree"))

    def test_a_sum_with_an_excerpt_is_partial(self):
        part = self.write("part.log", TOP_ROWS)
        text = self.call(TINYPROF, "report", "--sum", part, SAMPLE_LOG).stdout
        self.assertTrue(text.startswith("Partial: a job's log"), text)

    def real_logs(self):
        return [log.read_text() for log in sorted(shared("amrex-logs").glob("*.txt"))]

    def test_real_logs_from_a_web_page_or_a_mail_read_the_same(self):
        changes = [lambda text: text.replace("  ", "\xa0 "),
                   lambda text: text.replace(" ", "\u2007"),
                   lambda text: re.sub(" +", " ", text),
                   lambda text: re.sub("  +", "\t", text),
                   lambda text: text.replace(" ... ", " … ").replace("--", "—"),
                   lambda text: "```\n" + re.sub("(?m)^", "> ", text) + "\n```"]
        for text in self.real_logs():
            whole = self.profile(text)
            for number, change in enumerate(changes):
                with self.subTest(number):
                    self.assertEqual(self.profile(change(text)), whole)

    def test_any_lines_of_a_real_log_give_only_its_figures(self):
        chance = random.Random(19)
        for text in self.real_logs():
            lines, whole = text.splitlines(keepends=True), figures(self.profile(text))
            headings = [i for i, line in enumerate(lines) if line.startswith("Name ")]
            for start in headings:
                end = chance.randrange(start + 3, len(lines) + 1)
                with self.subTest(lines[5], start=start, end=end):
                    part = self.profile("".join(lines[start:end]))
                    self.assertTrue(part["meta"]["partial"] and figures(part))
                    self.assertLessEqual(figures(part), whole)
