"""What the default report folds and leaves out, and what a threshold of 0 brings back."""
import json
import re

from support import shared, timers
from test_report import MINIMAL, ReportCase, spread, timer

MIB = 2**20


def rows(report, title):
    """The depth, name and cells of each row of a table."""
    table, = (part for part in report.split("\n\n") if part.startswith(title + "  "))
    found = (re.fullmatch(r"((?:[│ ]  )*[├└]─ )?(\S.*?)  +([~>\d].*?)[ █-▏]*", line)
             for line in table.splitlines()[1:])
    return [(len(row[1] or "") // 3, row[2], re.split("  +", row[3])) for row in found if row]


def names(report, title):
    return [name for _, name, _ in rows(report, title)]


class RealRun(ReportCase):
    def setUp(self):
        super().setUp()
        self.file = shared("real-profiles/amr-advection-4-ranks.json")
        self.text = self.report(self.file).stdout

    def test_it_fits_90_lines_and_each_timer_has_one(self):
        self.assertLessEqual(len(self.text.splitlines()), 90)
        self.assertLessEqual(max(map(len, self.text.splitlines())), 100)
        self.assertNotRegex(self.text, r"(?m)^[│ ]+ \d+  +\d|─ \S+$| 0\.0$")

    def test_it_keeps_the_steps_the_waiting_and_the_holders(self):
        self.assertRegex(self.text, r"\nAmr::coarseTimeStep\(\) +12 ")
        self.assertRegex(self.text, r"─ MultiFab::max\(\) › MPI_Allreduce +48 ")
        self.assertRegex(self.text, r"\nMPI_Waitall .* 52\.2 ")
        self.assertLess(self.text.index("\nHeld at the peak"), self.text.index("\nMemory  "))
        self.assertNotIn("MPI_COMM_SELF", self.text)

    def test_no_timers_children_add_up_to_more_than_it(self):
        left = [100]
        for depth, name, cells in rows(self.text, "Timers"):
            left[depth] -= float(cells[-1])
            self.assertGreater(left[depth], -0.25, name)
            left[depth + 1:] = [float(cells[-1])]
        self.assertLess(left[0], 0.5)

    def test_a_threshold_of_0_has_every_timer(self):
        whole = self.report(self.file, "-t", "0").stdout
        tree = whole[whole.index("\nTimers "):whole.index("\nInclusive time")]
        self.assertNotRegex(tree, "›|Other")
        found = timers(json.loads(self.file.read_text()))
        self.assertEqual(tree.count("─ "),
                         sum(len(one["children"]) for one in found.values()))


class Timers(ReportCase):
    def tree(self, timers, *words):
        self.save("p.json", timers, seconds=spread(10), untimed_seconds=spread(0))
        return self.report("p.json", *words).stdout

    def test_timers_that_only_pass_their_time_down_share_a_row(self):
        run = [timer("a", 0.01, timer("b", 0, timer("c", 6, timer("d", 1), timer("e", 2))))]
        self.assertEqual(names(self.tree(run), "Timers"), ["a › b › c", "e", "d"])
        self.assertEqual(names(self.tree(run, "-t", "0"), "Timers"), [*"abced", "(untimed)"])

    def test_a_timer_with_time_of_its_own_is_in_no_chain(self):
        self.assertEqual(names(self.tree([timer("a", 0.5, timer("b", 9))]), "Timers"), ["a", "b"])

    def test_a_chain_does_not_hide_how_many_steps_there_were(self):
        run = [{**timer("step", 0, {**timer("kernel", 9), "calls": 500}), "calls": 12}]
        self.assertEqual([cells[0] for _, _, cells in rows(self.tree(run), "Timers")],
                         ["12", "500"])

    def test_a_timer_of_no_share_is_only_named(self):
        report = self.tree([timer("a", 9), timer("tiny", 0.001)])
        self.assertEqual(names(report, "Timers"), ["a"])
        self.assertIn("\nToo short for a row: tiny.\n", report)
        self.assertNotIn("Other", self.tree([timer("a", 9), timer("b", 0.001), timer("c", 0.001)]))

    def test_a_crowded_tree_says_how_many_it_leaves_out(self):
        run = [timer(f"part{i}", 0.3, timer("small", 0.01), timer("smaller", 0.005))
               for i in range(30)]
        report = self.tree(run)
        self.assertEqual(len(rows(report, "Timers")), 30)
        self.assertIn("\n60 timers under 1 % of the run have no row.", report)


def usage(mebibytes):
    return {"allocs": 1, "frees": 1, "peak_bytes": spread(mebibytes * MIB), "live_bytes": spread(0)}


def site(path, mebibytes, **more):
    return {"path": path, **usage(mebibytes), "at_peak_bytes": spread(mebibytes * MIB), **more}


class Memory(ReportCase):
    SOLVER = [timer("main", 0.1, timer("solver", 0.5, timer("x", 0.5), timer("y", 0.5)))]

    def text(self, timers, arenas, *words):
        arenas = [{"name": name, **usage(sum(one["peak_bytes"]["max"] for one in sites) / MIB),
                   "sites": sites} for name, sites in arenas.items()]
        meta = {**MINIMAL["meta"], "resident_bytes": spread(900 * MIB),
                "outside_arenas_bytes": spread(800 * MIB)}
        self.write("p.json", json.dumps({**MINIMAL, "meta": meta, "timers": timers, "flat": [],
                                         "arenas": arenas}))
        return self.report("p.json", *words).stdout

    def test_a_parent_has_its_childrens_bytes_also_where_they_are_cut_off(self):
        fields = {"fields": [site(["main"], 100), site(["main", "solver", "x"], 150),
                             site(["main", "solver", "y"], 250)]}
        for words in [], ["--depth", "2"]:
            self.assertRegex(self.text(self.SOLVER, fields, *words),
                             r"─ solver +2 +2 +400 MiB +400 MiB\n")
        self.assertEqual(names(self.text(self.SOLVER, fields), "Held at the peak"),
                         ["fields", "main/solver/y", "main/solver/x", "main"])
        self.assertIn((1, "main/solver", ["400 MiB", "80.0"]),
                      rows(self.text(self.SOLVER, fields, "--depth", "2"), "Held at the peak"))

    def test_the_largest_arena_comes_first(self):
        report = self.text(self.SOLVER, {"a": [site(["main"], 1)], "b": [site(["main"], 9)]})
        for title in "Held at the peak", "Memory":
            self.assertEqual(names(report, title), ["b", "main", "a", "main"])

    def test_callers_split_a_site_and_stand_alone_where_there_are_no_timers(self):
        callers = [{"name": "grow", "at_peak_bytes": 6 * MIB},
                   {"name": "read", "at_peak_bytes": 2 * MIB}]
        report = self.text(self.SOLVER, {"heap": [site(["main"], 8, callers=callers)]})
        self.assertEqual(names(report, "Held at the peak"), ["heap", "main › grow", "main › read"])
        report = self.text([], {"heap": [site([], 8, callers=callers)]})
        self.assertEqual(names(report, "Held at the peak"), ["heap", "grow", "read"])
        self.assertEqual(names(report, "Memory"), ["heap"])

    def test_a_path_that_only_holds_memory_is_no_timer(self):
        for words in [], ["-t", "0"]:
            report = self.text([timer("main", 1)], {"a": [site(["ghost"], 1)]}, *words)
            self.assertNotIn("ghost", report[:report.index("Held at the peak")])
            self.assertIn("ghost", names(report, "Memory"))

    def test_nothing_is_outside_arenas_where_there_are_none(self):
        self.assertIn("\nProcess: 900 MiB resident.\n", self.text(self.SOLVER, {}))
        self.assertIn("(800 MiB outside arenas)", self.text(self.SOLVER, {"a": [site([], 1)]}))
