"""tinyprof run on programs that use neither MPI, Kokkos, AMReX nor tinyprof, and on scripts."""
import csv
import functools
import json
import os
import re
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from mpi_support import MPICC, MpiCase, launcher
from support import (BINARIES, ENV, HEADER, PROGRAMS, STAGE, TINYPROF, Case, build, heavy, need,
                     only_if, pkg_config, run, timers)

SAVE = "tiny_profiler.profile_file=p.json"
CHECKPOINTS = "tiny_profiler.checkpoint_seconds=0.02"


@functools.cache
def unaware(*flags):
    program = Path(tempfile.mkdtemp(dir=BINARIES)) / "unaware"
    run("gcc", "-O1", "-Wall", "-Werror", "-pthread", PROGRAMS / "unaware.c", *flags, "-o", program)
    return program


def with_own_core(*flags, **options):
    private = [word for word in pkg_config("--static", "--libs", "tinyprof")
               if word != "-ltinyprof"]
    return build("aware.c", *flags, STAGE / "lib/libtinyprof.a", *private, "-Wl,--as-needed",
                 **options)


class PlainCase(Case):
    maxDiff = None

    def setUp(self):
        super().setUp()
        (self.folder / "app").symlink_to(unaware())

    def profile(self, *words, settings=(SAVE,), **options):
        return self.call(TINYPROF, "run", *settings, "--", *words, **options)

    def start_profile(self, *words, settings=(SAVE,)):
        with open(self.folder / "log", "w") as log:
            top = subprocess.Popen([TINYPROF, "run", *settings, "--", *words], cwd=self.folder,
                                   env=ENV, stdout=log, stderr=log, start_new_session=True)
        self.addCleanup(top.wait, 90)
        self.addCleanup(self.write, "go", "")
        return top

    def await_that(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def assert_one_report(self, text, command):
        self.assertEqual(text.count(HEADER), 1, text)
        self.assertIn(f"\nCommand: {command}\n", text)

    def assert_no_scratch(self, pid):
        self.assertEqual([path for folder in ("/dev/shm", "/tmp")
                          for path in Path(folder).glob(f"tinyprof-{pid}-*")], [])


class OneProgram(PlainCase):
    def test_it_gets_its_time_its_cpu_time_and_its_memory(self):
        done = self.profile("./app", "print=hello", "work=30", "thread=50", "nap=100", "touch=40")
        self.assertEqual(done.stdout, "hello\n")
        self.assertRegex(done.stderr, rf"^{HEADER}.*\nCommand: ./app print=hello .*\nWall time: .*"
                                      r"\nCPU time: .* % of one core.\nKernel: system .*, I/O .*"
                                      r"\n(?s:.*)Memory: .* MiB.*\n\n")
        meta = self.load("p.json")["meta"]
        cpu = meta["cpu_seconds"]["max"]
        self.assertGreaterEqual(cpu, 0.08)
        self.assertGreaterEqual(meta["seconds"]["max"], cpu + 0.09)
        self.assertAlmostEqual(meta["peak_resident_bytes"]["max"] / 2**20, 48, delta=8)
        metrics = timers(self.load("p.json"))["app"]["metrics"]
        self.assertEqual(metrics["cpu_seconds"], meta["cpu_seconds"])
        self.assertAlmostEqual(metrics["resident_growth_bytes"]["max"] / 2**20, 40, delta=4)
        self.assertGreaterEqual(metrics["page_faults"]["max"], 20)
        self.assertLess(metrics["system_seconds"]["max"], cpu)
        self.assertEqual(self.call(TINYPROF, "report", "p.json").stdout, done.stderr)

    def test_cpu_time_is_in_every_format(self):
        self.profile("./app")
        ranks = [self.load("p.json"), self.load("p.json")]
        for rank, (profile, seconds) in enumerate(zip(ranks, (2, 6))):
            cpu = dict.fromkeys(("min", "avg", "max"), seconds)
            profile["meta"].update(rank=rank, job_ranks=2, cpu_seconds=cpu)
            profile["timers"][0]["metrics"]["cpu_seconds"] = cpu
            self.write(f"{rank}.json", json.dumps(profile))

        def merged(form):
            return self.call(TINYPROF, "report", "0.json", "1.json", "-f", form).stdout

        self.assertRegex(merged("tree"), r"CPU time: 4.00 s a rank, .*\(from 2.00 s to 6.00 s\)")
        self.assertEqual(json.loads(merged("json"))["meta"]["cpu_seconds"],
                         {"min": 2, "avg": 4, "max": 6, "max_rank": 1})
        self.assertEqual(next(csv.DictReader(merged("csv").splitlines()))["cpu_seconds_avg"], "4")
        self.assertIn('"cpu_seconds":4', merged("html"))
        self.assertRegex(self.call(TINYPROF, "diff", "0.json", "1.json").stdout,
                         r"(?s)CPU time 2.00 s\n.*CPU time 6.00 s\n.*\napp +2.00 s +6.00 s")

    def test_every_ending_leaves_a_report_and_keeps_its_status(self):
        endings = [([f"{name}=7"], 7, "exit") for name in ("exit", "_exit", "_Exit", "quick_exit")]
        endings += [(["detach"], 0, "exit"), (["abort"], -signal.SIGABRT, "SIGABRT"),
                    (["overflow"], -signal.SIGSEGV, "SIGSEGV")]
        for name in "TERM INT XCPU BUS FPE ILL HUP QUIT PIPE USR1 USR2 ALRM".split():
            number = signal.Signals["SIG" + name]
            endings.append(([f"raise={number:d}"], -number, number.name))
        endings += [([f"{way}=15", "raise=15"], -15, "SIGTERM")
                    for way in ("default", "once", "reset")]
        for steps, status, ended_by in endings:
            with self.subTest(steps):
                done = self.profile("./app", *steps, status=status)
                self.assert_one_report(done.stderr, " ".join(["./app", *steps]))
                self.assertEqual(self.load("p.json")["meta"]["ended_by"], ended_by)

    def test_a_flush_at_exit_into_a_closed_pipe_still_kills(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for errors in subprocess.DEVNULL, writer:
            status = subprocess.call([TINYPROF, "run", "--", "./app", "print=lost"], env=ENV,
                                     cwd=self.folder, stdout=writer, stderr=errors)
            self.assertEqual(status, -signal.SIGPIPE)

    def test_in_one_file_the_report_follows_the_output(self):
        self.start_profile("./app", "print=first").wait()
        self.assertRegex(self.read("log"), f"^first\n{HEADER}")

    def test_the_status_signal_is_answered(self):
        done = self.profile("./app", "close=2", "default=10", "raise=10", "print=on",
                            settings=["tiny_profiler.status_signal=USR1"])
        self.assertEqual(done.stdout, "on\n")
        self.assertRegex(done.stderr, "^tinyprof: status after ")

    def test_a_handler_on_a_small_stack_can_still_exec(self):
        for front in [], ["sh", "-c", '"$@"; exit', "sh"]:
            self.assertEqual(self.profile(*front, "./app", "cramped").stdout, "again\n")

    def test_it_has_no_extra_thread(self):
        self.assertIn("\nThreads:\t1\n", self.profile("cat", "/proc/self/status").stdout)

    def test_the_settings_apply(self):
        done = self.profile("./app", settings=["tiny_profiler.output_file=report"])
        self.assertEqual(done.stderr, "")
        self.assert_one_report(self.read("report"), "./app")
        self.assertEqual(self.profile("./app", settings=["tiny_profiler.enabled=0"]).stderr, "")

    def test_the_shared_core_still_reads_ini_files(self):
        self.write("a.ini", "[tiny_profiler]\noutput_file = report\n")
        self.profile("./app", env={"TINYPROF_PARAMS": "FILE = a.ini"})
        self.assert_one_report(self.read("report"), "./app")

    def test_no_library_but_ours_and_glibcs_is_added(self):
        def libraries(done):
            return set(re.findall(r"/(lib[\w+-]*)\.so", done.stdout))
        added = libraries(self.profile("cat", "/proc/self/maps")) - libraries(
            self.call("cat", "/proc/self/maps"))
        self.assertEqual(added - {"libm", "libdl", "libpthread"},
                         {"libtinyprof", "libtinyprof-preload", "libtinyprof-openmp",
                          "libtinyprof-sample", "libtinyprof-heap"})


class StandardError(PlainCase):
    def test_the_report_comes_though_it_is_closed_or_redirected(self):
        self.assert_one_report(self.profile("./app", "close=2").stderr, "./app close=2")
        self.assert_one_report(self.profile("./app", "closefrom=3").stderr, "./app closefrom=3")
        done = self.profile("sh", "-c", "exec ./app 2>own")
        self.assert_one_report(done.stderr, "./app")
        self.assertEqual(self.read("own"), "")

    def test_a_reused_descriptor_gets_nothing(self):
        settings = ["tiny_profiler.profile_file=/dev/full", "tiny_profiler.output_file=/dev/stderr"]
        done = self.profile("./app", "reuse=data", settings=settings)
        self.assertEqual((self.read("data"), done.stderr), ("", ""))
        self.call("sh", "-c", f"exec {shlex.quote(str(TINYPROF))} run -- ./app reuse=data 2>&-")
        self.assertEqual(self.read("data"), "")

    def test_a_file_is_found_again_by_its_name(self):
        self.start_profile("./app", "reuse=data").wait()
        self.assert_one_report(self.read("log"), "./app reuse=data")
        self.assertEqual(self.read("data"), "")

    def test_the_program_gets_the_same_descriptors(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_NOFILE, (64, 128))
        self.assertEqual(self.profile("./app", "count", preexec_fn=limit).stdout,
                         self.call("./app", "count", preexec_fn=limit).stdout)

    def test_children_inherit_no_copy(self):
        for shell in "sh", "bash":
            words = "env", shell, "-c", "ls /proc/self/fd; true"
            self.assertEqual(self.profile(*words).stdout, self.call(*words).stdout)
        words = "./app", "spawn=./app"
        self.assertEqual(self.profile(*words).stdout, self.call(*words).stdout)

    def test_a_daemon_holds_no_pipe_open(self):
        try:
            self.profile("./app", "daemon", "await=go", "make=done", timeout=30)
        finally:
            self.write("go", "")
        self.await_that(lambda: "done" in self.files())


class Dispositions(PlainCase):
    def test_a_program_reads_what_it_would_alone(self):
        steps = "signals", "set", "signals", "fork", "signals"
        for words in ["./app"], ["sh", "-c", 'trap "" TERM; ./app "$@"; true', "sh"]:
            self.assertEqual(self.profile(*words, *steps).stdout, self.call(*words, *steps).stdout)

    def test_python_keeps_its_keyboard_interrupt(self):
        done = self.profile(sys.executable, "-c", "import os; os.kill(os.getpid(), 2); input()",
                            status=-signal.SIGINT)
        self.assertIn("KeyboardInterrupt", done.stderr)
        self.assertEqual(self.load("p.json")["meta"]["ended_by"], "SIGINT")

    def test_a_shells_traps_work(self):
        script = "trap 'echo caught' TERM; kill $$; trap - TERM; kill $$"
        for shell in "sh", "bash":
            done = self.profile(shell, "-c", script, status=-signal.SIGTERM)
            self.assertEqual((done.stdout, done.stderr.count(HEADER)), ("caught\n", 1))

    def test_the_death_of_a_child_of_vfork_is_not_its_parents(self):
        done = self.profile("./app", "vfork", timeout=30)
        self.assertEqual((done.stdout, self.load("p.json")["meta"]["ended_by"]), ("15\n", "exit"))

    @heavy
    def test_an_allocator_or_a_sanitizer_may_be_preloaded_too(self):
        for name in "libjemalloc.so", "libasan.so", "libtsan.so":
            library = self.call("gcc", f"-print-file-name={name}").stdout.strip()
            done = self.profile("env", f"LD_PRELOAD={STAGE}/lib/libtinyprof-preload.so:{library}",
                                "./app", "default=15", "raise=15", status=-signal.SIGTERM)
            self.assertRegex(done.stderr, f"^{HEADER}")

    @heavy
    def test_sanitizers_keep_their_reports(self):
        for name in "address", "thread":
            with self.subTest(name):
                program = unaware(f"-fsanitize={name}")
                alone = self.call(program, "signals", "overflow", status=None)
                done = self.profile(program, "signals", "overflow", status=alone.returncode)
                self.assertEqual(done.stdout, alone.stdout)
                self.assertIn("Sanitizer: stack-overflow", done.stderr)
                done = self.profile(program, "raise=15", "work=60000", status=-15)
                self.assertEqual(done.stderr.count(HEADER), 1)


class Scripts(PlainCase):
    def test_the_one_report_is_of_the_process_with_the_most_cpu_time(self):
        for shell, script, processes in (
                ("sh", "./app; ./app work=200 _exit=0; ./app nap=300; exit 3", 4),
                ("bash", "mkdir -p in; cd in; nice env ../in/../app; cd ..\n"
                         "./app | ./app work=200 _exit=0 | cat; cd in; exec sh -c 'exit 3'", 6)):
            with self.subTest(shell):
                done = self.profile(shell, "-c", "echo $$\n" + script, status=3)
                self.assert_one_report(done.stderr, "./app work=200 _exit=0")
                meta = self.load("p.json")["meta"]
                self.assertEqual((meta["command"], meta["processes"]),
                                 ("./app work=200 _exit=0", processes))
                self.assert_no_scratch(done.stdout.strip())

    def test_a_forked_child_counts_and_its_parent_gets_none_of_its_time(self):
        self.profile("./app", "touch=1", "fork", "work=200", "_exit=0")
        meta = self.load("p.json")["meta"]
        self.assertEqual(meta["processes"], 2)
        self.assertGreaterEqual(meta["cpu_seconds"]["max"], 0.2)
        self.profile("./app", "work=200", "fork", "work=100")
        self.assertGreaterEqual(self.load("p.json")["meta"]["cpu_seconds"]["max"], 0.2)

    def test_the_top_process_is_followed_through_execl(self):
        done = self.profile("./app", "close=2", "execl=./app")
        self.assert_one_report(done.stderr, "./app print=listed work=20")

    def test_a_signal_to_the_whole_script_reports_its_program(self):
        top = self.start_profile("sh", "-c", "sh -c './app work=200 make=ready await=go; :'; :")
        self.await_that(lambda: "ready" in self.files())
        os.killpg(top.pid, signal.SIGTERM)
        self.assertEqual(top.wait(), -signal.SIGTERM)
        self.assert_one_report(self.read("log"), "./app work=200 make=ready await=go")
        self.assert_no_scratch(top.pid)

    def test_a_checkpoint_is_of_the_busiest_process(self):
        top = self.start_profile("sh", "-c", "./app work=200 await=go; :",
                                 settings=[SAVE, CHECKPOINTS])
        self.await_that(lambda: "p.json" in self.files() and "app" in timers(self.load("p.json")))
        self.assertEqual(self.load("p.json")["meta"]["ended_by"], "checkpoint")
        self.write("go", "")
        top.wait()
        self.assertEqual(self.load("p.json")["meta"]["ended_by"], "exit")

    def test_its_own_checkpoint_is_not_taken_for_anothers_profile_after_exec(self):
        done = self.profile("sh", "-c", "until [ -e p.json ]; do sleep 0.01; done; sleep 0.1\n"
                            "exec ./app work=300", settings=[SAVE, CHECKPOINTS.replace("02", "3")])
        self.assert_one_report(done.stderr, "./app work=300")

    def test_a_child_that_outlives_the_top_leaves_nothing(self):
        top = self.start_profile("sh", "-c", "(./app await=go work=100; : >done) &")
        top.wait()
        saved = self.read("p.json")
        self.write("go", "")
        self.await_that(lambda: "done" in self.files())
        self.assertEqual((self.read("p.json"), self.read("log").count(HEADER)), (saved, 1))
        self.assert_no_scratch(top.pid)

    def test_nor_does_one_that_ends_between_the_tops_report_and_its_death(self):
        reader, writer = os.pipe()
        with subprocess.Popen([TINYPROF, "run", SAVE, "--", "./app", "behind", "fill"], env=ENV,
                              cwd=self.folder, stdout=writer, stderr=subprocess.DEVNULL) as top:
            os.close(writer)
            with open(reader, "rb") as output:
                self.await_that(lambda: "p.json" in self.files())
                self.write("go", "")
                self.await_that(lambda: "done" in self.files())
                output.read()
        self.assert_no_scratch(top.pid)

    def test_an_inner_tinyprof_run_makes_the_report(self):
        for ending in "", "; ./app work=100":
            done = self.profile("sh", "-c", f'./app work=50; "$0" run -- ./app{ending}', TINYPROF)
            self.assert_one_report(done.stderr, "./app")

    def test_a_mistake_in_the_settings_is_told_once(self):
        for script in "./app; ./app; :", f"./app; {build('aware.c')}; :":
            done = self.profile("sh", "-c", script, settings=[],
                                env={"TINYPROF_PARAMS": "tiny_profiler.signals = maybe"})
            self.assertEqual(done.stderr.count("is not a boolean"), 1)

    def test_a_profile_from_another_host_is_not_overwritten(self):
        for name in "p.json", "p.0.json":
            self.write("p.json", "old")
            done = self.profile("sh", "-c", f"echo theirs >{name}; exec ./app")
            self.assertEqual((self.read(name), done.stderr), ("theirs\n", ""))
        self.profile("./app")
        self.assertEqual(list(timers(self.load("p.json"))), ["app"])


class Reporters(PlainCase):
    def test_a_program_that_uses_tinyprof_runs_as_it_does_alone(self):
        quiet = "tiny_profiler.output_file=/dev/null"
        for program in build("aware.c"), with_own_core(), with_own_core("-rdynamic"):
            alone = self.call(program, env={"TINYPROF_PARAMS": quiet})
            done = self.profile(program, settings=[quiet])
            self.assertEqual((done.stdout, done.stderr), (alone.stdout, alone.stderr))

    def test_its_report_and_profile_are_the_only_ones(self):
        for program in build("aware.c"), with_own_core():
            for script in 'exec "$0"', '"$0"; ./app work=100; :', 'ABORT=1 exec "$0"':
                with self.subTest(script, program=program):
                    done = self.profile("sh", "-c", f"echo $$; ./app; {script}", program,
                                        settings=[SAVE.replace("=", "=%")], status=None)
                    self.assertEqual((done.stdout.count(HEADER), done.stderr), (1, ""))
                    saved, = self.folder.glob("*.json")
                    self.assertEqual(list(timers(self.load(saved))), ["aware"])
                    self.assertIn("cpu_seconds", self.load(saved)["meta"])
                    self.assert_no_scratch(done.stdout.split()[0])
                    saved.unlink()

    def test_a_module_reports_at_its_tp_finalize(self):
        module = build("plugin_module.c", "-shared", "-fPIC", package="tinyprof-plugin")
        done = self.profile(sys.executable, "-uc",
                            f"import ctypes; ctypes.CDLL('{module}').module_run(); print('end')")
        self.assertEqual((done.stdout.count(HEADER), done.stderr), (1, ""))
        self.assertEqual(done.stdout[-4:], "end\n")
        self.assertEqual(list(timers(self.load("p.json"))), ["module", "module/inner"])


class Unseen(PlainCase):
    def assert_only_line(self, done, words):
        self.assertRegex(done.stderr, rf"^tinyprof: cannot see {words}.*\n\Z")
        self.assertEqual(done.stdout, "ran\n")

    def test_a_static_program_gets_one_line(self):
        for flag in "-static", "-static-pie":
            for before in [], ["env"], ["sh", "-c", './app; exec "$@"', "sh"]:
                self.assert_only_line(self.profile(*before, unaware(flag), "print=ran"),
                                      ".*unaware: it is statically linked")

    def test_so_does_its_script(self):
        self.write("script", f"#! {unaware('-static')} print=ran\n")
        (self.folder / "script").chmod(0o755)
        self.assert_only_line(self.profile("./script", status=99),
                              "./script: its interpreter .* is statically linked")

    def test_inside_a_script_the_line_comes_with_the_report(self):
        for words in (["sh", "-c", '"$0"; "$0"; :', unaware("-static")],
                      ["./app", f"spawn={unaware('-static')}"]):
            self.assertRegex(self.profile(*words).stderr,
                             f"^tinyprof: cannot see .* statically linked.*\n{HEADER}")

    def test_a_cleared_environment_gets_one_line(self):
        self.assert_only_line(self.profile("env", "-i", "./app", "print=ran"), "./app: LD_PRELOAD")

    def test_the_loader_is_not_taken_for_a_static_program(self):
        loader = re.search(r"interpreter: (.*)]", self.call("readelf", "-l", "app").stdout)[1]
        self.assertRegex(self.profile(loader, "./app").stderr, f"^{HEADER}")

    def test_another_c_library_gets_no_preload(self):
        loader = re.search(r"interpreter: (.*)]", self.call("readelf", "-l", "app").stdout)[1]
        (self.folder / "ld-musl-any.so.1").symlink_to(loader)
        program = unaware("-Wl,--dynamic-linker=./ld-musl-any.so.1")
        for before in [], ["env"]:
            self.assert_only_line(self.profile(*before, program, "print=ran"), ".* uses musl")
        self.assertEqual(self.files(), ["app", "ld-musl-any.so.1"])

    def test_set_uid_to_oneself_is_seen(self):
        Path(shutil.copy(unaware(), self.folder / "own")).chmod(0o6755)
        self.assertRegex(self.profile("./own").stderr, f"^{HEADER}")

    @only_if(os.getuid() == 0)
    def test_set_uid_to_another_gets_one_line_just_where_it_takes_effect(self):
        other = Path(shutil.copy(shutil.which("id"), self.folder / "other"))
        os.chown(other, 1, 1)
        for mode, flag, words in (0o4755, "-u", "set-uid"), (0o2755, "-g", "set-gid"):
            other.chmod(mode)
            done = self.profile("./other", flag)
            self.assertRegex(done.stderr, f"^{HEADER}" if done.stdout == "0\n"
                             else rf"^tinyprof: cannot see ./other: it is {words}.*\n\Z")


class Launchers(MpiCase, PlainCase):
    def test_a_launcher_inside_gives_one_report(self):
        done = self.profile(*launcher(), "-n", 2, "./app", "work=400", stdin=subprocess.DEVNULL)
        self.assert_one_report(done.stderr, "./app work=400")
        self.assertEqual((self.files(), self.load("p.json")["meta"]["job_ranks"]),
                         (["app", "p.json"], 1))

    def test_a_launcher_outside_gives_each_rank_its_own_profile(self):
        self.job(2, TINYPROF, "run", SAVE, "--", "sh", "-c", "./app work=100; :")
        self.assertEqual(self.files(), ["app", "p.0.json", "p.1.json"])
        self.assertRegex(self.call(TINYPROF, "report", "p.0.json", "p.1.json").stdout,
                         "\n2 ranks.\nCommand: ./app work=100\n")

    def test_a_core_inside_the_program_wins_over_the_run_of_mpi_init(self):
        done = self.job(1, TINYPROF, "run", SAVE, "--", with_own_core("-DWITH_MPI", compiler=MPICC))
        self.assertEqual((done.stdout + done.stderr).count(HEADER), 1)
        self.assertEqual(list(timers(self.load("p.json"))), ["aware"])
        done = self.job(1, TINYPROF, "run", SAVE, "--", with_own_core("-DMPI_LATE", compiler=MPICC))
        self.assertEqual((done.stdout + done.stderr).count(HEADER), 1)
        self.assertEqual(list(timers(self.load("p.json"))), ["aware"])


class Tools(PlainCase):
    def check(self, *words):
        alone, done = self.call(*words), self.profile(*words)
        self.assertEqual(done.stdout, alone.stdout)
        self.assertEqual(done.stderr.count(HEADER), 1)
        self.assertEqual(done.stderr.split(HEADER)[0], alone.stderr)

    def test_everyday_tools_give_the_same_output_and_one_report(self):
        self.write("lines", "".join(f"{n * n % 9973}\n" for n in range(20000)))
        self.write("Makefile", "all:\n\t@sort lines | uniq | wc -l\n")
        self.check("gzip", "-c", "lines")
        self.check("sort", "lines")
        self.check("make", "--no-print-directory", "-j1")
        self.check(sys.executable, "-c", "import multiprocessing as m\n"
                   "with m.Pool(2) as pool: print(pool.map(abs, [-1, -2]))")

    @heavy
    def test_so_do_git_and_node(self):
        need("git", "node")
        self.check("git", "-c", "alias.sum=!git hash-object", "sum", "app")
        self.check("node", "-e", "console.log(`${require('child_process').execSync('echo a')}`)")
