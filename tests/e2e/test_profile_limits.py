"""Profiles with values that no run saves."""
import json
import resource

from support import ROOT, TINYPROF, Case

LINK = {"from": 0, "to": 1, "messages": 1, "bytes": 1}
REFUSALS = [
    ("code", "traffic.links", [LINK] * 4097, "traffic.links has over 4096 entries"),
    ("code", "traffic.links.1.to", 2**62, "traffic.links[1] has a rank that is out of range"),
    ("code", "traffic.block_ranks", 2**62, "traffic.block_ranks is out of range"),
    ("code", "traffic.sizes.0.least_bytes", 3, "least_bytes is neither 0 nor a power of two"),
    ("code", "functions.0.seconds", -1, "functions[0].seconds is negative"),
    ("code", "arenas.0.sites.0.callers.0.at_peak_bytes", 1e300, "at_peak_bytes is out of range"),
    ("hang", "stances.1.pending", [{"call": "MPI_Wait"}] * 257, "stances[1].pending has over 256"),
    ("hang", "stances.0.memberships", [{"id": "a", "rank": 0, "size": 2}] * 257, "has over 256"),
    ("hang", "stances.0.memberships.1.side", 3, "memberships[1] has a size or a side"),
    ("partial", "meta.partial", False, "meta.seconds is missing")]


class Limits(Case):
    def report(self, fixture, place, value, **options):
        profile = json.loads((ROOT / f"tests/fixtures/profile-v1-{fixture}.json").read_text())
        *way, last = [int(key) if key.isdigit() else key for key in place.split(".")]
        owner = profile
        for key in way:
            owner = owner[key]
        owner[last] = value
        return self.call(TINYPROF, "report", self.write("p.json", json.dumps(profile)), **options)

    def test_each_is_refused_with_its_place(self):
        for *change, message in REFUSALS:
            with self.subTest(message):
                self.assertIn(message, self.report(*change, status=1).stderr)

    def test_the_most_links_are_read(self):
        self.assertEqual(self.report("code", "traffic.links", [LINK] * 4096).returncode, 0)

    def test_many_stalls_take_little_memory_and_hide_no_verdict(self):
        stalls = [{"text": f"Stall {i}.", "seconds": 1} for i in range(10000)]
        stalls.append({"text": "The last.", "seconds": 9, "unresolved": True})
        done = self.report("hang", "stalls", stalls, preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_DATA, (256 << 20, 256 << 20)))
        self.assertIn("The last.", done.stdout)
