"""tiny_profiler.file_per_node: the ranks of a node share a file, and the command reads it."""
import json
import os
import re
import signal
import socket

from mpi_support import MpiCase, program
from support import TINYPROF, Case, build, timers

SETTINGS = ["tiny_profiler.profile_file=p.json", "tiny_profiler.file_per_node=true"]
OFTEN = "tiny_profiler.checkpoint_seconds=0.05"
NODE_FILE = f"p.host-{socket.gethostname()}.json"


def script(steps, *words):
    return [program("mpi_script.c"), *SETTINGS, *words, "--", "MPI_Init", "initialize",
            *steps.split()]


class Reader(Case):
    def merged(self, *names, **options):
        done = self.call(TINYPROF, "report", "-f", "json", *(names or [NODE_FILE]), **options)
        return json.loads(done.stdout or '{"meta": {"ranks": 0}}'), done.stderr


class Jobs(Reader, MpiCase):
    def has_ranks(self, count):
        return self.merged(status=None)[0]["meta"]["ranks"] == count

    def test_checkpoints_share_a_file_which_the_end_removes(self):
        job = self.start(3, *script("await=go finalize MPI_Finalize", OFTEN))
        self.wait_until(lambda: self.has_ranks(3))
        self.assertEqual(self.files(), ["log", NODE_FILE])
        self.write("go", "")
        self.assertEqual(job.wait(60), 0)
        self.assertEqual(self.files(), ["go", "log", "p.json"])

    def test_a_rank_saves_its_death_beside_those_of_stopped_ranks(self):
        self.start(3, *script("begin=stuck barrier pid await=never", OFTEN))
        self.wait_until(lambda: self.read("log").count(" pid ") == 3 and self.has_ranks(3))
        pids = [int(pid) for _, pid in sorted(re.findall(r"rank (\d) pid (\d+)", self.read("log")))]
        for pid, number in zip(pids, [signal.SIGSTOP, signal.SIGSTOP, signal.SIGSEGV]):
            os.kill(pid, number)
        self.wait_until(lambda: self.merged()[0]["meta"]["ended_by"] == "SIGSEGV")
        self.assertEqual(self.merged()[0]["meta"]["ranks"], 3)


class Files(Reader):
    """Ranks that a launcher's variables name, and that cannot talk."""

    def rank(self, rank, *words, ranks=3, job="1"):
        return self.call(build("settings_app.c"), *SETTINGS, *words,
                         env={"PMI_RANK": str(rank), "PMI_SIZE": str(ranks), "PMI_JOBID": job})

    def two_nodes(self):
        self.rank(2)
        (self.folder / NODE_FILE).rename(self.folder / "p.host-far.json")
        self.rank(0)
        self.rank(1)
        return NODE_FILE, "p.host-far.json"

    def test_nodes_merge_as_their_ranks_own_files_would(self):
        shared, warnings = self.merged(*self.two_nodes())
        for rank in range(3):
            self.rank(rank, "tiny_profiler.file_per_node=false")
        apart, _ = self.merged("p.0.json", "p.1.json", "p.2.json")
        self.assertEqual((shared["meta"]["ranks"], warnings), (3, ""))
        self.assertEqual(*[{path: timer["calls"] for path, timer in timers(profile).items()}
                           for profile in (shared, apart)])

    def test_it_is_read_from_a_pipe_and_by_any_reader_of_json(self):
        self.two_nodes()
        text = self.read(NODE_FILE)
        self.assertEqual(self.merged("-", input=text)[0]["meta"]["ranks"], 2)
        ranks = []
        while text := text.lstrip():
            value, end = json.JSONDecoder().raw_decode(text)
            ranks += [value["meta"]["rank"]] if "meta" in value else []
            text = text[end:]
        self.assertEqual(ranks, [0, 1])

    def test_diff_takes_a_nodes_file_or_a_pattern_for_all(self):
        self.two_nodes()
        done = self.call(TINYPROF, "diff", NODE_FILE, "p.*.json")
        self.assertEqual(done.stderr.count("rank 2 is missing"), 1)
        self.assertIn("ranks differ: 2 of 3 before, 3 after", done.stdout)

    def test_a_later_job_takes_the_slots_over_and_names_those_that_are_left(self):
        for job in "12":
            for rank in range(3):
                self.rank(rank, job=job)
        size = len(self.read(NODE_FILE))
        for rank in range(2):
            self.rank(rank, ranks=2, job="3")
        profile, warnings = self.merged()
        self.assertEqual((profile["meta"]["ranks"], len(self.read(NODE_FILE))), (2, size))
        self.assertIn("rank 2 is stale", warnings)

    def test_damage_costs_only_the_rank_or_the_node_that_has_it(self):
        names = self.two_nodes()
        text = self.read(NODE_FILE)
        for damaged, ranks, cause in [
                (text.replace('"timers"', '"timerz"', 1), 2, "profile of rank 0 is damaged"),
                (text[:-100], 2, "rank 1 is missing"),
                (text.replace("\n", "\r\n"), 1, "its line ends were changed"),
                (text[:500], 1, "no whole profile"), ("", 1, "no whole profile")]:
            self.write(NODE_FILE, damaged)
            profile, warnings = self.merged(*names)
            self.assertEqual(profile["meta"]["ranks"], ranks)
            self.assertIn(cause, warnings)
        self.assertIn("no whole profile", self.merged(status=1)[1])

    def test_a_name_for_each_rank_wins_and_is_answered(self):
        done = self.rank(0, "tiny_profiler.profile_file=r%r.json")
        self.assertEqual(self.files(), ["r0.json"])
        self.assertIn("file_per_node has no effect", done.stderr)
