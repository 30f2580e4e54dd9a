"""The install as others consume it: headers, pkg-config, CMake, the tarball and a git URL."""
import os
import re
import shutil
import sys
import unittest

from support import HEADER, PROGRAMS, ROOT, STAGE, Case, heavy, need, pkg_config, run

EXAMPLES = ROOT / "docs/examples"
HEAT = [ROOT / "params/heat.inputs", "heat.n_cell=32", "heat.steps=2"]
DECAY = ROOT / "params/decay.inputs"
LOCAL_MPI = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
             "OMPI_MCA_rmaps_base_oversubscribe": "1", "OMPI_MCA_plm": "isolated",
             "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader",
             "OMPI_MCA_oob_tcp_if_include": "lo"}
VERSION, = pkg_config("--modversion", "tinyprof")


def files_under(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())


class Consumer(Case):
    def check_heat(self, program, shared):
        self.assertEqual(self.call(program, *HEAT).stdout.count(HEADER), 1)
        self.assertEqual("libtinyprof.so" in self.call("readelf", "-d", program).stdout, shared)

    def cmake(self, source, *options, build=True, **expected):
        need("cmake")
        done = self.call("cmake", "-S", source, "-B", "consumer", *options, timeout=900, **expected)
        if build:
            self.call("cmake", "--build", "consumer", timeout=900)
        return done

    def project(self, text, languages="C"):
        self.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.19)\n"
                   f"project(consumer {languages})\n{text}\n")
        return "."


class Interface(Case):
    def test_each_header_compiles_alone(self):
        need("g++")
        outside = {"amrex_adapter.hpp", "mpi.h"}
        headers = [path for path in (STAGE / "include").rglob("*.h*") if path.name not in outside]
        strict = "-fsyntax-only", "-Wall", "-Wextra", "-pedantic", "-Werror"
        for suffix, compiler in (".h", ["gcc", "-std=c99"]), (".hpp", ["g++", "-std=c++11"]):
            sources = [self.write(f"{path.stem}{suffix.replace('h', 'c')}",
                                  f'#include "{path}"\nextern int not_empty;\n')
                       for path in headers if path.suffix == suffix]
            self.assertGreater(len(sources), 3)
            self.call(*compiler, *strict, *sources)


class PkgConfig(Consumer):
    def test_a_program_takes_only_tinyprof_statically(self):
        words = pkg_config("--static", "--cflags", "--libs", "tinyprof")
        self.call("gcc", EXAMPLES / "heat.c", "-o", "heat",
                  *["-l:libtinyprof.a" if word == "-ltinyprof" else word for word in words])
        self.check_heat("./heat", shared=False)


@heavy
class CMake(Consumer):
    def find(self, arguments, **expected):
        shutil.rmtree(self.folder / "consumer", ignore_errors=True)
        return self.cmake(self.project(f"find_package(tinyprof {arguments})", "NONE"),
                          f"-Dtinyprof_DIR={STAGE}/lib/cmake/tinyprof", build=False, **expected)

    def test_the_examples_build_against_an_install_that_was_moved(self):
        moved = self.folder / "moved elsewhere"
        shutil.copytree(STAGE, moved, symlinks=True)
        self.cmake(EXAMPLES, f"-DCMAKE_PREFIX_PATH={moved}")
        self.check_heat("consumer/heat", shared=True)
        self.assertIn(str(moved), self.call("ldd", "consumer/heat").stdout)
        self.assertEqual(self.call("grep", "-rl", STAGE, moved / "lib/cmake", status=1).stdout, "")
        for name in ["cpp", "fortran"] if shutil.which("gfortran") else ["cpp"]:
            self.assertIn("546.875 left", self.call(f"consumer/decay_{name}", DECAY).stdout)

    def test_a_static_host_and_a_module_give_one_report(self):
        self.cmake(self.project(f"""set(tinyprof_USE_STATIC_LIBS ON)
find_package(tinyprof REQUIRED)
find_package(tinyprof REQUIRED COMPONENTS plugin)
add_executable(host {PROGRAMS}/plugin_host.c)
set_target_properties(host PROPERTIES ENABLE_EXPORTS ON)
target_link_libraries(host tinyprof::tinyprof ${{CMAKE_DL_LIBS}})
add_library(module MODULE {PROGRAMS}/plugin_module.c)
target_link_libraries(module tinyprof::plugin)"""), f"-DCMAKE_PREFIX_PATH={STAGE}")
        done = self.call("consumer/host", "--", "plain", "consumer/libmodule.so")
        self.assertEqual((done.stdout.count(HEADER), done.stderr), (1, ""))
        self.assertNotIn("libtinyprof", self.call("readelf", "-d", "consumer/host").stdout)

    def test_the_mpi_target_gives_one_report_for_a_job(self):
        need("mpicc", "mpirun")
        if not (STAGE / "lib/libtinyprof-mpi.so").exists():
            raise unittest.SkipTest("libtinyprof-mpi was not built")
        self.write("job.c", """#include <mpi.h>
#include <tinyprof.h>
int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    tp_initialize(argc, argv);
    tp_finalize();
    return MPI_Finalize();
}""")
        self.project("""find_package(MPI REQUIRED)
find_package(tinyprof REQUIRED COMPONENTS mpi)
add_executable(job job.c)
target_link_libraries(job MPI::MPI_C tinyprof::mpi)""")
        for static in "OFF", "ON":
            self.cmake(".", f"-DCMAKE_PREFIX_PATH={STAGE}", f"-Dtinyprof_USE_STATIC_LIBS={static}")
            self.call("mpirun", "-np", 2, "consumer/job", "tiny_profiler.profile_file=p.json",
                      env=LOCAL_MPI)
            self.assertEqual(self.load("p.json")["meta"]["ranks"], 2)

    def test_versions_and_components_are_checked(self):
        for accepted in f"{VERSION} EXACT", "0.0.1...<99", "OPTIONAL_COMPONENTS fortran":
            self.find(f"{accepted} REQUIRED")
        for refused in "99", "0.0.1 EXACT", f"0.0.1...<{VERSION}":
            self.find(f"{refused} REQUIRED", status=1)
        self.assertIn('component "fortran"', " ".join(
            self.find("REQUIRED COMPONENTS fortran", status=1).stderr.split()))


