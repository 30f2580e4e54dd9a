"""How the OpenMP add-on comes into a process, finds the runtime, and gives way to another tool."""
import shutil
import sys
from pathlib import Path

from openmp_support import RUN, SETTINGS, OpenmpCase, ratios
from support import PROGRAMS, STAGE, heavy, need, pkg_config, run

SOURCE = PROGRAMS / "openmp_regions.c"
CALL_MODULES = """import ctypes, os, sys
modules = [ctypes.CDLL(name, os.RTLD_GLOBAL if "global" in name else os.RTLD_LOCAL)
           for name in sys.argv[1:]]
print(*[module.compute() for module in modules])"""
SUM = "14853"


def static_flags():
    return [f"-l:lib{word[2:]}.a" if word.startswith("-ltinyprof") else word
            for word in pkg_config("--static", "--cflags", "--libs", "tinyprof-openmp")]


class Linking(OpenmpCase):
    def test_as_needed_keeps_both_the_add_on_and_the_runtime(self):
        self.write("a.c", """#include <tinyprof.h>
int main(int argc, char **argv) {
    tp_initialize(argc, argv);
    #pragma omp parallel num_threads(3)
    { TP_SCOPE("inside"); }
    return tp_finalize();
}""")
        self.call("gcc", "-fopenmp", "-Wl,--as-needed", "a.c",
                  *pkg_config("--cflags", "--libs", "tinyprof-openmp"))
        self.assertEqual(self.play("./a.out")["meta"]["openmp"]["threads"], 3)

    def test_the_archive_serves_alone_and_under_tinyprof_run(self):
        self.call("gcc", "-fopenmp", SOURCE, *static_flags())
        self.assertNotIn("libtinyprof", self.call("readelf", "-d", "a.out").stdout)
        for before in (), RUN:
            self.assert_steady(self.play(*before, "./a.out", "steady"))

    def test_a_program_may_be_static_altogether(self):
        self.call("gcc", "-static", "-fopenmp", SOURCE,
                  *pkg_config("--static", "--cflags", "--libs", "tinyprof-openmp"))
        self.assert_steady(self.play("./a.out", "steady"))

    def test_a_program_without_openmp_finds_none(self):
        probe = "import ctypes; print(hasattr(ctypes.CDLL(None), 'GOMP_parallel'))"
        self.assertNotIn("openmp", self.play(*RUN, sys.executable, "-c", probe)["meta"])
        self.assertEqual(self.done.stdout, "False\n")
        self.assertNotRegex(run("readelf", "-d", STAGE / "lib/libtinyprof-openmp.so").stdout,
                            "libg?omp")

    @heavy
    def test_the_cmake_target_is_shared_or_static(self):
        need("cmake")
        self.write("CMakeLists.txt", f"""cmake_minimum_required(VERSION 3.19)
project(consumer C)
find_package(OpenMP REQUIRED)
find_package(tinyprof REQUIRED COMPONENTS openmp)
add_executable(app {SOURCE})
target_link_libraries(app OpenMP::OpenMP_C tinyprof::openmp)""")
        for static in "OFF", "ON":
            self.call("cmake", "-B", static, f"-DCMAKE_PREFIX_PATH={STAGE}",
                      f"-Dtinyprof_USE_STATIC_LIBS={static}")
            self.call("cmake", "--build", static)
            self.assert_steady(self.play(f"{static}/app", "steady"))


