"""The headers, the link flags and the AMReX adapter under nvcc, and the CUDA example."""
import os
import shutil
import unittest
from pathlib import Path

from mpi_support import MPICC, MpiCase
from support import HEADER, PROGRAMS, ROOT, STAGE, Case, heavy, need, pkg_config, timers
from test_amrex import AMREX
from test_cpp import INPUTS

SAVE = "tiny_profiler.profile_file=p.json"
STRICT = ["-O2", "-Werror", "all-warnings", "-Xcompiler", "-Wall,-Wextra,-Werror"]
KERNEL = """#include <tinyprof/amrex.h>
#include <tinyprof.hpp>
__global__ void kernel() {}
int main(int argc, char **argv) {
    const tinyprof::run run(argc, argv);
    for (int i = 0; i < 1000; i++) {
        BL_PROFILE("outer");
        BL_PROFILE_VAR("inner", inner);
        TP_BEGIN("launch");
        if (argc > 9)
            kernel<<<1, 1>>>();
        TP_END("launch");
    }
}
"""


def nvcc():
    found = shutil.which("nvcc") or shutil.which(Path(os.environ["TOOL_CACHE"]) / "nvcc/bin/nvcc")
    if not found:
        raise unittest.SkipTest("nvcc was not found; `make setup` installs it")
    return found


@heavy
class Nvcc(Case):
    def build(self, *words, libraries=None):
        self.call(nvcc(), *STRICT, *words, *pkg_config("--cflags", "tinyprof"),
                  *libraries or pkg_config("--libs", "tinyprof"), "-o", "app", timeout=600)

    def test_the_cpp_header_works(self):
        self.build("-x", "cu", "-std=c++20", PROGRAMS / "cpp_header.cpp")
        done = self.call("./app", self.write("inputs", INPUTS), SAVE)
        self.assertEqual((done.stdout.count(HEADER), done.stderr), (1, ""))
        self.assertEqual(timers(self.load("p.json"))["manual"]["calls"], 4)

    def test_timers_are_inlined_around_a_launch_with_either_library(self):
        static = ["-l:libtinyprof.a" if word == "-ltinyprof" else word
                  for word in pkg_config("--static", "--libs", "tinyprof")]
        self.call(nvcc(), *STRICT, *pkg_config("--cflags", "tinyprof"), "-c",
                  self.write("app.cu", KERNEL), timeout=600)
        self.assertIn("U tp_private_thread", self.call("nm", "app.o").stdout)
        for libraries in None, static, pkg_config("--libs", "tinyprof", "tinyprof-plugin"):
            self.build("app.o", libraries=libraries)
            self.call("./app", SAVE)
            self.assertEqual(timers(self.load("p.json"))["outer/inner/launch"]["calls"], 1000)

    def test_the_example_gives_the_kernels_time_to_the_timers_that_launch_them(self):
        self.build(ROOT / "docs/examples/waves.cu")
        done = self.call("./app", "tiny_profiler.device_synchronize_fraction=0.2", SAVE,
                         status=None)
        if any(words in done.stderr for words in ("driver version", "no CUDA-capable device")):
            self.skipTest("the CUDA example compiles, but running it needs a GPU, "
                          "which cannot be installed")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        profile = self.load("p.json")
        launch, wait = timers(profile)["accelerate"], timers(profile)["probe"]
        self.assertLess(launch["inclusive"]["max"], wait["inclusive"]["max"])
        self.assertGreater(launch["metrics"]["synchronized_seconds"]["max"],
                           wait["metrics"]["synchronized_seconds"]["max"])
        self.assertEqual([(arena["name"], arena["peak_bytes"]["max"])
                          for arena in profile["arenas"]], [("device", 2 << 27)])

    def test_the_cmake_target_gives_the_adapter_to_nvcc(self):
        need("cmake")
        if not (AMREX / "include/AMReX.H").exists():
            self.skipTest("AMReX was not found; `make setup` installs it")
        self.write("CMakeLists.txt", f"""cmake_minimum_required(VERSION 3.18)
project(app CXX CUDA)
set(CMAKE_CUDA17_EXTENSION_COMPILE_OPTION -std=c++20) # which Debian's CMake cannot ask of nvcc
set(AMReX_GPU_BACKEND CUDA)
find_package(tinyprof REQUIRED)
add_library(app OBJECT {self.write("empty.cu", "")})
target_include_directories(app SYSTEM PRIVATE {AMREX}/include)
target_compile_options(app PRIVATE --expt-relaxed-constexpr --extended-lambda -Xcompiler=-fopenmp
    -DAMREX_SPACEDIM=3 -include {PROGRAMS}/amrex_as_cuda.h)
target_link_libraries(app PRIVATE tinyprof::amrex)
""")
        self.call("cmake", ".", f"-DCMAKE_PREFIX_PATH={STAGE}", f"-DCMAKE_CUDA_COMPILER={nvcc()}",
                  timeout=600)
        self.call("cmake", "--build", ".", timeout=900)
        adapter, = self.folder.rglob("tinyprof_amrex.*.o")
        symbols = self.call("nm", "-C", adapter).stdout
        self.assertIn("T amrex::TinyProfiler::start()", symbols)
        self.assertIn("U amrex::Gpu::Device::streamSynchronize()", symbols)


@heavy
class NvccWithMpi(MpiCase):
    def test_the_monitor_is_kept_by_a_program_that_names_none_of_it(self):
        self.call(MPICC, "-c", self.write("empty.c", "int main(void) { return 0; }\n"))
        self.call(nvcc(), "empty.o", "-Xlinker", "--as-needed",
                  *pkg_config("--libs", "tinyprof-mpi"), "-o", "app")
        self.assertIn("libtinyprof-mpi.so", self.call("readelf", "-d", "app").stdout)
        self.call("./app")
