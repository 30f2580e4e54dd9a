from support import PROGRAMS, Case, build, heavy, need, pkg_config, timers


class WithGcc(Case):
    compiler = "gcc"

    def play(self, scenario):
        done = self.call(build("teams.c", "-fopenmp", compiler=self.compiler),
                         "tiny_profiler.profile_file=p.json", "--", scenario,
                         env={"OMP_WAIT_POLICY": "passive"}, timeout=600)
        self.assertEqual(done.stderr, "")
        return self.load("p.json")

    def kernels(self, profile):
        return {path: (timer["calls"], timer["threads"])
                for path, timer in timers(profile).items() if path.endswith("kernel")}

    def test_a_team_sits_under_the_timer_that_was_open_when_it_began(self):
        profile = self.play("teams")
        self.assertEqual(self.kernels(profile), {"main/a/kernel": (250, 4),
                                                 "main/b/kernel": (200, 4), "kernel": (4, 4)})
        self.assertEqual([(site["path"], site["allocs"]) for site in profile["arenas"][0]["sites"]],
                         [(["main", "b"], 200)])

    def test_workers_ignore_what_the_main_thread_began_inside_the_region(self):
        self.assertEqual(self.kernels(self.play("late_workers")),
                         {"main/kernel": (2, 2), "main/early/kernel": (1, 1)})

    def test_tasks_sit_under_the_parent_that_they_adopt(self):
        kernels = self.kernels(self.play("tasks"))
        self.assertEqual({path: calls for path, (calls, _) in kernels.items()},
                         {"main/spawn/kernel": 100})

    def test_default_none_compiles_and_the_program_starts_the_runtime_itself(self):
        for language in "c", "c++":
            compiler = {"gcc": "g++", "clang": "clang++"}[self.compiler] if language == "c++" \
                else self.compiler
            need(compiler)
            self.call(compiler, "-fopenmp", "-Wall", "-Werror", "-x", language,
                      PROGRAMS / "openmp_manners.c", *pkg_config("--cflags", "--libs", "tinyprof"))
            done = self.call("./a.out", "tiny_profiler.profile_file=p.json",
                             env={"OMP_NUM_THREADS": "2"})
            # gcc's runtime reads its variables before main.
            threads = 3 if self.compiler == "clang" else 2
            self.assertEqual((done.stdout.split("\n")[0], done.stderr), (f"{threads} threads", ""))
            self.assertEqual(timers(self.load("p.json"))["main/main/scope"]["threads"], threads)

    def test_100_000_short_lived_threads_keep_their_figures_in_bounded_memory(self):
        profile = self.play("short_lived")
        self.assertEqual(self.kernels(profile), {"kernel": (100000, 100000)})
        self.assertEqual(profile["arenas"][0]["frees"], 100000)
        self.assertLess(profile["meta"]["peak_resident_bytes"]["max"], 16 << 20)


@heavy
class WithClang(WithGcc):
    compiler = "clang"
