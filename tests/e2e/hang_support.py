"""Follows a run that hangs. On a busy machine it may also stall by chance on its way there, so a
test waits until the verdict that it expects is the one that stands."""
import json
import re
import subprocess
import time

from support import ENV, TINYPROF, Case

SAVE = "profile_file=p.json"


def settings(*words):
    return " ".join("tiny_profiler." + word for word in words)


def hangs(profile):
    return [one for one in profile.get("findings", []) if one["kind"] == "hang"]


class HangCase(Case):
    def begin(self, words, *chosen):
        with open(self.folder / "log", "w") as log:
            self.running = subprocess.Popen(
                [str(word) for word in words], cwd=self.folder, stdin=subprocess.DEVNULL,
                env={**ENV, "TINYPROF_PARAMS": settings(*chosen)}, stdout=log, stderr=log)
        self.addCleanup(self.stop, self.running)

    def stop(self, running=None):
        (running or self.running).terminate()
        return (running or self.running).wait(60)

    def await_that(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline, self.read("log"))
            time.sleep(0.05)

    def verdict(self):
        """The latest, on one line and without its time, its host and its CPU."""
        said = " ".join(re.findall(r"(?m)^tinyprof: (.*)\n", self.read("log")))
        return self.gist(said.rpartition("No progress for ")[2]) if "No progress" in said else ""

    @staticmethod
    def gist(text):
        text = re.sub(r"^(No progress for )?[\d.]+ m?s\. | It (is asleep|keeps a CPU busy)\.", "",
                      text)
        return re.sub(r"([Rr]anks? [\d, -]*\d) \([^ )]+\)", r"\1", text)

    def await_verdict(self, pattern):
        self.await_that(lambda: re.fullmatch(pattern, self.verdict()))
        return self.verdict()

    def standing(self, *files):
        """The findings on a hang that has not ended."""
        done = self.call(TINYPROF, "report", *files, "--format", "json")
        report, self.warnings = json.loads(done.stdout), done.stderr
        self.kinds = {one["kind"] for one in report.get("findings", [])}
        return [one for one in hangs(report) if one["text"].startswith("No progress for ")]
