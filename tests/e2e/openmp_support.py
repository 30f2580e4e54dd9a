"""Plays the scenarios of programs/openmp_regions.c."""
from support import TINYPROF, Case, build, timers

SETTINGS = {"TINYPROF_PARAMS": "tiny_profiler.profile_file=p.json", "OMP_CANCELLATION": "true",
            "OMP_WAIT_POLICY": "passive", "KMP_WARNINGS": "false"}
RUN = (TINYPROF, "run", "--")


def findings(profile):
    return [one for one in profile.get("findings", []) if one["kind"] == "thread_imbalance"]


def ratios(profile):
    return {path: timer.get("thread_imbalance") for path, timer in timers(profile).items()}


class OpenmpCase(Case):
    compiler = "gcc"

    def program(self, *flags, package="tinyprof"):
        return build("openmp_regions.c", "-fopenmp", *flags, compiler=self.compiler,
                     package=package)

    def play(self, *words, env=None, **options):
        """Gives the profile, and keeps the finished process."""
        self.done = self.call(*words, env={**SETTINGS, **(env or {})}, **options)
        self.assertNotIn("tinyprof:", self.done.stderr)
        return self.load("p.json")

    def assert_twice(self, ratio, what=None):
        self.assertAlmostEqual(ratio, 2, delta=0.3, msg=what)

    def assert_steady(self, profile):
        self.assert_twice(ratios(profile)["step/push"])
        self.assertEqual([one["path"] for one in findings(profile)], [["step", "push"]])
