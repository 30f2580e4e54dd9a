"""The heap's figures, for programs whose use of it is known."""
import statistics
import sys
from signal import SIGABRT

from heap_support import KIB, MIB, RUN, HeapCase, arena, callers, sites, split
from runs import arena as made_arena, profile, timer
from support import PROGRAMS, STAGE, TINYPROF, build, heavy, need, pkg_config

SPLIT = {"make_mesh": 8 * MIB, "make_fields": 4 * MIB, "make_scratch": 16 * MIB}


def figure(row, key):
    return row[key]["max"]


class Holders(HeapCase):
    def test_each_timer_and_function_has_its_part_of_the_peak(self):
        heap = self.play(*RUN, split(), "--", "split")
        self.assert_near(heap["peak_bytes"], 28 * MIB)
        self.assert_near(heap["live_bytes"], 8 * MIB)
        self.assert_held(heap, SPLIT)
        keys = "at_peak_bytes", "peak_bytes", "live_bytes"
        self.assertEqual(
            {path: (site["allocs"], site["frees"], *[figure(site, key) / MIB for key in keys])
             for path, site in sites(heap).items() if path and not site.get("estimated")},
            {"init": (2, 1, 12, 12, 8), "solve": (3, 3, 16, 16, 0), "output": (1, 1, 0, 18, 0)})
        self.assertRegex(self.done.stdout, r"init › make_mesh +8\.00 MiB")
        self.assertRegex(sites(heap)["init"]["callers"][0]["source"], r"^heap_split\.c:\d+$")

    def test_a_program_without_timers_has_one_site(self):
        heap = self.play(*RUN, split(), "--", "split_unaware")
        self.assertEqual(list(sites(heap)), ["heap_split"])
        self.assert_held(heap, SPLIT)

    def test_so_has_the_busiest_process_of_a_script(self):
        code = "import time\nblock = bytearray(50 << 20)\nwhile time.process_time() < 0.2: pass"
        heap = self.play(*RUN, "sh", "-c", '"$0" -c "$1"; true', sys.executable, code)
        self.assert_near(heap["peak_bytes"], 52 * MIB, 2 * MIB)

    def test_every_function_of_the_family_counts_once(self):
        heap = self.play(*RUN, split(), "--", "whole_family")
        expected = dict.fromkeys(("calloc", "aligned_alloc", "memalign", "valloc", "pvalloc",
                                  "posix_memalign", "reallocarray", "realloc", "kept"), MIB)
        self.assertEqual({path: figure(site, "live_bytes") for path, site in sites(heap).items()
                          if path and not site.get("estimated")},
                         {**expected, "replaced": 0, "least": 64 * KIB})
        self.assertEqual(heap["failed"], 1)

    def test_a_function_is_named_though_none_of_its_many_stacks_holds_much(self):
        self.assert_held(self.play(*RUN, split(), "--", "many_stacks"),
                         {"make_fields": 625 * 64 * KIB})

    def test_cpp_names_the_functions_past_new_and_the_containers(self):
        for level in "-O0", "-O2":
            with self.subTest(level):
                heap = self.play(*RUN, build("heap_split.cpp", "-std=c++17", level, compiler="g++"))
                self.assert_held(heap, {"mesh::Grid::refine": 8 * MIB, "mesh::Grid::mark": 4 * MIB,
                                        "mesh::Grid::cut": 2 * MIB})
                self.assertAlmostEqual(callers(heap)["mesh::Grid::seed"], 16 * MIB, delta=MIB)

    def test_fortran_names_the_procedures(self):
        heap = self.play(*RUN, build("heap_split.f90", "-fno-inline", "-Wno-uninitialized",
                                     "-J.", compiler="gfortran"))
        self.assert_held(heap, {"hydro::build": 8 * MIB, "hydro::derive": 4 * MIB,
                                "hydro::sweep": 2 * MIB})

    def test_growth_over_steps_is_found(self):
        heap = self.play(*RUN, split(), "--", "leaks_each_step")
        self.assertEqual(heap["peak_step"], 100)
        self.assertRegex(self.done.stdout, r"grows by 1\.0\d* MiB a step")
        self.assertEqual(figure(sites(heap)["regrid"], "live_bytes"), 100 * MIB)

    def test_a_reset_forgets_the_peak_but_not_the_live_blocks(self):
        self.assert_near(self.play(*RUN, split(), "--", "resets")["peak_bytes"], 3 * MIB)

    def test_what_an_arena_counts_is_not_in_the_heap(self):
        for allocator in [], ["tiny_profiler.allocator=system"]:
            with self.subTest(allocator):
                heap = self.play(*RUN, split(), *allocator, "--", "arenas")
                self.assert_near(heap["live_bytes"], MIB)
                self.assert_near(heap["peak_bytes"], MIB, MIB)
                self.assertEqual([figure(arena(self.profile, name), "live_bytes") / MIB
                                  for name in ("own", "tracked", "supplied")], [40, 40, 32])

    def test_it_can_be_left_out(self):
        for option in "--light", "tiny_profiler.heap=false", "tiny_profiler.memprof_enabled=false":
            for scenario in "split", "split_unaware":
                self.assertIsNone(self.play(TINYPROF, "run", option, "--", split(), "--", scenario))


