"""What earlier releases promised, as tests/release records it."""
import json
import re
import shutil
import unittest

from mpi_support import HAS_FORTRAN, MPICC, MpiCase, is_open_mpi
from support import HEADER, ROOT, STAGE, TINYPROF, Case, heavy, need, pkg_config, run

RELEASE = ROOT / "tests/release"
PROFILES = sorted((RELEASE / "profiles").glob("*/*.json"))


def words(*names):
    return {word for name in names for word in (RELEASE / name).read_text().split()}


def rows(name):
    return [line.split(" | ") for line in (RELEASE / name).read_text().splitlines()]


def exports(library):
    table = "-g" if library.endswith(".a") else "-D"
    lines = run("nm", table, "--defined-only", STAGE / "lib" / library).stdout.splitlines()
    return {line.split()[2] for line in lines if len(line.split()) == 3}


class Interface(Case):
    maxDiff = None

    def test_each_library_exports_just_what_is_recorded(self):
        core = "exports/libtinyprof.txt"
        self.assertEqual(exports("libtinyprof.so"), words(core))
        self.assertEqual(exports("libtinyprof-plugin.so"),
                         words(core, "exports/libtinyprof-plugin.txt"))
        self.assertEqual(exports("libtinyprof-heap.so"), words("exports/libtinyprof-heap.txt"))
        self.assertEqual(exports("libtinyprof-kokkos.so"), words("exports/libtinyprof-kokkos.txt"))
        self.assertEqual(exports("libtinyprof-openmp.so"), words("exports/libtinyprof-openmp.txt"))
        self.assertEqual(exports("libtinyprof-sample.so"), words("exports/libtinyprof-sample.txt"))
        self.assertEqual(words(core) - exports("libtinyprof.a"), set())

    def test_shared_libraries_keep_their_sonames(self):
        libraries = list((STAGE / "lib").glob("*.so"))
        self.assertGreater(len(libraries), 2)
        for library in libraries:
            self.assertIn(f"soname: [{library.name}.0]", run("readelf", "-d", library).stdout)

    def test_structs_numbers_and_prototypes_hold(self):
        self.call("gcc", "-fsyntax-only", RELEASE / "interface.c",
                  *pkg_config("--cflags", "tinyprof"))

    def test_the_macros_are_defined_with_the_profiler_and_without(self):
        self.write("a.c", "#include <tinyprof/amrex.h>\n")
        for flags in [], ["-DTP_DISABLE"]:
            defined = self.call("gcc", "-dM", "-E", "a.c", *flags,
                                *pkg_config("--cflags", "tinyprof")).stdout
            self.assertEqual(words("macros.txt") - set(re.findall(r"define (\w+)", defined)), set())

    def test_the_fortran_module_keeps_its_names_and_numbers(self):
        need("gfortran")
        self.assertEqual(words("exports/libtinyprof-fortran.txt")
                         - exports("libtinyprof-fortran.a"), set())
        self.call("gfortran", RELEASE / "interface.f90",
                  *pkg_config("--cflags", "--libs", "tinyprof-fortran"))
        self.call("./a.out")

    def test_settings_keep_their_types_and_defaults(self):
        listed = json.loads(self.call(TINYPROF, "params", "list", "--format", "json").stdout)
        self.assertCountEqual([[one["key"], one["type"], one["default"]] for one in listed],
                              rows("settings.txt"))

    def test_commands_keep_their_options_and_choices(self):
        for command, option in rows("flags.txt"):
            with self.subTest(f"{command} {option}"):
                text = self.call(TINYPROF, *command.split()[1:], "--help").stdout
                entries = [set(re.findall(r"[\w-]+", entry))
                           for entry in re.split(r"\n(?= {2,6}-)", text)[1:]]
                self.assertTrue(any(set(option.split()) <= entry for entry in entries), text)

    def test_the_files_are_installed(self):
        absent = [part for part, tool in [("mpi", MPICC), ("fortran", "gfortran")]
                  if not shutil.which(tool)]
        self.assertEqual([name for name in words("installed.txt") if not (STAGE / name).exists()
                          and not any(part in name for part in absent)], [])

    def test_pkg_config_still_names_the_installed_sources(self):
        for variable, name in ("fortran_source", "tinyprof.f90"), ("amrex_source",
                                                                   "tinyprof_amrex.cpp"):
            self.assertEqual(pkg_config("--variable", variable, "tinyprof"),
                             [str(STAGE / "share/tinyprof" / name)])


