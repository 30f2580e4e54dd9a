"""Both adapters and the macros with a real AMReX, and the same program under its TinyProfiler."""
import functools
import os
import re
import unittest
from pathlib import Path

from mpi_support import MpiCase, program as mpi_program, tool
from support import (BINARIES, HEADER, PROGRAMS, ROOT, STAGE, TINYPROF, Case, heavy, need,
                     pkg_config, run, timers)

AMREX = Path(os.environ["AMREX_PREFIX"])
APP = PROGRAMS / "amrex_app.cpp"
FLAGS = ["-fopenmp", "-Wall", "-Wextra", "-pedantic", "-Werror", "-DAMREX_SPACEDIM=3",
         "-isystem", AMREX / "include", "-include", PROGRAMS / "amrex_without_simd.h"]
RESERVE = f"amrex.the_pinned_arena_init_size={64 << 20}"
QUIET = {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}


@functools.cache
def compiled(source, *flags):
    need("g++")
    if not (AMREX / "include/AMReX.H").exists():
        raise unittest.SkipTest("AMReX was not found; `make setup` installs it")
    target = BINARIES / f"amrex-{abs(hash((source, flags)))}.o"
    run("g++", "-std=c++20", *FLAGS, *pkg_config("--cflags", "tinyprof"), *flags,
        "-c", source, "-o", target, timeout=600)
    return target


def adapter():
    return compiled(*pkg_config("--variable=amrex_source", "tinyprof"))


@functools.cache
def linked(*objects):
    program = BINARIES / f"amrex-{abs(hash(objects))}"
    run("g++", "-fopenmp", *objects, *pkg_config("--libs", "tinyprof"), f"-L{AMREX}/lib",
        f"-Wl,-rpath,{AMREX}/lib", "-lamrex_3d", "-o", program)
    return program


def with_tinyprofiler():
    return linked(compiled(APP))


def with_adapter():
    """The very same object file."""
    return linked(compiled(APP), adapter())


def with_header_first():
    return linked(compiled(APP, "-include", "tinyprof/amrex.h"), adapter())


def with_header_last():
    return linked(compiled(APP, "-DHEADER_COMES_LAST"), adapter())


def preloaded(program=None):
    return TINYPROF, "run", "--", program or with_tinyprofiler()


def tags(profile):
    return {tag["name"]: (tag["live_bytes"]["max"], tag["peak_bytes"]["max"])
            for tag in profile["multifab_tags"]}


def without_times(text):
    """The report's bytes, less what depends on the clock: times, AvgMem, and the rows' order."""
    text = re.sub(r"(?m)(?<=max\]: )[\d.e-]+ \.\.\. [\d.e-]+ \.\.\. [\d.e-]+$", "", text)
    text = re.sub(r"(?m)( +[\d.e-]+){3} +\d+\.\d\d%$", lambda found: "#" * len(found[0]), text)
    text = re.sub(r"Usage:\n-+\n.*\n-+\n(?:[^-].*\n)+-+\n", without_averages, text)
    return re.sub(r"(?<=-\n)(?:[^-\n].*\n)+(?=-)",
                  lambda rows: "".join(sorted(rows[0].splitlines(True))), text)


def without_averages(table):
    title, *lines = table[0].splitlines()
    column = re.search(" +AvgMem", lines[1])
    return "\n".join([title, *(line[:column.start()] + line[column.end():] for line in lines), ""])


@heavy
class AmrexCase(Case):
    def start(self, program, *words, env=(), **options):
        command = program if isinstance(program, tuple) else (program,)
        self.done = self.call(*command, *words, env={**QUIET, **dict(env)}, **options)
        return self.done

    def output(self, program, *words, **options):
        """What went to AMReX's stream."""
        self.start(program, "amrex.call_addr2line=0", *words, **options)
        return self.read("amrex.out")


