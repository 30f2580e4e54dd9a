"""The series over steps, in programs whose story is known."""
import json

from mpi_support import HAS_FORTRAN, MPICC, MpiCase, program, tool
from support import PROGRAMS, TINYPROF, Case, build, only_if

SAVE = {"TINYPROF_PARAMS": "tiny_profiler.profile_file=p.json"}


def check_steps(case, profile, cut):
    """Gives how many the series has."""
    series = profile["series"]
    case.assertEqual([one["first_step"] for one in series],
                     [1] + [one["last_step"] + 1 for one in series[:-1]])
    case.assertEqual({one.get("cut") for one in series}, {cut})
    case.assertEqual(profile["meta"]["steps"], 0 if cut else series[-1]["last_step"])
    return series[-1]["last_step"]


def named(items, name):
    return next(one for one in items if one["name"] == name)


class Alone(Case):
    def profile(self, how):
        self.call(build("stepping.c"), how, env=SAVE)
        return self.load("p.json")

    def test_one_slow_step_among_300000_keeps_its_number(self):
        profile = self.profile("many")
        self.assertEqual(check_steps(self, profile, None), 300000)
        self.assertLess(len(self.read("p.json")), 50000)
        slowest = max((one["slowest"] for one in profile["series"]), key=lambda one: one["seconds"])
        self.assertEqual(slowest["step"], 140001)
        self.assertEqual(profile["timers"][slowest["timer"]]["name"], "write")
        self.assertNotIn("single_steps", profile)

    def test_a_program_with_no_steps_is_cut_by_time(self):
        profile = self.profile("unmarked")
        self.assertGreater(check_steps(self, profile, "time"), 25)
        self.assertEqual(profile["meta"]["threads"], 1)
        resident = [one["resident_bytes"]["max"] for one in profile["series"]]
        self.assertGreater(resident[-1] - resident[0], 25 << 20)
        live = named(profile["arena_tracks"], "default")["live_bytes"]["avg"]
        self.assertEqual(live, sorted(live))
        self.assertGreater(live[-1], 25 << 20)


class Job(MpiCase):
    def profile(self, how):
        self.job(2, program("stepping.c", "-DWITH_MPI"), how, env=SAVE)
        return self.load("p.json")

    def check_straggler(self, profile):
        work = named(profile["single_timers"], "work")["seconds"]
        self.assertGreater(sum(work["max"]) / sum(work["avg"]), 1.7)
        self.check_slow_ranks(profile)

    def check_slow_ranks(self, profile):
        self.assertEqual([one["work_seconds"]["max_rank"] for one in profile["single_steps"][1:6]],
                         [0, 1, 0, 1, 0])

    def test_single_steps_show_the_slow_rank_of_each(self):
        for how, cut in (("marked", None), ("world", "collective"), ("copy", "collective")):
            with self.subTest(how):
                profile = self.profile(how)
                self.assertEqual(check_steps(self, profile, cut), 6)
                self.assertEqual([one["step"] for one in profile["single_steps"]],
                                 [1, 2, 3, 4, 5, 6, 0])
                self.check_straggler(profile)
                self.assertLess(profile["meta"]["work_seconds"]["avg"],
                                profile["meta"]["seconds"]["avg"] - 0.2)

    def test_a_program_that_knows_nothing_of_us_is_cut_too(self):
        unaware = build("stepping.c", "-DWITH_MPI", "-DUNAWARE", "-Wl,--as-needed", compiler=MPICC)
        self.job(2, TINYPROF, "run", "--", unaware, "copy", env=SAVE)
        self.assertEqual(check_steps(self, self.load("p.json"), "collective"), 6)
        self.check_slow_ranks(self.load("p.json"))

    @only_if(HAS_FORTRAN)
    def test_and_so_is_one_in_fortran(self):
        self.call(tool("mpifort"), PROGRAMS / "mpi_cuts.F90", "-o", "cuts")
        self.job(2, TINYPROF, "run", "--", "./cuts", env=SAVE)
        self.assertEqual(check_steps(self, self.load("p.json"), "collective"), 5)

    def test_steps_that_only_rank_0_marks_are_not_compared(self):
        profile = self.profile("first")
        self.assertEqual(check_steps(self, profile, None), 6)
        self.assertNotIn("single_steps", profile)

    def test_collectives_of_a_part_of_the_world_cut_nothing(self):
        profile = self.profile("halves")
        check_steps(self, profile, "time")
        self.assertEqual([one["step"] for one in profile["single_steps"]], [0])

    def merged_files(self):
        done = self.call(TINYPROF, "report", "p.0.json", "p.1.json", "--format", "json")
        return json.loads(done.stdout)

    def test_the_files_of_a_killed_job_give_its_single_steps(self):
        self.job(2, program("stepping.c", "-DWITH_MPI"), "killed", env=SAVE, status=None)
        profile = self.merged_files()
        self.assertEqual(check_steps(self, profile, None), 6)
        self.check_straggler(profile)

    def test_so_do_those_of_ranks_without_the_add_on(self):
        self.job(2, build("stepping.c", "-DWITH_MPI", compiler=MPICC), "marked", env=SAVE)
        profile = self.merged_files()
        work = named(profile["single_timers"], "work")["seconds"]
        self.assertGreater(sum(work["max"]) / sum(work["avg"]), 1.7)
        self.assertNotIn("work_seconds", profile["single_steps"][1])
