"""tinyprof scale. tests/command/html/scale.test.cjs drives its pages in Chromium."""
import csv
import io
import json
import re

from mpi_support import MpiCase, launcher
from runs import (HOSTILE_NAMES, SAMPLE_LOG, estimated, flat, hostile, profile, solver, spread,
                  timer)
from support import ROOT, TINYPROF, Case, heavy, need, shared
from test_html import Pages
from test_real_programs import MELT, ONE_THREAD
from test_series import named
from test_sum import KILLED
from test_symbols import SymbolsCase, bare, module, sample, symbols


def on(ranks, *timers, threads=1, meta=None, **lists):
    """A run in which each rank has these timers."""
    def shared_out(one):
        return {**one, "ranks": ranks, "threads": ranks, "calls": one["calls"] * ranks,
                "children": [shared_out(child) for child in one["children"]]}
    rows = [{**row, "calls": row["calls"] * ranks, "mpi": row["name"].startswith("MPI_")}
            for row in flat(timers)]
    return profile(*map(shared_out, timers), **{"flat": rows, **lists},
                   meta={"ranks": ranks, "threads": ranks * threads, **(meta or {})})


def amdahl(ranks, steps=100, slow=1, **meta):
    """For 100 steps: 64 s that are shared out, 4 s that are not, and a start-up of 2 s."""
    each = slow * steps / 100
    waits = [timer("MPI_Waitall", each * ranks / 8, calls=steps)] if ranks > 1 else []
    return on(ranks, timer("main", 0, timer("init", 2),
                           timer("step", 0, timer("solve", each * 64 / ranks, calls=steps),
                                 timer("regrid", each * 4, *waits, calls=steps // 10),
                                 calls=steps)), meta={"steps": steps, **meta})


def log(ranks, total, rows, inclusive=True):
    """`rows` are (name, calls, seconds)."""
    def table(kind):
        lines = [f"{name:24}{calls:7}{f'{own:11.4g}' * 3}{100 * own / total:7.2f}%"
                 for name, calls, own in rows]
        rule = "-" * 72
        head = f"{'Name':24} NCalls  {kind}. Min  {kind}. Avg  {kind}. Max   Max %"
        return "\n".join(["", rule, head, rule, *lines, rule, ""])
    return (f"MPI initialized with {ranks} MPI processes\nTinyProfiler total time across processes "
            f"[min...avg...max]: {total} ... {total} ... {total}\n{table('Excl')}"
            + (table("Incl") if inclusive else ""))


def figures(rows, key):
    return [one[key] if one[key] is None else round(one[key], 6) for one in rows]


class Scaling:
    def scale(self, runs, *words, **options):
        files = [self.write(f"run{i}", run) for i, run in enumerate(runs)]
        return self.call(TINYPROF, "scale", *files, *words, **options)

    def study(self, runs, *words):
        return json.loads(self.scale(runs, "-f", "json", *words).stdout)

    def times(self, study, name, sheet="exclusive"):
        return figures(named(study[sheet], name)["at"], "seconds")


class Scale(Scaling, Case):
    def test_strong_scaling_names_the_timers_that_stop(self):
        study = self.study([amdahl(16), amdahl(1), amdahl(4)])
        self.assertEqual(figures(study["sizes"], "seconds"), [70, 22.5, 12])
        self.assertAlmostEqual(study["sizes"][2]["speedup"], 70 / 12)
        self.assertAlmostEqual(study["sizes"][2]["efficiency_percent"], 7000 / 12 / 16)
        self.assertEqual([(row["name"], row["at"][2]["lost_seconds"], row["poor_from"])
                          for row in study["exclusive"][:4]],
                         [("regrid", 3.75, 1), ("MPI_Waitall", 2, 1), ("init", 1.875, 1),
                          ("solve", 0, None)])
        self.assertEqual((study["poor_from"], study["warnings"]), (2, []))
        self.assertAlmostEqual(sum(row["at"][2]["lost_seconds"] for row in study["exclusive"]),
                               study["sizes"][2]["lost_seconds"])

    def test_the_docs_show_its_text(self):
        page = (ROOT / "docs/scaling.md").read_text()
        self.assertEqual(self.scale([amdahl(n) for n in (1, 4, 16)]).stdout,
                         re.search(r"```text\n(.*?)```", page, re.DOTALL)[1])

    def test_the_text_has_one_row_for_a_chain_of_wrappers(self):
        step = timer("step", 1, timer("a", 8))
        runs = [on(ranks, timer("main", 0.01, timer("evolve", 0.01, step)))
                for ranks in (1, 2)]
        self.assertRegex(self.scale(runs).stdout, r"\nInclusive time .*\nstep .*\n\n")
        self.assertIn("\nevolve ", self.scale(runs, "--top", "0").stdout)

    def test_weak_scaling_expects_the_same_time(self):
        study = self.study([on(2, timer("work", 8), timer("sum", 0.5)),
                            on(16, timer("work", 8), timer("sum", 9))], "--weak")
        last = study["sizes"][1]
        self.assertEqual((last["efficiency_percent"], last["speedup"], last["ideal_seconds"]),
                         (50, 4, 8.5))
        self.assertEqual([(row["name"], row["at"][1]["lost_seconds"])
                          for row in study["exclusive"][:2]], [("sum", 8.5), ("work", 0)])

    def test_threads_count_as_ranks_do(self):
        teams = {"openmp": {"threads": 4}, "threads": 2}
        busy = [{"host": "a", "cpus": "0-3", "ranks": 1, "busy_threads": 2}]
        study = self.study([on(1, timer("a", 8)), on(2, timer("a", 2), meta=teams),
                            on(8, timer("a", 1)), on(1, timer("a", 4), threads=3, cpu_sets=busy),
                            on(1, timer("a", 2), threads=4)])
        self.assertEqual([(size["label"], size["efficiency_percent"]) for size in study["sizes"]],
                         [("1x1", 100), ("1x2", 100), ("1x4", 100), ("2x4", 50), ("8x1", 100)])
        self.assertEqual(self.study([SAMPLE_LOG.read_text()])["sizes"][0]["label"], "2x4")

    def test_a_thread_that_only_writes_checkpoints_does_not_count(self):
        def label(seconds):
            busy = [{"host": "a", "cpus": "0-3", "ranks": 2, "busy_threads": 4,
                     "cpu_seconds": seconds, "most_cpu_seconds": 4}]
            return self.study([on(2, timer("a", 4), cpu_sets=busy)])["sizes"][0]["label"]
        self.assertEqual((label(8.4), label(12)), ("2", "2x2"))

    def test_threads_that_came_and_went_get_a_warning(self):
        def warnings(seconds, *options):
            worker = {**timer("worker", seconds, calls=99), "threads": 99}
            run = json.loads(on(1, timer("a", 8), threads=100))
            run["timers"].append(worker)
            study = self.study([on(1, timer("a", 8)), json.dumps(run)], *options)
            return "".join(study["warnings"])
        self.assertRegex(warnings(0.1), "100 threads of a rank .* 2 % .* give --threads")
        self.assertEqual(warnings(7) + warnings(0.1, "--threads", "1,100"), "")

    def test_an_ideal_speed_up_has_two_decimals_at_most(self):
        self.assertIn("(ideal 1.33)", self.study([amdahl(3), amdahl(4)])["verdict"][0])

    def test_other_numbers_of_steps_change_no_figure(self):
        alike = self.study([amdahl(1), amdahl(4), amdahl(16)])
        other = self.study([amdahl(1), amdahl(4, steps=20), amdahl(16, steps=1000)])
        self.assertEqual(figures(other["sizes"], "seconds"), [70, 22.5, 12])
        for sheet in "exclusive", "inclusive":
            for row in alike[sheet]:
                self.assertEqual(self.times(other, row["name"], sheet),
                                 figures(row["at"], "seconds"), row["name"])
        self.assertIn("for 100 steps", other["verdict"][-1])
        totals = self.study([amdahl(1), amdahl(16, steps=1000)], "--totals")
        self.assertEqual(figures(totals["sizes"], "seconds"), [70, 102])

    def test_a_series_tells_how_much_of_a_loops_own_time_is_start_up(self):
        def run(ranks, steps):
            series = [{"first_step": 1, "last_step": 1, "seconds": spread(5 + 1 / ranks)},
                      {"first_step": 2, "last_step": steps, "seconds": spread((steps - 1) / ranks)}]
            return on(ranks, timer("main", 5 + steps / ranks), meta={"steps": steps}, series=series)
        self.assertEqual(self.times(self.study([run(1, 10), run(2, 40)]), "main"), [15, 10])

    def test_runs_that_count_no_steps_are_doubted_until_they_are_given(self):
        runs = [on(1, timer("work", 8, calls=100)), on(2, timer("work", 12, calls=300))]
        self.assertIn("give --steps", self.study(runs)["warnings"][0])
        study = self.study(runs, "--steps", "100,300")
        self.assertEqual((study["sizes"][1]["speedup"], study["warnings"]), (2, []))

    def test_the_median_of_repeated_runs_counts(self):
        study = self.study([amdahl(1, slow=slow) for slow in (3, 1, 0.5)] +
                           [amdahl(4), amdahl(4, slow=1.1)])
        self.assertEqual([figures(study["sizes"], key)
                          for key in ("min_seconds", "seconds", "max_seconds")],
                         [[36, 22.5], [70, 23.525], [206, 24.55]])
        self.assertEqual(self.times(study, "solve"), [64, 16.8])
        self.assertEqual(study["warnings"],
                         ["The 3 runs on 1 rank differ by 243 % of their median time."])

    def test_an_incomplete_run_counts_only_where_no_other_does(self):
        dead = {"complete": False, "ended_by": "SIGTERM"}
        study = self.study([amdahl(1), amdahl(1, 10, **dead), amdahl(4, 50, **dead)])
        self.assertEqual([(len(size["runs"]), size["complete"], size["seconds"])
                          for size in study["sizes"]], [(1, True, 70), (1, False, 22.5)])
        self.assertRegex(" ".join(study["warnings"]), "run1 is left out.*run2 did not reach")

    def test_the_files_of_one_job_are_one_run(self):
        sizes = self.study([path.read_text() for path in KILLED])["sizes"]
        self.assertEqual([(size["ranks"], len(size["runs"])) for size in sizes], [(len(KILLED), 1)])

    def test_a_timer_that_a_log_may_hide_is_unknown_and_not_0(self):
        small = log(1, 10, [("WarpX::Evolve::step", 10, 9), ("Other", 5, 1)])
        large = log(4, 10, [("WarpX::Evolve::step", 20, 6), ("halo", 40, 4)])
        study = self.study([small, large])
        self.assertEqual((study["steps"], figures(study["sizes"], "seconds")), (10, [10, 5]))
        self.assertEqual([(row["name"], figures(row["at"], "seconds"), row["at"][1]["lost_seconds"])
                          for row in study["exclusive"]],
                         [("halo", [None, 2], 1.75), ("WarpX::Evolve::step", [9, 3], 0.75)])
        self.assertRegex(self.scale([small, large]).stdout, r"(?s)\nhalo +\? +2.00 s .*left out")

    def test_an_excerpt_counts_as_far_as_it_goes(self):
        study = self.study([log(1, 10, [("a", 1, 6), ("b", 1, 4)]),
                            log(2, 6, [("b", 1, 4)], inclusive=False)])
        self.assertEqual((self.times(study, "a"), self.times(study, "b")), ([6, None], [4, 4]))
        self.assertEqual(self.times(study, "b", "inclusive"), [4, None])
        self.assertEqual([line[:13] for line in study["warnings"]], ["run1: Partial"])

    def test_beside_a_log_mpi_calls_count_in_their_callers(self):
        saved = json.loads(amdahl(4))
        named(saved["flat"], "regrid")["exclusive_with_mpi"] = spread(4.5)
        study = self.study([log(1, 68, [("solve", 100, 64), ("regrid", 10, 4)]), json.dumps(saved)])
        self.assertEqual(self.times(study, "regrid"), [4, 4.5])
        self.assertNotIn("MPI_Waitall", [row["name"] for row in study["exclusive"]])

    def test_the_verdict_says_whose_mpi_calls_take_the_time(self):
        saved = json.loads(amdahl(16))
        named(saved["flat"], "regrid")["exclusive_with_mpi"] = spread(6)
        self.assertIn("100 % of the time in MPI is in the calls of regrid",
                      self.study([amdahl(1), json.dumps(saved)])["verdict"][-1])

    def test_a_log_that_does_not_say_its_ranks_needs_them(self):
        mute = SAMPLE_LOG.read_text().split("\n", 1)[1].split("BEGIN REGION")[0]
        self.assertIn("Give --ranks", self.scale([mute], status=1).stderr)
        study = self.study([SAMPLE_LOG.read_text(), mute], "--ranks", "0,8", "--threads", "1")
        self.assertEqual([size["label"] for size in study["sizes"]], ["2", "8"])

    def test_runs_that_may_not_compare_get_a_warning(self):
        crowded = [{"kind": "oversubscribed", "text": "x"}]
        for other, words in [(on(2, timer("b", 1)), "another program"),
                             (on(2, timer("a", 1), params={"n": ["2"]}), "differ in n. If"),
                             (on(2, timer("a", 1), meta={"steps": 5}), "run0 does not count"),
                             (on(2, timer("a", 1), findings=crowded, meta={"analysed": True}),
                              "waited for CPUs"),
                             (profile(), "no total time")]:
            done = self.scale([on(1, timer("a", 1), params={"n": ["1"]}), other], "-f", "csv")
            self.assertIn(words, done.stderr)

    def test_the_parameter_that_sets_the_steps_is_no_other_problem(self):
        runs = [on(ranks, timer("a", 1), params={"max_step": [str(steps)], "n": ["8", "8"]},
                   meta={"steps": steps})
                for ranks, steps in ((1, 10), (2, 20))]
        self.assertEqual(self.study(runs)["warnings"], [])

    def test_one_run_is_shown_without_ratios(self):
        text = self.scale([amdahl(4)]).stdout
        self.assertIn("nothing to compare", text)
        self.assertRegex(text, r"\nsolve +16.0 s\n")
        self.assertNotIn("speed-up", text)

    def test_many_sizes_fit_the_page_and_too_many_are_refused(self):
        runs = [on(ranks, estimated(0.1, "long" * 20, 1 / ranks)) for ranks in range(1, 130)]
        self.assertIn("more than 128 sizes", self.scale(runs, status=1).stderr)
        text = self.scale(runs[:128]).stdout
        self.assertRegex(text, r"\nExclusive time .* 1 .* 128 +eff")
        self.assertLessEqual(max(map(len, text.splitlines())), 100)

    def test_csv_has_the_same_figures_and_names_stay_text(self):
        runs = [hostile(2), hostile(4)]
        study, words = self.study(runs, "--ranks", "1,2"), ("--ranks", "1,2")
        rows = list(csv.DictReader(io.StringIO(self.scale(runs, *words, "-f", "csv").stdout)))
        self.assertTrue(all(None not in row and None not in row.values() for row in rows))
        self.assertEqual([float(row["efficiency_percent"]) for row in rows if row["kind"] == "run"],
                         figures(study["sizes"], "efficiency_percent"))
        names = {row["name"] for row in rows if row["kind"] == "inclusive"}
        self.assertEqual(len(names), len(HOSTILE_NAMES))
        self.assertIn("'=cmd|x", names)
        self.assertNotIn("\x1b", self.scale(runs, *words).stdout)
        page = self.scale(runs, *words, "-f", "html").stdout
        self.assertNotIn("<", re.search(r'<script id="data"[^>]*>(.*?)</script>', page, re.S)[1])

    def test_a_bad_list_is_wrong_usage(self):
        for bad in "1,x", "1,", "-1", "", "1,2,3", "1e3", "9" * 20:
            self.assertIn("--ranks", self.scale([solver()] * 2, f"--ranks={bad}", status=2).stderr)

    def test_the_recipes_of_its_page_work(self):
        for ranks in 1, 4, 16:
            self.write(f"run-{ranks}.json", amdahl(ranks))
            self.write(f"job-{ranks}.log", log(ranks, 10, [("main", 1, 10)]))
        lines = re.findall(r"(?m)^tinyprof (scale .*)", (ROOT / "docs/scaling.md").read_text())
        self.assertGreater(len(lines), 2)
        for line in lines:
            self.call("sh", "-c", f'"$0" {line}', TINYPROF)

    def test_real_profiles_of_an_amr_code(self):
        done = self.call(TINYPROF, "scale", *shared("real-profiles").glob("amr-advection-*.json"))
        self.assertIn("speed-up 0.70 (ideal 4), efficiency 18 %", done.stdout)
        self.assertRegex(done.stdout, r"poor from\nMPI_Waitall ")


@heavy
class Page(Scaling, Pages):
    def test_the_pages_work_in_chromium(self):
        for name, runs, words in [
                ("strong", [amdahl(1), amdahl(4), amdahl(4, slow=1.1), amdahl(16)], []),
                ("hybrid", [amdahl(1), amdahl(4)], ["--threads", "4,1", "--weak"]),
                ("hostile", [hostile(2), hostile(4)], ["--ranks", "1,2"]),
                ("alone", [amdahl(4)], [])]:
            for ending in "html", "txt":
                self.scale(runs, *words, "-o", f"{name}.{ending}")
        self.drive("scale")


class Addresses(Scaling, SymbolsCase):
    def test_the_functions_that_dying_runs_left_are_named_and_compared(self):
        app = self.program()
        start = next(at for name, (at, _) in symbols(app).items() if "Grid6refine" in name)
        study = self.study([json.dumps({**bare(threads=threads), "modules": [module(app)],
                                        "functions": [sample(start + threads, 0.8)]})
                            for threads in (1, 4)])
        self.assertEqual(self.times(study, "mesh::Grid::refine", "functions"), [0.8, 0.2])


@heavy
class Lammps(MpiCase):
    def test_one_and_two_ranks(self):
        need("lmp")
        for ranks in 1, 2:
            self.call(*launcher(), "-n", ranks, TINYPROF, "run", "--light",
                      f"tiny_profiler.profile_file={ranks}.json", "--", "lmp", "-in",
                      self.write("melt", MELT), env=ONE_THREAD, input="", timeout=300)
        study = json.loads(self.call(TINYPROF, "scale", "2.json", "1.json", "-f", "json").stdout)
        one, two = (self.load(f"{ranks}.json")["meta"]["seconds"]["max"] for ranks in (1, 2))
        self.assertEqual([size["ranks"] for size in study["sizes"]], [1, 2])
        self.assertAlmostEqual(study["sizes"][1]["speedup"], one / two)
        self.assertEqual(named(study["exclusive"], "MPI_Send")["poor_from"], 1)
