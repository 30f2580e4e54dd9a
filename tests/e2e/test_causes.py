"""Why a timer is slow: programs with a known cause are told of it, and healthy ones of none."""
import csv

from mpi_support import MpiCase, program
from support import TINYPROF, Case, build, timers

KINDS = {"oversubscribed", "system_time", "io"}
SAVE = "tiny_profiler.profile_file=p.json"


def causes(profile):
    return [one for one in profile.get("findings", []) if one["kind"] in KINDS]


class OneProcess(Case):
    def play(self, scenario):
        self.text = self.call(build("causes.c", "-fopenmp"), SAVE, scenario,
                              env={"OMP_WAIT_POLICY": "passive"}).stdout
        self.profile = self.load("p.json")
        return causes(self.profile)

    def test_a_team_on_one_core_is_named_though_it_touches_no_timer(self):
        [finding] = self.play("team_on_one_core")
        self.assertEqual((finding["kind"], finding["path"]), ("oversubscribed", ["step", "push"]))
        self.assertAlmostEqual(finding["seconds"], 6 * 7 * 0.01, delta=0.1)
        self.assertRegex(finding["text"], "8 busy threads share one core .*OMP_PROC_BIND")
        [cpus] = self.profile["cpu_sets"]
        self.assertEqual((cpus["cpu_count"], cpus["busy_threads"]), (1, 8))
        self.assertGreater(cpus["involuntary_switches"], 8)

    def test_threads_that_have_ended_count(self):
        [finding] = self.play("ended_threads_on_one_core")
        self.assertEqual((finding["kind"], finding["path"]), ("oversubscribed", ["task"]))
        self.assertIn("4 busy threads", finding["text"])

    def test_page_faults_are_found_in_long_steps_and_in_short_ones(self):
        for scenario in "page_faults", "page_faults_in_short_steps":
            [finding] = self.play(scenario)
            self.assertEqual((finding["kind"], finding["path"]),
                             ("system_time", ["step", "regrid"]))
            self.assertIn("page faults", finding["text"])

    def test_writing_is_io_and_not_system_time(self):
        [finding] = self.play("writing")
        self.assertEqual((finding["kind"], finding["path"]), ("io", ["step", "plot"]))
        self.assertRegex(self.text, r"\nMetrics +measured +CPU +system +page faults +growth +I/O\n")
        self.assertRegex(self.text, r"\nstep/plot .*iB\n")
        plot = timers(self.profile)["step/plot"]
        self.assertEqual(plot["metrics"]["io_bytes"]["max"] % 2**20, 0)
        self.assertAlmostEqual(plot["metrics"]["cpu_seconds"]["max"] / plot["measured_calls"],
                               0.04, delta=0.01)
        table = self.call(TINYPROF, "report", "p.json", "-f", "csv").stdout
        [row] = [row for row in csv.DictReader(table.splitlines()) if row["name"] == "plot"]
        self.assertEqual((float(row["io_bytes_max"]), int(row["measured_calls"])),
                         (plot["metrics"]["io_bytes"]["max"], plot["measured_calls"]))

    def test_a_cause_outside_every_timer_is_told_without_a_place(self):
        [finding] = self.play("writing_outside_every_timer")
        self.assertEqual((finding["kind"], finding.get("path")), ("io", None))
        self.assertGreater(self.profile["metrics"]["io_bytes"]["max"], 2**20)

    def test_a_plain_run_is_told_too(self):
        done = self.call(TINYPROF, "run", SAVE, "--", "dd",
                         "if=/dev/urandom", "of=/dev/null", "bs=1M", "count=600")
        [finding] = causes(self.load("p.json"))
        self.assertEqual(finding["kind"], "io")
        self.assertIn("spent reading and writing (1.17 GiB)", done.stderr)

    def test_healthy_programs_have_no_such_finding(self):
        for scenario in ("threads_in_turn", "sleeping_helpers_and_a_busy_neighbour", "first_touch",
                         "crowded_only_in_an_earlier_run", "a_plot_file_every_ten_steps"):
            with self.subTest(scenario):
                self.assertEqual(self.play(scenario), [])


class Job(MpiCase):
    def play(self, scenario):
        self.job(3, program("causes.c", "-fopenmp", "-DWITH_MPI"), SAVE, scenario)
        return causes(self.load("p.json"))

    def test_ranks_on_one_core_are_named(self):
        [finding] = self.play("ranks_on_one_core")
        self.assertEqual(finding["kind"], "oversubscribed")
        self.assertRegex(finding["text"], "3 busy ranks share one core .*--bind-to")

    def test_ranks_that_spin_while_they_wait_are_neither_crowded_nor_in_the_kernel(self):
        self.assertEqual(self.play("ranks_that_spin_for_a_sleeper"), [])
