"""An operation costs no more for all that came before it. Callgrind counts the instructions."""
import re

from support import Case, build, heavy, need


@heavy
class Scaling(Case):
    def check(self, kind):
        need("valgrind")
        self.call("valgrind", "--tool=callgrind", "--callgrind-out-file=cost",
                  "--toggle-collect=stretch", "--dump-after=stretch", build("repeated.c"), kind)
        costs = [int(re.search(r"(?m)^totals: (\d+)", self.read(f"cost.{number}"))[1])
                 for number in range(1, 9)]
        # The cheaper of two, since a table may grow in either.
        self.assertLess(min(costs[6:]), 1.25 * min(costs[1:3]), costs)

    def test_supplied_memory_with_ever_more_holes(self):
        self.check("holes")

    def test_resident_bytes_with_ever_more_arenas(self):
        self.check("resident")

    def test_a_run_after_ever_more_runs(self):
        self.check("runs")

    def test_a_reset_with_ever_more_sites(self):
        self.check("resets")

    def test_an_arenas_counts_with_ever_more_sites(self):
        self.check("counts")

    def test_a_timers_totals_with_ever_more_timers(self):
        self.check("totals")
