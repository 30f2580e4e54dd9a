"""TINYPROF_TOOLS and the back ends, against a library that prints its calls."""
from listeners import HAS_DL, KOKKOS_TOOL, calls, needs_dl, recording_tool
from support import HEADER, STAGE, Case, build, only_if, run

ONE_STEP = ["init", "push main", "push solve", "allocate Host field 100", "push smooth", "pop",
            "deallocate Host field 100", "pop", "event step 1", "pop", "finalize"]


class Listened(Case):
    def listen(self, scenario, *settings, tools=None, env=None, **options):
        env = {**(env or {}), **({"TINYPROF_TOOLS": str(tools)} if tools else {})}
        return self.call(build("listened.c"), *(f"tiny_profiler.{word}" for word in settings),
                         "--", scenario, env=env, **options)


@needs_dl
class Tools(Listened):
    def test_a_tool_sees_every_timer_and_allocation(self):
        done = self.listen("one", tools=recording_tool())
        self.assertEqual((calls(done), done.stderr), (ONE_STEP, ""))

    def test_several_tools_load_once_each_past_one_that_cannot(self):
        first, second = recording_tool(), recording_tool(tag="second")
        self.write("text.so", "no library")
        done = self.listen("one", tools=f"{first}:./absent.so;./text.so,{second}::{first}")
        self.assertEqual((calls(done), calls(done, "second")), (ONE_STEP, ONE_STEP))
        self.assertRegex(done.stderr, r"TINYPROF_TOOLS: .*absent.so.*No such file")
        self.assertRegex(done.stderr, r"TINYPROF_TOOLS: .*text.so: file too short")
        self.assertIn(HEADER, done.stdout)

    def test_a_library_that_is_no_tool_is_named(self):
        self.write("empty.c", "int nothing;")
        self.call("gcc", "-shared", "empty.c", "-o", "empty.so")
        self.assertIn("none of the kokkosp_", self.listen("one", tools="./empty.so").stderr)

    def test_a_library_may_add_hooks_as_it_loads(self):
        self.write("own.c", """#include <stdio.h>
            #include <tinyprof.h>
            static void say(void *user, const tp_event *event) {
                (void)user;
                printf("tool: %s\\n", event->name);
            }
            __attribute__((constructor)) static void load(void) {
                tp_hooks_add(&(tp_hooks){.size = sizeof(tp_hooks), .begin = say});
            }""")
        done = self.listen("one", tools=build(self.folder / "own.c", "-shared", "-fPIC"))
        self.assertEqual((calls(done), done.stderr), (["main", "solve", "smooth"], ""))

    def test_threads_call_a_tool_one_at_a_time(self):
        seen = calls(self.listen("threads", tools=recording_tool()))
        self.assertEqual((seen.count("push task"), seen.count("pop")), (1200, 1207))

    def test_a_tool_can_be_kept_to_the_main_thread(self):
        done = self.listen("threads", "tools_main_thread_only=1", tools=recording_tool())
        self.assertEqual(calls(done), ["init", "push main", "pop", "finalize"])

    def test_exit_closes_the_regions_and_finalizes(self):
        done = self.listen("exits", tools=recording_tool(), status=3)
        self.assertEqual(calls(done)[-3:], ["push dying", "pop", "finalize"])

    def test_a_tool_may_exit_from_a_callback(self):
        self.assertIn(HEADER, self.listen("tool_exits", tools=recording_tool(), status=7).stdout)

    def test_a_forked_child_does_not_finalize_the_parents_tool(self):
        self.assertEqual(calls(self.listen("forks", tools=recording_tool())), ONE_STEP)

    def test_each_run_starts_and_finalizes_the_tool(self):
        seen = calls(self.listen("twice", tools=recording_tool()))
        self.assertEqual(seen[seen.index("finalize") + 1:], ONE_STEP)

    def test_our_own_kokkos_tool_is_refused(self):
        done = self.listen("one", tools=KOKKOS_TOOL)
        self.assertIn("belongs in KOKKOS_TOOLS_LIBS", done.stderr)
        self.assertEqual(done.stdout.count(HEADER), 1)

    def test_memprof_off_sends_no_allocation(self):
        done = self.listen("one", "memprof_enabled=0", tools=recording_tool())
        self.assertEqual(calls(done), [call for call in ONE_STEP if "allocate" not in call])

    def test_a_disabled_profiler_loads_nothing(self):
        done = self.listen("one", "enabled=0", "backend=caliper,nvtx", "trace_file=t.json",
                           tools=recording_tool(), env={"LD_DEBUG": "files"})
        self.assertEqual((done.stdout, self.files()), ("", []))
        self.assertNotRegex(done.stderr, "libtool|caliper|nvTools")

    def test_no_parameter_can_name_a_library(self):
        tool = recording_tool()
        done = self.listen("one", f"backend={tool}", f"tools={tool}", env={"LD_DEBUG": "files"})
        self.assertIn("is not caliper and/or nvtx", done.stderr)
        self.assertNotIn(f"file={tool}", done.stderr)


