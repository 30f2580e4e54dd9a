"""What a user wrote either takes effect, or gets one line that says why not."""
import json
import shutil
import signal
from typing import Callable, NamedTuple

import mpi_support
from listeners import HAS_DL, calls, recording_tool
from support import HEADER, STAGE, TINYPROF, Case, build, run

PREFIX = "tiny_profiler."
SAVE, TRACE = "profile_file=p.json", "trace_file=t.json"
UNUSED = 8


def has_jemalloc():
    return "malloc 0" in run(build("settings_app.c")).stdout


class App(Case):
    def app(self, *words, status=0, **env):
        return self.call(build("settings_app.c"), *words, env=env, status=status)

    def clear(self):
        shutil.rmtree(self.folder)
        self.folder.mkdir()

    def assert_one_line(self, done, part):
        self.assertIn(part, done.stderr)
        self.assertEqual(done.stderr.count("\n"), 1, done.stderr)


class Trial(NamedTuple):
    """A value of a setting, and how to see its effect in a case and its finished process."""
    value: str
    shows: Callable
    needs: tuple = ()  # other settings
    env: Callable = dict
    works: Callable = lambda: True  # in this build; if not, it must be answered
    can_change: bool = False  # during the run


def prints(text):
    return lambda case, done: text in done.stdout


def lacks(text):
    return lambda case, done: text not in done.stdout


def writes(name):
    return lambda case, done: name in case.files()


def tool(variable):
    return lambda: {variable: str(recording_tool())} if HAS_DL else {}


TRIALS = {
    "enabled": Trial("false", lacks(HEADER)),
    "memprof_enabled": Trial("false", lacks("resident")),
    "output_file": Trial("o.txt", writes("o.txt"), can_change=True),
    "report": Trial("amrex", prints("NCalls"), can_change=True),
    "print_threshold": Trial(
        "7", lambda case, _: case.load("p.json")["meta"]["print_threshold"] == 7, (SAVE,),
        can_change=True),
    "max_overhead": Trial("0", lambda case, _: "error_seconds" not in case.read("p.json"), (SAVE,),
                          lambda: {"HOT": "1"}),
    "v": Trial("1", prints("TP: Entering")),
    "verbose": Trial("1", prints("TP: Entering")),
    "device_synchronize_around_region": Trial("true", prints("synchronized 1")),
    "device_synchronize_fraction": Trial("0.5", prints("synchronized 1")),
    "profile_file": Trial("p.json", writes("p.json"), can_change=True),
    "checkpoint_seconds": Trial("0.01", prints("saved 1"), (SAVE,)),
    "file_per_node": Trial("true", lambda case, _: any(".host-" in name for name in case.files()),
                           (SAVE,), env=lambda: {"PMI_RANK": "0", "PMI_SIZE": "2"}),
    "hang_seconds": Trial("0.05", lambda _, done: "No progress" in done.stderr, (SAVE,)),
    "hang_action": Trial("terminate", lambda _, done: done.returncode == -signal.SIGTERM,
                         ("hang_seconds=0.2",)),
    "signals": Trial("false", prints("TERM 0")),
    "status_signal": Trial("WINCH", prints("WINCH 1")),
    "backend": Trial("caliper", lambda _, done: bool(calls(done)), env=tool("LD_PRELOAD"),
                     works=lambda: HAS_DL),
    "tools_main_thread_only": Trial(
        "true", lambda _, done: "push step" in calls(done) and "push aside" not in calls(done),
        env=tool("TINYPROF_TOOLS"), works=lambda: HAS_DL),
    "step_timer": Trial("inner", lambda case, _: case.load("p.json")["meta"]["steps"] > 3, (SAVE,)),
    "trace_file": Trial("t.json", writes("t.json")),
    "trace_steps": Trial("2", prints("1 step (number 2)"), (TRACE,)),
    "trace_memory": Trial("4KiB", prints("dropped"), (TRACE,)),
    "unused": Trial("error", lambda _, done: done.returncode == UNUSED,
                    env=lambda: {"LOAD": "unread=1"}, can_change=True),
    "allocator": Trial("system", prints("malloc 1")),
    "check_frees": Trial("true", lambda _, done: "not a live block" in done.stderr,
                         ("enabled=false",), lambda: {"BAD_FREE": "1"}),
    "heap": Trial("false", lambda case, _: '"name": "heap"' not in json.dumps(case.load("p.json")),
                  (SAVE,), lambda: {"LD_PRELOAD": str(STAGE / "lib/libtinyprof-heap.so")}),
    "comm.enabled": Trial("false", lambda case, _: not case.load("p.json").get("communicators"),
                          (SAVE,)),
    "sample_hz": Trial("100", lambda case, _: "functions" in case.load("p.json"), (SAVE,),
                       works=lambda: False),  # without its add-on; test_sample.py has that
    "arena.NAME.limit": Trial("1MiB", prints("granted 0")),
    "arena.NAME.held_limit": Trial("1MiB", prints("granted 0"), env=lambda: {"SUPPLY": "1"}),
    "arena.NAME.init_size": Trial("32MiB", lacks("reserved 0"), works=has_jemalloc),
    "arena.NAME.release_threshold": Trial("0", lacks("kept 64")),
}
# Without jemalloc, these show their effect with no setting at all.
MALLOC_DOES_ANYWAY = {"allocator", "arena.NAME.release_threshold"}


