import resource
import subprocess
import time
from signal import (SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGHUP, SIGINT, SIGKILL, SIGPIPE, SIGQUIT,
                    SIGSEGV, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIG_DFL, signal)

from support import ENV, HEADER, Case, build, heavy, need

SAVE = "tiny_profiler.profile_file=p.json"


def prepare():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_STACK, (4 << 20, 4 << 20))
    for number in (SIGINT, SIGQUIT, SIGHUP):  # a shell or nohup may ignore these
        signal(number, SIG_DFL)


class Endings(Case):
    def play(self, scenario, *words, status):
        return self.call(build("endings.c"), SAVE, *words, "--", scenario, status=status,
                         preexec_fn=prepare)

    def launch(self, scenario, *words):
        process = subprocess.Popen([build("endings.c"), SAVE, *words, "--", scenario],
                                   cwd=self.folder, env=ENV, text=True, preexec_fn=prepare,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        self.assertEqual(process.stdout.readline(), "ready\n")
        return process

    def assert_ended_by(self, cause, output):
        profile = self.load("p.json")
        self.assertEqual((profile["meta"]["ended_by"], profile["meta"]["complete"]),
                         (cause, cause == "exit"))
        self.assertEqual(profile["open"][0]["path"], ["main", "solve"])
        self.assertEqual(output.count(HEADER), 1)
        self.assertIn(cause, output)
        return profile

    def test_a_return_from_main_reports_after_the_programs_own_output(self):
        output = self.play("returns", status=3).stdout
        self.assertTrue(output.startswith("last words\n"))
        profile = self.assert_ended_by("exit", output)
        self.assertEqual(profile["arenas"][0]["live_bytes"]["max"], 1000)

    def test_a_signal_from_outside_leaves_a_report_and_still_kills(self):
        for number in (SIGTERM, SIGINT, SIGXCPU, SIGABRT, SIGSEGV, SIGHUP, SIGQUIT, SIGPIPE,
                       SIGUSR1, SIGUSR2, SIGALRM):
            process = self.launch("waits")
            process.send_signal(number)
            self.assert_ended_by(number.name, process.stdout.read())
            self.assertEqual(process.wait(), -number)

    def test_a_crash_leaves_a_report_and_still_kills(self):
        for scenario, number in [("aborts", SIGABRT), ("segfaults", SIGSEGV), ("divides", SIGFPE),
                                 ("reads_past_a_file", SIGBUS), ("overflows", SIGSEGV)]:
            with self.subTest(scenario):
                self.assert_ended_by(number.name, self.play(scenario, status=-number).stdout)

    def test_crashes_on_other_threads_name_each_threads_open_timer(self):
        for scenario, paths in [("overflows_on_a_thread", [["deep"]]),
                                ("all_threads_crash", [["worker"]] * 4)]:
            profile = self.assert_ended_by("SIGSEGV", self.play(scenario, status=-SIGSEGV).stdout)
            self.assertEqual([entry["path"] for entry in profile["open"][1:]], paths)

    def test_a_signal_among_busy_threads_leaves_a_whole_profile(self):
        for attempt in range(10):
            process = self.launch("busy", "tiny_profiler.output_file=o")
            time.sleep(0.003 * attempt)
            process.terminate()
            self.assertEqual(process.wait(timeout=60), -SIGTERM)
            self.assertEqual(self.load("p.json")["meta"]["ended_by"], "SIGTERM")

    def test_a_report_that_hangs_does_not_keep_the_process_alive(self):
        self.play("writes_to_a_full_pipe", status=-SIGTERM)
        self.assertEqual(self.load("p.json")["meta"]["ended_by"], "SIGTERM")

    def test_the_programs_own_handler_wins(self):
        self.assertEqual(self.play("survives_with_own_handler", status=0).stdout.count(HEADER), 1)
        self.assertEqual(self.load("p.json")["meta"]["ended_by"], "finalize")

    def test_the_programs_own_handler_can_ask_for_the_report(self):
        self.assert_ended_by("SIGTERM", self.play("reports_from_own_handler", status=7).stdout)

    def test_a_chained_handler_runs_after_the_report(self):
        output = self.play("chains", status=-SIGABRT).stdout
        self.assert_ended_by("SIGSEGV", output)
        self.assertTrue(output.endswith("backtrace\n"))

    def test_a_run_that_survives_a_chained_handler_still_reports_at_its_end(self):
        self.assertEqual(self.play("survives_a_chained_handler", status=0).stdout.count(HEADER), 2)
        self.assertEqual(self.load("p.json")["meta"]["ended_by"], "exit")

    def test_handlers_are_optional_and_leave_at_finalize(self):
        self.assertEqual(self.play("counts_handlers", status=0).stderr, "14 1 0")
        for off in ("signals", "enabled"):
            done = self.play("counts_handlers", f"tiny_profiler.{off}=0", status=0)
            self.assertEqual(done.stderr, "0 0 0")

    def test_the_status_signal_prints_the_open_timers_and_the_run_goes_on(self):
        process = self.launch("waits", "tiny_profiler.status_signal=USR1")
        for _ in range(2):
            process.send_signal(SIGUSR1)
            self.assertTrue(any("solve" in line for line in process.stderr))
        self.assertEqual((process.poll(), self.files()), (None, []))

    def test_sigkill_leaves_the_last_whole_checkpoint(self):
        process = self.launch("waits", "tiny_profiler.checkpoint_seconds=0.01")
        seconds, deadline = set(), time.monotonic() + 60
        while len(seconds) < 3 and process.poll() is None and time.monotonic() < deadline:
            if "p.json" in self.files():
                seconds.add(self.load("p.json")["meta"]["seconds"]["max"])
            time.sleep(0.003)
        process.kill()
        self.assertEqual((process.wait(), process.stdout.read()), (-SIGKILL, ""))
        self.assertEqual(len(seconds), 3)
        self.assertEqual(self.load("p.json")["meta"]["ended_by"], "checkpoint")

    def test_an_exit_handler_may_finalize(self):
        output = self.play("finalizes_in_an_exit_handler", status=0).stdout
        self.assertEqual(output.count(HEADER), 1)
        self.assertEqual(self.load("p.json")["meta"]["ended_by"], "finalize")

    def test_a_crash_does_not_become_a_success_because_main_returns_during_the_report(self):
        self.play("returns_while_a_thread_crashes", status=-SIGSEGV)
        self.assertEqual(self.load("p.json")["meta"]["ended_by"], "SIGSEGV")

    def test_a_signal_during_the_report_at_exit_leaves_a_profile(self):
        self.assertIn(self.play("is_terminated_while_it_exits", status=None).returncode,
                      (0, -SIGTERM))
        self.assertIn(self.load("p.json")["meta"]["ended_by"], ("exit", "SIGTERM"))

    def test_the_report_at_exit_springs_no_floating_point_trap(self):
        self.assert_ended_by("exit", self.play("returns_with_traps_on", status=0).stdout)

    def test_checkpoints_do_not_keep_a_process_alive_whose_threads_have_ended(self):
        self.play("ends_its_main_thread", "tiny_profiler.checkpoint_seconds=1000", status=0)
        self.assertEqual(self.load("p.json")["meta"]["ended_by"], "exit")

    def test_a_small_signal_stack_of_the_programs_own_is_enough(self):
        process = self.launch("waits_on_a_small_stack", "tiny_profiler.status_signal=USR1")
        process.send_signal(SIGUSR1)
        self.assertTrue(any("solve" in line for line in process.stderr))
        process.terminate()
        self.assert_ended_by("SIGTERM", process.stdout.read())
        self.assertEqual(process.wait(), -SIGTERM)

    def test_a_thread_that_is_cancelled_in_a_flush_does_not_block_finalize(self):
        output = self.play("cancels_a_thread_that_flushes", status=0).stdout
        self.assertEqual(output.count(HEADER), 2)

    def test_a_containers_first_process_can_still_crash_after_a_sigterm(self):
        container = ("unshare", "--map-root-user", "--pid", "--fork", "--kill-child")
        need("unshare")
        if self.call(*container, "true", status=None).returncode:
            self.skipTest("process namespaces are not allowed, and cannot be installed")
        self.call(*container, build("endings.c"), SAVE, "--", "outlives_sigterm_and_then_crashes",
                  status=None, preexec_fn=prepare)
        self.assertEqual(self.load("p.json")["meta"]["ended_by"], "SIGSEGV")

    def test_the_kernels_own_sigpipe_and_alarm_leave_a_report_and_still_kill(self):
        for scenario, number in [("writes_to_a_closed_pipe", SIGPIPE),
                                 ("awaits_an_alarm_that_is_otherwise_blocked", SIGALRM),
                                 ("borrows_the_alarm_signal", SIGALRM)]:
            with self.subTest(scenario):
                self.assert_ended_by(number.name, self.play(scenario, status=-number).stdout)

    def test_a_spare_signal_that_the_program_uses_brings_neither_report_nor_death(self):
        for scenario in ("has_its_own_uses_for_spare_signals", "takes_spare_signals_later"):
            self.assertEqual((self.play(scenario, status=0).stdout, self.files()), ("", []))

    def test_a_report_that_a_handler_of_a_spare_signal_asks_for_is_not_the_last(self):
        self.assertEqual(self.play("reports_on_request", status=0).stdout.count(HEADER), 2)

    def test_quick_exit_reports_last_and_still_drops_the_programs_buffer(self):
        output = self.play("exits_quickly", status=5).stdout
        self.assert_ended_by("exit", output)
        self.assertNotIn("never flushed", output)
        output = self.play("finalizes_in_a_quick_exit_handler", status=0).stdout
        self.assertEqual(output.count(HEADER), 1)

    def test_a_second_thread_that_exits_does_not_overtake_the_report(self):
        self.assert_ended_by("exit", self.play("exits_on_two_threads", status=3).stdout)

    def test_a_report_of_sigpipe_that_hangs_does_not_keep_the_process_alive(self):
        self.play("dies_of_sigpipe_with_a_full_pipe", status=-SIGPIPE)

    @heavy
    def test_a_report_that_makes_progress_may_take_as_long_as_it_needs(self):
        words = ["tiny_profiler.print_threshold=0", "--", "dies_with_many_timers"]
        with subprocess.Popen([build("endings.c"), *words], env=ENV,
                              stdout=subprocess.PIPE) as process:
            for _ in range(40):
                process.stdout.read(16384)
                time.sleep(0.08)
            self.assertIn(b"Process:", process.stdout.read())
        self.assertEqual(process.returncode, -SIGTERM)

    def test_neither_a_locked_stdout_nor_a_small_stack_stops_the_last_report(self):
        for scenario, cause in [("returns_while_stdout_is_locked", "exit"),
                                ("finalizes_while_stdout_is_locked", "finalize"),
                                ("exits_on_a_fibre", "exit"), ("finalizes_on_a_fibre", "finalize")]:
            with self.subTest(scenario):
                self.assertIn(HEADER, self.play(scenario, "app.unused=1", status=0).stdout)
                self.assertEqual(self.load("p.json")["meta"]["ended_by"], cause)

    def test_a_handler_may_exit_and_an_exit_handler_finalize_wherever_the_signal_lands(self):
        for words in [[], ["tiny_profiler.checkpoint_seconds=0.001"]] * 8:
            output = self.play("exits_from_a_handler_and_cleans_up", *words, status=0).stdout
            self.assertEqual(output.count(HEADER), 1)

    @heavy
    def test_no_flush_replaces_the_profile_of_a_death(self):
        for _ in range(10):
            self.play("dies_while_threads_flush", status=-SIGTERM)
            self.assertEqual(self.load("p.json")["meta"]["ended_by"], "SIGTERM")
