"""The formats that other tools read: CSV's ids, Hatchet's JSON and pprof."""
import json
import os
import pty
import subprocess

from support import ENV, TINYPROF, heavy, need
from test_report import FIXTURE, HOSTILE, ReportCase, timer

TREE = [timer("a", 1, timer("b/c", 0.5, timer("d", 0.25)), timer("b", 0.125, timer("c/d", 2))),
        timer("d", 4)]


def sampled(owner, **functions):
    return {**owner, "functions": [{"name": name, "seconds": seconds, "source": f"{name}.c:12"}
                                   for name, seconds in functions.items()]}


# Two threads work in `team`, `read` mostly sleeps, and half a second of `sweep` is in no timer.
SAMPLED = [timer("main", 0.5, sampled(timer("team", 2), sweep=3, limit=1),
                 sampled(timer("read", 1), parse=0.25))]
WHOLE_RUN = sampled({}, sweep=3.5, limit=1, parse=0.25)
LEAVES = {"main": 0.5, "main;team;sweep": 1.5, "main;team;limit": 0.5, "main;read": 0.75,
          "main;read;parse": 0.25, "sweep": 0.5}


class ExportCase(ReportCase):
    def save_sampled(self, timers=SAMPLED, whole=WHOLE_RUN):
        return self.write("p.json", json.dumps({**self.load(self.save("p.json", timers)), **whole}))


class Functions(ExportCase):
    def stacks(self, *words):
        lines = self.report(*words, "-f", "folded").stdout.splitlines()
        return {stack: int(count) / 1e9 for stack, count in map(str.split, lines)}

    def test_leaves_divide_a_timers_time_if_they_are_asked_for(self):
        saved = self.save_sampled()
        self.assertEqual(self.stacks(saved), {"main": 0.5, "main;team": 2, "main;read": 1})
        self.assertEqual(self.stacks(saved, "--functions"), LEAVES)
        self.assertEqual(self.stacks(saved, "--functions", "--filter", "read"),
                         {"main;read": 0.75, "main;read;parse": 0.25})
        self.assertEqual(self.stacks(saved, "--functions", "--depth", "2"),
                         {**self.stacks(saved), "sweep": 0.5})
        self.assertIn("only for", self.report(saved, "--functions", status=2).stderr)

    def test_a_function_among_a_timers_others_is_not_also_untimed(self):
        saved = self.save_sampled([sampled(timer("main", 2), sweep=1, others=1)],
                                  sampled({}, sweep=1, limit=1))
        self.assertEqual(self.stacks(saved, "--functions"), {"main;sweep": 1, "main;others": 1})

    def test_hatchet_has_the_same_leaves(self):
        split = json.loads(self.report(self.save_sampled(), "-f", "hatchet", "--functions").stdout)
        paths = []
        for node in split["nodes"]:
            paths.append((paths[node["parent"]] + ";" if "parent" in node else "") + node["label"])
        self.assertEqual({paths[row[0]]: row[1] for row in split["data"] if row[1]}, LEAVES)

    def test_csv_has_the_runs_and_each_timers(self):
        saved = self.save_sampled()
        paths = {row["id"]: row["path"] for row in self.table(saved)}
        rows = self.table(saved, "--table", "functions")
        self.assertEqual([(row["kind"], row["path"], row["cpu_seconds"], row["source"])
                          for row in rows if row["name"] == "sweep"],
                         [("run", "", "3.5", "sweep.c:12"),
                          ("timer", "main/team", "3", "sweep.c:12")])
        self.assertEqual([paths.get(row["timer_id"], "") for row in rows],
                         [row["path"] for row in rows])


