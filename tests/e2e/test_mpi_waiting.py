"""Ranks that wait for a slow one at a flush or at the end, and ranks that skip those calls."""
import contextlib
import os
import re
import signal

from mpi_support import MPICC, MpiCase, is_open_mpi, program
from support import HEADER, TINYPROF, heavy, timers

START = "MPI_Init initialize"
WAITS = ["flush", "finalize", "MPI_Finalize"]
WAITING = "is waiting for other ranks"


def script(steps, *words):
    return [program("mpi_script.c"), "tiny_profiler.profile_file=p.json", *words, "--",
            *steps.split()]


class Job(MpiCase):
    def profiles(self):
        return [name for name in self.files() if name.endswith(".json")]

    def clear(self):
        for name in self.files():
            (self.folder / name).unlink()


class Waiting(Job):
    def hold_up(self, steps):
        """Three ranks, which answer USR2. Gives the job and their pids."""
        job = self.start(3, *script(f"{START} pid {steps}", "tiny_profiler.status_signal=USR2"))
        self.wait_until(lambda: self.read("log").count(" pid ") == 3)
        said = sorted(re.findall(r"rank (\d) pid (\d+)", self.read("log")))
        return job, [int(pid) for _, pid in said]

    def ask_until(self, pid, answer):
        def has_answered():
            os.kill(pid, signal.SIGUSR2)
            return answer in self.read("log")
        self.wait_until(has_answered)

    def test_the_status_signal_is_answered_while_ranks_wait_and_after_their_run(self):
        job, pids = self.hold_up("1:await=go finalize 1:await=leave MPI_Finalize")
        for rank in [0, 2]:
            self.ask_until(pids[rank], f"rank {rank} {WAITING}")
        self.write("go", "")
        self.ask_until(pids[2], "rank 2 has ended its run")
        self.write("leave", "")
        self.assertEqual((job.wait(60), self.profiles()), (0, ["p.json"]))

    def test_a_second_run_still_has_the_status_signal(self):
        done = self.job(2, *script(f"{START} finalize initialize MPI_Finalize",
                                   "tiny_profiler.status_signal=USR2"))
        self.assertNotIn("tinyprof:", done.stderr)

    @heavy
    def test_a_time_limit_leaves_every_ranks_profile(self):
        for wait in WAITS:
            with self.subTest(wait):
                job, pids = self.hold_up(f"1:await=never {wait}")
                for rank in [0, 2]:
                    self.ask_until(pids[rank], f"rank {rank} {WAITING}")
                job.terminate()
                job.wait(60)
                self.assertEqual([self.load(name)["meta"]["ended_by"] for name in self.profiles()],
                                 ["SIGTERM"] * 3)
            self.clear()

    def test_ranks_that_have_waited_long_leave_profiles_even_after_sigkill(self):
        job, pids = self.hold_up("timers=1 1:await=never MPI_Finalize")
        self.wait_until(lambda: self.profiles() == ["p.0.json", "p.2.json"])
        with contextlib.suppress(ProcessLookupError):  # the launcher may be quicker with the second
            for pid in pids[::2]:
                os.kill(pid, signal.SIGKILL)
        job.wait(60)
        report = self.call(TINYPROF, "report", "p.0.json", "p.2.json", "--threshold", "0")
        self.assertIn("timer 2", report.stdout)

    def test_the_jobs_profile_replaces_those_that_were_saved_in_a_wait(self):
        job = self.start(2, *script(f"{START} 1:await=p.0.json flush 0:touch=flushed await=go "
                                    "0:await=p.1.json MPI_Finalize"))
        self.wait_until(lambda: "flushed" in self.files())
        self.assertEqual(self.profiles(), ["p.json"])
        self.write("go", "")
        self.assertEqual((job.wait(60), self.profiles()), (0, ["p.json"]))

    @heavy
    def test_a_rank_that_dies_leaves_the_waiting_ranks_their_profiles(self):
        for death, wait in zip(["segfault=8", "abort=9", "exit=3"], WAITS):
            with self.subTest(death):
                job, pids = self.hold_up(f"1:await=go 1:{death} {wait}")
                for rank in [0, 2]:
                    self.ask_until(pids[rank], f"rank {rank} {WAITING}")
                # MPICH sends SIGKILL, which a loaded machine may deliver before they have saved.
                self.wait_until(lambda: is_open_mpi() or len(self.profiles()) == 2)
                self.write("go", "")
                self.assertNotEqual(job.wait(60), 0)
                self.assertEqual([self.load(name)["meta"]["rank"] for name in self.profiles()],
                                 [0, 1, 2])
            self.clear()