class Differential(AmrexCase):
    maxDiff = None

    def compare(self, *words):
        words += "tiny_profiler.report=amrex", "amrex.parmparse.verbose=0"
        expected = self.output(with_tinyprofiler(), *words)
        for program in (with_adapter(), with_header_first(), with_header_last(), preloaded(),
                        preloaded(with_adapter())):
            self.assertEqual(without_times(self.output(program, *words)), without_times(expected))
            self.assertEqual(self.done.stdout, "")
            self.assertNotIn("tinyprof", self.done.stderr)
        return expected

    def test_names_calls_layout_and_bytes_are_tinyprofilers(self):
        report = self.compare("amrex.use_profiler_syncs=1")
        for part in ("BEGIN REGION levels", "FabArray::sum()", "Cpu Memory Usage:", "CurrentMem",
                     "\nsync "):
            self.assertIn(part, report)

    def test_a_reservation_keeps_its_row(self):
        self.assertRegex(self.compare(RESERVE), r"The_Pinned_Arena::Initialize\(\) +1 .* 64 MiB\n")

    def test_verbose_prints_the_same_lines(self):
        self.assertIn("TP: Leaving  recurse()", self.compare("tiny_profiler.v=1"))

    def test_a_flush_prints_the_same_tables(self):
        self.assertEqual(self.compare("test.then=flush").count(HEADER), 2)

    def test_the_call_stack_is_the_same_and_asking_for_it_ends_nothing(self):
        self.assertIn("======\nfinish\n", self.compare("test.then=list"))

    def test_memory_profiling_can_be_switched_off(self):
        self.assertNotIn("Usage:", self.compare("tiny_profiler.memprof_enabled=0"))

    def test_everything_can_be_switched_off(self):
        self.assertNotIn(HEADER, self.compare("tiny_profiler.enabled=0"))

    def test_the_comparison_notices_a_count_a_size_or_a_blank(self):
        report = self.output(with_tinyprofiler())
        changes = (r"(recurse\(\) +)7", r"\g<1>8"), ("16 MiB\n", "17 MiB\n"), ("%\n", "% \n")
        for old, new in changes:
            self.assertNotEqual(without_times(re.sub(old, new, report)), without_times(report))