class Table(App):
    def launch(self, *words, **options):
        return self.call(build("settings_app.c"), *words, **options)

    def attempt(self, name, way):
        trial = TRIALS[name]
        word = f"{PREFIX}{name.replace('NAME', 'a')}={trial.value}"
        self.clear()
        self.write("inputs", "".join(f"{PREFIX}{other}\n" for other in trial.needs)
                   + (word if way == "file" else ""))
        env = {**trial.env(), **({way: word} if way.isupper() else {})}
        if name in ("checkpoint_seconds", "hang_seconds", "hang_action"):
            env["AWAIT"] = "5" if way in ("none", "LATE") else "6000"
        done = self.launch("inputs", *[word] * (way == "command line"), env=env, status=None)
        if name != "hang_action":
            self.assertIn("started 0", done.stdout, done.stderr)
        return trial.shows(self, done), done.stderr.count(word.split("=")[0] + " ")

    def check(self, name):
        trial = TRIALS[name]
        if name not in MALLOC_DOES_ANYWAY or has_jemalloc():
            with self.subTest(name, way="none"):
                self.assertEqual(self.attempt(name, "none"), (False, 0))
        for way in "file", "AMREX_DEFAULT_INIT", "TINYPROF_PARAMS", "command line", "EARLY", "LATE":
            with self.subTest(name, way=way):
                shown, answers = self.attempt(name, way)
                if trial.works() and (way != "LATE" or trial.can_change):
                    self.assertTrue(shown)
                else:
                    self.assertEqual(answers, 1)


class EverySetting(Table):
    def test_every_setting_has_a_trial(self):
        rows = json.loads(self.call(TINYPROF, "params", "list", "--format", "json").stdout)
        self.assertEqual({row["key"].removeprefix(PREFIX) for row in rows}, set(TRIALS))

    def test_each_takes_effect_or_is_answered_however_it_is_given(self):
        for name in sorted(TRIALS.keys() - {"comm.enabled"}):
            self.check(name)

    def test_each_documented_default_is_taken_in_silence(self):
        rows = json.loads(self.call(TINYPROF, "params", "list", "--format", "json").stdout)
        text = "".join(f"{row['key'].replace('NAME', 'a')} = {row['default']}\n" for row in rows
                       if row["key"] != PREFIX + "allocator" or has_jemalloc())
        self.assertEqual(self.app(self.write("inputs", text), LOAD=text).stderr, "")
        self.assertEqual(self.app(LOAD=text).stderr, "")


class MonitorSetting(Table, mpi_support.MpiCase):
    def launch(self, *words, **options):
        return self.job(1, mpi_support.program("settings_app.c", "-DWITH_MPI"), *words, **options)

    def test_it_takes_effect_or_is_answered_however_it_is_given(self):
        self.check("comm.enabled")


class FromCode(App):
    def test_a_dying_report_goes_to_the_files_that_were_named_late(self):
        done = self.app(PREFIX + TRACE, END="abort", status=-signal.SIGABRT,
                        LOAD=f"[tiny_profiler]\n{SAVE} output_file=o.txt trace_file=u.json")
        self.assertEqual((self.files(), done.stderr), (["o.txt", "p.json", "u.json"], ""))

    def test_a_late_profile_file_serves_the_later_saves(self):
        self.app(PREFIX + SAVE, END="flush", LATE=PREFIX + "profile_file=q.json")
        self.assertEqual([self.load(name)["meta"]["ended_by"] for name in self.files()],
                         ["flush", "finalize"])

    def test_the_reports_stay_in_the_file_that_has_the_first(self):
        done = self.app(PREFIX + "output_file=a", END="flush", LATE=PREFIX + "output_file=b")
        self.assert_one_line(done, "output_file was changed after a report had been written")
        self.assertEqual((self.files(), self.read("a").count(HEADER)), (["a"], 2))

    def test_a_late_name_does_not_let_the_report_overwrite_the_profile(self):
        done = self.app(PREFIX + "output_file=p.json", LATE=PREFIX + SAVE)
        self.assert_one_line(done, "would overwrite profile_file")
        self.assertEqual(self.load("p.json")["format"], "tinyprof-profile")

    def test_a_late_mistake_is_told(self):
        for load, part in [("report=flat", "is not tree and/or amrex; the setting stays"),
                           ("profile_fil=p", "did you mean tiny_profiler.profile_file?")]:
            self.assert_one_line(self.app(LOAD=PREFIX + load), part)
        self.assert_one_line(self.app(PREFIX + "signals=0", LOAD="UNSET=tiny_profiler.signals"),
                             "tiny_profiler.signals was unset after the run began")


