"""Each kind of hang, in a job of four ranks. tests/core/analysis/hang_test.c has larger ones."""
import os
import re
import signal
import time

from hang_support import SAVE, HangCase, hangs
from mpi_support import MPICC, MpiCase, launcher, program
from support import TINYPROF, build

QUICK = "hang_seconds=0.4"
# Where the odd rank is, in a program with timers.
PLACE = r"(, in step(/solve|/poll)?, since step 4|, since step 4)?\. "
WAITERS = (r"3 ranks wait for it: 2 in MPI_Waitall \(receives from 2, tags 7 and 8\), "
           r"1 in MPI_Allreduce 4 on world\.")
STUCK = "Rank 2 is outside MPI" + PLACE + WAITERS


class Job(HangCase, MpiCase):
    def command(self):
        return [program("mpi_hang.c", "-DTIMED", "-Wno-stringop-overflow")]

    def play(self, scene, *chosen):
        self.begin([*launcher(), "-n", 4, *self.command(), scene], *chosen)

    def own_files(self):
        return [name for name in self.files() if re.fullmatch(r"p\..+\.json", name)]

    def check(self, scene, pattern, rank, *chosen):
        """The log and the ranks' files must agree."""
        self.play(scene, QUICK, SAVE, *chosen)
        said = self.await_verdict(pattern)
        self.await_that(lambda: [(self.gist(one["text"]), one["rank"])
                                 for one in self.standing(*self.own_files())] == [(said, rank)])
        return self.standing(*self.own_files())[0]


class FiveKinds:
    def test_a_rank_in_its_own_code(self):
        self.check("stuck", STUCK, 2)

    def test_different_collectives(self):
        self.check("collectives", r"Ranks are in different collectives: rank 2 is in MPI_Bcast 4 "
                   r"on world \(root 0\)" + PLACE + r"3 .*: 3 in MPI_Allreduce 4 on world\.", 2)

    def test_a_cycle_of_sends(self):
        self.check("cycle", r"Ranks 0-3 wait for each other, in a cycle: 0 in MPI_Ssend \(sends to "
                   r"1, tag 3\), 1 in MPI_Ssend \(sends to 2, tag 3\), .*", 0)

    def test_a_message_that_was_never_sent_among_some_that_were(self):
        self.check("unsent", r"A message was never sent: rank 1 is in MPI_Waitall \(receives from "
                   r"2, tag 8\)" + PLACE + r"Rank 2 has gone on to MPI_Allreduce 4 on world\..*", 1)

    def test_a_rank_that_left_no_state(self):
        self.check("stops", r"Rank 2 left no state: it died, or was stopped\. " + WAITERS, 2)
        self.assertRegex(self.warnings, r"^tinyprof: rank 2 is missing.*\n$")


class UnderRun(FiveKinds, Job):
    def command(self):
        return [TINYPROF, "run", "--",
                build("mpi_hang.c", "-Wno-stringop-overflow", "-Wl,--as-needed", compiler=MPICC)]


class Linked(FiveKinds, Job):
    def test_different_counts_of_one_collective(self):
        self.check("counts", r"Ranks are at different counts of one collective: rank 2 is in "
                   r"MPI_Wait for MPI_Ibarrier 5 on world.* 3 in MPI_Wait for MPI_Ibarrier 4 .*", 2)

    def test_a_loop_of_tests_is_no_progress_even_with_a_timer_inside(self):
        found = self.check("polls", "Rank 2 is outside MPI" + PLACE + r"3 ranks wait for it: 2 in "
                           r"a loop of MPI_Test \(receives from 2, tags 7 and 8\), .*", 2)
        self.assertEqual((found["path"], found["step"]), (["step", "solve"], 4))

    def test_a_loop_of_probes_is_no_progress(self):
        self.check("probes", r"A message was never sent: rank 0 is in a loop of MPI_Iprobe "
                   r"\(receives from 2, tag 9\).*", 2)

    def test_peers_are_ranks_of_the_job(self):
        self.check("reversed", STUCK.replace("world", "world.1@3"), 2)

    def test_one_file_for_the_node_serves_as_well(self):
        self.check("stuck", STUCK, 2, "file_per_node=true")
        self.assertEqual(len(self.own_files()), 1)

    def test_a_rank_that_finalizes_too_soon(self):
        self.check("leaves", r".* never sent: .*Rank 2 has gone on to .*MPI_Finalize.*", 2)


class Afterwards(Job):
    def resume(self):
        self.write("go", "")
        self.assertEqual(self.running.wait(60), 0, self.read("log"))

    def test_one_verdict_comes_without_a_profile_file_and_no_file_stays(self):
        self.play("stuck", QUICK)
        self.await_verdict(STUCK)
        verdicts = self.read("log").count("No progress")
        time.sleep(1.5)
        self.assertEqual(self.read("log").count("No progress"), verdicts)
        self.resume()
        self.assertIn("The run stalled for", self.read("log"))
        self.assertEqual(self.files(), ["go", "log", "stuck"])

    def test_a_job_that_resumes_while_its_judge_finalizes_notes_the_stall(self):
        self.play("last", QUICK, SAVE)
        self.await_verdict(r"Rank 2 is outside MPI.* 3 ranks wait for it: 3 in .*MPI_Finalize\.")
        self.resume()
        self.assertEqual(self.files(), ["go", "log", "p.json", "stuck"])
        profile = self.load("p.json")
        self.assertEqual([profile["meta"][key] for key in ("complete", "ranks", "steps")],
                         [True, 4, 6])
        self.assertIn(2, [one["rank"] for one in hangs(profile)])
        self.assertEqual((self.standing("p.json"), profile.get("stances")), ([], None))

    def test_a_slow_rank_is_left_alone_however_long_the_others_wait(self):
        self.play("slow", "hang_seconds=2.5", SAVE)
        self.assertEqual((self.running.wait(60), self.verdict()), (0, ""))
        self.assertEqual((self.files(), hangs(self.load("p.json"))), (["log", "p.json"], []))

    def test_it_ends_the_job_if_asked(self):
        self.play("stuck", "hang_seconds=1", "hang_action=terminate", SAVE)
        self.assertNotEqual(self.running.wait(60), 0)
        self.assertIn("No progress", self.read("log"))
        self.assertEqual(len(self.own_files()), 4)


class Killed(Job):
    def test_the_last_files_give_the_verdict_with_no_hang_seconds(self):
        """As a scheduler does, it signals each rank. One file is left from an earlier job."""
        self.write("go", "")
        self.play("stuck", "profile_file=p.%r.json")
        self.assertEqual(self.running.wait(60), 0)
        (self.folder / "p.2.json").rename(self.folder / "p.old.json")
        for name in "go", "stuck":
            (self.folder / name).unlink()

        self.begin([*launcher(), "-n", 4, "sh", "-c", 'echo $$ >>pids; exec "$@"', "sh",
                    *self.command(), "stuck"], SAVE, "checkpoint_seconds=0.3")
        self.await_that(lambda: any(re.fullmatch(STUCK, self.gist(one["text"]))
                                    for one in self.standing(*self.own_files())))
        for pid in self.read("pids").split():
            os.kill(int(pid), signal.SIGTERM)
        self.running.wait(60)
        [found] = self.standing(*self.own_files())
        self.assertRegex(self.gist(found["text"]), STUCK)
        self.assertEqual((found["rank"], self.verdict()), (2, ""))
        self.assertNotIn("imbalance", self.kinds)
        self.assertRegex(self.call(TINYPROF, "report", *self.own_files()).stdout,
                         r"(?s)1\. No progress for .*Open timers")