class Exports(ReportCase):
    def test_ids_rebuild_a_tree_whose_paths_are_alike(self):
        rows = self.table(self.save("p.json", TREE), "--sort", "name")
        names = {row["id"]: row["name"] for row in rows}
        self.assertEqual([row["path"] for row in rows].count("a/b/c/d"), 2)
        self.assertEqual([(names.get(row["parent_id"]), row["name"]) for row in rows],
                         [(None, "a"), ("a", "b"), ("b", "c/d"), ("a", "b/c"), ("b/c", "d"),
                          (None, "d")])

    def test_csv_has_the_imbalance_after_its_older_columns(self):
        uneven = {**timer("a", 1, timer("b", 2)), "imbalance": 1.5, "thread_imbalance": 1.25}
        rows = self.table(self.save("p.json", [uneven], analysed=True))
        self.assertEqual([(row["imbalance"], row["thread_imbalance"]) for row in rows],
                         [("1.5", "1.25"), ("", "")])
        older = "name,path,depth,calls,threads,ranks".split(",") + [
            f"{key}_{part}" for key in ("inclusive", "exclusive", "cpu_seconds")
            for part in ("min", "avg", "max", "max_rank")]
        self.assertEqual(list(rows[0])[:len(older)], older)
        self.assertEqual([list(rows[0]).index(key) for key in ("id", "imbalance")], [49, 51])

    def test_hatchet_gets_the_tree_and_means_over_all_ranks(self):
        split = json.loads(self.report(FIXTURE, "-f", "hatchet").stdout)
        paths = []
        for node in split["nodes"]:
            paths.append((paths[node["parent"]] + "/" if "parent" in node else "") + node["label"])
        rows = {paths[row[0]]: dict(zip(split["columns"], row, strict=True))
                for row in split["data"]}
        self.assertEqual([one["is_value"] for one in split["column_metadata"]],
                         [column != "path" for column in split["columns"]])
        self.assertEqual(rows["main/step"]["calls"], 100)
        plot = rows["main/write_plotfile"]
        self.assertAlmostEqual(plot["time (inc)"], plot["max time (inc)"] / 4)
        self.assertLess(rows["main/step"]["time"], 0.001)
        self.assertEqual((split["mpi.world.size"], split["label.commit"]), (4, "9b1c2d7"))

    def test_pprof_is_kept_from_a_terminal(self):
        ours, theirs = pty.openpty()
        done = subprocess.run([TINYPROF, "report", FIXTURE, "-f", "pprof"], stdout=theirs,
                              stderr=subprocess.PIPE, text=True, env=ENV, timeout=60)
        os.close(ours)
        os.close(theirs)
        self.assertEqual(done.returncode, 2)
        self.assertIn("name a file with -o", done.stderr)


@heavy
class Pprof(ExportCase):
    def top(self, timers, *options, index="time", lines=False):
        """{name: (flat, cumulative)}, as Go's own pprof has them."""
        need("go")
        saved = self.save_sampled() if timers is SAMPLED else self.save("p.json", timers)
        self.report(saved, "-o", "p.pprof", *options)
        done = self.call("go", "tool", "pprof", "-top", *["-unit=ms"] * (index != "calls"),
                         *["-lines"] * lines, f"-sample_index={index}", "p.pprof",
                         env={"GOCACHE": str(self.folder), "HOME": str(self.folder)})
        self.assertEqual(done.stderr, "")
        rows = [line.split(None, 5) for line in done.stdout.split("cum%\n")[1].splitlines()]
        return {row[5]: (row[0], row[3]) for row in rows}

    def test_names_add_up_over_their_callers(self):
        self.assertEqual(self.top(TREE), {"d": ("4250ms", "4250ms"), "c/d": ("2000ms", "2000ms"),
                                          "a": ("1000ms", "3875ms"), "b/c": ("500ms", "750ms"),
                                          "b": ("125ms", "2125ms")})
        self.assertEqual(self.top(TREE, index="calls")["d"], ("2", "2"))
        self.assertEqual(self.top(TREE, "--depth", "1")["a"], ("3875ms", "3875ms"))

    def test_functions_are_leaves_with_their_source_lines(self):
        time, cpu = self.top(SAMPLED), self.top(SAMPLED, index="cpu", lines=True)
        self.assertEqual((time["sweep"], time["team"], time["read"]),
                         (("2000ms", "2000ms"), ("0", "2000ms"), ("750ms", "1000ms")))
        self.assertEqual((cpu["sweep sweep.c:12"], cpu["main"]),
                         (("3500ms", "3500ms"), ("0", "4250ms")))
        self.assertEqual(self.top(SAMPLED, "--depth", "1", index="cpu")["main"][0], "4250ms")

    def test_hostile_names_stay_apart(self):
        self.assertEqual(len(self.top([timer(name, 0.1) for name in HOSTILE])), len(HOSTILE))