class Estimates(HeapCase):
    """The marks are random. Each bound is more than six standard deviations away."""

    def test_small_blocks_count_without_bias_and_are_marked(self):
        heaps = [self.play(*RUN, split(), "--", "small_blocks") for _ in range(12)]
        for name, bytes_ in ("make_node", 8 * MIB), ("make_edge", 24 * MIB):
            mean = statistics.mean(callers(heap)[name] for heap in heaps)
            self.assertAlmostEqual(mean, bytes_, delta=(bytes_ / MIB * 0.8) ** 0.5 * MIB + MIB / 2)
        self.assertAlmostEqual(statistics.mean(heap["allocs"] for heap in heaps), 96 * KIB,
                               delta=12 * KIB)
        heap = heaps[0]
        self.assertTrue(heap["estimated"] and sites(heap)["graph"]["estimated"])
        self.assert_near(heap["estimated_peak_bytes"], figure(heap, "peak_bytes"))
        self.assertRegex(self.done.stdout, r"graph › make_edge +~\d")
        self.assertRegex(self.done.stdout, r"\nheap +~\d+ .*\n.─ graph +~\d+ +~\d")
        self.assertRegex(self.done.stdout, r"\n~ Estimated: .* hold (100.0|99.\d) % of the heap's")
        table = self.call(TINYPROF, "report", "--format=csv", "--table=memory", "p.json").stdout
        self.assertRegex(table, r",estimated\nheap,arena,.*,true\n")

    def test_a_diff_takes_no_error_of_an_estimate_for_a_change(self):
        def with_heap(mib, is_sampled):
            heap = made_arena("heap", {"main": mib * MIB})
            heap["sites"][0]["callers"] = [{"name": "grow", "at_peak_bytes": mib * MIB}]
            if is_sampled:
                heap["estimated_peak_bytes"] = heap["peak_bytes"]
                for row in heap, heap["sites"][0], heap["sites"][0]["callers"][0]:
                    row["estimated"] = True
            return self.write(f"{mib}.json", profile(timer("main", 1), arenas=[heap]))

        for after, is_sampled, is_news in (38, False, True), (38, True, False), (64, True, True):
            text = self.call(TINYPROF, "diff", with_heap(32, is_sampled),
                             with_heap(after, is_sampled)).stdout
            self.assertEqual(("grow" in text, "in bounds" in text), (is_news, not is_news), text)
            self.assertEqual("heap" in text.partition("Before  ")[0], is_news, text)

    def test_threads_too_short_for_a_sample_each_add_up(self):
        heap = self.play(*RUN, split(), "--", "short_threads")
        self.assertAlmostEqual(callers(heap)["make_node"], 4e6, delta=0.7e6)


class RunningOut(HeapCase):
    def test_a_refusal_and_the_dying_report_name_the_holders(self):
        heap = self.play(*RUN, split(), "--", "runs_out", status=-SIGABRT)
        self.assertRegex(self.done.stderr,
                         r"^tinyprof: malloc refused 16777216 bytes .*; largest holders: refine "
                         r"\d+ bytes .*, init 33554432 bytes .*; asked for in refine\n$")
        self.assert_names_the_holders(heap)

    def test_also_without_timers_and_whichever_step_of_the_report_lacks_memory(self):
        for kib in range(0, 64, 4):
            self.assert_names_the_holders(self.play(*RUN, split(), "--", "runs_out_unaware",
                                                    status=-SIGABRT, env={"SPARE_KIB": str(kib)}))
            self.assertRegex(self.done.stderr, r"make_mesh +32\.0 MiB")

    def assert_names_the_holders(self, heap):
        self.assertGreater(heap["failed"], 0)
        self.assert_held(heap, {"make_mesh": 32 * MIB})
        self.assertGreater(callers(heap)["make_fields"], 128 * MIB)


class Linking(HeapCase):
    def test_a_program_may_link_it_and_also_be_run(self):
        for before in (), RUN:
            heap = self.play(*before, split(package="tinyprof-heap"), "--", "split")
            self.assert_held(heap, SPLIT)

    def test_the_archive_serves_alone_and_under_tinyprof_run(self):
        flags = [f"-l:lib{word[2:]}.a" if word.startswith("-ltinyprof") else word
                 for word in pkg_config("--static", "--cflags", "--libs", "tinyprof-heap")]
        self.call("gcc", "-O2", PROGRAMS / "heap_split.c", *flags)
        self.assertNotIn("libtinyprof", self.call("readelf", "-d", "a.out").stdout)
        for before in (), RUN:
            heap = self.play(*before, "./a.out", "--", "split", env={"PATH": str(STAGE / "bin")})
            self.assert_held(heap, SPLIT)

    def test_a_program_that_is_static_altogether_runs_and_is_told(self):
        self.call("gcc", "-static", PROGRAMS / "heap_split.c",
                  *pkg_config("--static", "--cflags", "--libs", "tinyprof-heap"))
        self.assertIsNone(self.play("./a.out", "--", "split"))
        self.assertIn("the heap is not measured", self.done.stderr)

    @heavy
    def test_the_cmake_target_is_shared_or_static(self):
        need("cmake")
        self.write("CMakeLists.txt", f"""cmake_minimum_required(VERSION 3.19)
project(consumer C)
find_package(tinyprof REQUIRED COMPONENTS heap)
add_executable(app {PROGRAMS / "heap_split.c"})
target_link_libraries(app tinyprof::heap)""")
        for static in "OFF", "ON":
            self.call("cmake", "-B", static, f"-DCMAKE_PREFIX_PATH={STAGE}",
                      f"-Dtinyprof_USE_STATIC_LIBS={static}")
            self.call("cmake", "--build", static)
            self.assert_near(self.play(f"{static}/app", "--", "split")["peak_bytes"], 28 * MIB)