class Modules(OpenmpCase):
    def module(self, name, *flags, compiler="gcc"):
        need(compiler)
        self.call(compiler, "-O2", "-fopenmp", "-fPIC", "-shared", PROGRAMS / "openmp_module.c",
                  "-o", name, *flags)
        return f"./{name}"

    def with_own_runtime(self, name):
        """As a wheel has it: a copy of gcc's runtime under another name."""
        runtime = Path(run("gcc", "-print-file-name=libgomp.so.1").stdout.strip())
        for source, copy in (runtime, "libgomq.so.1"), (self.folder / self.module(name), name):
            self.write(copy, source.read_bytes().replace(b"libgomp.so.1", b"libgomq.so.1"))
        return f"./{name}"

    def call_modules(self, *modules):
        profile = self.play(*RUN, sys.executable, "-c", CALL_MODULES, *modules,
                            env={"LD_LIBRARY_PATH": str(self.folder)})
        self.assertEqual(self.done.stdout.split(), [SUM] * len(modules))
        self.assertGreater(profile["meta"]["openmp"]["slowest_seconds"], 0.06 * len(modules))
        self.assert_twice(profile["timers"][0]["thread_imbalance"])

    def test_a_runtime_that_comes_with_a_module_is_found(self):
        self.call_modules(self.module("a.so"))

    def test_each_module_keeps_its_own_runtime(self):
        self.call_modules(self.module("a.so"), self.with_own_runtime("b.so"))

    def test_a_global_runtime_serves_only_the_modules_after_it(self):
        first = self.with_own_runtime("a.so")
        shutil.copy(self.folder / first, self.folder / "c.so")
        self.call_modules(first, self.module("global.so"), "./c.so")

    def test_a_modules_timers_sit_together_though_the_core_sees_no_runtime(self):
        self.write("host.c", """#include <dlfcn.h>
#include <tinyprof.h>
int main(int argc, char **argv) {
    tp_initialize(argc, argv);
    ((int (*)(void))dlsym(dlopen("./a.so", RTLD_LAZY), "compute"))();
    return tp_finalize();
}""")
        flags = pkg_config("--cflags", "--libs", "tinyprof")
        self.module("a.so", "-DWITH_TIMERS", *flags)
        self.call("gcc", "host.c", *flags, "-ldl")
        found = ratios(self.play(*RUN, "./a.out"))
        self.assertEqual(set(found), {"compute", "compute/inside"})
        self.assert_twice(found["compute/inside"])

    @heavy
    def test_llvms_runtime_and_gccs_are_both_measured(self):
        self.call_modules(self.module("a.so", compiler="clang"), self.module("b.so"))


@heavy
class OtherTools(OpenmpCase):
    compiler = "clang"

    def setUp(self):
        super().setUp()
        need("clang")
        self.tool = str(self.folder / "libother.so")
        self.call("clang", "-fPIC", "-shared", PROGRAMS / "openmp_tool.c", "-o", self.tool)

    def assert_gives_way(self, *words, to, **env):
        done = self.call(*words, "half_serial", env={**SETTINGS, **env})
        self.assertEqual(done.stdout.count("the other tool runs"), 1)
        self.assertRegex(done.stderr, f"^tinyprof: .*threads are not measured.*{to}.*\n$")
        self.assertNotIn("openmp", self.load("p.json")["meta"])

    def test_one_that_is_listed(self):
        self.assert_gives_way(*RUN, self.program(), to="OMP_TOOL_LIBRARIES",
                              OMP_TOOL_LIBRARIES=self.tool)

    def test_one_that_is_preloaded_after_ours_or_before(self):
        self.assert_gives_way(*RUN, self.program(), to="libother", LD_PRELOAD=self.tool)
        self.assert_gives_way(self.program(package="tinyprof-openmp"), to="libother",
                              LD_PRELOAD=self.tool)

    def test_one_that_is_linked_as_a_library_or_into_the_program(self):
        self.assert_gives_way(*RUN, self.program("-Wl,--no-as-needed", self.tool), to="libother")
        self.assert_gives_way(*RUN, self.program(PROGRAMS / "openmp_tool.c"), to="openmp_regions")

    def test_a_second_copy_of_ours_is_no_other_tool(self):
        self.call("clang", "-fopenmp", SOURCE, *static_flags())
        self.assert_steady(self.play(*RUN, "./a.out", "steady"))