class WhileOff(App):
    OFF = PREFIX + "enabled=.FALSE."

    def test_with_nothing_wrong_there_is_no_output(self):
        words = [f"{PREFIX}{name}={trial.value}" for name, trial in TRIALS.items()
                 if name not in ("enabled", "arena.NAME.init_size")]
        done = self.app(*[word.replace("NAME", "a") for word in words], "app.n=2", self.OFF,
                        READS="app.n", SUPPLY="1", LATE=PREFIX + "v=2")
        self.assertEqual((done.stderr, self.files()), ("", []))
        self.assertNotIn(HEADER, done.stdout)

    def test_unused_keys_are_checked_if_the_user_asks(self):
        self.assertEqual(self.app("app.nn=3", self.OFF, READS="app.n").stderr, "")
        for choice, status in ("warn", 0), ("all", 0), ("error", UNUSED):
            on, off = (self.app("app.nn=3", f"{PREFIX}unused={choice}", *words, READS="app.n",
                                status=status).stderr for words in ([], [self.OFF]))
            self.assertIn("did you mean app.n?", off)
            self.assertEqual(off, on)

    def test_what_would_run_the_wrong_case_is_still_told(self):
        for text, part in [("app.n = 3 ! was app.n = 4", "! starts no comment"),
                           ("app.n = 3 4", "only the first is read"),
                           ("tiny_profiler.enabeld = 1", "did you mean tiny_profiler.enabled?")]:
            self.write("inputs", text)
            self.assert_one_line(self.app("inputs", self.OFF, READS="app.n"), part)
        self.assert_one_line(self.app(self.OFF, LATE=PREFIX + "enabled=1"), "after the run began")


class Misplaced(App):
    def test_a_setting_under_the_wrong_name_gets_the_right_one(self):
        for text, meant in [("[amr]\ntiny_profiler.verbose = 1", "verbose"),
                            ("[tiny_profiler]\ntiny_profiler.verbose = 1", "verbose"),
                            ("tinyprof.profile_file = p", "profile_file"),
                            ("TinyProfiler.enable = 0", "enabled"),
                            ("tiny_profiler_enabled = 0", "enabled"),
                            ("tiny_profiler = 0", "enabled"),
                            ("tiny_profiler.comm_enabled = 0", "comm.enabled"),
                            ("tiny_profiler.arena.limit = 1", "arena.NAME.limit"),
                            ("tiny_profiler.arenas.a.limit = 1", "arena.a.limit"),
                            ("tiny_profiler.a.limit = 1", "arena.a.limit"),
                            ("tiny_profiler.arena.a.b.limt = 1", "arena.a.b.limit")]:
            with self.subTest(text):
                self.assert_one_line(self.app(self.write("inputs", text), READS="app.n"),
                                     f"did you mean {PREFIX}{meant}?")
                self.call(TINYPROF, "params", "check", "--strict", "inputs", status=1)

    def test_a_programs_own_keys_and_a_sites_variables_are_left_alone(self):
        self.write("inputs", "app.use_tinyprof = 1\napp.tinyprof = 1\noutput_file = x\n")
        done = self.app("inputs", "verbose=1", TINYPROF_ROOT="/x", TINYPROF_DIR="/x",
                        TINYPROF_VERSION="1", TINYPROF_PARAMS="", TINY_PROFILE="TRUE")
        self.assertEqual(done.stderr, "")

    def test_a_program_that_reads_no_key_is_told_of_those_that_are_ours(self):
        self.assert_one_line(self.app(SAVE), "did you mean tiny_profiler.profile_file?")
        self.assert_one_line(self.app(TINYPROF_PARAMS="steps=7"), 'steps = "7" was never read')

    def test_a_variable_that_nothing_reads_is_pointed_out(self):
        for name, part in [("TINYPROF_PARAM", "did you mean TINYPROF_PARAMS?"),
                           ("TINY_PROFILER_PARAMS", "did you mean TINYPROF_PARAMS?"),
                           ("TINYPROF_TOOL", "did you mean TINYPROF_TOOLS?"),
                           ("TINYPROF_PROFILE_FILE", 'PARAMS="tiny_profiler.profile_file=..."')]:
            self.assert_one_line(self.app(**{name: "1"}), part)

    def test_a_setting_among_words_that_are_not_read_is_pointed_out(self):
        word = PREFIX + SAVE
        self.assert_one_line(self.app("-v", word), "because the first is the option -v")
        self.assert_one_line(self.app("--", word), "because it follows --")
        self.assert_one_line(self.app(word, OWN_WORDS="1"), "does not pass it to tp_initialize")
        self.assertEqual(self.files(), [])

    def test_a_setting_that_another_makes_idle_is_pointed_out(self):
        for words, part in [("v=0 verbose=1", "v has no effect while tiny_profiler.verbose"),
                            ("trace_memory=1MiB", "without tiny_profiler.trace_file"),
                            ("hang_action=terminate", "without tiny_profiler.hang_seconds"),
                            ("tools_main_thread_only=1", "without TINYPROF_TOOLS"),
                            ("allocator=system arena.a.init_size=1MiB", "system's allocator")]:
            self.assert_one_line(self.app(*[PREFIX + word for word in words.split()]), part)
        self.assert_one_line(self.app(PREFIX + "device_synchronize_around_region=1", NO_DEVICE="1"),
                             "the program never called tp_set_device_synchronize")
        self.assert_one_line(self.app(PREFIX + "arena.tracked.limit=1", TRACK="1"),
                             "only counts another allocator's blocks")
        self.assert_one_line(self.app(PREFIX + "arena.a.held_limit=1"), "over supplied memory")
        self.assertEqual(self.app(PREFIX + "arena.a.limit=1GiB", SUPPLY="1").stderr, "")

    def test_without_tp_finalize_unused_keys_are_listed_if_the_user_asks(self):
        self.assertEqual(self.app("app.nn=3", END="exit", READS="app.n").stderr, "")
        self.assert_one_line(self.app("app.nn=3", PREFIX + "unused=all", END="exit", READS="app.n"),
                             "did you mean app.n?")