@needs_dl
class Backends(Listened):
    RANGES = ["nvtx_push main", "nvtx_push solve", "nvtx_push smooth", "nvtx_pop", "nvtx_pop",
              "nvtx_mark step 1", "nvtx_pop"]

    def test_caliper_gets_well_nested_regions_from_a_badly_nested_program(self):
        done = self.listen("badly_nested", "backend=caliper",
                           env={"LD_LIBRARY_PATH": str(recording_tool("libcaliper.so.2").parent)})
        self.assertEqual(calls(done), [
            "cali_begin outer", "cali_begin inner", "cali_end inner", "cali_end outer",
            "cali_begin left open", "cali_end left open"])
        self.assertIn(HEADER, done.stdout)

    def test_the_programs_own_caliper_and_nvtx_are_used_together(self):
        done = self.listen("one", "backend=caliper,nvtx", env={"LD_PRELOAD": str(recording_tool())})
        self.assertEqual(calls(done)[:2], ["cali_begin main", "nvtx_push main"])

    def test_nvtx_goes_through_its_library(self):
        folder = recording_tool("libnvToolsExt.so.1").parent
        done = self.listen("one", "backend=nvtx", env={"LD_LIBRARY_PATH": str(folder)})
        self.assertEqual(calls(done), self.RANGES)

    def test_nvtx_reaches_an_attached_tool_without_a_library(self):
        done = self.listen("one", "backend=nvtx",
                           env={"NVTX_INJECTION64_PATH": str(recording_tool())})
        self.assertEqual(calls(done), self.RANGES)

    def test_a_missing_back_end_is_named_and_the_report_is_written(self):
        for name in ("libcaliper.so.2", "libcaliper.so"):
            self.write(name, "")
        done = self.listen("one", "backend=caliper,nvtx", env={
            "LD_LIBRARY_PATH": str(self.folder), "NVTX_INJECTION64_PATH": "./absent.so"})
        self.assertRegex(done.stderr, r"backend = caliper is ignored: .*libcaliper.so.2")
        self.assertRegex(done.stderr, r"backend = nvtx is ignored: NVTX_INJECTION64_PATH.*absent")
        self.assertIn(HEADER, done.stdout)


@only_if(not HAS_DL)
class WithoutDlopen(Listened):
    def test_no_library_refers_to_the_loader(self):
        files = [*STAGE.glob("lib/*.a"), *STAGE.glob("lib/*.so"), *STAGE.glob("bin/*")]
        self.assertGreaterEqual(len(files), 4)
        # These stand in front of shared libraries, so their process has the loader.
        fronts = "preload.so", "openmp.so", "sample.so", "heap.so", "heap.a"
        for file in set(files) - {STAGE / f"lib/libtinyprof-{name}" for name in fronts}:
            self.assertNotRegex(run("nm", "-u", file).stdout, r"\bdl(m?open|v?sym|close)\b", file)

    def test_what_is_ignored_is_named(self):
        done = self.listen("one", "backend=caliper,nvtx", tools=recording_tool())
        for asked in ("TINYPROF_TOOLS", "tiny_profiler.backend = caliper",
                      "tiny_profiler.backend = nvtx"):
            self.assertIn(f"{asked} is ignored: this tinyprof was built with DL=0", done.stderr)
        self.assertEqual(calls(done), [])
        self.assertIn(HEADER, done.stdout)
