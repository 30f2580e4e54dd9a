"""AMReX's logs, through the command."""
import json
import re
import resource
import subprocess

from runs import SAMPLE_LOG
from support import HEADER, TINYPROF, Case, shared

ROW = re.compile(r"(.*?) +(\d+ +\S+ +\S+ +\S+) +([\d.]+)%")


def tables(text):
    """The last report's lines, as words, and its per cents. Rules go, and so does Nfree: their
    widths depend on names that a log has folded away, and that column on AMReX's version."""
    lines, shares, has_frees = [], [], False
    for line in text[text.rindex(HEADER):].splitlines():
        if row := ROW.fullmatch(line):
            lines.append([row[1], *row[2].split()])
            shares.append(float(row[3]))
        elif line.startswith("Name "):
            has_frees = "Nfree" in line
            lines.append(line.replace("Nfree", "").split())
        elif row := re.fullmatch(r"(.*? \d+)" + r" +\d+" * has_frees + r"((?: +\d+ +\w*B)+)", line):
            lines.append((row[1] + row[2]).split())
        elif re.search(f"{HEADER}|REGION|Usage:", line):
            lines.append(line.split())
    return lines, shares


class Logs(Case):
    def report(self, log, form, **options):
        return self.call(TINYPROF, "report", log, "--format", form, **options)

    def assert_reproduced(self, log):
        done = self.report(log, "amrex")
        (lines, shares), (expected, old_shares) = tables(done.stdout), tables(log.read_text())
        self.assertEqual((lines, done.stderr), (expected, ""))
        for share, old in zip(shares, old_shares):
            self.assertAlmostEqual(share, old, delta=0.1)  # from times of four digits

    def test_the_sample_is_reproduced_directly_and_through_a_saved_profile(self):
        self.assert_reproduced(SAMPLE_LOG)
        saved = self.write("saved.json", self.report(SAMPLE_LOG, "json").stdout)
        self.assertEqual(self.report(saved, "amrex").stdout,
                         self.report(SAMPLE_LOG, "amrex").stdout)

    def test_real_logs_are_reproduced(self):
        logs = sorted(shared("amrex-logs").glob("*.txt"))
        self.assertTrue(logs)
        for log in logs:
            with self.subTest(log.name):
                self.assert_reproduced(log)

    def test_real_logs_give_their_ranks(self):
        for log in shared("amrex-logs").glob("*.txt"):
            meta = json.loads(self.report(log, "json").stdout)["meta"]
            if "ranks" not in meta["labels"]:
                self.assertIn(f"-{meta['ranks']}rank", log.name)

    def test_a_reservation_is_told_from_use(self):
        log = shared("amrex-logs") / "warpx-25.10-1rank-gpu-region.txt"
        self.assertIn("is what AMReX reserved at start-up", self.report(log, "tree").stdout)
        device = json.loads(self.report(log, "json").stdout)["arenas"][0]
        self.assertEqual((device["reserved_bytes"], device["peak_bytes"]["max"]),
                         (96 << 30, 85 << 20))

    def test_the_tree_says_that_a_log_is_flat(self):
        self.assertIn("no call tree", self.report(SAMPLE_LOG, "tree").stdout)

    def test_a_log_that_is_cut_before_its_first_row_writes_nothing(self):
        text = SAMPLE_LOG.read_text()
        done = self.call(TINYPROF, "report", self.write("cut.log", text[:text.index("80.00%")]),
                         "-o", "out", status=1)
        self.assertIn("cut.log:7: the report is cut short", done.stderr)
        self.assertEqual(self.files(), ["cut.log"])

    def test_a_pipe_far_larger_than_the_memory_limit_is_read(self):
        limit = 64 << 20
        script = 'yes "STEP 1 ends" | head -c 100000000; head -c 100000000 /dev/zero; cat "$0"'
        with subprocess.Popen(["sh", "-c", script, SAMPLE_LOG], stdout=subprocess.PIPE) as source:
            done = self.report("-", "amrex", stdin=source.stdout, preexec_fn=lambda: (
                resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))))
        self.assertEqual(done.stdout, self.report(SAMPLE_LOG, "amrex").stdout)
