"""What a diff says where timers cannot: sampled functions, and who holds the memory."""
import json

from runs import HOSTILE_NAMES, arena, profile, spread, timer
from test_diff_verdict import VerdictCase

MIB = 1 << 20


def rows(key="seconds", **figures):
    return [{"name": name, key: figure} for name, figure in figures.items()]


def sampled(name, **seconds):
    return {**timer(name, sum(seconds.values())), "functions": rows(**seconds)}


def run(*timers, outside=None, **meta):
    """`outside` has the functions that ran in no timer."""
    whole = dict(outside or {})
    for row in (row for one in timers for row in one["functions"]):
        whole[row["name"]] = whole.get(row["name"], 0) + row["seconds"]
    return profile(*timers, functions=rows(**whole),
                   meta={"seconds": spread(sum(whole.values())), **meta})


def holding(**callers):
    heap = arena("heap", {"main/regrid": sum(callers.values()) * MIB, "main": 50 * MIB})
    heap["sites"][0]["callers"] = rows("at_peak_bytes", **{k: v * MIB for k, v in callers.items()})
    return profile(timer("main", 1, timer("regrid", 1)), arenas=[heap],
                   meta={"peak_resident_bytes": spread(heap["peak_bytes"]["max"] + 10 * MIB)})


class Functions(VerdictCase):
    def named(self, *words):
        return {cause["name"]: {row["name"]: round(row["seconds"]["by"], 6)
                                for row in cause["functions"]}
                for cause in self.verdict(*words)["causes"]}

    def test_a_cause_names_only_its_own_functions(self):
        before = run(sampled("solve", flux=10, copy=10), sampled("io", copy=10),
                     outside={"copy": 5})
        after = run(sampled("solve", flux=20, copy=10), sampled("io", copy=4), outside={"copy": 9})
        expected = {"solve": {"flux": 10}, "io": {"copy": -6}, "(untimed)": {"copy": 4}}
        self.assertEqual(self.named(before, after), expected)
        self.assertEqual(self.named(before, after, "--by-name"), expected)
        self.assertRegex(self.opening(before, after), r"solve\n +~\+10.0 s of CPU time in flux\n")
        self.assertNotIn("copy", self.diff(before, after, "--subtree", "solve"))

    def test_a_program_without_timers_may_change_its_name(self):
        before = run(sampled("old", flux=10, sort=2), plain=True)
        after = run(sampled("new", flux=10, search=8), plain=True)
        self.assertEqual(self.named(before, after), {"new": {"search": 8, "sort": -2}})

    def test_more_steps_are_no_change(self):
        before = run({**sampled("step", flux=10, copy=10), "calls": 10}, steps=10)
        after = run({**sampled("step", flux=20, copy=30), "calls": 20}, steps=20)
        self.assertEqual(self.named(before, after), {"step": {"copy": 10}})

    def test_a_function_is_named_with_its_source(self):
        def solve(seconds):
            data = json.loads(run(sampled("solve", flux=seconds)))
            for owner in data, data["timers"][0]:
                owner["functions"][0]["source"] = "flux.c:12"
            return json.dumps(data)
        self.assertIn("of CPU time in flux (flux.c:12)", self.opening(solve(10), solve(20)))

    def test_a_few_samples_are_no_change(self):
        before, after = run(sampled("a", f=0.05, g=0.05)), run(sampled("a", f=0.08, g=0.05))
        self.assertEqual(self.named(before, after), {"a": {}})
        self.assertNotIn("sampled functions", self.diff(before, after))

    def test_a_function_that_a_short_list_hides_is_not_new(self):
        before = run(sampled("a", f=100, **{"(other functions)": 100}))
        self.assertEqual(self.named(before, run(sampled("a", f=100, g=90, h=15))), {"a": {}})

    def test_changes_that_cancel_are_ranked(self):
        text = self.diff(run(sampled("a", f=10, g=2)), run(sampled("a", f=2, g=10)))
        self.assertRegex(text, r"(?s)^About as fast.*sampled functions.*\nf +~10.0 s +~2.00 s ")

    def test_a_run_that_was_not_sampled_is_not_compared(self):
        diff = json.loads(self.diff(profile(timer("a", 1)), run(sampled("a", f=9)), "--json"))
        self.assertEqual((diff["functions"], diff["verdict"]["causes"][0]["functions"]), ([], []))

    def test_names_stay_text(self):
        for name in HOSTILE_NAMES:
            text = self.diff(run(sampled("a", **{name: 1})), run(sampled("a", **{name: 9})))
            self.assertRegex(text, r"CPU time in .*\n\n")
            self.assertNotRegex(text, "[\x1b\u202e]")


class Memory(VerdictCase):
    def test_the_verdict_says_who_holds_the_difference(self):
        before, after = holding(refine=20, tag=20), holding(refine=220, tag=21)
        self.assertEqual(self.verdict(before, after)["memory"],
                         "Peak memory grew from 100 MiB to 301 MiB. The largest change is "
                         "+201 MiB in heap: main/regrid. By caller: +200 MiB in refine.")
        self.assertIn("Peak memory fell from 301 MiB", self.opening(after, before))
        self.assertRegex(self.diff(before, after), r"by caller.*\nrefine +20.0 MiB +220 MiB ")

    def test_a_small_change_is_not_told(self):
        self.assertIsNone(self.verdict(holding(refine=100), holding(refine=110))["memory"])

    def test_memory_that_no_arena_counts_is_told_by_the_process(self):
        def process(size):
            return profile(timer("main", 1), meta={"peak_resident_bytes": spread(size * MIB)})
        self.assertEqual(self.verdict(process(100), process(300))["memory"],
                         "Peak memory grew from 100 MiB to 300 MiB.")

    def test_a_site_without_its_part_of_the_peak_is_told_by_its_own(self):
        def old(size):
            data = json.loads(holding(refine=size))
            for site in data["arenas"][0]["sites"]:
                del site["at_peak_bytes"]
                site.pop("callers", None)
            return json.dumps(data)
        self.assertIn("+200 MiB in heap: main/regrid.", self.opening(old(20), old(220)))

    def test_a_device_is_told_by_its_arena(self):
        def device(size):
            return profile(timer("main", 1), arenas=[arena("Device", {"main": size * MIB})],
                           meta={"peak_resident_bytes": spread(MIB)})
        self.assertIn("The peak of Device grew from 10.0 MiB to 90.0 MiB.",
                      self.opening(device(10), device(90)))