class Beside(AmrexCase):
    program = staticmethod(with_adapter)

    def test_amrexs_own_timers_and_the_arena_land_in_our_tree(self):
        self.assertEqual(self.output(self.program()).count(HEADER), 1)
        profile = self.load("p.json")
        self.assertIn("main()/REG::fabs/FabArray::sum()", timers(profile))
        self.assertEqual(timers(profile)["main()/shared by the team"]["threads"], 2)
        cpu, = (arena for arena in profile["arenas"] if arena["name"] == "Cpu Memory")
        # Eight boxes of 16000 bytes, which AMReX rounds up.
        self.assertEqual([site["peak_bytes"]["max"] for site in cpu["sites"]
                          if site["path"] == ["main()", "REG::fabs"]], [8 * 16128])

    def test_a_reservation_is_apart_from_the_programs_peak(self):
        self.assertRegex(self.output(self.program(), RESERVE, "test.then=pin"),
                         r"\nPinned Memory +0 B +64.0 MiB +3.00 MiB +64.0 MiB +64.0 MiB\n")
        pinned, = (one for one in self.load("p.json")["arenas"] if one["name"] == "Pinned Memory")
        self.assertEqual(pinned["reserved_bytes"], 64 << 20)
        self.assertEqual({site["path"][-1]: site["at_peak_bytes"]["max"] for site in pinned["sites"]
                          if site["at_peak_bytes"]["max"]}, {"finish": 3 << 20})

    def test_a_limit_that_cannot_be_enforced_gets_a_warning_and_its_true_share(self):
        limit = "tiny_profiler.arena.Own_Memory.limit=1MiB"
        self.assertRegex(self.output(self.program(), limit), r"Own Memory .* 1600.0\n")
        self.assertIn("only counts another allocator's blocks", self.done.stderr)

    def test_values_from_code_win_and_the_sources_keep_their_order(self):
        self.write("inputs", "a = file\nb = file\nc = file\ntiny_profiler.print_threshold = 50\n")
        self.start(self.program(), "inputs", "c=line", env={
            "AMREX_DEFAULT_INIT": "a=default", "TINYPROF_PARAMS": "b=ours c=ours"})
        params = self.load("p.json")["params"]
        self.assertEqual([params[key] for key in "abc"], [["file"], ["ours"], ["line"]])
        self.assertEqual(float(*params["tiny_profiler.print_threshold"]), 0)

    def test_a_bad_value_is_named_by_file_and_line(self):
        self.write("inputs", "\ntiny_profiler.report = amrx\n")
        self.assertIn("inputs:2: tiny_profiler.report",
                      self.start(self.program(), "inputs").stderr)
        self.assertIn(HEADER, self.read("amrex.out"))

    def test_the_output_file_can_be_named_after_initialize(self):
        self.assertNotIn(HEADER, self.output(self.program(), "test.then=rename"))
        self.assertEqual(self.read("late.txt").count(HEADER), 1)

    def test_each_initialize_is_a_run_of_its_own(self):
        self.assertEqual(self.output(self.program(), "test.then=repeat").count(HEADER), 2)
        self.assertEqual(timers(self.load("p.json"))["main()"]["calls"], 1)
        self.assertNotIn("tinyprof", self.done.stderr)

    def test_misuse_warns_where_amrex_aborts(self):
        self.output(with_tinyprofiler(), "test.then=misuse", status=1)
        self.assertIn(HEADER, self.output(self.program(), "test.then=misuse"))
        self.assertIn('"twice" was started while running', self.done.stderr)

    def test_a_flush_goes_to_an_output_file_that_was_named_after_initialize(self):
        for program in self.program(), with_header_first():
            self.assertNotIn(HEADER, self.output(program, "test.then=hold"))
            self.assertEqual(self.read("late.txt").count(HEADER), 2)
            (self.folder / "late.txt").unlink()

    def test_multifabs_are_counted_by_tag(self):
        self.assertRegex(self.output(self.program()), r"field\[level=0\] +125 KiB +100.0\n")
        self.assertEqual(tags(self.load("p.json")),
                         {"All": (0, 8 * 16000), "field[level=0]": (0, 8 * 16000)})

    def test_any_timer_can_end_the_steps(self):
        self.output(self.program(), "tiny_profiler.step_timer=allocate")
        self.assertEqual(self.load("p.json")["meta"]["steps"], 3)

    def test_a_misspelt_setting_fails_the_run_if_the_user_asks(self):
        typo = "tiny_profiler.enabeld=0"
        ours, theirs = "tiny_profiler.unused=error", "amrex.abort_on_unused_inputs=1"
        for strict in [ours], [theirs], [ours, theirs]:
            self.output(self.program(), "tiny_profiler.report=tree", *strict)
            self.assertIn("enabeld", self.output(self.program(), typo, *strict, status=1))
            self.assertIn("did you mean tiny_profiler.enabled?", self.done.stderr)
        self.output(self.program(), typo)

    def test_unused_error_fails_on_whatever_had_no_effect(self):
        strict = "tiny_profiler.unused=error"
        self.output(self.program(), strict, "test.thne=flush", status=1)
        self.output(self.program(), strict, "tiny_profiler.arena.absent.limit=1", status=1)
        self.output(self.program(), strict, env={"TINYPROF_PARAMS": "test.thne=flush"}, status=1)

    def test_an_override_of_the_programs_own_key_applies(self):
        self.write("inputs", "test.then = count\ntest.counts = 1 2\n")
        self.start(self.program(), "inputs", env={"TINYPROF_PARAMS": "test.counts = 5 6 7"})
        self.assertIn("last count 7\n", self.read("amrex.out"))
        self.assertEqual(self.load("p.json")["params"]["test.counts"], ["5", "6", "7"])
        self.assertEqual(self.done.stderr, "")

    def test_an_override_that_cannot_apply_gets_a_line_and_is_not_recorded(self):
        self.write("inputs", "test.then = count\namrex.v = 0\n")
        self.start(self.program(), "inputs", env={"TINYPROF_PARAMS": "test.counts=7 amrex.v=1"})
        self.assertIn("last count -1\n", self.read("amrex.out"))
        self.assertCountEqual(re.findall(r"(\S+) does not reach AMReX, because (\w+)",
                                         self.done.stderr),
                              [("test.counts", "the"), ("amrex.v", "amrex")])
        params = self.load("p.json")["params"]
        self.assertEqual((params.get("test.counts"), params["amrex.v"]), (None, ["0"]))

    def test_odd_values_are_recorded_as_amrex_has_them(self):
        self.write("inputs", 'f(x,y) = "a, b" "c]"\ng = 1\ng = "x +\n y" 2\n')
        self.start(self.program(), "inputs")
        params = self.load("p.json")["params"]
        self.assertEqual(params["f(x,y)"], ["a, b", "c]"])
        self.assertEqual(["".join(value.split()) for value in params["g"]], ["x+y", "2"])


class BesidePreloaded(Beside):
    program = staticmethod(preloaded)


