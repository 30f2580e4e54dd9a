"""tinyprof report --sum."""
import json
import random

from mpi_support import MpiCase, program
from runs import SAMPLE_LOG, arena, hostile, profile, solver, spread, timer
from support import ROOT, TINYPROF, Case, timers
from test_series import check_steps, named
from test_symbols import SymbolsCase, bare, module, sample, symbols

FIXTURE = ROOT / "tests/fixtures/profile-v1.json"
KILLED = sorted((ROOT / "tests/release/profiles/format-1").glob("mpi-killed.*.json"))


def job(number, run, **meta):
    """The run as one that started `number` hours after some other."""
    data = json.loads(run)
    data["meta"].update({"run_id": f"id{number}", "start_time": 3600 * number, **meta})
    return json.dumps(data)


def on(ranks, one, entered=None):
    return {**one, "ranks": entered or ranks, "threads": entered or ranks}


def steps(*seconds, resident=1 << 20):
    """A profile with a stretch for each step."""
    series = [{"first_step": i, "last_step": i, "seconds": spread(own),
               "resident_bytes": spread(resident), "slowest": {"step": i, "seconds": own}}
              for i, own in enumerate(seconds, 1)]
    return profile(timer("step", sum(seconds), calls=len(seconds)), series=series,
                   meta={"steps": len(seconds)})


class Summing:
    def summed(self, *files):
        self.done = self.call(TINYPROF, "report", "--sum", *files, "-f", "json")
        return json.loads(self.done.stdout)

    def jobs(self, *runs):
        return [self.write(f"job{i}", job(i, run)) for i, run in enumerate(runs, 1)]

    def sum(self, *runs):
        return self.summed(*self.jobs(*runs))


