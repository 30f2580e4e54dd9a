"""run.py TIER NAME... runs the end-to-end tests of the named files, classes or methods.

TIER is "heavy" for those that are marked @heavy, "quick" for the others, or "all".
"""
import subprocess
import sys
import unittest

import support


def each(suite):
    for test in suite:
        yield from each(test) if isinstance(test, unittest.TestSuite) else [test]


def has_mark(test, mark):
    method = getattr(test, test._testMethodName)
    return getattr(test, mark, False) or getattr(method, mark, False)


def is_chosen(test):
    tier = "heavy" if has_mark(test, "is_heavy") else "quick"
    return support.TIER in (tier, "all") and not has_mark(test, "is_left_out")


class Result(unittest.TextTestResult):
    passed = 0

    def addSuccess(self, test):
        self.passed += 1

    def addSkip(self, test, reason):
        verdict = subprocess.run(["sh", support.ROOT / "tests/support/skip.sh", reason],
                                 stdout=subprocess.PIPE, text=True)
        if verdict.returncode:
            self.failures.append((test, verdict.stdout))
        else:
            self.skipped.append((test, reason))
            print(verdict.stdout, end="")


support.TIER, *names = sys.argv[1:]
loader = unittest.TestLoader()
tests = loader.loadTestsFromNames(names)
if loader.errors:
    sys.exit("\n".join(loader.errors))
runner = unittest.TextTestRunner(stream=sys.stdout, verbosity=0, resultclass=Result)
result = runner.run(unittest.TestSuite(filter(is_chosen, each(tests))))
print(f"{result.passed} passed, {len(result.failures) + len(result.errors)} failed, "
      f"{len(result.skipped)} skipped")
sys.exit(not result.wasSuccessful())
