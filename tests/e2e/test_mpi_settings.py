"""A mistake in a job is told once, with its ranks unless all have it, and the job ends."""
import subprocess

from mpi_support import MPICC, MpiCase, launcher, program
from support import HEADER, TINYPROF, build, heavy, only_if

BAD = "tiny_profiler.enabled=maybe"
REFUSED = 'tiny_profiler.enabled = "maybe" is not a boolean (use true, false, 1 or 0)'
OFF, STRICT = "tiny_profiler.enabled=0", "tiny_profiler.unused=error"
UNUSED = 8


def linked():
    return program("settings_app.c", "-DWITH_MPI")


class Job(MpiCase):
    mpicc = MPICC

    def lines(self, *parts, status=0, options=()):
        """Each part is a number of ranks and their words. Gives our lines on standard error."""
        words = [word for ranks, *rest in parts for word in (":", "-n", ranks, *rest)][1:]
        self.done = self.call(*launcher(self.mpicc), *options, *words, stdin=subprocess.DEVNULL,
                              status=None if status == "failure" else status)
        if status == "failure":
            self.assertNotEqual(self.done.returncode, 0)
        return [line.removeprefix("tinyprof: ") for line in self.done.stderr.splitlines()
                if line.startswith("tinyprof: ")]

    def unlinked(self):
        self.write("m.c", "#include <mpi.h>\nint main(void) { return MPI_Init(0, 0) || "
                          "MPI_Barrier(MPI_COMM_WORLD) || MPI_Finalize(); }\n")
        self.call(self.mpicc, "m.c", "-o", "m")
        return "./m"


class Command(Job):
    def test_a_word_that_every_rank_has_is_refused_once(self):
        self.assertEqual(self.lines((4, TINYPROF, "run", BAD, "--", "touch", "ran"), status=1),
                         [REFUSED])
        self.assertEqual(self.files(), [])
        self.assertEqual(self.lines((3, TINYPROF, "run", "--", "./absent"), status=127),
                         ["cannot run ./absent: No such file or directory"])

    def test_words_of_some_ranks_name_them_and_end_the_others_wait(self):
        app = self.unlinked()
        lines = self.lines((1, app), (2, TINYPROF, "run", BAD, "--", app),
                           (1, TINYPROF, "run", "word", "--", app), status="failure")
        self.assertCountEqual(lines, ["ranks 1-2: " + REFUSED, "rank 3: 'word' is not key=value"])

    def test_a_mistake_in_the_variable_is_told_as_mpi_starts(self):
        good = (TINYPROF, "run", "--", self.unlinked())
        bad = ("env", "TINYPROF_PARAMS=" + BAD, *good)
        told = "TINYPROF_PARAMS: " + REFUSED
        self.assertEqual(self.lines((3, *bad)), [told])
        self.assertEqual(self.lines((1, *bad), (1, *good), (1, *bad)), ["ranks 0, 2: " + told])
        self.assertEqual(self.done.stdout.count(HEADER), 1)


@heavy
@only_if(MPICC == "mpicc")  # a build for another MPI has that one's monitor alone
class CommandUnderMpich(Command):
    mpicc = "mpicc.mpich"

    def test_on_two_hosts_the_first_ends_the_job_before_the_second_speaks(self):
        lines = self.lines((4, TINYPROF, "run", BAD, "--", "true"), status="failure",
                           options=("-hosts", "localhost:2,127.0.0.1:2"))
        self.assertEqual(lines[0], "ranks 0-1: " + REFUSED)
        self.assertLessEqual(set(lines[1:]), {"ranks 2-3: " + REFUSED})


