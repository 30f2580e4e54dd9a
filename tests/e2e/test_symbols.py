"""Naming the addresses that a dying run has saved, with the truth from binutils."""
import json
import os
import re
import shutil

from runs import arena, profile, timer
from support import PROGRAMS, TINYPROF, Case, build, heavy, need, run


def symbols(program):
    """(start, size) of each function, by its mangled name."""
    return {name: (int(start, 16), int(size, 16)) for start, size, name in
            re.findall(r"(?m)^(\w+) (\w+) [TtW] (\S+)$", run("nm", "-S", program).stdout)}


def module(program, name="app@1"):
    found = re.search(r"Build ID: (\w+)", run("readelf", "-n", program).stdout)
    return {"name": name, "path": str(program), "build_id": found[1] if found else ""}


def bare(**meta):
    return json.loads(profile(timer("main", 1), meta=meta))


def sample(address, seconds=1.0, name="app@1"):
    return {"name": f"{name}+{address:#x}", "seconds": seconds, "unnamed": True}


class SymbolsCase(Case):
    compiler = "g++"

    def program(self, *flags):
        built = build("symbols.cpp", "-fopenmp", *flags, compiler=self.compiler)
        return shutil.copy(built, self.folder / "app")

    def report(self, *profiles, tool=TINYPROF, **options):
        files = [self.write(f"p{i}.json", json.dumps(one)) for i, one in enumerate(profiles)]
        self.done = self.call(tool, "report", *files, "--format", "json", **options)
        return json.loads(self.done.stdout)

    def named(self, about, rows, meta=None, **options):
        saved = {**bare(**meta or {}), "functions": rows, "modules": [about]}
        return self.report(saved, **options)["functions"]

    def names(self, program, part):
        """What the functions with that in their symbols are called."""
        rows = [sample(start + size // 2) for name, (start, size) in symbols(program).items()
                if re.search(part, name)]
        return [row["name"] for row in self.named(module(program), rows)]

    def start(self, program, part):
        return next(at for name, at in symbols(program).items() if part in name and "." not in name)


class WithGcc(SymbolsCase):
    def test_cxx_names_are_as_their_authors_wrote_them(self):
        program = self.program()
        for part, name in [("Grid6refine", "mesh::Grid::refine"),
                           ("Gridlt", "mesh::Grid::operator<"),
                           ("Gridcl", "mesh::Grid::operator()"), ("5label", "mesh::Grid::label"),
                           ("Gridcv", "mesh::Grid::operator unsigned long"), ("6hidden", "hidden"),
                           ("^_ZN4mesh8count_of", "mesh::count_of<std::map<>>"), ("^main", "main"),
                           ("4meshpl", "mesh::operator+<int>")]:
            with self.subTest(part):
                self.assertRegex(self.names(program, part)[0], "^" + re.escape(name).replace(
                    "<>>", "<.*>>") + "$")
        self.assertRegex(self.names(program, "4each")[0], r"^mesh::each<mesh::push::.{3,12}>$")

    def test_an_openmp_region_is_part_of_its_function(self):
        for flags in (), ("-no-pie", "-fno-pie"):
            program = self.program(*flags)
            self.assertEqual(self.names(program, r"_omp_fn|omp_outlined"), ["mesh::smooth<double>"])

    def test_a_function_has_one_row_and_the_line_that_called_inlined_containers(self):
        program = self.program()
        start, size = self.start(program, "Grid6refine")
        rows = self.named(module(program), [sample(start + at) for at in range(size)])
        source = (PROGRAMS / "symbols.cpp").read_text()
        line = source[:source.index("the line of refine")].count("\n") + 1
        self.assertEqual([(row["seconds"], row["module"]) for row in rows], [(size, "app")])
        self.assertIn(rows[0]["source"], [f"symbols.cpp:{line + off}" for off in (-1, 0, 1, 2)])
        lines = {self.named(module(program), [sample(start + at)])[0].get("source")
                 for at in range(0, size, max(size // 12, 1))}
        self.assertIn(f"symbols.cpp:{line}", lines)
        self.assertEqual([one for one in lines if one and "symbols.cpp" not in one], [])


@heavy
class WithClang(WithGcc):
    compiler = "clang++"


class Files(SymbolsCase):
    def test_fortran_names_are_as_their_authors_wrote_them(self):
        program = build("symbols.f90", "-fopenmp", "-O0", compiler="gfortran")
        self.assertEqual(self.names(program, "riemann|legacy|MAIN"),
                         ["hydro::riemann", "MAIN", "legacy"])

    def test_rust_names_are_readable_and_the_plainest_alias_is_used(self):
        program = build("symbols_aliases.c")
        self.assertEqual(self.names(program, "^_ZN"),
                         ["<r::Grid<f64> as r::Step>::step", "mesh::push::{{closure}}"])
        self.assertEqual(self.names(program, "release"), ["release"])

    def test_a_stripped_function_is_its_file_and_its_start_until_a_debug_link_names_it(self):
        need("objcopy")
        program = self.program()
        start, size = self.start(program, "_ZN4mesh4push")
        other, other_size = self.start(program, "Grid6refine")
        rows = [sample(other + 1), sample(other + other_size - 1), sample(start + size - 1)]
        self.call("objcopy", "--only-keep-debug", "app", "info")
        self.call("objcopy", "--strip-all", "app")
        found = self.named(module(program), rows)
        self.assertEqual([(row["name"], row["seconds"]) for row in found],
                         [(f"app+{other:#x}", 2), (f"app+{start:#x}", 1)])
        self.call("objcopy", "--add-gnu-debuglink=info", "app")
        self.assertEqual(self.named(module(program), rows)[0]["name"], "mesh::Grid::refine")

    def test_missing_debug_information_loads_no_client_for_the_network(self):
        need("objcopy")
        program = self.program()
        start = self.start(program, "Grid6refine")[0]
        self.call("objcopy", "--strip-all", "app")
        self.write("question", f"app\0{module(program)['build_id']}\0{start:x} \0")
        done = self.call("sh", "-c", 'LD_DEBUG=files "$0"-symbols functions app 0 1 <question',
                         TINYPROF)
        self.assertIn(f"{start:#x}", done.stdout)
        self.assertIn("libdw", done.stderr)
        self.assertNotIn("debuginfod", done.stderr)

    def test_another_build_gives_no_wrong_names_and_loses_nothing(self):
        program = self.program()
        about, rows = module(program), [sample(self.start(program, "Grid6refine")[0])]
        shutil.copy(program, self.folder / "kept")
        self.program("-O1")
        self.assertEqual(self.named(about, rows), rows)
        self.assertRegex(self.done.stderr, "app is missing, or is not the build that ran")
        unnamed = json.loads(self.done.stdout)
        (self.folder / "elsewhere").mkdir()
        shutil.move(self.folder / "kept", self.folder / "elsewhere/app")
        self.write("elsewhere/p.json", json.dumps(unnamed))
        done = self.call(TINYPROF, "report", "p.json", "-f", "json", cwd=self.folder / "elsewhere")
        self.assertEqual(json.loads(done.stdout)["functions"][0]["name"], "mesh::Grid::refine")
        self.assertNotIn("modules", json.loads(done.stdout))

    def test_with_no_build_id_a_file_must_be_older_than_the_run(self):
        program = self.program("-Wl,--build-id=none")
        rows = [sample(self.start(program, "Grid6refine")[0])]
        os.utime(program, (2000, 2000))
        self.assertEqual(self.named(module(program), rows, {"start_time": 1000}), rows)
        self.assertEqual(self.named(module(program), rows, {"start_time": 3000})[0]["name"],
                         "mesh::Grid::refine")

    def test_a_damaged_file_or_a_pipe_is_only_a_warning(self):
        program = self.program()
        about, rows = module(program), [sample(4200)]
        self.write("cut", program.read_bytes()[:300])
        os.mkfifo(self.folder / "pipe")
        for name in "cut", "pipe", ".":
            self.assertEqual(self.named({**about, "path": str(self.folder / name)}, rows), rows)
            self.assertIn("shown as addresses", self.done.stderr)

    def test_without_the_helper_one_line_says_so(self):
        program = self.program()
        rows = [sample(4200)]
        found = self.named(module(program), rows, tool=shutil.copy(TINYPROF, self.folder),
                           env={"PATH": str(self.folder)})
        self.assertEqual(found, rows)
        self.assertRegex(self.done.stderr, "^tinyprof: .*tinyprof-symbols is not installed.*\n$")

    def test_ranks_of_different_builds_merge_by_name(self):
        ranks = []
        for rank, level in enumerate(["-O1", "-O3"]):
            program = shutil.move(self.program(level), self.folder / f"app{rank}")
            ranks.append({**bare(rank=rank, job_ranks=2),
                          "modules": [module(program, f"app@{rank}")],
                          "functions": [sample(self.start(program, "Grid6refine")[0], 1 + 2 * rank,
                                               f"app@{rank}")]})
        found = self.report(*ranks)["functions"]
        self.assertEqual([(row["name"], row["seconds"]) for row in found],
                         [("mesh::Grid::refine", 2)])

    def test_a_caller_is_the_first_function_past_runtimes_and_containers(self):
        program = self.program("-O0")

        def returns_to(part):
            return f"app@1+{sum(self.start(program, part)):#x}"
        stacks = [["libstdc++@2+0x10", returns_to("_M_default_append"), returns_to("Grid6refine"),
                   returns_to("main")], [returns_to("Grid6refine")], [returns_to("_ZN4mesh4push")]]
        heap = arena("heap", {"main": 700})
        heap["sites"][0]["callers"] = [
            {"name": " < ".join(stack), "at_peak_bytes": size, "unnamed": True}
            for stack, size in zip(stacks, (200, 200, 300))]
        found = self.report({**bare(), "arenas": [heap], "modules": [
            module(program), {"name": "libstdc++@2", "path": "/gone/libstdc++.so.6"}]})
        self.assertEqual([(row["name"], row["at_peak_bytes"])
                          for row in found["arenas"][0]["sites"][0]["callers"]],
                         [("mesh::Grid::refine", 400), ("mesh::push", 300)])
        self.assertEqual(self.done.stderr, "")
