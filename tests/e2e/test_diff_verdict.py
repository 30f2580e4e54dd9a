"""The verdict with which tinyprof diff opens."""
import json
import random

from runs import SAMPLE_LOG, hot, profile, solver, spread, timer
from support import TINYPROF, Case, shared


def finding(kind, path, text):
    return {"kind": kind, "path": path.split("/"), "text": text, "seconds": 1}


def with_findings(*findings):
    return solver(findings=findings, meta={"analysed": True})


class VerdictCase(Case):
    def diff(self, before, after, *words):
        return self.call(TINYPROF, "diff", self.write("a", before), self.write("b", after),
                         *words).stdout

    def opening(self, *words):
        return self.diff(*words).split("\n\n")[0]

    def verdict(self, *words):
        return json.loads(self.diff(*words, "--json"))["verdict"]

    def causes(self, *words):
        return {"/".join(cause["path"]) or cause["name"]: round(cause["seconds"]["by"], 6)
                for cause in self.verdict(*words)["causes"]}


class Causes(VerdictCase):
    def test_it_names_the_timer_and_none_of_its_parents(self):
        self.assertEqual(self.opening(solver(), solver(solve=0.08, init=0.5)),
                         "Slower by 2.50 s (33.8%): 7.40 s before, 9.90 s after.\n"
                         "   +3.00 s     +60.0%  main/step/solve\n"
                         "    -500 ms    -50.0%  main/init")
        self.assertRegex(self.opening(solver(0.2), solver()),
                         r"^Faster by 15.0 s \(3.03 times as fast\).*\n +-15.0 s .*solve$")

    def test_many_small_changes_count_in_the_deepest_timer_that_holds_them(self):
        def run(small, large):
            parts = [timer(f"part{i}", small) for i in range(20)]
            return profile(timer("main", 1, timer("solve", 0, *parts, timer("large", large))))
        self.assertEqual(self.causes(run(1, 1), run(1.1, 4)),
                         {"main/solve": 2, "main/solve/large": 3})
        self.assertIn("main/solve, spread over 20 timers in it", self.opening(run(1, 1), run(2, 4)))

    def test_a_name_whose_changes_cancel_is_named_in_each_place(self):
        def run(first, second):
            return profile(timer("a", 1, timer("x", first)), timer("b", 1, timer("x", second)))
        self.assertRegex(self.opening(run(2, 6), run(6, 2)),
                         r"\n +\+4.00 s +\+200.0% +a/x\n +-4.00 s +-66.7% +b/x$")

    def test_a_name_with_many_callers_is_one_cause(self):
        def run(wait):
            return profile(*[timer(f"part{i}", 1, timer("wait", wait)) for i in range(20)])
        self.assertRegex(self.opening(run(1), run(2)), r"\n +\+20.0 s .*%  wait, in 20 places$")

    def test_changes_that_cancel_are_named_and_noise_is_not(self):
        self.assertEqual(self.causes(solver(), solver(solve=0.04, init=2)),
                         {"main/init": 1, "main/step/solve": -1})
        self.assertIn("Changes cancel", self.opening(solver(), solver(solve=0.04, init=2)))
        self.assertEqual(self.opening(solver(), solver(solve=0.051)),
                         "About as fast: 7.40 s before, 7.50 s after.")

    def test_an_estimate_within_its_bounds_is_no_cause(self):
        self.assertEqual(self.verdict(hot(), hot(2.23), "--subtree", "kernel")["outcome"], "same")
        self.assertNotIn("main/step/kernel", self.causes(hot(), hot(2.23)))
        self.assertIn("main/step/kernel", self.causes(hot(), hot(2.5)))

    def test_time_in_no_timer_is_a_cause(self):
        self.assertEqual(self.causes(solver(), solver(meta={"seconds": spread(9.4)})),
                         {"(untimed)": 2})

    def test_causes_are_means_and_the_slowest_rank_gets_a_remark(self):
        def run(work, most):
            rows = [{**timer(name, own, calls=4, threads=4), "ranks": 4}
                    for name, own in (("work", work), ("wait", most - work))]
            rows[0]["exclusive"] = {"min": 1, "avg": work, "max": most}
            return profile(*rows, meta={"ranks": 4, "threads": 4})
        self.assertEqual(self.causes(run(1, 1), run(2, 5)), {"work": 1, "wait": 3})
        self.assertIn("work (+4.00 s where it is slowest)", self.opening(run(1, 1), run(2, 5)))

    def test_a_worker_threads_time_is_not_added_to_the_main_threads(self):
        def run(seconds):
            data = json.loads(profile(timer("join", seconds), meta={"threads": 2}))
            data["timers"].append(timer("worker", seconds))
            return json.dumps(data)
        self.assertEqual(self.causes(run(1), run(3)), {"join": 2})

    def test_a_change_in_every_timer_or_in_waiting_for_a_cpu_gets_a_caution(self):
        def run(seconds, first, **lists):
            return profile(*[timer(f"t{i}", seconds if i else first) for i in range(8)], **lists)

        def queued(seconds):
            return [{"first_step": 1, "last_step": 1, "seconds": spread(8),
                     "queued_seconds": spread(seconds)}]
        self.assertIn("Nearly all timers", self.opening(run(1, 1), run(1.2, 1.2)))
        self.assertIsNone(self.verdict(run(1, 1), run(1, 3))["caution"])
        self.assertIn("The run after waited 1.50 s longer for a CPU",
                      self.opening(run(1, 1, series=queued(0.5)), run(1, 3, series=queued(2))))

    def test_no_cause_is_larger_than_what_changed_in_random_trees(self):
        def tree(shape, times, depth):
            return [timer(name, times.choice([1, 1, 1, 2, 9]), *tree(shape, times, depth - 1))
                    for name in shape.sample("abcdefgh", shape.randint(1, 3) if depth else 0)]
        for seed in range(20):
            runs = [profile(*tree(random.Random(seed + side * (seed % 2)),
                                  random.Random(seed + 100 * side), 4)) for side in (0, 1)]
            verdict = self.verdict(*runs)
            for side, run in zip(("before", "after"), runs):
                self.assertLessEqual(sum(cause["seconds"][side] for cause in verdict["causes"]),
                                     json.loads(run)["meta"]["seconds"]["max"] + 1e-6)


