"""tinyprof report, on saved profiles and logs."""
import copy
import csv
import io
import json
import os
import re
import subprocess

import support
from support import HEADER, ROOT, TINYPROF

FIXTURE = ROOT / "tests/fixtures/profile-v1.json"
MINIMAL = json.loads((ROOT / "tests/fixtures/profile-v1-minimal.json").read_text())
FORMATS = ["tree", "amrex", "json", "csv", "folded", "html", "hatchet"]
HOSTILE = ["</script><b>", "=cmd|x", " +1", 'say "a", b', "a;b", "two\nlines", "\x1b[2J", "ends 12",
           "\u202eright", "世" * 200, ""]


def spread(value):
    return {"min": value, "avg": value, "max": value}


def timer(name, seconds, *children):
    inclusive = seconds + sum(child["inclusive"]["avg"] for child in children)
    return {"name": name, "calls": 1, "inclusive": spread(inclusive), "exclusive": spread(seconds),
            "children": list(children)}


class ReportCase(support.Case):
    def report(self, *words, **options):
        return self.call(TINYPROF, "report", *words, **options)

    def save(self, name, timers=None, **meta):
        profile = copy.deepcopy(MINIMAL)
        profile["meta"].update({"rank": None, **meta})
        if timers:
            profile.update(timers=timers, flat=timers, arenas=[])
        return self.write(name, json.dumps(profile))

    def table(self, *words):
        return list(csv.DictReader(io.StringIO(self.report(*words, "--format", "csv").stdout)))


