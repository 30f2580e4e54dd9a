"""The test suite's own machinery: what it counts, what it leaves out, and when a skip fails."""
import shlex
import sys

from support import ROOT, STAGE, Case, heavy, need, pkg_config

SAMPLE = """import support
from support import Case, heavy, need, only_if

class Sample(Case):
    def test_passes(self): pass
    def test_fails(self): self.fail("on purpose")
    def test_lacks_a_tool(self): need("no-such-tool")
    def test_lacks_outside_data(self): support.shared("no-such-data")
    def test_needs_cmake(self): need("cmake")
    def test_node(self): support.node_tests("sample.cjs")

class Marked(Case):
    def test_quick(self): pass
    @heavy
    def test_heavy(self): pass
    @heavy
    def test_also_heavy(self): pass
    @only_if(False)
    def test_of_another_build(self): self.fail()
"""


class Suite(Case):
    def closing_line(self, *commands, status=0, **env):
        self.done = self.call(sys.executable, ROOT / "tests/run.py", *commands, status=status, env={
            "CI": "", "PYTHONPATH": str(self.folder), "TINYPROF_STAGE": str(STAGE), **env})
        return self.done.stdout.splitlines()[-1]

    def sample(self, name, tier="all"):
        self.write("sample.py", SAMPLE)
        return shlex.join([sys.executable, str(ROOT / "tests/e2e/run.py"), tier, f"sample.{name}"])

    def check_skip_fails_only_under_ci(self, command, reason, **env):
        self.assertEqual(self.closing_line(command, **env), "0 passed, 0 failed, 1 skipped")
        self.assertIn(f"Skipped: {reason}", self.done.stdout)
        self.assertEqual(self.closing_line(command, status=1, CI="true", **env),
                         "0 passed, 1 failed, 0 skipped")
        self.assertIn(f"CI allows no skip: {reason}", self.done.stdout)

    def test_a_failure_is_shown_and_the_others_still_run(self):
        self.assertEqual(self.closing_line(self.sample("Sample.test_fails"), "true",
                                           self.sample("Sample.test_passes"), status=1),
                         "2 passed, 1 failed, 0 skipped")
        self.assertIn("on purpose", self.done.stdout)

    def test_a_program_that_dies_after_its_closing_line_has_failed(self):
        dies = "sh -c 'echo 3 passed, 0 failed, 0 skipped; exit 1'"
        self.assertEqual(self.closing_line(dies, status=1), "3 passed, 1 failed, 0 skipped")

    def test_a_mistyped_name_fails_and_so_does_running_no_test(self):
        self.closing_line(self.sample("Smaple", "heavy"), "true", status=1)
        self.closing_line(self.sample("Marked.test_of_another_build"), status=1)

    def test_each_test_is_in_one_tier_and_none_is_shown_as_skipped(self):
        for tier, count in ("quick", 1), ("heavy", 2), ("all", 3):
            self.assertEqual(self.closing_line(self.sample("Marked", tier), CI="true"),
                             f"{count} passed, 0 failed, 0 skipped")

    def test_a_quick_test_may_not_use_a_heavy_tool(self):
        self.closing_line(self.sample("Sample.test_needs_cmake", "quick"), status=1)
        self.assertIn("must be @heavy", self.done.stdout)

    def test_absent_outside_data_is_a_skip_even_under_ci(self):
        self.assertEqual(self.closing_line(self.sample("Sample.test_lacks_outside_data"),
                                           CI="true"), "0 passed, 0 failed, 1 skipped")

    def test_a_skip_in_python_fails_only_under_ci(self):
        self.check_skip_fails_only_under_ci(self.sample("Sample.test_lacks_a_tool"), "no-such-tool")

    @heavy
    def test_a_skip_in_node_fails_only_under_ci(self):
        need("node")
        self.write("sample.cjs", 'require("node:test").test("in node", (t) => t.skip());')
        self.check_skip_fails_only_under_ci(self.sample("Sample.test_node"), "in node")

    def test_a_skip_in_check_fails_only_under_ci(self):
        if self.call("pkg-config", "check", status=None).returncode:
            self.skipTest("Check was not found")
        self.write("a.c", '#include "support/test.h"\nTEST(skips) { test_skip("in C"); }')
        self.call("gcc", "-D_GNU_SOURCE", f"-I{ROOT}/tests", "a.c", ROOT / "tests/support/test.c",
                  *pkg_config("--cflags", "--libs", "check"))
        (self.folder / "tests").symlink_to(ROOT / "tests")
        self.check_skip_fails_only_under_ci("./a.out", "in C")
        self.check_skip_fails_only_under_ci("./a.out", "in C", TESTS_SPAWN="1")

    def test_a_skip_in_a_makefile_fails_only_under_ci(self):
        make = "make", "-C", ROOT, f"BUILD={self.folder}", "MPICH_CC=absent", "test-mpich"
        self.assertIn("Skipped: ", self.call(*make, env={"CI": ""}).stdout)
        self.call(*make, env={"CI": "true"}, status=2)