class Steps(VerdictCase):
    def test_a_longer_or_shorter_run_is_as_fast_whatever_its_start_up(self):
        for steps in 25, 400:
            verdict = self.verdict(solver(), solver(steps=steps))
            self.assertEqual((verdict["outcome"], verdict["causes"]), ("same", []))
            runs = [solver(steps=n).replace("halo", "once", 1) for n in (100, steps)]
            runs = [json.dumps({**json.loads(run), "flat": None}) for run in runs]
            self.assertEqual(self.causes(*runs, "--by-name"), {})
        self.assertEqual(self.verdict(solver(), solver(steps=400), "--totals")["outcome"], "slower")

    def test_slower_or_faster_steps_and_a_slower_start_up_show_in_any_length(self):
        self.assertEqual(self.causes(solver(), solver(0.06, 25)), {"main/step/solve": 0.25})
        self.assertEqual(self.causes(solver(), solver(0.04, 400)), {"main/step/solve": -4})
        self.assertEqual(self.causes(solver(), solver(steps=400, init=3)), {"main/init": 2})
        self.assertIn("Faster by 4.00 s (15.6%): 21.7 s, where the run before would take 25.7 s "
                      "for 400 steps.", self.opening(solver(), solver(0.04, 400)))

    def test_one_timer_around_the_loop_follows_the_steps(self):
        def run(seconds, steps):
            return profile(timer("init", 1), timer("loop", seconds), meta={"steps": steps})
        self.assertEqual(self.causes(run(5, 10), run(12, 20)), {"loop": 2})

    def test_more_calls_in_a_step_are_a_cause_and_are_said(self):
        before = solver(extra=[timer("smooth", 1, calls=100)])
        after = solver(steps=200, extra=[timer("smooth", 6, calls=600)])
        self.assertRegex(self.opening(before, after), r"\+4.00 s .*smooth \(3x the calls\)$")


