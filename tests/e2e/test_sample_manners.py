"""The sampler leaves a program as it was. sample_manners.c checks that, and these tests check that
it was being sampled, or that the report says why not."""
import re

from sample_support import AT_100_HZ, RUN, SampleCase, seconds
from support import PROGRAMS, TINYPROF, build, heavy, need


def program(*flags, **options):
    return build("sample_manners.c", *flags, **options)


class Manners(SampleCase):
    def behave(self, scenario, *flags, **options):
        return self.play(*RUN, program(*flags), scenario, timeout=100, **options)

    def assert_sampled(self, profile, name, least):
        self.assertGreater(seconds(profile).get(name, 0), least, seconds(profile))

    def test_no_call_is_interrupted_even_at_the_highest_rate(self):
        for scenario, name in ("polls", "light"), ("sleeps", "sleep_in_every_way"):
            profile = self.behave(scenario, "-fno-inline", settings="tiny_profiler.sample_hz=1e9")
            self.assert_sampled(profile, name, 0.02)

    def test_a_program_may_catch_reset_and_ignore_every_signal(self):
        self.assert_split(self.behave("signals"), "heavy")

    def test_a_program_keeps_its_own_sigprof(self):
        self.assert_split(self.behave("profiles"), "heavy")
        self.assert_split(self.behave("own_timer"), "heavy")
        self.assert_sampled(self.behave("profiles_threads"),
                            "(not sampled: the program samples itself)", 0.4)

    def test_gprof_finds_what_it_would_alone(self):
        need("gprof")
        self.assert_split(self.behave("work", "-pg"), "heavy")
        flat = self.call("gprof", "-bp", program("-pg")).stdout
        share, own = re.search(r"(?m)^ *([\d.]+) +[\d.]+ +([\d.]+) .* heavy$", flat).groups()
        self.assertGreater(float(share), 80)
        self.assertGreater(float(own), 0.05)

    def test_setgid_and_cancelling_work_among_threads(self):
        self.assert_split(self.behave("ids"), "heavy", "light")

    def test_small_stacks_are_left_alone(self):
        self.assert_sampled(self.behave("stacks"), "spin", 0.15)
        self.assert_sampled(self.behave("main_fibre", settings="tiny_profiler.signals=0"),
                            "spin", 0.15)
        self.assert_sampled(self.behave("signal_stack"),
                            "(not sampled: a signal stack is too small)", 0.2)

    def test_errno_and_floating_point_flags_stay(self):
        self.assertGreater(sum(seconds(self.behave("state")).values()), 0.1)

    def test_children_of_every_kind_run(self):
        self.assert_sampled(self.behave("children"), "light", 0.2)

    def test_the_heaps_wrappers_do_not_pass_for_the_programs_malloc(self):
        profile = self.behave("allocates")
        self.assert_sampled(profile, "(tinyprof itself)", 0)
        self.assertNotIn("libtinyprof", str(profile["functions"]))

    def ask_the_loader(self, scenario):
        return self.play(*RUN, build("sample_loader.c", "-rdynamic", "-ldl"),
                         build("sample_library.c", "-shared", "-fPIC"), scenario)

    def test_a_child_can_load_a_library_though_it_was_forked_as_a_thread_was_made(self):
        self.ask_the_loader("forks_while_a_thread_is_made")

    def test_dlclose_takes_no_longer_for_many_samples(self):
        self.assert_sampled(self.ask_the_loader("closes_a_library"), "spread_out", 0.3)
        self.assertLess(int(self.done.stdout), 8)

    def test_no_sample_outlives_an_exec(self):
        self.call(*RUN, program(), "exec")


@heavy
class Company(SampleCase):
    def test_address_sanitizer_is_sampled_and_thread_sanitizer_is_not(self):
        self.assert_split(self.play(*RUN, program("-fsanitize=address"), "ids",
                                    env={"ASAN_OPTIONS": "detect_leaks=0"}), "heavy", "light")
        need("setarch")
        found = seconds(self.play("setarch", "-R", *RUN, program("-fsanitize=thread"),
                                  "work"))
        self.assertEqual(list(found), ["(not sampled: under a sanitizer)"])

    def test_valgrind_finds_no_fault(self):
        need("valgrind")
        profile = self.play("valgrind", "-q", "--error-exitcode=1",
                            build("sample_split.c", "-ldl", package="tinyprof-sample"),
                            scenario="kernel", settings=AT_100_HZ)
        self.assertEqual(list(seconds(profile)), ["(not sampled: under Valgrind)"])

    def test_go_runs_as_it_would_alone(self):
        need("go")
        self.call("go", "build", "-o", "app", PROGRAMS / "sample_runtime.go",
                  env={"GOCACHE": str(self.folder), "HOME": str(self.folder)}, timeout=600)
        # Go exits by a system call of its own, so only a checkpoint is left.
        self.play(*RUN, "./app", settings="tiny_profiler.checkpoint_seconds=0.05")
        self.assertEqual(self.done.stdout, "true\n")
        self.assertIn("main.spin", self.call(TINYPROF, "report", "p.json", "-t", "0").stdout)