class Sum(Summing, Case):
    def test_times_calls_and_steps_add_up_and_a_timer_may_be_in_one_job(self):
        total = self.sum(solver(steps=100), solver(steps=50, extra=[timer("restart", 2)]))
        self.assertEqual(self.done.stderr, "")
        found, meta = timers(total), total["meta"]
        self.assertEqual((meta["steps"], meta["ranks"], meta["labels"]),
                         (150, 1, {"summed jobs": "2"}))
        self.assertAlmostEqual(meta["seconds"]["max"], 7.4 + 6.35)
        self.assertEqual(found["main/step/halo"]["calls"], 600)
        self.assertAlmostEqual(found["main/step/solve"]["exclusive"]["avg"], 7.5)
        self.assertEqual(found["main/step/restart"]["inclusive"]["avg"], 2)
        self.assertAlmostEqual(named(total["flat"], "halo")["exclusive"]["avg"], 1.9)

    def test_a_peak_and_its_holders_are_those_of_the_job_that_had_it(self):
        def run(sites, live, caller):
            heap = {**arena("heap", sites), "peak_time": 1, "live_bytes": spread(live),
                    "avg_bytes": spread(live), "estimated_peak_bytes": spread(100 - live)}
            heap["sites"][0]["callers"] = [{"name": caller, "at_peak_bytes": 5}]
            return solver(arenas=[heap], meta={"peak_resident_bytes": spread(100 * live)})
        total = self.sum(run({"main/init": 80}, 10, "a"),
                         run({"main/init": 30, "main/step": 60}, 50, "b"),
                         run({"main/init": 70}, 30, "c"))
        heap, = total["arenas"]
        self.assertEqual((heap["peak_bytes"]["max"], heap["live_bytes"]["max"], heap["allocs"]),
                         (90, 30, 3))
        self.assertAlmostEqual(heap["avg_bytes"]["avg"], 30)
        self.assertAlmostEqual(heap["peak_time"], 8.4)
        self.assertEqual(heap["estimated_peak_bytes"]["max"], 50)
        self.assertEqual([(site["peak_bytes"]["max"], site["at_peak_bytes"]["max"],
                           [row["name"] for row in site.get("callers", [])])
                          for site in heap["sites"]], [(80, 30, ["b"]), (60, 60, [])])
        self.assertEqual(total["meta"]["peak_resident_bytes"]["max"], 5000)

    def test_functions_add_up_and_waiting_stays_apart_from_work(self):
        def rows(*figures):
            return [{"name": name, "seconds": seconds, **({"waiting": True} if waits else {})}
                    for name, seconds, waits in figures]
        total = self.sum(
            solver(functions=rows(("a", 2, 0), ("b", 1, 0), ("(other functions)", 9, 0))),
            solver(functions=rows(("b", 3, 0), ("a", 0.5, 1))))
        self.assertEqual(total["functions"], rows(("b", 4, 0), ("a", 2, 0), ("a", 0.5, 1),
                                                  ("(other functions)", 9, 0)))

    def test_traffic_adds_up_but_has_no_links_if_the_ranks_change(self):
        def run(ranks):
            return solver(meta={"ranks": ranks, "job_ranks": ranks}, traffic={
                "block_ranks": 1, "outside_bytes": 1,
                "links": [{"from": 0, "to": 1, "messages": 2, "bytes": 16}],
                "sizes": [{"operation": "MPI_Send", "least_bytes": 8, "count": 2, "bytes": 16}]})
        alike, other = (self.sum(run(2), run(ranks))["traffic"] for ranks in (2, 4))
        self.assertEqual(alike["links"], [{"from": 0, "to": 1, "messages": 4, "bytes": 32}])
        self.assertEqual((other.get("links"), other["sizes"][0]["count"], other["outside_bytes"]),
                         (None, 4, 2))

    def test_with_other_ranks_the_mean_ranks_times_add_up_and_a_warning_says_so(self):
        total = self.sum(profile(on(2, timer("all", 4)), on(2, timer("io", 2), 1),
                                 meta={"ranks": 2}),
                         profile(on(8, timer("all", 1)), on(8, timer("io", 2), 1),
                                 meta={"ranks": 8}))
        self.assertIn("the ranks change from 2 in job1 to 8 in job2", self.done.stderr)
        self.assertEqual(total["meta"]["ranks"], 8)
        self.assertEqual([one["inclusive"]["avg"] * one["ranks"] / 8 for one in total["timers"]],
                         [5, 1.25])

    def test_the_series_goes_on_in_the_order_in_which_the_jobs_started(self):
        total = self.summed(*reversed(self.jobs(steps(1, 2), steps(3, 4, 5))))
        self.assertEqual(check_steps(self, total, None), 5)
        self.assertEqual([(one["seconds"]["avg"], one["slowest"]["step"])
                          for one in total["series"]], [(i, i) for i in range(1, 6)])

    def test_many_jobs_keep_every_step_in_a_short_series(self):
        chance = random.Random(1)
        lengths = [[chance.uniform(1, 2) for _ in range(chance.randint(1, 60))] for _ in range(20)]
        total = self.sum(*[steps(*one) for one in lengths])
        self.assertEqual(check_steps(self, total, None), sum(map(len, lengths)))
        self.assertAlmostEqual(sum(one["seconds"]["avg"] for one in total["series"]),
                               sum(map(sum, lengths)))
        self.assertLess(len(total["series"]), 130)

    def test_a_slow_step_has_its_number_in_the_whole_run_and_a_restart_is_none(self):
        def slow_steps(*later):
            total = self.sum(steps(*[0.1] * 40), steps(*later))
            return [one["step"] for one in total.get("findings", []) if one["kind"] == "slow_step"]
        self.assertEqual(slow_steps(*[0.1] * 19, 9, *[0.1] * 20), [60])
        self.assertEqual(slow_steps(9, *[0.1] * 39), [])

    def test_a_series_that_one_job_lacks_is_left_out_with_a_warning(self):
        self.assertNotIn("series", self.sum(steps(1, 2), solver()))
        self.assertIn("the series is left out", self.done.stderr)

    def test_a_hang_says_which_job_it_is_from_and_is_not_found_again_as_waiting(self):
        def findings(**lists):
            return self.sum(*[
                profile(on(2, timer("work", 1)), on(2, timer("MPI_Recv", wait)), **own,
                        series=[{"first_step": 1, "last_step": 40, "seconds": spread(1 + wait)}],
                        meta={"ranks": 2, "steps": 40, "work_seconds": spread(1)})
                for wait, own in ((0.01, {}), (50, lists))])["findings"]
        self.assertEqual([one["kind"] for one in findings()], ["communication"])
        hang, = findings(stalls=[{"text": "Rank 1 stood still.", "step": 20, "seconds": 50}])
        self.assertEqual((hang["kind"], hang["step"]), ("hang", 60))
        self.assertIn("In job 2, whose step 1 is step 41 here: ", hang["text"])

    def test_a_large_loss_of_the_jobs_is_kept_where_the_whole_run_does_not_show_it(self):
        def findings(seconds):
            lost = [{"kind": "imbalance", "text": "Uneven.", "seconds": seconds}]
            data = json.loads(steps(*[1] * 8))
            run = json.dumps({**data, "findings": lost, "meta": {**data["meta"], "analysed": True}})
            return [one["text"] for one in self.sum(run, run).get("findings", [])]
        self.assertEqual(findings(2), ["Seen in 2 of 2 jobs, at a cost of 4.00 s. "
                                       "In job 2: Uneven."])
        self.assertEqual(findings(0.5), [])

    def test_the_files_of_a_killed_job_merge_first_and_the_last_job_says_how_it_ended(self):
        killed = json.loads(self.call(TINYPROF, "report", *KILLED, "-f", "json").stdout)
        later = self.write("later", job(10**6, json.dumps(killed), complete=True,
                                        ended_by="finalize"))
        total = self.summed(KILLED[0], later, *KILLED[1:])
        self.assertIn("did not reach its end", self.done.stderr)
        self.assertEqual((total["meta"]["ranks"], total["meta"]["complete"]), (len(KILLED), True))
        self.assertEqual({path: one["calls"] for path, one in timers(total).items()},
                         {path: 2 * one["calls"] for path, one in timers(killed).items()})

    def test_no_job_counts_twice(self):
        first, second, third = self.jobs(solver(), solver(), solver())
        self.write("copy", self.read(first))
        self.write("both", json.dumps(self.summed(first, second)))
        for files, count in ([first, first], 1), ([first, "copy"], 1), (["both", first, third], 3):
            self.assertEqual(self.summed(*files)["meta"]["steps"], 100 * count)
            self.assertIn("duplicate", self.done.stderr)

    def test_a_sum_of_a_sum_counts_all_jobs(self):
        first, second, third = self.jobs(solver(), solver(), solver())
        both = self.write("both", json.dumps(self.summed(first, second)))
        self.assertEqual(self.summed(both, third)["meta"]["labels"], {"summed jobs": "3"})

    def test_a_count_that_one_job_lacks_is_unknown_in_the_sum(self):
        data = json.loads(solver(arenas=[arena("heap", {"main": 8})]))
        whole = json.dumps(data)
        del data["arenas"][0]["allocs"]
        heap, = self.sum(whole, json.dumps(data))["arenas"]
        self.assertEqual((heap.get("allocs"), heap["frees"]), (None, 2))

    def test_single_steps_keep_their_times_in_mpi_and_none_becomes_the_tail(self):
        def run(*in_mpi):
            data = json.loads(steps(2, 4))
            data["single_steps"] = [{"step": i, "seconds": spread(2 * i)} for i in (1, 2)]
            data["single_timers"] = [{"timer": 0, "name": "step", "seconds": {"avg": [2, 4]},
                                      "mpi_seconds": {"avg": in_mpi}}]
            return json.dumps(data)
        total = self.sum(run(0.5, 1), run(1.5, 3))
        self.assertEqual([one["step"] for one in total["single_steps"]], [1, 2, 3, 4])
        self.assertEqual(total["single_timers"][0]["mpi_seconds"]["avg"], [0.5, 1, 1.5, 3])

    def test_jobs_that_ran_at_once_get_a_warning(self):
        self.summed(self.write("a", job(1, solver(1))),
                    self.write("b", job(2, solver(), start_time=3601)))
        self.assertIn("may not be jobs of one run", self.done.stderr)

    def test_logs_add_up_with_each_other_and_with_profiles(self):
        logs = [self.write(name, SAMPLE_LOG.read_text()) for name in "ab"]
        one, two = self.summed(logs[0]), self.summed(*logs)
        self.assertEqual([(row["name"], 2 * row["exclusive"]["max"]) for row in one["flat"]],
                         [(row["name"], row["exclusive"]["max"]) for row in two["flat"]])
        mixed = self.summed(logs[0], *self.jobs(profile(timer("main()", 7.4), meta={"ranks": 2})))
        self.assertIn("a is a log", self.done.stderr)
        self.assertAlmostEqual(named(mixed["flat"], "main()")["inclusive"]["avg"],
                               named(one["flat"], "main()")["inclusive"]["avg"] + 7.4)

    def test_an_excerpt_makes_the_sum_partial_and_shares_stay_right(self):
        whole = SAMPLE_LOG.read_text()
        excerpt = whole[whole.index("-----"):whole.index("REG::step")]
        total = self.summed(self.write("a", excerpt), self.write("b", whole))
        self.assertEqual((total["meta"]["partial"], total["meta"]["implied_seconds"]), (True, 20))
        self.assertIn("Partial: a job's log", total["meta"]["note"])
        self.assertIn("a does not say how many ranks", self.done.stderr)
        self.assertNotIn("did not reach its end", self.done.stderr)
        solve = named(total["flat"], "solve<a, b> 2")
        self.assertEqual((solve["exclusive"]["max"], solve.get("inclusive")), (16, None))

    def test_every_format_writes_a_sum_as_it_writes_the_saved_sum(self):
        for runs in [FIXTURE.read_text()] * 2, [hostile(1), hostile(2)], [profile(), solver()]:
            files = self.jobs(*runs)
            total = self.summed(*files)
            self.assertLessEqual({key for key, value in json.loads(runs[1]).items() if value},
                                 {key for key, value in total.items() if value})
            self.write("sum", self.done.stdout)
            for form in "tree", "amrex", "csv", "folded", "html", "hatchet", "pprof":
                with self.subTest(form):
                    self.assertEqual(
                        self.call(TINYPROF, "report", "--sum", *files, "-f", form).stdout,
                        self.call(TINYPROF, "report", "sum", "-f", form).stdout)