class MpiInterface(MpiCase):
    def test_the_library_exports_just_what_is_recorded(self):
        kind = "openmpi" if is_open_mpi() else "mpich"
        recorded = words("exports/libtinyprof-mpi.txt", f"exports/libtinyprof-mpi.{kind}.txt")
        recorded = {name for name in recorded if HAS_FORTRAN or not name.startswith("mpi_")}
        self.assertEqual(exports("libtinyprof-mpi.so"), recorded)
        self.assertEqual(recorded - exports("libtinyprof-mpi.a"), set())

    def test_its_struct_and_prototypes_hold(self):
        self.call(MPICC, "-fsyntax-only", "-DWITH_MPI", RELEASE / "interface.c",
                  *pkg_config("--cflags", "tinyprof"))


@heavy
class OldPrograms(Case):
    def unpack(self, commit):
        need("git")
        if run("git", "-C", ROOT, "cat-file", "-e", commit, status=None).returncode:
            raise unittest.SkipTest("this copy has no git history")
        self.call("git", "-C", ROOT, "archive", "-o", self.folder / "old.tar", commit, "include",
                  "docs/examples", "params")
        self.call("tar", "-xf", "old.tar")

    def test_old_examples_run_on_todays_library_with_their_headers_and_with_todays(self):
        need("g++")
        examples = [("gcc", "heat.c", ["params/heat.inputs", "heat.n_cell=32"], ": ok"),
                    ("g++", "decay.cpp", ["params/decay.inputs"], "546.875 left")]
        for commit in words("commits.txt"):
            self.unpack(commit)
            for compiler, source, inputs, result in examples:
                for headers in "include", STAGE / "include":
                    self.call(compiler, f"-I{headers}", f"docs/examples/{source}",
                              *pkg_config("--libs", "tinyprof"), "-lm")
                    done = self.call("./a.out", *inputs)
                    self.assertIn(result, done.stdout)
                    self.assertEqual((done.stdout.count(HEADER), done.stderr), (1, ""))


def lost(saved, loaded, where=""):
    """The places in `saved` whose values `loaded` lacks. It may have more fields."""
    if isinstance(saved, dict) and isinstance(loaded, dict):
        return [place for key in saved
                for place in lost(saved[key], loaded.get(key), f"{where}.{key}")]
    if isinstance(saved, list) and isinstance(loaded, list) and len(saved) == len(loaded):
        return [place for i, pair in enumerate(zip(saved, loaded))
                for place in lost(*pair, f"{where}[{i}]")]
    return [] if saved == loaded else [where]


class OldProfiles(Case):
    def report(self, *words):
        done = self.call(TINYPROF, "report", *words)
        self.assertRegex(done.stderr, r"^(tinyprof: rank . is missing: .*\n)?$")
        return done.stdout

    def test_each_opens_with_every_value(self):
        self.assertGreater(len(PROFILES), 5)
        for path in PROFILES:
            with self.subTest(path.name):
                loaded = json.loads(self.report(path, "--format", "json"))
                self.assertEqual(lost(json.loads(path.read_text()), loaded), [])

    def test_each_is_written_in_every_format_and_compared(self):
        for path in PROFILES:
            for form in "tree", "amrex", "csv", "folded", "html":
                with self.subTest(f"{path.name} {form}"):
                    self.assertIn("relax", self.report(path, "--format", form))
            self.assertIn("No timer changed", self.call(TINYPROF, "diff", path, path).stdout)

    def test_the_files_of_a_killed_job_merge(self):
        text = self.report(*(RELEASE / "profiles/format-1").glob("mpi-killed.*.json"))
        self.assertIn("2 ranks", text)
        self.assertIn("ended by SIGTERM", text)
        self.assertIn("MPI_Barrier (in progress)", text)