class Skipping(Job):
    def check(self, steps, reports, ranks, front=()):
        """The job ends well, and its last report is of these ranks."""
        with self.subTest(steps):
            done = self.job(3, *front, *script(steps), timeout=60)
            self.assertEqual((done.stdout.count(HEADER), self.files()), (reports, ["p.json"]))
            self.assertNotRegex(done.stdout, r"(flush|initialize|finalize|use_\w+) [^0]")
            self.assertNotIn("tinyprof:", done.stderr)
            profile = self.load("p.json")
            self.assertEqual((profile["meta"]["complete"], profile["meta"]["ranks"]),
                             (True, len(ranks)))
            self.assertEqual({name: timer["calls"] for name, timer in timers(profile).items()
                              if name.startswith("timer")}, {f"timer {n}": 1 for n in ranks})
        self.clear()

    def test_a_rank_that_is_done_is_in_the_others_flushes_and_final_report(self):
        for early in [0, 2]:
            self.check(f"{START} timers=1 !{early}:flush !{early}:flush !{early}:finalize "
                       "MPI_Finalize", 3, [0, 1, 2])
        self.check(f"{START} timers=1 0:finalize 1:flush MPI_Finalize", 2, [0, 1, 2])

    def test_a_rank_need_never_start_a_run(self):
        self.check("MPI_Init !0:initialize timers=1 1:flush 2:finalize MPI_Finalize", 2, [1, 2])
        self.check("MPI_Init 1:initialize timers=1 MPI_Finalize", 1, [1])

    def test_a_second_run_needs_no_rank_that_is_done(self):
        self.check(f"{START} !0:finalize !0:initialize timers=1 MPI_Finalize", 2, [1, 2])

    def test_under_tinyprof_run_some_ranks_may_start_the_run_anew(self):
        self.check("MPI_Init 1:initialize timers=1 1:flush 1:finalize MPI_Finalize", 2, [0, 1, 2],
                   front=[TINYPROF, "run", "tiny_profiler.profile_file=p.json", "--"])

    def test_a_rank_that_gives_up_over_its_inputs_leaves_the_report_to_the_others(self):
        done = self.job(3, *script(f"{START} !0:timers=1 !0:flush !0:finalize MPI_Finalize",
                                   "tiny_profiler.v=x"), timeout=60)
        self.assertEqual(done.stdout.count("Only 2 of 3 ranks"), 2)

    def test_ranks_of_a_named_communicator_may_skip_too(self):
        half = "MPI_Init split !1:use_half"
        self.check(f"{half} !1:initialize timers=1 2:flush 2:finalize MPI_Finalize", 2, [0, 2])
        self.check(f"{half} 2:initialize timers=1 2:finalize MPI_Finalize", 1, [2])
        self.check("MPI_Init use_world split !1:use_half 1:initialize timers=1 1:flush "
                   "MPI_Finalize", 2, [1])

    def test_the_communicator_may_change_again_and_again(self):
        self.check(f"{START} split !1:use_half 0:use_self use_world timers=1 1:flush MPI_Finalize",
                   2, [0, 1, 2])

    def test_a_program_outside_the_named_communicator_may_lack_the_library(self):
        self.write("plain.c", "#include <mpi.h>\nint main(void) { MPI_Comm half; MPI_Init(0, 0);"
                   "MPI_Comm_split(MPI_COMM_WORLD, 1, 0, &half); return MPI_Finalize(); }")
        self.call(MPICC, "plain.c", "-o", "plain")
        self.job(1, *script("MPI_Init split use_half initialize MPI_Finalize"), ":", "-n", 1,
                 "./plain", timeout=60)
        self.assertEqual(self.profiles(), ["p.json"])
