"""How the command tells a profile from a log, in a file or a pipe, and in which encodings."""
import gzip
import resource
import subprocess

from runs import SAMPLE_LOG
from support import ROOT, TINYPROF, Case

PROFILE = ROOT / "tests/fixtures/profile-v1.json"
# Longer than a block of the reader, so that the log's turn starts well behind the profile's.
LONG_JSON = '{"steps": [' + "1,\n" * 100000


class Input(Case):
    def piped(self, data, **options):
        with subprocess.Popen(["cat", self.write("data", data)], stdout=subprocess.PIPE,
                              cwd=self.folder) as source:
            return self.call(TINYPROF, "report", "-", "-f", "csv", stdin=source.stdout, **options)

    def test_a_byte_order_mark_names_the_encoding(self):
        for path in PROFILE, SAMPLE_LOG:
            expected = self.piped(path.read_bytes()).stdout
            for encoding in "utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be":
                with self.subTest(path=path.name, encoding=encoding):
                    text = "\ufeff" + " \r\n" * 1000 + path.read_text() + "\n" * 100000
                    self.assertEqual(self.piped(text.encode(encoding)).stdout, expected)

    def test_a_log_may_start_like_json(self):
        log = SAMPLE_LOG.read_text()
        log = log[log.index("TinyProfiler"):]
        expected = self.piped(log).stdout
        for start in "{0} ", '{"job": 7}\n', '{"format": "tinyprof-profile"}\n', "[1]\n", LONG_JSON:
            with self.subTest(start[:20]):
                self.assertEqual(self.piped(start + "\n" + log).stdout, expected)

    def test_what_cannot_be_read_gets_its_own_cause(self):
        profile, log = PROFILE.read_text(), SAMPLE_LOG.read_text()
        for data, message in [
                ("", ": the file is empty"),
                ("[1]", ": not a tinyprof profile, nor a log"),
                (gzip.compress(log.encode()), ": the file is compressed; pipe it through zcat"),
                ('```json\n{"format": "tinyprof-profile"}', ":1: other text stands before"),
                ("\n\n" + LONG_JSON + "oops]}\n", ":100003: not valid JSON"),
                ('{"job": 7}\n' + log[:log.index("80.00%")], ":8: the report is cut short"),
                ('{"job": 7}\nAMReX (24.01) initialized\n', ": this AMReX log has no TinyProfiler"),
                ("{\n\n" + "\0" * 100, ":3: a NUL byte"),
                (profile.encode("utf-16-le"), ":1: a NUL byte.*UTF-16 without a byte-order mark"),
                (log.encode("utf-16-be"), ":1: a NUL byte.*UTF-16 without a byte-order mark"),
                ("a\nb".encode("utf-16") + b"x", ":2: the file is in UTF-16, but damaged")]:
            with self.subTest(message):
                self.assertRegex(self.piped(data, status=1).stderr, "standard input" + message)

    def endless(self, start, limit, **options):
        """Reads `start`, 150 MB of other lines and the sample log, with `limit` MiB of memory."""
        script = 'printf "$1"; yes \'{"step": 1, "note": "a line"}\' | head -c 150000000; cat "$0"'
        with subprocess.Popen(["sh", "-c", script, SAMPLE_LOG, start],
                              stdout=subprocess.PIPE) as source:
            return self.call(TINYPROF, "report", "-", stdin=source.stdout, preexec_fn=lambda: (
                resource.setrlimit(resource.RLIMIT_DATA, (limit << 20, limit << 20))), **options)

    def test_a_log_that_starts_like_json_is_read_in_bounded_memory(self):
        self.assertIn("solve<a, b> 2", self.endless("", 64).stdout)

    def test_utf16_past_the_limit_is_refused_with_the_way_out(self):
        self.assertIn("pipe it through iconv -f UTF-16",
                      self.endless(r"\377\376", 512, status=1).stderr)