class Addresses(Summing, SymbolsCase):
    def test_each_jobs_functions_are_named_and_a_diff_looks_for_them_too(self):
        app = self.program()
        start = next(at for name, (at, _) in symbols(app).items() if "Grid6refine" in name)
        runs = [json.dumps({**bare(), "functions": [sample(start + i)], "modules": [module(app)]})
                for i in (0, 1)]
        self.assertEqual([(row["name"], row["seconds"]) for row in self.sum(*runs)["functions"]],
                         [("mesh::Grid::refine", 2)])
        (self.folder / "app").unlink()
        self.assertIn("app is missing", self.call(TINYPROF, "diff", "job1", "job2").stderr)


class Live(Summing, MpiCase):
    def test_two_jobs_of_ranks_that_take_turns_are_one_imbalanced_run(self):
        for name in "ab":
            self.job(2, program("stepping.c", "-DWITH_MPI"), "marked",
                     env={"TINYPROF_PARAMS": f"tiny_profiler.profile_file={name}.json"})
        total = self.summed("a.json", "b.json")
        self.assertEqual(check_steps(self, total, None), 12)
        self.assertEqual([one["step"] for one in total["single_steps"]], [*range(1, 13), 0])
        parts = [timers(self.load(f"{name}.json"))["work"]["imbalance"] for name in "ab"]
        self.assertAlmostEqual(timers(total)["work"]["imbalance"], sum(parts) / 2, delta=0.1)
        self.assertGreater(timers(total)["work"]["imbalance"], 1.5)
