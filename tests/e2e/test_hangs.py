"""Hangs without MPI: stuck threads, and commands that know nothing of us."""
import json
import signal

from hang_support import SAVE, HangCase, hangs
from support import TINYPROF, build

QUICK = "hang_seconds=0.2"
STUCK = (r"The program is stuck, in round/table on thread \d\. "
         r"Its threads: 2 in round/barrier, 1 in round/table\.")


class Threads(HangCase):
    def test_the_odd_thread_is_named_and_the_run_may_go_on(self):
        self.begin([build("stuck_threads.c", "-DTIMED")], QUICK, SAVE)
        said = self.await_verdict(STUCK)
        [found] = self.standing("p.json")
        self.assertEqual((self.gist(found["text"]), found["path"]), (said, ["round", "table"]))
        self.assertNotIn("rank", found)

        self.write("go", "")
        self.assertEqual(self.running.wait(60), 0)
        log = self.read("log")
        self.assertEqual(log.count("The run goes on"), log.count("tinyprof: No progress"))
        profile = self.load("p.json")
        self.assertTrue(profile["meta"]["complete"])
        self.assertEqual(profile["timers"][0]["calls"], 9)
        self.assertNotIn("stances", profile)
        self.assertIn(["round", "table"], [one.get("path") for one in hangs(profile)])
        self.assertEqual(self.standing("p.json"), [])

    def test_it_ends_the_run_if_asked(self):
        self.begin([build("stuck_threads.c", "-DTIMED")], QUICK, "hang_action=terminate")
        self.assertEqual(self.running.wait(60), -signal.SIGTERM)
        self.assertIn("No progress for", self.read("log"))
        self.assertEqual(self.files(), ["log"])

    def test_an_exit_from_the_handler_of_sigterm_is_no_progress(self):
        self.begin([build("stuck_threads.c", "-DTIMED"), "exits"], QUICK, SAVE)
        said = self.await_verdict(STUCK)
        self.assertEqual(self.stop(), signal.SIGTERM)
        self.assertEqual([self.gist(one["text"]) for one in self.standing("p.json")], [said])

    def test_a_sum_tells_of_the_hang_once(self):
        for name in "a.json", "b.json":
            self.begin([build("stuck_threads.c", "-DTIMED")], QUICK, "profile_file=" + name)
            self.await_verdict(STUCK)
            self.stop()
        done = self.call(TINYPROF, "report", "--sum", "a.json", "b.json", "--format", "json")
        [found] = [one for one in hangs(json.loads(done.stdout))
                   if one.get("path") == ["round", "table"]]
        self.assertIn("Seen in 2 of 2 jobs", found["text"])

    def test_ranks_without_the_mpi_library_give_one_verdict(self):
        script = ("trap 'kill $all; wait' TERM; for rank in 0 1 2; do "
                  'PMI_SIZE=3 PMI_RANK=$rank "$0" & all="$all $!"; done; wait')
        self.begin(["sh", "-c", script, build("stuck_threads.c", "-DTIMED")], QUICK)
        self.await_verdict(r"Ranks 0-2 are stuck, in round/table on thread \d\.")
        self.stop()
        self.assertEqual(self.files(), ["log"])


class Commands(HangCase):
    def test_a_child_whose_threads_all_sleep(self):
        script = f"{build('stuck_threads.c')} & trap 'kill $!' TERM; wait"
        self.begin([TINYPROF, "run", "--", "sh", "-c", script], QUICK, SAVE)
        self.await_verdict(r"The command is asleep\. Its threads: .* in stuck_threads.*")
        self.assertEqual(len(self.standing("p.json")), 1)

    def test_a_rank_that_has_yet_to_start_mpi_is_named(self):
        self.begin(["env", "PMI_SIZE=3", "PMI_RANK=1", TINYPROF, "run", "--",
                    build("stuck_threads.c")], QUICK)
        self.await_that(lambda: "tinyprof: rank 1: No progress for" in self.read("log"))

    def test_a_shell_whose_child_wakes_now_and_then_is_left_alone(self):
        script = "python3 -c 'import time; [time.sleep(0.05) for _ in range(60)]'; true"
        self.begin([TINYPROF, "run", "--", "sh", "-c", script], "hang_seconds=2")
        self.assertEqual((self.running.wait(60), self.verdict()), (0, ""))
