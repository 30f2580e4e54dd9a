"""<tinyprof.hpp>, and <tinyprof/amrex.h> where there is no AMReX."""
from support import HEADER, ROOT, STAGE, Case, build, heavy, need, timers

SAVE = "tiny_profiler.profile_file=p.json"
STRICT = ["-pedantic", "-Wshadow", "-Wconversion", "-Wundef", "-O0"]
INPUTS = """app.name = "two words"
app.big = 5000000000
app.flag = true
app.sizes = 4 -8 2*3
app.flags = 1 false
app.mixed = 1 "b c"
app.vast = 1e300
app.stpes = 1
tiny_profiler.unused = off
"""


def calls(profile):
    return {path: timer["calls"] for path, timer in timers(profile).items()}


class Header(Case):
    def check(self, compiler, *flags):
        program = build("cpp_header.cpp", *STRICT, "-Wold-style-cast", *flags, compiler=compiler)
        done = self.call(program, self.write("inputs", INPUTS), SAVE)
        self.assertEqual((done.stdout.count(HEADER), done.stderr), (1, ""))
        profile = self.load("p.json")
        thrown = ["throw_through_every_guard", "macro", "guard", "REG::region", "timer"]
        self.assertEqual(calls(profile), {
            **{"/".join(thrown[:depth]): 1 for depth in range(1, 6)},
            "a": 1, "a/a!": 1, "a/REG::a": 1, "b": 1, "b/b!": 1, "b/REG::b": 1,
            "manual": 4, "manual/worker": 1, "memory": 1})
        self.assertEqual([(arena["name"], arena["allocs"] - arena["frees"])
                          for arena in profile["arenas"]], [("first", 0), ("second", 0)])

    def test_guards_parameters_and_allocators_work_with_gcc(self):
        self.check("g++", "-std=c++20", "-O2")

    @heavy
    def test_guards_parameters_and_allocators_work_with_clang(self):
        self.check("clang++", "-std=c++17", "-O2")

    def test_all_but_the_memory_resource_works_in_cpp11(self):
        self.check("g++", "-std=c++11")

    def check_paths(self, compiler):
        need(compiler)
        for name, expected in ('"literal"', "tp_private_begin"), ("text", "tp_private_begin_text"):
            source = self.write("a.cpp", "#include <tinyprof/amrex.h>\nvoid work();\n"
                                "void f(const std::string &text) { BL_PROFILE(%s) work(); }" % name)
            self.call(compiler, "-O1", "-fno-exceptions", "-c", source, "-I", STAGE / "include")
            used = [word for word in self.call("nm", "-u", "a.o").stdout.split() if "begin" in word]
            self.assertEqual(used, [expected])

    def test_a_literal_takes_the_fast_path_and_a_string_does_not_with_gcc(self):
        self.check_paths("g++")

    @heavy
    def test_a_literal_takes_the_fast_path_and_a_string_does_not_with_clang(self):
        self.check_paths("clang++")

    def test_the_example_gives_its_result_and_explains_a_bad_value(self):
        program = build(ROOT / "docs/examples/decay.cpp", "-std=c++17", compiler="g++")
        inputs = ROOT / "params/decay.inputs"
        self.assertIn("two isotopes: 546.875 left after 3 steps", self.call(program, inputs).stdout)
        self.assertIn('command line: decay.cells = "-1" is out of range',
                      self.call(program, inputs, "decay.cells=-1", status=1).stderr)


class Macros(Case):
    compilers = "gcc", "g++"
    CORRECT = {"manual": 3, "a": 1, "b": 1, "REG::region": 1, "REG::region/recurse": 1,
               "REG::region/recurse/recurse": 1}

    def each_language(self, *flags):
        for compiler in self.compilers:
            language = ["-std=c11"] if compiler == "gcc" else ["-std=c++11"]
            language += ["-Wno-deprecated"] if compiler == "clang++" else []  # a .c file as C++
            yield build("bl_profile.c", *STRICT, *language, *flags, compiler=compiler)

    def test_the_macros_mean_what_they_do_in_amrex(self):
        for program in self.each_language():
            done = self.call(program, SAVE)
            self.assertEqual((done.stdout.count(HEADER), done.stderr), (2, ""))
            self.assertEqual(calls(self.load("p.json")), self.CORRECT)

    def test_syncs_are_timed_on_request_and_not_inside_a_sync_region(self):
        for program in self.each_language():
            self.call(program, SAVE, "amrex.use_profiler_syncs=1")
            self.assertEqual(calls(self.load("p.json")),
                             {**self.CORRECT, "REG::region/outer sync": 1, "REG::region/sync": 1})

    def test_misuse_warns_once_and_the_run_goes_on(self):
        for program in self.each_language():
            warnings = self.call(program, SAVE, "--", "misuse").stderr.splitlines()
            self.assertEqual(len(warnings), 2)
            self.assertIn('"outer" was started while running', warnings[0])
            self.assertRegex(warnings[1], '"outer".*"inner"')
            self.assertEqual(calls(self.load("p.json")),
                             {"outer": 1, "outer/inner": 1, "afterwards": 1})

    def test_with_the_profiler_off_even_misuse_is_silent(self):
        for program in self.each_language():
            done = self.call(program, "tiny_profiler.enabled=0", "--", "misuse")
            self.assertEqual(done.stdout + done.stderr, "")

    def test_tp_disable_leaves_no_call_behind(self):
        for program in self.each_language("-DTP_DISABLE"):
            used = {word for word in self.call("nm", "-u", program).stdout.split() if "tp_" in word}
            self.assertEqual(used, {"tp_initialize", "tp_finalize"})

    def test_an_openmp_team_can_share_one_variable(self):
        done = self.call(build("bl_profile.c", "-fopenmp", "-Wno-deprecated",
                               compiler=self.compilers[-1]), SAVE)
        shared = timers(self.load("p.json"))["shared"]
        self.assertEqual((shared["calls"], shared["threads"], done.stderr), (300, 3, ""))


@heavy
class MacrosWithClang(Macros):
    compilers = ["clang++"]