class Formats(ReportCase):
    def test_the_manual_shows_the_real_report_of_the_fixture(self):
        manual = (ROOT / "docs/report.md").read_text()
        report = self.report(FIXTURE).stdout
        shown = re.findall(r"```report\n(.*?)```", manual, re.S)
        self.assertGreater(len(shown), 3)
        for block in shown:
            self.assertIn(block, report)

    def test_the_format_page_names_every_field(self):
        page = (ROOT / "docs/profile-format.md").read_text()
        profile = json.loads(self.report(FIXTURE, "--format", "json").stdout)
        profile["meta"]["labels"] = profile["params"] = {}
        profile["param_sources"] = list(profile["param_sources"].values())
        for key in set(re.findall(r'"(\w+)":', json.dumps(profile))):
            self.assertTrue(f"`{key}`" in page, key)

    def test_json_output_gives_the_same_reports_from_standard_input(self):
        saved = self.report(FIXTURE, "--format", "json").stdout
        for form in FORMATS:
            self.assertEqual(self.report("-", "--format", form, input=saved).stdout,
                             self.report(FIXTURE, "--format", form).stdout)

    def test_the_output_files_ending_chooses_the_format(self):
        self.assertEqual(self.report(FIXTURE, "-o", "out.csv").stdout, "")
        self.assertTrue(self.read("out.csv").startswith("name,path,"))
        self.report(FIXTURE, "-o", "OUT.CSV")
        self.assertEqual(self.read("OUT.CSV"), self.read("out.csv"))
        self.report(FIXTURE, "-o", "out.txt")
        self.assertTrue(self.read("out.txt").startswith(HEADER))

    def test_every_csv_table_is_rectangular_and_has_the_profiles_figures(self):
        for table, column, value in [("timers", "path", "main/step/solve/smooth"),
                                     ("flat", "region", "init"),
                                     ("memory", "peak_bytes_max", "134217728"),
                                     ("communicators", "bytes", "209715200")]:
            rows = self.table(FIXTURE, "--table", table)
            self.assertIn(value, [row[column] for row in rows])
            self.assertFalse([row for row in rows if None in row or None in row.values()])

    def test_folded_stacks_keep_their_total_at_any_depth(self):
        self.save("p.json", [timer("a", 1, timer("b", 0.5, timer("c", 0.25)), timer("d", 0.125))])
        for options, stacks in [
                ([], "a 1000000000\na;b 500000000\na;b;c 250000000\na;d 125000000\n"),
                (["--depth", "1"], "a 1875000000\n"),
                (["--filter", "b"], "a;b 500000000\na;b;c 250000000\n")]:
            self.assertEqual(self.report("p.json", "-f", "folded", *options).stdout, stacks)

    def test_sort_filter_and_depth_reach_csv_and_json(self):
        self.save("p.json", [timer("z", 1, timer("y", 3), timer("x", 2, timer("w", 2)))])
        for options, names in [([], "zxwy"), (["--sort", "exclusive"], "zyxw"),
                               (["--filter", "W"], "zxw"), (["--depth", "2"], "zxy")]:
            self.assertEqual("".join(row["name"] for row in self.table("p.json", *options)), names)
        part = json.loads(self.report(FIXTURE, "-f", "json", "--filter", "solve").stdout)
        self.assertEqual(list(support.timers(part)), ["main", "main/step", "main/step/solve"])

    def test_the_threshold_is_the_runs_own_unless_one_is_given(self):
        self.save("p.json", [timer("a", 1), timer("b", 0.1), timer("c", 0.1)], print_threshold=20)
        self.assertIn("Other (2 timers)", self.report("p.json").stdout)
        self.assertNotIn("Other", self.report("p.json", "--threshold", "0").stdout)

    def test_figures_that_a_profile_lacks_are_not_shown_as_zero(self):
        files = [self.save(f"{rank}.json", rank=rank, peak_resident_bytes=spread(4096))
                 for rank in (1, 2)]
        self.assertIn("\nLargest process: high-water 4096 B.\n", self.report(*files).stdout)
        tree = self.report(*files, "-t", "0").stdout
        self.assertIn("Process high-water", tree)
        self.assertNotRegex(tree, r"Process resident|Outside arenas| 0 B")
        site = self.table(*files, "--table", "memory")[1]
        self.assertEqual((site["avg_bytes_max"], site["live_bytes_max"]), ("", "0"))

    def test_the_tables_by_name_of_one_thread_are_worked_out_if_they_are_missing(self):
        leaf = {**timer("b", 0.5), "children": None}
        profile = {**MINIMAL, "timers": [timer("a", 1, leaf, timer("REG::r", 0.25, leaf))]}
        del profile["flat"], profile["regions"]
        rows = self.table(self.write("p.json", json.dumps(profile)), "--table", "flat")
        self.assertEqual([(row["region"], row["calls"], row["inclusive_max"])
                          for row in rows if row["name"] == "b"],
                         [("", "2", "1"), ("r", "1", "0.5")])

    def test_hostile_names_stay_text(self):
        self.save("p.json", [timer(name, 0.1) for name in HOSTILE])
        text = {form: self.report("p.json", "-f", form).stdout for form in FORMATS}
        for form in FORMATS:
            self.assertNotRegex(text[form], "[\x00-\x08\x0b-\x1f\u202e]")
        self.assertEqual([row["name"] for row in json.loads(text["json"])["timers"]], HOSTILE)
        self.assertNotIn("</script><b>", text["html"])
        self.assertEqual(len(text["folded"].splitlines()), len(HOSTILE))
        self.assertNotRegex(text["folded"], r";| \d+ \d+\n")
        names = [row["name"] for row in self.table("p.json")]
        self.assertEqual(len(names), len(HOSTILE))
        self.assertLessEqual({"'=cmd|x", "' +1", 'say "a", b', "two\\x0alines"}, set(names))

    def test_a_profile_may_be_indented_and_have_a_byte_order_mark_and_crlf(self):
        text = json.dumps(json.loads(FIXTURE.read_text()), indent=40, sort_keys=True)
        self.write("p.json", "\ufeff\n" + text.replace("\n", "\r\n"))
        self.assertEqual(self.report("p.json").stdout, self.report(FIXTURE).stdout)

    def test_a_log_is_shown_flat_and_says_so_even_after_a_line_of_json(self):
        tables = self.report(FIXTURE, "-f", "amrex", "-t", "0").stdout
        for start in ["", "[0] start\n", '{"level": "info"}\n', "{braces}\n" * 10000]:
            tree = self.report("-", input=start + tables).stdout
            self.assertIn("no call tree", tree)
            self.assertRegex(tree, r"\nRegion init .*\nREG::init ")
            self.assertNotRegex(tree, r" rank |─ residual")

    def test_real_logs_fit_the_width_and_survive_json(self):
        for log in support.shared("amrex-logs").glob("*.txt"):
            tree = self.report(log).stdout
            self.assertLessEqual(max(map(len, tree.splitlines())), 100)
            saved = self.report(log, "-f", "json").stdout
            self.assertEqual(self.report("-", input=saved).stdout, tree)


