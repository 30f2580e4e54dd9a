"""Imbalance, efficiency and findings of a job, for runs whose true story is known."""
import json
import os
import re
import signal
import socket

from mpi_support import MpiCase, program
from support import TINYPROF, timers

SAVE = "TINYPROF_PARAMS=tiny_profiler.profile_file=p.json"


def findings(profile):
    """Ranks that spin in MPI may truly outnumber this machine's CPUs."""
    return [one for one in profile.get("findings", []) if one["kind"] != "oversubscribed"]


class Stories(MpiCase):
    def tell(self, *words):
        done = self.job(2, "env", SAVE, program("stories.c", "-DWITH_MPI"), *words)
        return done.stdout, self.load("p.json")

    def check_straggler(self, profile):
        self.assertGreater(timers(profile)["step/push"]["imbalance"], 1.8)
        self.assertLess(timers(profile)["step"]["imbalance"], 1.2)
        self.assertLess(profile["efficiency"]["load_balance"], 0.65)
        finding = findings(profile)[0]
        self.assertEqual((finding["kind"], finding["path"]), ("imbalance", ["step", "push"]))
        return finding

    def test_a_straggler_that_moves_is_found_with_steps_and_without(self):
        for ending, steps in ("", 12), ("unmarked", 0):
            report, profile = self.tell("moving", ending)
            self.assertNotIn("rank", self.check_straggler(profile))
            self.assertEqual(profile["meta"]["steps"], steps)
            self.assertRegex(report, r"Parallel efficiency \d+ % = load balance \d+ % x "
                                     r"communication \d+ %\.\n\n1\. .* lost to imbalance")

    def test_a_straggler_that_stays_is_named_with_its_host(self):
        finding = self.check_straggler(self.tell("fixed")[1])
        self.assertEqual(finding["rank"], 1)
        self.assertIn(f"Rank 1 ({socket.gethostname()}) is always", finding["text"])

    def test_large_messages_are_communication(self):
        """Unless this machine is so busy that the ranks mostly waited for a CPU."""
        profile = self.tell("talking")[1]
        self.assertLess(profile["efficiency"]["communication"], 0.5)
        queued = sum(one.get("queued_seconds", {"avg": 0})["avg"] for one in profile["series"])
        found = [one["path"] for one in findings(profile) if one["kind"] == "communication"]
        if found or queued < profile["meta"]["seconds"]["max"] / 2:
            self.assertEqual(found, [["step", "halo", "MPI_Sendrecv"]])

    def test_a_healthy_job_has_no_finding(self):
        self.assertEqual(findings(self.tell("healthy")[1]), [])

    def test_the_files_of_a_killed_job_give_the_finding(self):
        job = self.start(2, "env", f"{SAVE} tiny_profiler.checkpoint_seconds=0.2",
                         program("stories.c", "-DWITH_MPI"), "moving", "hang")
        names = ["p.0.json", "p.1.json"]
        self.wait_until(lambda: all(name in self.files() and self.load(name)["meta"]["steps"] == 12
                                    for name in names) and self.read("log").count("hanging") == 2)
        for process in re.findall(r"hanging (\d+)", self.read("log"))[:1]:
            os.kill(int(process), signal.SIGKILL)
        job.wait(60)
        merged = json.loads(self.call(TINYPROF, "report", *names, "--format", "json").stdout)
        self.assertGreater(timers(merged)["step/push"]["imbalance"], 1.8)
        self.assertEqual(findings(merged)[0]["path"], ["step", "push"])
