"""Runs programs with the heap's add-on, and reads what it found."""
import resource

from support import TINYPROF, Case, build

KIB, MIB = 1 << 10, 1 << 20
SAVE = "tiny_profiler.profile_file=p.json"
RUN = (TINYPROF, "run", SAVE, "--")
# What the runtimes hold, and the error of its estimate.
SLACK = 256 * KIB


def no_core():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def split(*flags, package="tinyprof"):
    return build("heap_split.c", "-D_GNU_SOURCE", *flags, package=package)


def arena(profile, name="heap"):
    return next((one for one in profile.get("arenas", []) if one["name"] == name), None)


def sites(heap):
    return {"/".join(site["path"]): site for site in heap["sites"]}


def callers(heap):
    """What each function held at the peak, over all sites."""
    held = {}
    for site in heap["sites"]:
        for row in site.get("callers", []):
            held[row["name"]] = held.get(row["name"], 0) + row.get("at_peak_bytes", 0)
    return held


class HeapCase(Case):
    def play(self, *words, env=None, **options):
        """The heap's figures, or None. The process and the whole profile are kept too."""
        (self.folder / "p.json").unlink(missing_ok=True)
        self.done = self.call(*words, env={"TINYPROF_PARAMS": SAVE, **(env or {})},
                              preexec_fn=no_core, **options)
        self.profile = self.load("p.json")
        return arena(self.profile)

    def assert_near(self, spread, expected, slack=SLACK):
        self.assertAlmostEqual(spread["max"], expected, delta=slack)

    def assert_held(self, heap, expected):
        self.assertEqual({name: callers(heap).get(name) for name in expected}, expected)
