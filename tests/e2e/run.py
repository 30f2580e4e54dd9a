"""Runs the end-to-end tests: all of them, or the modules and tests that are named."""
import sys
import unittest
from pathlib import Path

loader = unittest.defaultTestLoader
names = sys.argv[1:]
suite = loader.loadTestsFromNames(names) if names else loader.discover(str(Path(__file__).parent))
result = unittest.TextTestRunner(stream=sys.stdout, verbosity=2).run(suite)
failed = len(result.failures) + len(result.errors)
passed = max(result.testsRun - failed - len(result.skipped), 0)
print(f"{passed} passed, {failed} failed, {len(result.skipped)} skipped")
sys.exit(not result.wasSuccessful())
