import re

from support import ENV, HEADER, ROOT, STAGE, Case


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

    def test_every_link_in_the_docs_leads_to_a_file(self):
        for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
            for target in re.findall(r"\]\(([^):#]+)[)#]", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")
