"""A program that links only the core, under `tinyprof run`: its calls wait for no other rank."""
import os
import re
import signal

from mpi_guests import RUN, SAVE, GuestCase, core_only, said, warnings
from support import HEADER, TINYPROF, timers

BARE = [TINYPROF, "run", "--"]


class Local(GuestCase):
    def test_any_ranks_may_make_the_calls_in_any_order(self):
        for steps in ["MPI_Init 1:initialize barrier time=work 1:finalize talk MPI_Finalize",
                      "0:initialize MPI_Init talk time=work MPI_Finalize 0:finalize",
                      "initialize MPI_Init time=work 0:finalize talk 1:finalize MPI_Finalize",
                      "MPI_Init initialize talk time=work MPI_Finalize"]:
            with self.subTest(steps):
                done = self.job(2, *RUN, *core_only(steps), timeout=60)
                self.check_sums(done, 2)
                self.assertEqual((done.stdout.count(HEADER), warnings(done)), (1, []))
                self.assertNotRegex(done.stdout, r"(initialize|finalize) [^0]")
                profile = self.load("p.json")
                self.assertEqual((profile["meta"]["ranks"], profile["meta"]["complete"]), (2, True))
                self.assertLessEqual({"work_0", "work_1", "MPI_Barrier"}, set(timers(profile)))
            self.clear()

    def test_a_flush_is_of_one_rank(self):
        done = self.job(2, *BARE, *core_only("MPI_Init 1:initialize 1:flush barrier MPI_Finalize"))
        self.assertEqual((done.stdout.count(HEADER), done.stdout.count("Rank 1 of 2")), (2, 1))

    def test_statuses_and_files_are_as_without_tinyprof_run(self):
        steps = (f"MPI_Init 0:initialize=tiny_profiler.v=x 1:initialize={SAVE} time=work flush "
                 "finalize finds=p.1.json barrier MPI_Finalize")
        outcomes = []
        for front in [[], BARE]:
            done = self.job(2, *front, *core_only(steps))
            outcomes.append([said(done, "initialize"), said(done, "flush"), said(done, "finalize"),
                             said(done, "finds")[1], sorted(warnings(done)), self.results()])
            self.assertIn("work_1", timers(self.load("p.1.json")))
            self.clear()
        self.assertEqual(outcomes[0][:4], [[2, 0], [0, 0], [0, 0], 1])
        self.assertEqual(outcomes[1], outcomes[0])

    def test_a_report_that_the_program_directs_comes_at_once(self):
        steps = ("MPI_Init 0:initialize=tiny_profiler.output_file=r.txt 1:sink 1:initialize "
                 "time=work finalize finds=r.0.txt MPI_Finalize")
        self.write("r.txt", "an earlier job's")
        done = self.job(2, *BARE, *core_only(steps))
        self.assertEqual((said(done, "finds")[0], said(done, "sink")), (1, [1]))
        self.assertRegex(self.read("r.txt"), rf"^\s*{HEADER}.*\n.*2 ranks")

    def test_a_run_that_goes_on_after_mpi_saves_all_of_it(self):
        self.job(2, *RUN, *core_only("initialize MPI_Init MPI_Finalize time=late finalize"))
        self.assertIn("late_1", timers(self.load("p.1.json")))

    def test_a_second_run_does_not_lose_the_first(self):
        steps = "MPI_Init initialize time=first 1:finalize 1:initialize time=second MPI_Finalize"
        done = self.job(2, *BARE[:2], "tiny_profiler.print_threshold=0", "--", *core_only(steps))
        merged, alone = sorted(done.stdout.split(HEADER)[1:], key=lambda text: "Rank 1 of" in text)
        self.assertEqual(set(re.findall(r"\w+_\d", alone)), {"first_1"})
        self.assertEqual(set(re.findall(r"\w+_\d", merged)), {"first_0", "second_0", "second_1"})

    def test_the_report_comes_without_mpi_finalize(self):
        for ending in ["", "1:abort=9 await=never", "1:_exit=3 await=never"]:
            with self.subTest(ending):
                done = self.job(2, *BARE, *core_only(
                    f"MPI_Init initialize time=work finalize barrier {ending}"), status=None)
                self.assertEqual(done.stdout.count("Rank 1 of 2"), 1)

    def test_the_report_comes_with_a_signal(self):
        job = self.start(2, *BARE, *core_only("MPI_Init initialize finalize 1:pid await=never"))
        self.wait_until(lambda: " pid " in self.read("log"))
        os.kill(int(re.search(r"pid (\d+)", self.read("log"))[1]), signal.SIGTERM)
        self.assertNotEqual(job.wait(60), 0)
        self.assertEqual(self.read("log").count("Rank 1 of 2"), 1)

    def test_an_adapters_run_leaves_files_of_its_own_only_if_no_merge_comes(self):
        done = self.job(2, *RUN, *core_only("MPI_Init adapter talk flush finalize MPI_Finalize"))
        self.check_merged(done, [0, 1], 2, reports=2)
        done = self.job(2, *RUN, *core_only("MPI_Init adapter time=work finalize barrier"),
                        status=None)
        self.assertEqual((done.stdout.count(HEADER), self.files()), (2, ["p.0.json", "p.1.json"]))
        self.assertEqual(self.load("p.1.json")["meta"]["ended_by"], "finalize")

    def test_an_adapter_learns_whether_every_rank_is_profiled(self):
        asks = RUN + core_only("MPI_Init has_all_ranks MPI_Finalize")
        self.assertEqual(said(self.job(2, *asks), "has_all_ranks"), [1, 1])
        done = self.job(2, *asks, ":", "-n", 1, *core_only("MPI_Init MPI_Finalize"))
        self.assertEqual(said(done, "has_all_ranks"), [0, 0])

    def test_a_lone_rank_reports_in_tp_finalize(self):
        steps = "MPI_Init initialize finalize finds=p.json MPI_Finalize"
        done = self.job(1, *RUN, *core_only(steps))
        self.assertRegex(done.stdout, rf"(?s){HEADER}.*finalize 0.*finds 1")
        self.assertEqual(done.stdout.count(HEADER), 1)