class Linked(AmrexCase):
    def test_a_fab_can_live_in_memory_that_the_program_supplies(self):
        self.assertIn("supplied sum 1024\n", self.output(with_header_last(), "test.then=supply"))
        self.assertEqual([arena["peak_bytes"]["max"] for arena in self.load("p.json")["arenas"]
                          if arena["name"] == "supplied"], [8**3 * 8])

    def test_our_keys_count_as_used_and_others_still_do_not(self):
        strict = "amrex.abort_on_unused_inputs=1", "tiny_profiler.checkpoint_seconds=100"
        self.assertNotIn("Unused", self.output(with_header_last(), *strict, "test.then=read",
                                               "test.ours=1"))
        self.assertNotIn("tinyprof", self.done.stderr)
        self.output(with_header_last(), *strict, "test.ours=1", status=1)
        self.assertIn("unused ParmParse variables", self.done.stderr)

    def test_the_adapter_defines_every_member_that_a_static_amrex_could_ask_for(self):
        def members(*words):
            return set(re.findall(r" T (_ZNK?5amrex1[27]TinyProfile\w+)", run("nm", *words).stdout))
        ours = members(adapter())
        private = re.compile("PrintStats|PrintMemStats|get_output_file")
        theirs = members("-D", AMREX / "lib/libamrex_3d.so")
        self.assertGreater(len(theirs), 20)
        self.assertEqual([name for name in theirs - ours if not private.search(name)], [])


class Endings(AmrexCase):
    program = staticmethod(with_adapter)

    def check(self, ended_by, *words, backtrace=True):
        self.output(self.program(), *words, status=1)
        self.assertEqual(self.done.stdout.count(HEADER), 1)
        self.assertEqual(self.load("p.json")["meta"]["ended_by"], ended_by)
        self.assertIn("finish", timers(self.load("p.json")))
        if backtrace:
            self.assertIn("TinyProfilers ======\nfinish\n", self.read("Backtrace.0.0"))

    def test_a_segfault_leaves_a_profile_and_the_backtrace(self):
        self.check("SIGSEGV", "test.then=segfault")

    def test_abort_leaves_a_profile_and_the_backtrace(self):
        self.check("abort", "test.then=abort")
        self.assertIn("amrex::Abort::0::on purpose", self.done.stderr)

    def test_abort_leaves_a_profile_without_amrexs_signal_handling(self):
        self.check("abort", "test.then=abort", "amrex.signal_handling=0", backtrace=False)
        self.assertIn("amrex::Abort::0::on purpose", self.done.stderr)

    def test_an_abort_that_is_thrown_and_caught_ends_nothing(self):
        for handling in 0, 1:
            text = self.output(self.program(), "test.then=abort", "amrex.throw_exception=1",
                               f"amrex.signal_handling={handling}")
            self.assertIn("caught", text)
            self.assertEqual((text.count(HEADER), self.done.stdout), (1, ""))

    def test_a_dying_report_shows_who_holds_the_memory(self):
        held = 2 * 128**3 * 8
        self.check("abort", 'test.then="hold and abort"')
        self.assertRegex(self.done.stdout, r"held +32.0 MiB +100.0 +32.0 MiB\n")
        meta = self.load("p.json")["meta"]
        self.assertEqual(tags(self.load("p.json"))["held"], (held, held))
        self.assertGreaterEqual(meta["resident_bytes"]["max"] - meta["outside_arenas_bytes"]["max"],
                                held)


class EndingsPreloaded(Endings):
    program = staticmethod(preloaded)