class Linked(Job):
    def test_a_mistake_of_every_rank_is_told_once(self):
        self.write("inputs", f"{BAD}\napp.n = 3 ! steps\n")
        for before in [], [TINYPROF, "run", "--"]:
            lines = self.lines((3, *before, "env", "READS=app.n",
                                "TINYPROF_PARAMS=tiny_profiler.v=x", linked(), "inputs"))
            self.assertCountEqual([line.split()[1] for line in lines],
                                  ["tiny_profiler.enabled", "tiny_profiler.v", "!"])

    def test_each_mistake_of_some_ranks_names_them(self):
        app = linked()
        lines = self.lines((1, app, "tiny_profiler.verbos=1"), (2, app, BAD),
                           (1, "env", "READS=n", "LATE=tiny_profiler.signals=0", app, BAD, "n=1 2"))
        self.assertCountEqual([line.split(" is ")[0].split(",")[0] for line in lines], [
            "rank 0: command line: tiny_profiler.verbos",
            'ranks 1-3: command line: tiny_profiler.enabled = "maybe"',
            "rank 3: tiny_profiler.signals was set after the run began",
            'rank 3: command line: n = "1 2" has 2 values; only the first'])

    def test_an_autostart_that_is_not_1_is_answered_once(self):
        self.assertEqual(self.lines((2, "env", "TINYPROF_AUTOSTART=yes", linked())),
                         ["TINYPROF_AUTOSTART=yes has no effect: only 1 starts a run"])

    def test_a_setting_after_mpi_init_is_answered_unless_tp_initialize_follows(self):
        self.write("late.c", """#include <mpi.h>
            #include <tinyprof.h>
            int main(int argc, char **argv) {
                MPI_Init(&argc, &argv);
                tp_params_set_string(tp_params_global(), "tiny_profiler.signals", "0");
                if (argc > 1)
                    tp_initialize(0, NULL);
                return MPI_Finalize();
            }""")
        app = TINYPROF, "run", "--", program(self.folder / "late.c")
        line, = self.lines((1, *app))
        self.assertIn("tiny_profiler.signals was set after the run began", line)
        self.assertEqual(self.lines((1, *app, "initialize")), [])

    def test_a_program_with_only_the_core_tells_a_bad_value_once(self):
        app = build("settings_app.c")
        self.assertEqual(self.lines((3, app, BAD)), ["command line: " + REFUSED])
        self.assertEqual(self.lines((1, app), (2, app, BAD)),
                         ["ranks 1-2: command line: " + REFUSED])

    def test_a_file_that_only_another_rank_names_is_answered(self):
        lines = self.lines((1, linked()), (2, linked(), "tiny_profiler.profile_file=p.json"))
        self.assertEqual(len(lines), 1)
        self.assertIn("ranks 1-2: tiny_profiler.profile_file = p.json has no effect", lines[0])

    def test_unused_keys_are_those_that_no_rank_read_with_the_profiler_on_or_off(self):
        reader = ("env", "READS=app.n", linked())
        for switch in [], [OFF]:
            words = ["app.n=2", STRICT, *switch]
            self.assertEqual(self.lines((1, linked(), *words), (2, *reader, *words)), [])
            lines = self.lines((1, *reader, *words), (2, *reader, *words, "app.nn=3"),
                               status=UNUSED)
            self.assertEqual(lines[0], 'ranks 1-2: command line: app.nn = "3" was never read; '
                                       "did you mean app.n?")
            lines = self.lines((3, "env", "END=flush", *reader, *words, "x=1"), status=UNUSED)
            self.assertEqual(lines[:-1], ['command line: x = "1" was never read'])

    def test_an_arena_is_absent_only_if_no_rank_made_it_and_its_refusal_names_its_rank(self):
        words = ["tiny_profiler.arena.b.limit=1MiB", "tiny_profiler.arena.c.limit=1MiB"]
        lines = self.lines((2, linked(), *words), (1, "env", "ARENA=b", linked(), *words))
        self.assertEqual([line.split(" had no")[0] for line in lines],
                         ["command line: tiny_profiler.arena.c.limit"])
        self.assertIn('rank 2: arena "b" refused', self.done.stdout)
