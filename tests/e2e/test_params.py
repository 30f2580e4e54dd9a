"""`tinyprof params`, held against the values that AMReX 26.10 reads, and the manual."""
import json
import math
import re

from support import ROOT, TINYPROF, Case, build, shared


def same_number(got, right):
    if isinstance(got, str) or isinstance(right, str):
        return got == right
    return math.isclose(got, right, rel_tol=1e-12)


class Params(Case):
    def params(self, *words, **options):
        return self.call(TINYPROF, "params", *words, **options)

    def values(self, *words, **options):
        return json.loads(self.params("dump", "--json", *words, **options).stdout)


class AgreesWithAmrex(Params):
    def check(self, expected, words, **options):
        """The strings and numbers are AMReX's, and so are those of the file's dump."""
        self.assertEqual(self.values(*words, **options), expected["strings"])
        numbers = self.values("--as", "double", *words, **options)
        self.assertEqual(sorted(numbers), sorted(expected["doubles"]))
        for key, right in expected["doubles"].items():
            self.assertEqual(len(numbers[key]), len(right), key)
            self.assertTrue(all(map(same_number, numbers[key], right)), f"{key}: {numbers[key]}")
        dumped = self.params("dump", "--origins", *words, text=True, **options).stdout
        if "\\r" not in json.dumps(expected["strings"]):  # reading it here changed any CR
            self.assertEqual(self.values(self.write("dumped", dumped)), expected["strings"])
            self.assertEqual(self.values("--as", "double", "dumped"), numbers)

    def test_every_edge_case_agrees(self):
        for line in (ROOT / "tests/core/params/edge-cases.jsonl").read_bytes().splitlines():
            case = json.loads(line)
            with self.subTest(case["name"]):
                folder = self.folder / case["name"]
                for name, text in case["files"].items():
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_bytes(text.encode())
                words, options = ["inputs", *case["args"]], {"cwd": folder, "env": case["env"]}
                if case.get("error"):
                    self.params("dump", "--json", *words, status=1, **options)
                else:
                    self.check(case, words, **options)

    def test_every_real_file_agrees_and_passes_the_check(self):
        paths = sorted(shared("inputs-corpus/real").glob("*/*.expected.json"))
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path.name):
                name = path.name.removesuffix(".expected.json")
                self.check(json.loads(path.read_bytes()), [name], cwd=path.parent)
                self.params("check", name, cwd=path.parent)


