"""Jobs that abort, crash, hang or are killed."""
import os
import re
import signal

from mpi_support import MpiCase, communicators, is_open_mpi, program
from support import TINYPROF

SAVE = "tiny_profiler.profile_file=p.json"
START = "MPI_Init initialize"


def script(steps, *words):
    return [program("mpi_script.c"), SAVE, *words, "--", *steps.split()]


class Endings(MpiCase):
    def hang(self, *words):
        """Rank 0 waits for rank 1, which waits for itself. Gives the job and the ranks' pids."""
        job = self.start(2, *script(f"{START} begin=stuck barrier pid hang=1", *words))
        self.wait_until(lambda: self.read("log").count(" pid ") == 2)
        return job, [int(pid) for pid in re.findall(r" pid (\d+)", self.read("log"))]

    def test_mpi_abort_leaves_a_profile_and_its_own_status(self):
        self.job(2, *script(f"{START} begin=doomed barrier 1:abort=9 hang=1"), status=9)
        profile = self.load("p.1.json")
        self.assertEqual((profile["meta"]["ended_by"], profile["open"][0]["path"]),
                         ("abort", ["doomed"]))

    def test_a_segfault_leaves_a_profile_and_the_usual_backtrace(self):
        for start in [START, "initialize MPI_Init"]:
            with self.subTest(start):
                done = self.job(2, *script(f"{start} barrier 1:segfault=8 hang=1"), status=None)
                self.assertNotEqual(done.returncode, 0)
                self.assertEqual(self.load("p.1.json")["meta"]["ended_by"], "SIGSEGV")
                self.assertIn("*** Process received signal ***" if is_open_mpi() else "signal 11",
                              done.stderr + done.stdout)
                (self.folder / "p.1.json").unlink()

    def test_the_programs_own_handler_wins(self):
        for start in [f"own_handler {START}", "MPI_Init own_handler initialize"]:
            self.job(1, *script(f"{start} segfault=8"), status=42)
            self.assertEqual(self.files(), [])

    def test_the_status_signal_shows_the_operation_that_hangs(self):
        job, pids = self.hang("tiny_profiler.status_signal=USR2")

        def shows_the_receive():
            os.kill(pids[0], signal.SIGUSR2)
            return "MPI_Recv (in progress)" in self.read("log")
        self.wait_until(shows_the_receive)
        self.assertIn("stuck > MPI_Recv", self.read("log"))
        self.assertIn("MPI_Barrier", self.read("log"))
        self.assertIsNone(job.poll())

    def test_after_mpirun_is_told_to_stop_the_command_merges_the_ranks_files(self):
        job, _ = self.hang()
        job.terminate()
        job.wait(60)
        self.assertEqual(self.files(), ["log", "p.0.json", "p.1.json"])
        done = self.call(TINYPROF, "report", "p.0.json", "p.1.json")
        self.assertEqual(done.stderr, "")
        for part in ["2 ranks", "SIGTERM", "stuck"]:
            self.assertIn(part, done.stdout)

    def test_checkpoints_outlive_sigkill_and_show_the_hang(self):
        job, pids = self.hang("tiny_profiler.checkpoint_seconds=0.05")
        names = ["p.0.json", "p.1.json"]

        def is_waiting(name):
            recent = name in self.files() and communicators(self.load(name))["world"]["recent"]
            return recent and (recent[-1]["name"], recent[-1]["peer"]) == ("MPI_Recv", 1)
        self.wait_until(lambda: all(name in self.files() and "MPI_Recv" in self.read(name)
                                    and is_waiting(name) for name in names))
        os.kill(pids[0], signal.SIGKILL)
        job.wait(60)
        self.assertIn("MPI_Recv (in progress)", self.call(TINYPROF, "report", *names).stdout)

    def test_the_final_profile_replaces_the_ranks_checkpoints(self):
        self.job(2, *script("initialize sleep=100 MPI_Init sleep=100 MPI_Finalize",
                            "tiny_profiler.checkpoint_seconds=0.01"))
        self.assertEqual(self.files(), ["p.json"])
