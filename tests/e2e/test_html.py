"""The HTML report. The scripts of tests/command/html drive these pages in Chromium."""
import json
import os
import re
import shutil
from pathlib import Path

from mpi_support import MpiCase, program
from runs import SAMPLE_LOG, arena, hostile, hot, profile, solver, spread, timer
from support import ROOT, STAGE, TINYPROF, Case, build, heavy, need, node_tests, shared

SETTINGS = ("tiny_profiler.arena.fields.limit=8MiB", "tiny_profiler.check_frees=1",
            "tiny_profiler.sample_hz=200")


def large(scale):
    return profile(timer("main", 0, *[timer(f"t{i}", scale * (1 + i / 1e4)) for i in range(10000)]))


def finding(kind, path, text):
    return {"kind": kind, "path": path.split("/"), "text": text}


def story(solve, *findings, sweep=6):
    """A profile with findings, sampled functions, callers, and an arena at fault."""
    field = {**arena("field", {"main/init": 1 << 20, "main/step/solve": 3 << 20}),
             "limit": 8 << 20, "failed": 2, "bad_frees": 1, "live_bytes": spread(1 << 20)}
    heap = {**arena("heap", {"main/init": 4 << 20}), "estimated": True,
            "estimated_peak_bytes": spread(1 << 20)}
    heap["sites"][0].update(estimated=True, callers=[
        {"name": "grow", "source": "mesh.c:40", "at_peak_bytes": 3 << 20, "estimated": True},
        {"name": "read", "at_peak_bytes": 1 << 20}])
    functions = [{"name": "sweep", "source": "solve.c:12", "seconds": sweep},
                 {"name": "(waiting in OpenMP)", "waiting": True, "seconds": 3.96},
                 {"name": "rare", "seconds": 0.03}, {"name": "seldom", "seconds": 0.01}]
    run = json.loads(solver(
        solve, findings=findings, arenas=[field, heap, arena("tie", {"main": 1152 << 10})],
        functions=[{**functions[0], "seconds": sweep + 0.5}, *functions[1:],
                   {"name": "parse", "seconds": 0.25}],
        meta={"command": "/opt/bin/solver " + "amr.n_cell=64 " * 30, "analysed": True,
              "untimed_seconds": spread(1)}))
    run["timers"][0]["children"][1]["children"][0]["functions"] = functions
    return json.dumps(run)


class Pages(Case):
    def drive(self, script, **env):
        need("node", "chromium")
        modules = Path(os.environ["TOOL_CACHE"]) / "html/node_modules"
        if not modules.exists():
            self.skipTest("the browser driver was not found; `make setup` installs it")
        node_tests(ROOT / f"tests/command/html/{script}.test.cjs", env={
            "NODE_PATH": str(modules), "PAGES": str(self.folder),
            "CHROMIUM": shutil.which("chromium"), **env})

    def compare(self, runs):
        """`runs` maps the names of profiles to the sections that their text must have."""
        for name in runs:
            for ending, words in ("html", ()), ("txt", ()), ("all.txt", ("--threshold", 0)):
                self.call(TINYPROF, "report", f"{name}.json", *words, "-o", f"{name}.{ending}")
        self.drive("figures", RUNS=json.dumps(runs))


@heavy
class SameFigures(Pages):
    def test_on_uneven_threads(self):
        if not (STAGE / "lib/pkgconfig/tinyprof-openmp.pc").exists():
            self.skipTest("libtinyprof-openmp was not built")
        self.call(TINYPROF, "run", *SETTINGS, "tiny_profiler.profile_file=threads.json", "--",
                  build("uneven.c", "-fopenmp"), env={"OMP_WAIT_POLICY": "passive"})
        self.compare({"threads": ["timers", "hot-spots", "metrics", "held-at-the-peak", "memory",
                                  "arenas-now"]})
        self.assertRegex(self.read("threads.txt"), r"(?m)^Timers .* thr\. ")

    def test_on_a_real_amr_run(self):
        self.write("amr.json", shared("real-profiles/amr-advection-4-ranks.json").read_text())
        self.compare({"amr": ["timers", "hot-spots", "held-at-the-peak", "memory",
                              "communicators"]})


@heavy
class SameFiguresWithMpi(Pages, MpiCase):
    def test_on_uneven_ranks(self):
        self.job(3, TINYPROF, "run", *SETTINGS, "tiny_profiler.profile_file=ranks.json", "--",
                 program("uneven.c", "-DWITH_MPI"))
        self.compare({"ranks": ["timers", "hot-spots", "metrics", "held-at-the-peak", "memory",
                                "arenas-now", "memory-by-rank", "communicators"]})
        self.drive("live")