class Ranks(ReportCase):
    def rank(self, rank, name=None, seconds=2, **meta):
        meta = {"rank": rank, "job_ranks": 4, "run_id": "new", "start_time": 200, **meta}
        return self.save(name or f"p.{rank}.json", [timer("work", 0.25 * (1 + (rank or 0)))],
                         seconds=spread(seconds), **meta)

    def merge(self, *files):
        done = self.report(*files, "--format", "json")
        return json.loads(done.stdout), done.stderr

    def test_files_merge_in_any_order_without_a_word(self):
        profile, messages = self.merge(*[self.rank(rank) for rank in (2, 0, 3, 1)])
        self.assertEqual(messages, "")
        self.assertEqual(profile["meta"]["ranks"], 4)
        self.assertEqual(profile["timers"][0]["inclusive"],
                         {"min": 0.25, "avg": 0.625, "max": 1, "max_rank": 3})

    def test_missing_ranks_are_named(self):
        done = self.report(self.rank(1, job_ranks=9), self.rank(5, job_ranks=9))
        self.assertIn("ranks 0, 2-4, 6-8 are missing", done.stderr)
        self.assertIn("Only 2 of 9 ranks", done.stdout)

    def test_a_rank_from_an_earlier_run_is_named_and_left_out(self):
        files = [self.rank(0), self.rank(1), self.rank(2), self.rank(3, run_id="old", start_time=9)]
        profile, messages = self.merge(*files)
        self.assertIn("p.3.json: rank 3 is stale", messages)
        self.assertEqual(profile["timers"][0]["calls"], 3)

    def test_of_two_runs_that_began_in_one_second_the_one_written_last_counts(self):
        files = [self.rank(0, run_id="old"), self.rank(1)]
        os.utime(self.folder / files[0], (1000, 1000))
        self.assertIn("rank 0 is stale", self.merge(*files)[1])

    def test_a_rank_that_stopped_at_a_checkpoint_is_named_and_kept(self):
        files = [self.rank(rank, ended_by="SIGTERM", complete=False) for rank in (0, 1, 3)]
        profile, messages = self.merge(*files, self.rank(2, seconds=1, ended_by="checkpoint"))
        self.assertIn("rank 2 is stale", messages)
        self.assertEqual(profile["timers"][0]["calls"], 4)

    def test_of_two_files_of_one_rank_the_later_counts(self):
        profile, messages = self.merge(self.rank(0, "early.json", seconds=1), self.rank(0))
        self.assertIn("early.json: rank 0 is a duplicate", messages)
        self.assertEqual(profile["meta"]["seconds"]["max"], 2)

    def test_a_whole_jobs_file_counts_unless_its_ranks_went_on(self):
        ranks = [self.rank(rank, complete=False, ended_by="SIGTERM") for rank in range(4)]
        final = self.rank(None, "final.json", seconds=3, ranks=4)
        flushed = self.rank(None, "flushed.json", seconds=1, ranks=4, complete=False)
        self.assertEqual(self.merge(*ranks, final)[0]["meta"]["seconds"]["max"], 3)
        self.assertEqual(self.merge(*ranks, flushed)[0]["meta"]["seconds"]["max"], 2)

    def test_separate_runs_merge_with_a_warning(self):
        profile, messages = self.merge(self.save("a.json"), self.save("b.json"))
        self.assertIn("separate runs", messages)
        self.assertEqual(profile["timers"][0]["calls"], 2)


class BadInput(ReportCase):
    def test_a_bad_file_is_named_with_its_cause_and_nothing_is_written(self):
        text = FIXTURE.read_text()
        self.write("out", "kept")
        for contents, cause in [("", "empty"), (text[:5000], "cut short"), ("{", "cut short"),
                                ('{"a":' + "[" * 100000, "too deeply nested"),
                                (text.replace('"version":1', '"version":7'), "version 7"),
                                ('{"a": 1}', "not a tinyprof profile"),
                                (b"\x7fELF\0\1", "is not text")]:
            self.write("bad.json", contents)
            for words in (["bad.json"], [FIXTURE, "bad.json", "-o", "out"]):
                done = self.report(*words, status=1)
                self.assertRegex(done.stderr, f"^tinyprof: bad.json.*{cause}")
                self.assertEqual(done.stdout, "")
        self.assertEqual((self.files(), self.read("out")), (["bad.json", "out"], "kept"))

    def test_a_missing_file_and_a_folder_are_named(self):
        self.assertIn("absent: No such file", self.report("absent", status=1).stderr)
        self.assertIn(".: Is a directory", self.report(".", status=1).stderr)

    def test_a_log_does_not_merge(self):
        self.report(FIXTURE, "-f", "amrex", "-o", "log")
        self.assertIn("log: a log covers", self.report(FIXTURE, "log", status=1).stderr)

    def test_wrong_usage_exits_with_2_and_never_overwrites_an_input(self):
        before = self.read(self.save("p.json"))
        for words in ([], ["p.json", "-f", "xml"], ["p.json", "-f", "tree", "--table", "flat"],
                      ["p.json", "-o", "./p.json"]):
            self.report(*words, status=2)
        self.assertEqual(self.read("p.json"), before)

    def test_a_closed_pipe_is_quiet(self):
        reader, writer = os.pipe()
        os.close(reader)
        done = subprocess.run([TINYPROF, "report", FIXTURE], stdout=writer, stderr=subprocess.PIPE)
        os.close(writer)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
