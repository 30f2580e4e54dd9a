"""The example of docs/tools.md, linked in each way."""
import re

from listeners import HAS_DL
from support import HEADER, ROOT, Case, build, only_if, pkg_config

PAGE = (ROOT / "docs/tools.md").read_text()


class Example(Case):
    def setUp(self):
        super().setUp()
        source, self.output = re.search(r"```c\n(.*?)```.*?```text\n(.*?)```", PAGE, re.S).groups()
        self.write("hooks.c", source)

    def check(self, program):
        done = self.call(program, "tiny_profiler.trace_file=trace.json")
        self.assertEqual(done.stdout.split(HEADER)[0].strip(), self.output.strip())
        self.assertEqual(self.load("trace.json")["otherData"]["whole_spans"], 1)

    def test_it_prints_what_the_page_says(self):
        self.check(build(self.folder / "hooks.c"))

    @only_if(not HAS_DL)
    def test_it_links_fully_static_without_a_warning(self):
        self.call("gcc", "-static", "-Wl,--fatal-warnings", "hooks.c",
                  *pkg_config("--static", "--cflags", "--libs", "tinyprof"), "-o", "hooks")
        self.assertNotIn("INTERP", self.call("readelf", "-l", "hooks").stdout)
        self.check("./hooks")
