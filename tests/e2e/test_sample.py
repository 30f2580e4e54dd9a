"""Sampled functions, on programs whose split of CPU time is known."""
import json
import re
import shutil
import signal

from mpi_support import MPICC, MpiCase, launcher
from sample_support import AT_100_HZ, IN_MPI, IN_OPENMP, RUN, SLACK, SampleCase, seconds
from support import PROGRAMS, STAGE, TINYPROF, build, heavy, need, pkg_config, timers

WHOLE = ("heavy", "light", "outside")
SPINNING = {"OMP_WAIT_POLICY": "active", "GOMP_SPINCOUNT": "infinite", "KMP_BLOCKTIME": "infinite"}


def linked(*flags, compiler="gcc"):
    return build("sample_split.c", *flags, "-ldl", package="tinyprof-sample", compiler=compiler)


def plain():
    return build("sample_split.c", "-DPLAIN", "-ldl")


def in_barrier(truth):
    """On a busy machine it may be next to nothing."""
    return truth["in_team"] - truth["heavy"] - truth["light"]


class Linked(SampleCase):
    def sample(self, scenario, **options):
        return self.play(linked(), scenario=scenario, settings=AT_100_HZ, **options)

    def test_a_sample_goes_to_its_function_and_its_timer_and_sleep_gets_none(self):
        profile = self.sample("split")
        self.assert_split(profile, *WHOLE)
        self.assert_split(timers(profile)["solve"], "heavy")
        self.assert_split(timers(profile)["solve/halo"], "light")
        self.assert_near(sum(seconds(profile).values()), sum(self.truth.values()))
        self.assertRegex(profile["functions"][0]["source"], r"^sample_work.h:\d+$")
        self.assertRegex(self.done.stdout, r"\nFunctions.*\nheavy +sample_work.h:\d+ +\d+ ms ")
        self.assertRegex(self.done.stdout, r"\nIn solve: heavy \d+ %.*\nIn halo: light \d+ %")
        self.assertEqual(self.done.stderr, "")

    def test_it_is_off_until_it_is_asked_for(self):
        self.assertNotIn("functions", self.play(linked(), scenario="kernel"))

    def test_threads_count_with_no_timer_and_with_every_signal_blocked(self):
        profile = self.sample("threads")
        self.assert_split(profile, "aside", "light")
        self.assert_split(timers(profile)["c11"], "light")

    def test_a_thread_that_is_older_than_the_run_counts_from_its_start(self):
        self.assert_split(self.sample("early"), "early")

    def test_threads_that_are_shorter_than_the_period_lose_no_time(self):
        found = seconds(self.sample("short"))
        self.assertEqual(max(found, key=found.get), "brief")
        self.assertGreater(sum(found.values()), 0.7 * self.truth["brief"])

    def test_a_loop_as_long_as_the_period_is_not_always_met_at_one_point(self):
        found = seconds(self.play(linked(), scenario="rhythm",
                                  settings="tiny_profiler.sample_hz=25"))
        self.assertGreater(min(found.get(name, 0) for name in ("heavy", "light")), 0.2, found)

    def test_a_reset_a_pause_and_an_earlier_run_leave_nothing(self):
        self.assert_split(self.sample("pauses"), "heavy", "light")
        self.assert_split(self.sample("twice"), "heavy")

    def test_time_in_the_kernel_is_not_lost(self):
        self.assert_near(sum(seconds(self.sample("kernel")).values()), 0.4)

    def test_a_child_adds_nothing_to_its_parent(self):
        profile = self.sample("forks")
        self.assertLess(sum(seconds(profile).values()), 0.25 + 2 * SLACK)
        self.assert_near(seconds(profile)["aside"], 0.15)

    def test_libraries_that_were_unloaded_from_one_address_keep_their_names(self):
        for name in "first", "second":
            shutil.copy(build("sample_library.c", "-shared", "-fPIC", f"-DNAME={name}"),
                        self.folder / f"{name}.so")
        self.assert_split(self.sample("unloads"), "first", "second")

    def test_a_runtimes_system_calls_are_waiting_and_the_programs_are_not(self):
        shutil.copy(build("sample_library.c", "-shared", "-fPIC", "-DNAME=first"),
                    self.folder / "libomp.so")
        found = seconds(self.sample("waits", env={"LD_PRELOAD": "./libomp.so"}))
        self.assert_near(found[IN_OPENMP], 0.25, found)

    def test_a_dying_run_keeps_its_samples(self):
        profile = self.sample("dies", status=-signal.SIGABRT)
        self.assertFalse(profile["meta"]["complete"])
        self.assert_split(json.loads(self.call(TINYPROF, "report", "p.json", "-f", "json").stdout),
                          *WHOLE)

    def test_a_killed_runs_checkpoint_is_named_later(self):
        saved = self.play(linked(), scenario="killed", status=-signal.SIGKILL,
                          settings=f"{AT_100_HZ} tiny_profiler.checkpoint_seconds=0.1")
        self.assertIn(True, [row.get("unnamed") for row in saved["functions"]])
        named = json.loads(self.call(TINYPROF, "report", "p.json", "-f", "json").stdout)
        self.assert_split(timers(named)["solve"], "heavy")

    def test_the_archive_finds_threads_and_the_waiting_of_a_runtime_inside_the_program(self):
        words = [f"-l:lib{word[2:]}.a" if word.startswith("-ltinyprof") else word
                 for word in pkg_config("--static", "--cflags", "--libs", "tinyprof-sample")]
        self.call("gcc", "-O2", "-fopenmp", PROGRAMS / "sample_split.c", *words, "-l:libgomp.a",
                  "-ldl", "-Wl,--as-needed", "-o", "app")
        env = {"PATH": str(STAGE / "bin"), **SPINNING}
        self.assert_split(self.play("./app", scenario="threads", settings=AT_100_HZ, env=env),
                          "aside", "light")
        found = seconds(self.play("./app", scenario="teams", settings=AT_100_HZ, env=env))
        self.assert_near(found.get(IN_OPENMP, 0), in_barrier(self.truth))
        self.assertEqual([name for name in found if "gomp" in name], [])

    @heavy
    def test_cmakes_target_shared_and_static(self):
        need("cmake")
        self.write("CMakeLists.txt", f"""
            cmake_minimum_required(VERSION 3.16)
            project(app C)
            find_package(tinyprof REQUIRED COMPONENTS sample)
            add_executable(app {PROGRAMS}/sample_split.c)
            target_link_libraries(app PRIVATE tinyprof::sample ${{CMAKE_DL_LIBS}})""")
        self.call("cmake", "-S.", "-Bb", f"-DCMAKE_PREFIX_PATH={STAGE}", "-DCMAKE_C_FLAGS=-O2")
        for static in "OFF", "ON":
            self.call("cmake", "b", f"-Dtinyprof_USE_STATIC_LIBS={static}")
            self.call("cmake", "--build", "b")
            self.assert_split(self.play("b/app", scenario="threads", settings=AT_100_HZ,
                                        env={"PATH": str(STAGE / "bin")}), "aside", "light")


