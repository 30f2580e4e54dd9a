"""The README, and the examples of the pages that no other test runs."""
import re
import shutil

from mpi_support import MPICC, MpiCase
from support import ENV, HEADER, ROOT, STAGE, Case, build, timers

PAGES = sorted((ROOT / "docs").glob("*.md"))


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?) *```", (ROOT / "docs" / page).read_text(), re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


class Readme(Case):
    def test_its_program_builds_and_runs_by_its_commands(self):
        readme = (ROOT / "README.md").read_text()
        program, commands = re.search(r"```c\n(.*?)```\s*```sh\n(.*?)```", readme, re.S).groups()
        self.write("app.c", program)
        done = self.call("sh", "-ec", commands, env={"PATH": f"{STAGE}/bin:{ENV['PATH']}"})
        self.assertIn(HEADER, done.stdout)
        self.assertEqual(done.stderr, "")
        self.assertEqual(self.load("run.json")["arenas"][0]["peak_bytes"]["max"], 4096 * 8)
        self.assertIn("run.html", self.files())

    def test_its_table_lists_every_page(self):
        listed = re.findall(r"^\| \[(\S+)\]", (ROOT / "README.md").read_text(), re.M)
        self.assertCountEqual(listed, [page.name for page in PAGES])

    def test_every_link_in_the_docs_leads_to_a_file_and_a_heading(self):
        for page in [ROOT / "README.md", *PAGES]:
            for file, anchor in re.findall(r"\]\(([^):#]*)#?([\w-]*)\)", page.read_text()):
                target = page.parent / file if file else page
                self.assertTrue(target.exists(), f"{page.name}: {file}")
                if anchor:
                    self.assertIn(anchor, anchors(target), f"{page.name}: {file}")


class Examples(Case):
    def program(self, page, place):
        source = self.write(f"example{place}.c", blocks(page, "c")[place])
        return build(self.folder / source, "-Wno-unused-parameter")

    def profile(self, program):
        self.assertEqual(self.call(program, "tiny_profiler.profile_file=p.json").stderr, "")
        return self.load("p.json")

    def test_the_timers_have_the_paths_that_the_page_names(self):
        self.assertCountEqual(timers(self.profile(self.program("timers.md", 0))),
                              ["solve", "solve/exchange", "exchange"])
        self.assertCountEqual(timers(self.profile(self.program("timers.md", 1))),
                              ["output", "output/write"])

    def test_the_arena_peaks_and_refuses_as_the_page_says(self):
        program = self.program("arenas.md", 0)
        site, = self.profile(program)["arenas"][0]["sites"]
        self.assertEqual((site["path"], site["peak_bytes"]["max"]), (["setup"], 8000))
        self.assertEqual(self.call(program, "tiny_profiler.arena.fields.limit=4KiB").stderr,
                         blocks("arenas.md", "text")[0])

    def test_the_arena_over_supplied_memory_gives_its_block(self):
        arena, = self.profile(self.program("arenas.md", 1))["arenas"]
        self.assertEqual((arena["external"], arena["peak_bytes"]["max"]), (True, 8000))

    def test_the_settings_for_a_batch_job_are_accepted(self):
        self.write("inputs", blocks("endings.md", "text")[0])
        done = self.call(self.program("timers.md", 0), "inputs", env={"SLURM_JOB_ID": "7"})
        self.assertEqual(done.stderr, "")
        self.assertIn("run-7.json", self.files())


class MpiExamples(MpiCase):
    def test_the_compile_line_gives_a_job_one_report(self):
        for name in "docs/examples/halo.c", "params/halo.inputs":
            shutil.copy(ROOT / name, self.folder)
        compile_line, launch = blocks("mpi.md", "sh")[0].splitlines()
        self.call("sh", "-c", compile_line.replace("mpicc", MPICC))
        done = self.job(*launch.split()[2:], "halo.steps=2")
        self.assertEqual(done.stdout.count(HEADER), 1)
