"""A new per-timer metric is a row of the table and its reader, as docs/architecture.md says."""
import csv
import json
import re
import shutil

from support import ROOT, Case, heavy, timers

ROWS = """ \\
    ROW(TPI_FLOPS, "flops", "flops", TPI_NUMBER, TPI_TOTAL, true, read_flops) \\
    ROW(TPI_OWN, "own_flops", "own", TPI_NUMBER, TPI_TOTAL, false, read_flops) \\
    ROW(TPI_HIGH, "highest", "highest", TPI_BYTES, TPI_HIGHEST, true, read_flops) \\
    ROW(TPI_BROKEN, "broken", "broken", TPI_SECONDS, TPI_TOTAL, true, read_nothing)"""
READERS = """__thread int64_t flops;
static int64_t read_flops(tpi_readout *shared) { (void)shared; return flops; }
static int64_t read_nothing(tpi_readout *shared) { (void)shared; return -1; }
"""
PROGRAM = """#include <pthread.h>
#include <stdint.h>
#include <tinyprof.h>
#include <unistd.h>
extern __thread int64_t flops;
static void *solve(void *amount) {
    TP_FUNCTION();
    for (int i = 0; i < 2; i++) {
        TP_SCOPE("kernel");
        flops += (intptr_t)amount;
        usleep(10000);
    }
    flops += 5;
    return NULL;
}
int main(int argc, char **argv) {
    pthread_t thread;
    tp_initialize(argc, argv);
    solve((void *)(intptr_t)(argc > 2 ? 1000 : 100));
    pthread_create(&thread, NULL, solve, (void *)10);
    pthread_join(thread, NULL);
    return tp_finalize();
}"""


@heavy
class NewMetric(Case):
    def edit(self, name, pattern, addition):
        text, count = re.subn(pattern, lambda match: match[0] + addition, self.read(name))
        self.assertEqual(count, 1)
        self.write(name, text)

    def test_two_edited_files_carry_it_to_every_format(self):
        for folder in "src", "include", "tests", "docs":
            shutil.copytree(ROOT / folder, self.folder / folder)
        shutil.copy(ROOT / "Makefile", self.folder)
        self.edit("src/core/profile/metric.h", r"#define TPI_METRICS\(ROW\)(.*\\\n)*.*", ROWS)
        self.edit("src/core/profile/metric.c", r"#include <stddef.h>\n", READERS)
        built = self.call("make", "-j2", "CFLAGS=-O0", "JEMALLOC=0", "build/bin/tinyprof",
                          timeout=900)
        self.assertEqual(built.stderr, "")
        self.call("gcc", self.write("a.c", PROGRAM), "-Iinclude", "build/lib/libtinyprof.a",
                  "-liniparser", "-lm", "-ldl", "-pthread")
        text = self.call("./a.out", "tiny_profiler.profile_file=a.json").stdout
        self.call("./a.out", "tiny_profiler.profile_file=b.json", "tiny_profiler.v=0")

        def tinyprof(*words):
            return self.call("build/bin/tinyprof", *words).stdout

        saved = timers(self.load("a.json"))["solve"]["metrics"]
        saved = {key: saved[key] for key in saved.keys() & set(re.findall(r'"(\w+)"', ROWS))}
        self.assertEqual(saved, {"flops": {"min": 25, "avg": 115, "max": 205},
                                 "own_flops": {"min": 5, "avg": 5, "max": 5},
                                 "highest": {"min": 25, "avg": 115, "max": 205}})
        self.assertEqual(self.load("a.json")["flat"][0]["metrics"]["flops"]["max"], 205)
        loaded = json.loads(tinyprof("report", "a.json", "-f", "json"))
        self.assertEqual(loaded, self.load("a.json"))

        ranks = [self.load(name) for name in ("a.json", "b.json")]
        for rank, profile in enumerate(ranks):
            profile["meta"].update(rank=rank, job_ranks=2, run_id="one")
            self.write(f"{rank}.json", json.dumps(profile))
        merged = json.loads(tinyprof("report", "0.json", "1.json", "-f", "json"))
        self.assertEqual(timers(merged)["solve"]["metrics"]["flops"],
                         {"min": 25, "avg": 565, "max": 2005, "max_rank": 1})

        self.assertRegex(tinyprof("report", "a.json", "-t", "0"),
                         r"flops +own +highest\nsolve .* 115 +5 +115 B\n")
        self.assertNotIn("broken", text)
        row = next(csv.DictReader(tinyprof("report", "a.json", "-f", "csv").splitlines()))
        self.assertEqual((row["flops_max"], row["broken_max"]), ("205", ""))
        self.assertIn('"flops":115', tinyprof("report", "a.json", "-f", "html"))
        self.assertRegex(tinyprof("diff", "a.json", "b.json"), r"\nflops .*\nsolve +205 +2005 ")