@heavy
class Example(Case):
    def solve(self, *words, **options):
        program = linked(compiled(ROOT / "docs/examples/amrex_heat.cpp"), adapter())
        return self.call(program, ROOT / "params/amrex.inputs", "tiny_profiler.profile_file=p.json",
                         "amrex.call_addr2line=0", *words, env=QUIET, **options)

    def test_its_multifab_lives_in_a_tinyprof_arena(self):
        printed = self.solve().stdout
        self.assertIn("total heat 64\n", printed)
        self.assertEqual(printed.count(HEADER), 1)
        state, = (arena for arena in self.load("p.json")["arenas"] if arena["name"] == "state")
        self.assertEqual((state["allocs"], state["frees"], state["peak_bytes"]["max"]),
                         (8, 8, 8 * 18**3 * 8))

    def test_the_cmake_target_brings_the_adapter(self):
        need("cmake")
        self.write("CMakeLists.txt", f"""cmake_minimum_required(VERSION 3.18)
project(app CXX)
find_package(tinyprof REQUIRED)
add_executable(app {compiled(APP)})
target_compile_options(app PRIVATE {" ".join(map(str, FLAGS))})
target_link_directories(app PRIVATE {AMREX}/lib)
target_link_libraries(app PRIVATE amrex_3d -fopenmp tinyprof::amrex)
set_target_properties(app PROPERTIES CXX_STANDARD 20 CXX_VISIBILITY_PRESET hidden)
""")
        self.call("cmake", ".", f"-DCMAKE_PREFIX_PATH={STAGE}")
        self.call("cmake", "--build", ".", timeout=600)
        self.call("./app", env=QUIET)
        self.assertIn("main()/REG::fabs/FabArray::sum()", timers(self.load("p.json")))

    def test_attaching_by_hand_serves_an_amrex_without_its_profiler(self):
        """Stands in for such a build: the adapter is compiled without its TinyProfiler part."""
        self.write("plain.h", "#undef AMREX_TINY_PROFILING\n")
        self.write("app.cpp", """#include <tinyprof/amrex_adapter.hpp>
int main(int argc, char **argv) {
    amrex::Initialize(argc, argv);
    tinyprof::attach_to_amrex();
    { BL_PROFILE("own"); }
    if (argv[argc - 1] == std::string("abort"))
        amrex::Abort("on purpose");
    amrex::Finalize();
}""")
        sources = self.folder / "app.cpp", *pkg_config("--variable=amrex_source", "tinyprof")
        program = linked(*(compiled(path, "-include", self.folder / "plain.h") for path in sources))
        for ending, status in ("finalize", 0), ("abort", 1):
            self.call(program, "tiny_profiler.profile_file=p.json", "amrex.call_addr2line=0",
                      "amrex.abort_on_unused_inputs=1", "--", ending, env=QUIET, status=status)
            profile = self.load("p.json")
            self.assertEqual((profile["meta"]["ended_by"], *timers(profile)), (ending, "own"))

    def test_a_refusal_is_an_abort_that_names_the_arena(self):
        done = self.solve("tiny_profiler.arena.state.limit=100KiB", status=1)
        self.assertRegex(done.stderr, 'amrex::Abort::0::.*"state"')
        self.assertEqual(self.load("p.json")["meta"]["ended_by"], "abort")


@heavy
class WithMpi(MpiCase):
    def test_the_adapters_mpi_part_compiles(self):
        """The AMReX that is installed has no MPI in its library, but its headers have."""
        adapter()
        self.call(tool("mpicxx"), "-std=c++20", "-fsyntax-only", "-DAMREX_USE_MPI", "-DBL_USE_MPI",
                  "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX", *FLAGS,
                  *pkg_config("--cflags", "tinyprof-mpi"),
                  *pkg_config("--variable=amrex_source", "tinyprof"), timeout=600)


class TablesWithMpi(MpiCase):
    def test_mpi_time_belongs_to_its_caller_and_flat_keeps_its_meaning(self):
        steps = ("MPI_Init initialize !2:begin=REG::r begin=wait 1:sleep=300 barrier end=wait "
                 "!2:end=REG::r finalize MPI_Finalize")
        done = self.job(2, mpi_program("mpi_script.c"), "tiny_profiler.profile_file=p.json",
                        "tiny_profiler.report=amrex", "tiny_profiler.print_threshold=0", "--",
                        *steps.split())
        saved = self.call(TINYPROF, "report", "--format", "amrex", "p.json").stdout
        for report in done.stdout, saved:
            self.assertNotIn("MPI_", report)
            # Exclusive and inclusive, for the run and for the region.
            rows = re.findall(r"(?m)^wait +1 +(\S+) +(\S+) +(\S+) ", report)
            self.assertEqual(len(rows), 4)
            for row in rows:
                for figure, inclusive in zip(row, rows[-1]):
                    self.assertAlmostEqual(float(figure) / float(inclusive), 1, delta=2e-3)
        flat = {row["name"]: row for row in self.load("p.json")["flat"]}
        self.assertAlmostEqual(flat["wait"]["exclusive"]["avg"],
                               flat["wait"]["inclusive"]["avg"]
                               - flat["MPI_Barrier"]["inclusive"]["avg"], delta=1e-6)
