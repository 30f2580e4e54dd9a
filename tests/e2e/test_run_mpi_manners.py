"""An MPI program under `tinyprof run` that ends abruptly, or has other uses for its streams."""
from mpi_guests import RUN, GuestCase, plain
from support import HEADER


class Manners(GuestCase):
    def test_a_rank_that_calls_exit_with_an_underscore_still_reports(self):
        done = self.job(1, *RUN, *plain("MPI_Init barrier _exit=3"), status=3)
        self.assertEqual(done.stdout.count(HEADER), 1)
        self.assertIn("MPI_Barrier", done.stdout)
        self.assertEqual(self.load("p.json")["meta"]["ended_by"], "exit")

    def test_a_file_that_took_the_number_of_standard_output_gets_no_report(self):
        for steps in "fclose=1 open=data", "close=1 open_own=data":
            with self.subTest(steps):
                done = self.job(1, *RUN, *plain(f"MPI_Init {steps} MPI_Finalize"))
                self.assertEqual((self.read("data"), done.stderr.count(HEADER)), ("", 1))

    def test_nor_does_one_that_took_that_of_standard_error(self):
        self.job(1, *RUN, *plain("MPI_Init fclose=2 open=data fclose=1 MPI_Finalize"))
        self.assertEqual((self.read("data"), self.load("p.json")["meta"]["complete"]), ("", True))

    def test_nor_does_one_that_took_a_number_that_was_free_from_the_start(self):
        self.job(1, *RUN, "sh", "-c", 'exec "$@" >&-', "sh",
                 *plain("open=data MPI_Init MPI_Finalize"))
        self.assertEqual((self.read("data"), self.load("p.json")["meta"]["complete"]), ("", True))

    def test_the_report_follows_standard_output_that_is_redirected(self):
        for steps in "freopen=log", "close=1 open=log":
            with self.subTest(steps):
                self.job(1, *RUN, *plain(f"MPI_Init {steps} MPI_Finalize"))
                self.assertEqual(self.read("log").count(HEADER), 1)

    def test_standard_output_may_be_close_on_exec(self):
        done = self.job(1, *RUN, *plain("MPI_Init cloexec=1 MPI_Finalize"))
        self.assertEqual(done.stdout.count(HEADER), 1)