@heavy
class Sources(Consumer):
    """These build tinyprof again, unoptimised for speed."""

    def test_dependencies_are_looked_for_with_the_users_cflags(self):
        self.write("jansson.h", "#error this one does not work\n")
        output = self.folder / "b"
        done = self.call("make", "-C", ROOT, f"BUILD={output}", output / "config.txt",
                         f"CFLAGS=-Wall -Wextra -Werror -I{self.folder}")
        self.assertRegex(done.stdout, "jansson +not found")

    def test_the_tarball_builds_without_optional_parts_installs_and_uninstalls(self):
        self.call("make", "-C", ROOT, "dist", f"BUILD={self.folder}/dist")
        self.call("tar", "-xf", f"dist/tinyprof-{VERSION}.tar.gz")
        source = self.folder / f"tinyprof-{VERSION}"
        packed = files_under(source)
        make = ["make", "-j2", "-C", source, "CFLAGS=-O0", "FC=absent", "MPICC=absent",
                "CXX=absent", f"DESTDIR={self.folder}/root", "PREFIX=/opt/tp"]
        printed = self.call(*make, "all", "install", timeout=900).stdout
        self.assertEqual(printed.count("skipping the compiled module"), 1)

        prefix = self.folder / "root/opt/tp"
        self.assertIn("share/tinyprof/tinyprof.f90", files_under(prefix))
        self.assertIn("prefix=/opt/tp\n", (prefix / "lib/pkgconfig/tinyprof.pc").read_text())
        self.cmake(source / "docs/examples", f"-DCMAKE_PREFIX_PATH={prefix}",
                   "-Dtinyprof_USE_STATIC_LIBS=ON")
        self.check_heat("consumer/heat", shared=False)

        (prefix / "lib/libother.so").touch()
        self.call(*make, "uninstall", "dist")
        self.assertEqual(files_under(prefix), ["lib/libother.so"])
        self.assertEqual(list(prefix.rglob("tinyprof*")), [])
        repacked = self.call("tar", "-tf", source / f"build/{source.name}.tar.gz").stdout
        self.assertEqual(sorted(repacked.splitlines()),
                         [f"{source.name}/{name}" for name in packed])

    def test_fetchcontent_builds_from_a_git_url(self):
        need("git")
        if not (ROOT / ".git").exists():
            raise unittest.SkipTest("this is not a git checkout")
        commit = run("git", "-C", ROOT, "rev-parse", "HEAD").stdout.strip()
        self.cmake(self.project(f"""include(FetchContent)
FetchContent_Declare(tinyprof GIT_REPOSITORY file://{ROOT} GIT_TAG {commit} SOURCE_SUBDIR src/cmake)
FetchContent_MakeAvailable(tinyprof)
add_executable(heat {EXAMPLES}/heat.c)
target_link_libraries(heat tinyprof::tinyprof m)"""),
                   "-DTINYPROF_MAKE_OPTIONS=-j2;CFLAGS=-O0;FC=absent;MPICC=absent")
        self.check_heat("consumer/heat", shared=True)


class Python(Case):
    def test_the_example_gives_its_result_and_a_report(self):
        path = os.pathsep.join([str(STAGE / "lib"), os.environ.get("LD_LIBRARY_PATH", "")])
        done = self.call(sys.executable, EXAMPLES / "decay.py", DECAY,
                         env={"LD_LIBRARY_PATH": path.rstrip(os.pathsep)})
        self.assertIn("two isotopes: 546.875 left", done.stdout)
        self.assertRegex(done.stdout, r"[─›] step +3 ")
        self.assertEqual(done.stderr, "")


class Docs(Case):
    def test_the_code_that_the_pages_show_comes_from_the_examples(self):
        def squeezed(text):
            return " ".join(text.split())
        examples = squeezed("".join(path.read_text() for path in EXAMPLES.glob("*.*")))
        pages = [(ROOT / f"docs/{name}.md").read_text() for name in ("languages", "from-amrex")]
        blocks = re.findall(r"(?s)```(?:cpp|fortran|python)\n(.*?)```", "".join(pages))
        self.assertGreater(len(blocks), 4)
        self.assertEqual([block for block in blocks if squeezed(block) not in examples], [])

    def test_the_compile_lines_work(self):
        need("c++", "gfortran")
        page = (ROOT / "docs/languages.md").read_text()
        *lines, make, start = "".join(re.findall(r"(?s)```sh\n(.*?)```", page)).splitlines()
        self.assertEqual(len(lines), 4)
        shutil.copytree(EXAMPLES, self.folder, dirs_exist_ok=True)
        for line in lines:
            self.call("sh", "-c", "rm -f a.out && " + line, env={"FC": "gfortran"})
            self.assertIn(HEADER, self.call("./a.out", *HEAT if "heat" in line else [DECAY]).stdout)
        self.assertIn(HEADER, self.call("sh", "-c", f"rm a.out && {make} && {start}").stdout)