class PlainProgram(App):
    def test_what_only_a_linked_program_could_use_is_pointed_out(self):
        for word, part in [("steps=7", 'steps = "7" was never read'),
                           (SAVE, "did you mean tiny_profiler.profile_file?"),
                           ("tinyprof.enabled=0", "did you mean tiny_profiler.enabled?"),
                           (PREFIX + "step_timer=step", "on a program without timers"),
                           (PREFIX + "arena.a.limit=1", "on a program without timers")]:
            self.assert_one_line(self.call(TINYPROF, "run", word, PREFIX + "output_file=o", "--",
                                           "sh", "-c", "/bin/true; /bin/true"), part)

    def test_a_linked_program_may_still_set_anything_before_it_starts(self):
        done = self.call(TINYPROF, "run", "app.n=2", "--", build("settings_app.c"), PREFIX + SAVE,
                         env={"EARLY": PREFIX + "signals=0", "READS": "app.n"})
        self.assertEqual((done.stderr, self.files()), ("", ["p.json"]))


class Folders(App):
    def test_missing_folders_are_made_for_every_file_at_every_ending(self):
        words = [PREFIX + word for word in ("profile_file=a/%j/p.json", "output_file=b/%r/c/o.txt",
                                            f"trace_file={self.folder}/d/r%r/t.json")]
        for end, status in ("finalize", 0), ("abort", -signal.SIGABRT):
            self.clear()
            done = self.app(*words, END=end, status=status, PMIX_RANK="3", JOB_ID="12")
            self.assertEqual(done.stderr, "")
            self.assertEqual(sorted(str(path.relative_to(self.folder))
                                    for path in self.folder.rglob("*.*")),
                             ["a/12/p.3.json", "b/3/c/o.txt", "d/r3/t.json"])

    def test_two_spellings_of_a_new_folder_are_one(self):
        for key in "output_file", "trace_file":
            self.clear()
            done = self.app(PREFIX + "profile_file=a/p.json", f"{PREFIX}{key}=./a/p.json")
            self.assert_one_line(done, "would overwrite profile_file")
            self.assertEqual(self.load("a/p.json")["format"], "tinyprof-profile")

    def test_a_name_that_cannot_be_meant_so_makes_no_folder(self):
        self.write("file", "")
        for name, part in [("~/o", "~ and $ are not expanded"), ("a/$USER/o", "are not expanded"),
                           ("a/", "No such file"), ("file/a/o", "Not a directory")]:
            self.assert_one_line(self.app(f"{PREFIX}output_file={name}"), part)
            self.assertEqual(self.files(), ["file"])

    def test_a_per_cent_sign_that_stands_for_nothing_is_pointed_out(self):
        self.assert_one_line(self.app(PREFIX + "output_file=o-%h"), "keeps its %h")
        self.assertEqual(self.app(PREFIX + "output_file=5%.%%h").stderr, "")
        self.assertEqual(self.files(), ["5%.%h", "o-%h"])