class NotRebuilt(SampleCase):
    def test_a_program_with_no_timers_gets_its_functions(self):
        self.assert_split(self.play(*RUN, plain()), *WHOLE)
        self.assertRegex(self.done.stderr, r"\nFunctions.*\nheavy ")

    def test_a_light_run_and_a_rate_of_0_take_no_samples(self):
        self.assertNotIn("functions", self.play(TINYPROF, "run", "--light", "--", plain(),
                                                scenario="kernel"))
        self.assertNotIn("functions", self.play(*RUN, plain(), scenario="kernel",
                                                settings="tiny_profiler.sample_hz=0"))

    def test_a_forked_child_that_works_most_has_only_its_own_samples(self):
        found = seconds(self.play(*RUN, plain(), scenario="forks"))
        for name, true in ("heavy", 0.3), ("aside", 0.25), ("light", 0.25):
            self.assert_near(found[name], true, found)

    def test_cxx(self):
        program = build("sample_split.cpp", "-fopenmp", compiler="g++")
        self.assert_split(self.play(*RUN, program, env={"OMP_WAIT_POLICY": "passive"}),
                          "mesh::Grid::refine", "mesh::smooth<double>")

    def test_fortran(self):
        profile = self.play(*RUN, build("sample_split.f90", "-fno-inline", compiler="gfortran"))
        self.assert_split(profile, "hydro::riemann", "hydro::limit")
        self.assertRegex(profile["functions"][0]["source"], r"^sample_split.f90:1[1-5]$")

    def test_a_stripped_program_gives_its_name_and_where_each_function_starts(self):
        self.call("strip", plain(), "-o", "bare")
        start = re.search(r"(?m)^0*(\w+) T heavy$", self.call("nm", plain()).stdout)[1]
        found = seconds(self.play(*RUN, "./bare"))
        self.assert_near(found[f"bare+0x{start}"], self.truth["heavy"])


class Waiting(SampleCase, MpiCase):
    def test_spinning_in_mpi_is_waiting_and_ranks_merge_by_name(self):
        profile = self.play(*launcher(), "-n", 2, *RUN,
                            build("sample_split.c", "-DWITH_MPI", "-ldl", compiler=MPICC),
                            scenario="ranks", input="")
        self.assert_split(timers(profile)["step"], "heavy", ranks=2)
        self.assertEqual([row["name"] for row in profile["functions"]].count("heavy"), 1)
        barrier = seconds(timers(profile)["step/MPI_Barrier"])
        self.assertLessEqual(set(barrier), {IN_MPI})
        self.assert_near(barrier.get(IN_MPI, 0), self.truth["in_barrier"] / 2)


class WithGcc(SampleCase):
    compiler = "gcc"

    def test_spinning_in_openmp_is_waiting_and_workers_are_under_the_main_threads_timer(self):
        profile = self.play(*RUN, linked("-fopenmp", compiler=self.compiler), scenario="teams",
                            env=SPINNING)
        team = timers(profile)["team"]
        self.assert_split(team, "heavy", "light")
        self.assert_near(seconds(team).get(IN_OPENMP, 0), in_barrier(self.truth))
        for row in team["functions"]:
            self.assertEqual(row.get("waiting", False), row["name"] == IN_OPENMP)


@heavy
class WithClang(WithGcc):
    compiler = "clang"