class Html(Pages):
    def page(self, name, command, *runs, words=()):
        files = [self.write(f"{name}{i}", run) for i, run in enumerate(runs)]
        self.call(TINYPROF, command, *files, *words, "--format", "html", "-o", f"{name}.html",
                  status=1 if words else 0)
        return self.read(f"{name}.html")

    def test_the_page_is_one_file_whose_data_cannot_leave_its_element(self):
        runs = hostile(1), hostile(2)
        for page in self.page("a", "report", runs[0]), self.page("b", "diff", *runs):
            data = re.search(r'<script id="data"[^>]*>(.*?)</script>', page, re.DOTALL)[1]
            self.assertNotIn("<", data)
            self.assertIn("<!--<script>", [row["name"] for row in json.loads(data)["timers"]])
            self.assertNotRegex(page.replace(data, ""), r"https?:|src=|<link")

    def test_invalid_utf8_from_a_log_is_spelled_out(self):
        page = self.page("a", "report", SAMPLE_LOG.read_bytes().replace(b"main", b"m\xff\xc3n"))
        self.assertIn(r"m\\xff\\xc3n", page)

    @heavy
    def test_the_pages_work_in_chromium(self):
        allreduce = {"name": "MPI_Allreduce", "calls": 7, "bytes": 56, "ranks": 1,
                     "seconds": spread(1)}
        self.page("profile", "report", solver(
            params={"title": ["a b", "c"]},
            arenas=[arena("field", {"main/init": 1 << 20, "main/step/solve": 3 << 20})],
            communicators=[{"id": "0", "name": "world", "size": 2, "ranks": 1,
                            "operations": [allreduce]}]))
        self.page("log", "report", SAMPLE_LOG.read_text())
        table = re.search(r"(?ms)^Name +NCalls +Excl.*?^$", SAMPLE_LOG.read_text())[0]
        self.page("excerpt", "report", table)
        self.page("crashed", "report", profile(
            timer("wait", 1, calls=7284925440), timer("solve", 1),
            multifab_tags=[{"name": name, "peak_bytes": spread(size << 20)}
                           for name, size in (("All", 4), ("E[x]", 1), ("E[y]", 2))],
            arenas=[{"name": "gpu", "external": True, "limit": 1 << 20, "over_limit": True,
                     "reserved_bytes": 8 << 20, "allocs": 1, "live_bytes": spread(1 << 20),
                     "peak_bytes": spread(2 << 20), "resident_bytes": spread(4 << 20),
                     "peak_resident_bytes": spread(9 << 20)}],
            open=[{"rank": 0, "path": ["wait"]}, {"rank": 2, "path": ["solve"]}],
            communicators=[
                {"id": name, "size": 4, "job_rank": 3, "recent": [
                    {"name": "MPI_Send", "start": 0.5, "seconds": 0.25, "bytes": 64, "peer": 0},
                    {"name": "MPI_Barrier", "start": 1, "seconds": 1, "in_progress": is_busy}]}
                for name, is_busy in (("world", True), ("idle", False))],
            meta={"ranks": 4, "complete": False, "ended_by": "SIGSEGV", "ended_rank": 2,
                  "resident_bytes": spread(3 << 20), "outside_arenas_bytes": spread(1 << 20),
                  "device_memory": {"total_bytes": spread(8 << 30), "free_bytes": spread(2 << 30)},
                  "hosts": [{"name": "a"}, {"name": "b", "limit_bytes": 1 << 30}]}))
        self.page("empty", "report", profile())
        self.page("hostile", "report", hostile(1))
        self.page("large", "report", large(1))
        self.page("diff", "diff", solver(extra=[timer("old", 1)]), solver(0.08, init=0.2),
                  words=["--fail-over", "10"])
        self.page("hot", "report", hot(profiler_seconds=0.045))
        self.page("device", "report", profile(
            timer("copy", 3), {**timer("push", 0.001), "metrics": {
                "synchronized_seconds": spread(3), "synchronized_exclusive_seconds": spread(2)}},
            meta={"steps": 100},
            synchronization={"has_device": True, "steps": 2, "step_seconds": spread(0.03),
                             "synchronized_step_seconds": spread(0.04)}))
        self.page("hot-diff", "diff", hot(), hot(2.2, 1.1))
        self.page("hostile-diff", "diff", hostile(1), hostile(2))
        self.page("large-diff", "diff", large(1), large(2))
        slow = finding("slowdown", "main/step/solve", "Solve is slow.")
        hang = finding("hang", "main/step", "No progress. Rank 0 waits. 2 ranks compute.")
        self.page("story", "report", story(0.05, hang, slow))
        self.page("story-diff", "diff", story(0.05, finding("io", "main/step/halo", "Halo waits.")),
                  story(0.08, slow, sweep=12))
        self.page("steps-diff", "diff", solver(), solver(0.08, steps=40))
        everywhere = {**timer("solve", 8, threads=4), "ranks": 4, "inclusive": spread(8, 8.5),
                      "exclusive": spread(8, 8.5)}
        self.page("lone", "report", profile(everywhere, timer("output", 2),
                                            meta={"ranks": 4, "threads": 4}))
        self.page("long", "report", profile(timer(
            "main", 0, *[timer(f"{'Namespace::' * 9}t{i}", 1) for i in range(301)])))
        self.drive("page")