class Command(Params):
    def test_get_prints_values_as_the_type_asked_for(self):
        self.write("inputs", 'c.n = 4\ncells = n*2 7/2\nsum = (1+2)*3\nname = "a b"\n')
        for words, printed in [("cells", "n*2 7/2"), ("cells --as double", "8 3.5"),
                               ("cells --as int", "8 3"), ("cells --as bool", "true true"),
                               ("sum --as long", "9"), ("name --json", '["a b"]')]:
            done = self.params("get", *words.split(), "inputs", "--parser-prefix", "c")
            self.assertEqual(done.stdout, printed + "\n")

    def test_get_fails_for_a_missing_key_or_a_wrong_type(self):
        self.write("inputs", "cells = 2.5\n")
        self.assertIn("is cells (inputs:1) meant",
                      self.params("get", "cell", "inputs", status=1).stderr)
        self.assertIn('inputs:1: cells = "2.5" is not an integer',
                      self.params("get", "--as", "int", "cells", "inputs", status=1).stderr)

    def test_dump_tells_what_each_key_overrode(self):
        self.write("inputs", "a = 1\na = 2\n")
        self.assertEqual(self.params("dump", "--origins", "inputs", "a=3").stdout,
                         "a = 3  # command line, overrides inputs:2, inputs:1\n")

    def test_define_chooses_the_branch(self):
        self.write("inputs", "#if AMREX_SPACEDIM == 2\nn = 2\n#endif\n#ifdef X\nx = 1\n#endif\n")
        self.assertEqual(self.values("--define", "AMREX_SPACEDIM=2", "-DX", "inputs"),
                         {"n": ["2"], "x": ["1"]})

    def test_a_dash_reads_standard_input(self):
        self.assertEqual(self.values("-", input="a = 1\n"), {"a": ["1"]})
        self.assertEqual(self.values("-", input="a = 1\n", env={"AMREX_INPUTS_FILE_PREFIX": "x"}),
                         {"a": ["1"]})

    def test_a_misspelt_option_after_an_override_is_not_taken_for_a_value(self):
        self.assertIn("did you mean '--json'", self.params("dump", "a=1", "--jsn", status=2).stderr)
        self.assertEqual(self.values("a=1", "-2", "--fast"), {"a": ["1", "-2", "--fast"]})

    def test_wrong_usage_exits_with_2(self):
        for words in ["", "dmup", "get", "check", "list inputs", "dump --as real",
                      "dump --define 3", "dump --jsno inputs", "dump --json --origins"]:
            self.params(*words.split(), status=2)

    def test_check_points_at_every_error(self):
        self.write("more", "x = (1\n")
        self.write("inputs", "a = 1\n\tstray\nFILE = more\nb = c+1\nc = b\n"
                             "tiny_profiler.enabled = flase\ntiny_profiler.outptu_file = x\n")
        lines = self.params("check", "inputs", status=1).stdout.splitlines()
        found = {lines[i].split()[1]: lines[i + 1][lines[i + 2].index("^"):]
                 for i in range(0, len(lines) - 1, 3)}
        self.assertEqual(found, {"inputs:2:": "stray", "more:1:": "(1", "inputs:4:": "c+1",
                                 "inputs:5:": "b", "inputs:6:": "flase", "inputs:7:": "x"})
        self.assertEqual(lines[-1], "5 keys, 4 errors, 2 warnings")

    def test_check_accepts_a_cycle_that_a_parser_prefix_would_break(self):
        self.write("inputs", "my_constants.n = 4\nn = n*2\n")
        self.params("check", "--strict", "inputs")
        done = self.params("check", "--parser-prefix", "other", "inputs", status=1)
        self.assertIn("reference cycle: n -> n", done.stdout)

    def test_check_fails_on_a_warning_only_when_strict(self):
        self.write("inputs", "a = 1# note\n")
        self.assertIn("warning: inputs:1:", self.params("check", "inputs").stdout)
        self.params("check", "--strict", "inputs", status=1)

    def test_list_describes_keys_that_the_library_accepts(self):
        listed = json.loads(self.params("list", "--format", "json").stdout)
        self.assertIn("tiny_profiler.enabled", [row["key"] for row in listed])
        text = self.params("list").stdout
        for row in listed:
            self.assertIn(row["key"], text)
            done = self.params("check", row["key"] + "=1", status=None)
            self.assertNotIn("warning:", done.stdout)


class Manual(Params):
    PAGE = ROOT / "docs/parameters.md"

    def block(self, opening):
        """The fenced block whose text starts with `opening`."""
        blocks = re.findall(r"^```\w+\n(.*?)^```", self.PAGE.read_text(), re.M | re.S)
        return next(block for block in blocks if block.startswith(opening))

    def test_the_manual_holds_the_table_of_settings(self):
        page = ROOT / "docs/settings.md"
        if not page.exists():
            self.skipTest("docs/settings.md is absent")
        self.assertIn(self.params("list", "--format", "markdown").stdout, page.read_text())

    def test_the_example_prints_what_the_manual_shows(self):
        self.write("inputs", self.block("# inputs"))
        program = build(self.folder / self.write("app.c", self.block("#include")))
        command, *shown = self.block("$ ./app").splitlines()
        done = self.call(program, *command.split()[2:])
        self.assertEqual((done.stdout + done.stderr).splitlines(), shown)

    def test_the_example_of_if_chooses_by_dimension(self):
        self.write("inputs", self.block("#if"))
        for size in 2, 3:
            self.assertEqual(self.values(f"-DAMREX_SPACEDIM={size}", "inputs"),
                             {"amr.n_cell": ["64"] * size})