class Refactoring(VerdictCase):
    def run_of(self, *timers, own=1):
        return profile(timer("main", own, timer("same", 1), *timers))

    def test_a_renamed_timer_counts_only_for_its_change(self):
        before = self.run_of(timer("old", 5, timer("inner", 3), calls=7))
        for words, path in ([], "main/new"), (["--by-name"], "new"):
            for seconds, causes in (5, {}), (7, {path: 2}), (3, {path: -2}):
                after = self.run_of(timer("new", seconds, timer("inner", 3), calls=7))
                self.assertEqual(self.causes(before, after, *words), causes)
        self.assertIn("main/new (in place of old)", self.opening(before, after))

    def test_a_moved_timer_counts_only_for_its_change(self):
        before = self.run_of(timer("a", 1, timer("x", 5)), timer("b", 1))
        for seconds, causes in (5, {}), (7, {"main/b/x": 2}), (3, {"main/b/x": -2}):
            after = self.run_of(timer("a", 1), timer("b", 1, timer("x", seconds)))
            self.assertEqual(self.causes(before, after), causes)

    def test_a_timer_that_wraps_old_code_is_no_cause_and_new_work_is(self):
        runs = self.run_of(own=6), self.run_of(timer("x", 2), timer("y", 3))
        self.assertEqual((self.causes(*runs), self.causes(*runs[::-1])), ({}, {}))
        runs = self.run_of(), self.run_of(timer("x", 2))
        self.assertRegex(self.opening(*runs), r"\+2.00 s +main/x \(new\)$")
        self.assertRegex(self.opening(*runs[::-1]), r"-2.00 s .* main/x \(gone\)$")


class Findings(VerdictCase):
    def test_those_that_came_and_went_are_told_and_one_that_stayed_is_not(self):
        runs = (with_findings(finding("io", "main/init", "Old."),
                              finding("imbalance", "main/step", "Lost 1 s.")),
                with_findings(finding("imbalance", "main/step/solve", "Lost 2 s."),
                              finding("slowdown", "main/step", "New\x1b.")))
        self.assertEqual(self.opening(*runs).splitlines()[1:],
                         ["Finding came: New\\x1b.", "Finding went: Old."])
        self.assertEqual([(row["kind"], row["status"]) for row in self.verdict(*runs)["findings"]],
                         [("io", "went"), ("imbalance", "stayed"), ("slowdown", "came")])
        self.assertNotIn("Old.", self.opening(*runs, "--subtree", "step"))

    def test_one_kind_in_another_place_or_once_more_is_new(self):
        one, other = (finding("io", path, path) for path in ("main/init", "main/step"))
        for after, statuses in ([other], ["went", "came"]), ([one, one], ["stayed", "came"]):
            verdict = self.verdict(with_findings(one), with_findings(*after))
            self.assertEqual([row["status"] for row in verdict["findings"]], statuses)

    def test_a_log_cannot_show_that_one_went(self):
        self.assertIsNone(self.verdict(with_findings(finding("io", "main", "Old.")),
                                       SAMPLE_LOG.read_text())["findings"])


class Logs(VerdictCase):
    def test_a_log_has_mpi_calls_in_their_callers(self):
        data = json.loads(profile(timer("halo", 1, timer("MPI_Wait", 4))))
        data["flat"][0]["exclusive_with_mpi"] = spread(5)
        data["flat"][1]["mpi"] = True
        log = self.call(TINYPROF, "report", "-", "-f", "amrex", input=json.dumps(data)).stdout
        self.assertNotIn("MPI_Wait", log)
        self.assertEqual(self.causes(log, json.dumps(data)), {})

    def test_a_timer_that_may_be_in_other_counts_for_what_it_has_beyond_that_row(self):
        def log(seconds):
            run = profile(timer("main", 90, timer("a", 4), timer("b", seconds)))
            return self.call(TINYPROF, "report", "-", "-f", "amrex", "-t", "9", input=run).stdout
        self.assertRegex(log(4), r"\nOther +2 +8 ")
        self.assertEqual(self.causes(log(4), log(50))["b"], 50 - 8)
        self.assertIn("b (the other log has it in Other, or lacks it)",
                      self.opening(log(4), log(50)))

    def test_a_real_profile_is_as_fast_as_its_own_log(self):
        path = shared("real-profiles/amr-advection-4-ranks.json")
        log = self.call(TINYPROF, "report", path, "-f", "amrex").stdout
        self.assertRegex(self.opening(log, path.read_text()), r"^About as fast.*after\.$")

    def test_more_ranks_than_cores_turn_work_into_waiting(self):
        runs = [shared(f"real-profiles/amr-advection-{n}-ranks.json").read_text() for n in (2, 4)]
        verdict = self.verdict(*runs)
        self.assertIn("on 4 ranks in place of 2. Changes cancel.", verdict["headline"])
        self.assertEqual([(row["name"], row["seconds"]["by"] > 0) for row in verdict["causes"][:2]],
                         [("Amr::timeStep()", False), ("MPI_Waitall", True)])
