"""The HTML report. tests/command/html/page.test.cjs drives these pages in Chromium."""
import json
import os
import re
import shutil
from pathlib import Path

from runs import SAMPLE_LOG, arena, hostile, hot, profile, solver, spread, timer
from support import ROOT, TINYPROF, Case, heavy, need, node_tests


def large(scale):
    return profile(timer("main", 0, *[timer(f"t{i}", scale * (1 + i / 1e4)) for i in range(10000)]))


class Html(Case):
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
        need("node", "chromium")
        modules = Path(os.environ["TOOL_CACHE"]) / "html/node_modules"
        if not modules.exists():
            self.skipTest("the browser driver was not found; `make setup` installs it")
        allreduce = {"name": "MPI_Allreduce", "calls": 7, "bytes": 56, "seconds": spread(1, 1.5)}
        self.page("profile", "report", solver(
            params={"title": ["a b", "c"]},
            arenas=[arena("field", {"main/init": 1 << 20, "main/step/solve": 3 << 20})],
            communicators=[{"id": "0", "name": "world", "size": 2, "operations": [allreduce]}]))
        self.page("log", "report", SAMPLE_LOG.read_text())
        self.page("crashed", "report", profile(
            timer("wait", 1, calls=7284925440), timer("solve", 1),
            multifab_tags=[{"name": name, "peak_bytes": spread(size << 20)}
                           for name, size in (("All", 4), ("E[x]", 1), ("E[y]", 2))],
            arenas=[{"name": "gpu", "external": True, "limit": 1 << 20, "over_limit": True,
                     "reserved_bytes": 8 << 20, "allocs": 1, "live_bytes": spread(1 << 20),
                     "peak_bytes": spread(2 << 20), "resident_bytes": spread(4 << 20),
                     "peak_resident_bytes": spread(9 << 20)}],
            open=[{"rank": 0, "path": ["wait"]}, {"rank": 2, "path": ["solve"]}],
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
        node_tests(ROOT / "tests/command/html/page.test.cjs", env={
            "NODE_PATH": str(modules), "PAGES": str(self.folder),
            "CHROMIUM": shutil.which("chromium")})
