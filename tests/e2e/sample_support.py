"""Runs programs that print the CPU time which each of their functions took, as "heavy 0.301"."""
import collections
import re

from support import TINYPROF, Case

SAVE = "tiny_profiler.profile_file=p.json"
RUN = (TINYPROF, "run", "--")
AT_100_HZ = "tiny_profiler.sample_hz=100"
IN_MPI, IN_OPENMP = "(waiting in MPI)", "(waiting in OpenMP)"
# Samples go by CPU time, so load hardly moves them. A stretch of work gains or loses one at each
# end, and a function's reading of the clock takes a few.
SLACK = 0.06


def seconds(owner):
    """The functions of a profile or a timer."""
    return {row["name"]: row["seconds"] for row in owner.get("functions", [])}


def assert_heap_and_samples(case, profile):
    """Both add-ons were on, in a program whose true figures we do not know."""
    heap, = [arena for arena in profile["arenas"] if arena["name"] == "heap"]
    case.assertGreater(heap["peak_bytes"]["max"], 0)
    rows = profile.get("functions", [])
    case.assertEqual([row for row in rows if row.get("unnamed")], [])
    case.assertGreater(sum(row["seconds"] for row in rows if "not sampled" not in row["name"]),
                       0.5 * profile["meta"]["cpu_seconds"]["avg"] - SLACK, rows)


class SampleCase(Case):
    def play(self, *words, scenario="split", settings="", env=None, **options):
        """Gives the profile. Keeps the finished process, and the times that it printed."""
        self.done = self.call(*words, **options, env={
            "SCENARIO": scenario, "TINYPROF_PARAMS": f"{SAVE} {settings}", **(env or {})})
        self.truth = collections.Counter()
        for name, figure in re.findall(r"(?m)^(\S+) +(\d+\.\d+)$", self.done.stdout):
            self.truth[name] += float(figure)
        return self.load("p.json")

    def assert_near(self, found, true, what=None):
        self.assertAlmostEqual(found, true, delta=SLACK + 0.15 * true, msg=what)

    def assert_split(self, owner, *names, ranks=1):
        """These have their true times, and no other function that printed one has much."""
        found = seconds(owner)
        for name in names:
            self.assertGreater(self.truth[name], 0.1, self.done.stdout)
            self.assert_near(found.get(name, 0), self.truth[name] / ranks, (name, found))
        for name in set(self.truth) - set(names):
            self.assertLess(found.get(name, 0), SLACK, (name, found))
