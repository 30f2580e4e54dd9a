"""Who sends to whom, and the sizes of each operation. test_mpi_bytes.py checks their totals after
every call that it knows, from C and from Fortran."""
import json

from mpi_support import MpiCase, program
from support import TINYPROF


def links(traffic):
    return {(one["from"], one["to"]): (one["messages"], one["bytes"]) for one in traffic["links"]}


def sizes(traffic):
    return {(one["operation"][len("MPI_"):], one["least_bytes"]): (one["count"], one["bytes"])
            for one in traffic["sizes"]}


class Peers(MpiCase):
    def play(self, scene, ranks, settings="tiny_profiler.profile_file=p.json"):
        self.done = self.job(ranks, program("mpi_peers.c", "-pthread", "-Wno-stringop-overflow"),
                             scene, env={"TINYPROF_PARAMS": settings})

    def traffic(self, scene, ranks):
        self.play(scene, ranks)
        return self.load("p.json")["traffic"]

    def test_each_kind_of_send_counts_once_at_its_receivers_rank_in_the_job(self):
        traffic = self.traffic("kinds", 3)
        self.assertEqual(traffic["block_ranks"], 1)
        self.assertEqual(links(traffic), {pair: (6, 1 + 2 + 4 + 0 + 2 * 8)
                                          for pair in [(0, 2), (1, 0), (2, 1)]})
        self.assertEqual(sizes(traffic), {
            ("Sendrecv", 1): (6, 6), ("Sendrecv_replace", 2): (6, 12), ("Issend", 4): (3, 12),
            ("Irecv", 4): (3, 12), ("Send", 0): (3, 0), ("Bcast", 512): (3, 3000),
            ("Startall", 8): (12, 96)})

    def test_every_communicators_ranks_become_those_of_the_job(self):
        expected = {}
        for rank in range(4):
            for to, size in [(rank + 1, 1), (rank, 2), (rank + 2, 4), (3 - rank, 8),
                             (rank - 1, 16)]:
                messages, total = expected.get((rank, to % 4), (0, 0))
                expected[rank, to % 4] = (messages + 1, total + size)
        self.assertEqual(links(self.traffic("communicators", 4)), expected)

    def test_pauses_and_resets_leave_messages_out(self):
        traffic = self.traffic("pauses", 2)
        self.assertEqual(links(traffic), {(0, 1): (2, 10), (1, 0): (2, 10)})
        self.assertEqual(sizes(traffic), {("Sendrecv", 2): (4, 8), ("Startall", 8): (4, 32)})

    def test_a_second_run_starts_from_nothing(self):
        self.assertEqual(links(self.traffic("again", 2)), {(0, 1): (1, 100), (1, 0): (1, 101)})

    def test_threads_lose_no_message(self):
        self.assertEqual(links(self.traffic("threads", 1)), {(0, 0): (6000, 18000)})

    def test_a_job_of_some_ranks_has_its_own_numbers_and_an_outside(self):
        """The job's ranks 0, 1 and 2 are the world's 3, 2 and 1."""
        traffic = self.traffic("part", 4)
        self.assertEqual(links(traffic), {(2, 1): (1, 101), (1, 0): (1, 102)})
        self.assertEqual((traffic["outside_messages"], traffic["outside_bytes"]), (1, 103))

    def test_the_ranks_own_files_merge_into_the_same(self):
        self.play("ring", 3, "tiny_profiler.profile_file=p%r.json")
        self.assertEqual(links(self.load("p1.json")["traffic"]), {(1, 2): (1, 101)})
        merged = self.call(TINYPROF, "report", "-f", "json", "p0.json", "p1.json", "p2.json")
        self.assertEqual(json.loads(merged.stdout)["traffic"], self.traffic("ring", 3))

    def test_a_monitor_that_is_off_saves_none(self):
        self.play("ring", 2, "tiny_profiler.profile_file=p.json tiny_profiler.comm.enabled=false")
        self.assertNotIn("traffic", self.load("p.json"))
