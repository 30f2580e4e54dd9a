"""The findings of one process, for runs whose true story is known."""
from support import TINYPROF, Case, build

SAVE = "tiny_profiler.profile_file=p.json"


class Stories(Case):
    def tell(self, *words, settings=""):
        """The report, and the findings."""
        done = self.call(build("stories.c"), *words, env={"TINYPROF_PARAMS": f"{SAVE} {settings}"})
        return done.stdout, self.load("p.json").get("findings", [])

    def test_warm_up_plot_files_and_a_stall_are_healthy(self):
        for ending in "", "unmarked":
            self.assertEqual(self.tell("healthy", ending)[1], [])

    def test_steps_that_slow_down_open_the_report(self):
        report, [finding] = self.tell("slowing")
        self.assertEqual((finding["kind"], finding["path"]), ("slowdown", ["step", "push"]))
        self.assertRegex(report, r"s, 40 steps\.\n\n1\. Steps slow from .* step/push grows the "
                                 r"most\.\n\nStep time .* [▁-█]{39} ")
        self.assertEqual(self.call(TINYPROF, "report", "p.json").stdout.strip(), report.strip())

    def test_one_slow_step_has_its_number_and_its_timer(self):
        [finding] = self.tell("spike")[1]
        self.assertEqual((finding["kind"], finding["step"], finding["path"]),
                         ("slow_step", 140, ["step", "push"]))
        self.assertGreater(finding["seconds"], 0.6)

    def test_a_leak_has_its_site_and_the_step_that_would_pass_the_limit(self):
        [finding] = self.tell("leak", settings="tiny_profiler.arena.default.limit=104857600")[1]
        self.assertEqual((finding["kind"], finding["path"], finding["step"]),
                         ("memory_growth", ["step", "regrid"], 101))
        self.assertIn("1.00 MiB a step", finding["text"])
