import os

from support import HEADER, ROOT, Case, build, need, shared, timers

SAVE = "tiny_profiler.profile_file=p.json"
IO_ERROR, UNUSED = 4, 8


class Everyday(Case):
    def play(self, scenario, *words, flags=(), **options):
        return self.call(build("everyday.c", "-D_GNU_SOURCE", *flags), *words, "--", scenario,
                         **options)


class Figures(Everyday):
    def test_known_waits_are_reported_within_one_per_cent(self):
        lines = self.play("known_waits", SAVE).stdout.splitlines()
        saved = timers(self.load("p.json"))
        for name, inside, outside in map(str.split, lines[:2]):
            self.assertGreater(saved[name]["inclusive"]["max"], 0.99 * float(inside))
            self.assertLess(saved[name]["inclusive"]["max"], 1.01 * float(outside))

    def test_known_allocations_are_reported_to_the_byte(self):
        self.play("plain", SAVE)
        profile = self.load("p.json")
        [site] = profile["arenas"][0]["sites"]
        self.assertEqual((site["path"], site["allocs"], site["frees"]), (["main", "solve"], 1, 1))
        self.assertEqual(site["at_peak_bytes"]["max"], 12345)
        self.assertGreater(profile["meta"]["peak_resident_bytes"]["max"], 100000)
        self.assertEqual((profile["meta"]["ended_by"], profile["meta"]["complete"]),
                         ("finalize", True))

    def test_the_host_keeps_its_malloc(self):
        self.assertIn("/libc.so", self.play("whose_malloc").stdout.splitlines()[0])

    def test_tp_disable_compiles_the_timers_away(self):
        self.play("plain", SAVE, flags=("-DTP_DISABLE",))
        self.assertEqual(self.load("p.json")["timers"], [])

    def test_the_example_checks_itself_and_prints_a_narrow_report(self):
        heat = build(ROOT / "docs/examples/heat.c")
        done = self.call(heat, ROOT / "params/heat.inputs", "heat.n_cell=64")
        self.assertIn(": ok", done.stdout)
        self.assertEqual(done.stderr, "")
        self.assertLessEqual(max(map(len, done.stdout.splitlines())), 100)
        self.assertIn("WRONG", self.call(heat, "mg.max_cycles=0", status=1).stdout)
        (self.folder / "params").symlink_to(ROOT / "params")
        self.call(heat, "params/heat-batch.inputs", "heat.n_cell=32", env={"SLURM_JOB_ID": "5"})
        self.assertEqual(self.files(), ["heat-5.json", "heat-5.txt", "params"])


class Switches(Everyday):
    def from_each_source(self, *settings):
        """Runs with the settings in the file, the environment and the command line in turn."""
        words = [f"tiny_profiler.{setting}" for setting in settings]
        self.write("inputs", "\n".join(words))
        yield self.play("plain", "inputs")
        (self.folder / "inputs").unlink()
        yield self.play("plain", env={"TINYPROF_PARAMS": "\n".join(words)})
        yield self.play("plain", *words)

    def test_off_means_no_output_and_no_file(self):
        for done in self.from_each_source("enabled=F", "output_file=o", "profile_file=p", "x=1"):
            self.assertEqual((done.stdout, done.stderr), ("status 0\n", ""))
            self.assertLessEqual(set(self.files()), {"inputs"})

    def test_memory_profiling_turns_off_alone(self):
        self.assertIn("default", self.play("plain").stdout)
        for done in self.from_each_source("memprof_enabled=0"):
            self.assertIn("main", done.stdout)
            self.assertNotRegex(done.stdout, "default|Memory|resident")

    def test_the_threshold_hides_small_rows_from_the_text_alone(self):
        for done in self.from_each_source("print_threshold=0"):
            self.assertIn("tiny", done.stdout)
        self.assertNotIn("tiny", self.play("plain", "tiny_profiler.print_threshold=99.999999",
                                           SAVE).stdout)
        self.assertIn("main/solve/tiny", timers(self.load("p.json")))

    def test_later_sources_win(self):
        self.write("inputs", "tiny_profiler.output_file = a\n")
        self.play("plain", "inputs", env={"TINYPROF_PARAMS": "tiny_profiler.output_file=b"})
        self.play("plain", "inputs", "tiny_profiler.output_file=c",
                  env={"TINYPROF_PARAMS": "tiny_profiler.output_file=d"})
        self.assertEqual(self.files(), ["b", "c", "inputs"])

    def test_the_first_report_replaces_the_file_and_later_ones_append(self):
        self.write("o", "last week's run")
        done = self.play("flushes", "tiny_profiler.output_file=o", SAVE)
        self.assertEqual(done.stdout + done.stderr, "")
        self.assertTrue(self.read("o").startswith(HEADER))
        self.assertEqual(self.read("o").count(HEADER), 2)
        self.assertEqual(self.load("p.json")["meta"]["labels"], {"commit": "abc123"})

    def test_dev_null_gives_no_text_and_still_a_profile(self):
        done = self.play("plain", "tiny_profiler.output_file=/dev/null",
                         "tiny_profiler.profile_file=p-%r-%j-%%.json", env={"SLURM_JOB_ID": "9"})
        self.assertEqual(done.stdout, "status 0\n")
        self.assertEqual(self.files(), ["p-0-9-%.json"])

    def test_verbose_prints_entries_and_exits(self):
        self.assertIn("  TP: Entering main\n    TP: Entering solve\n      TP: Entering tiny\n"
                      "      TP: Leaving  tiny\n    TP: Leaving  solve\n  TP: Leaving  main\n",
                      self.play("plain", "tiny_profiler.v=1").stdout)

    def test_real_inputs_files_start_a_quiet_run(self):
        for expected in sorted(shared("inputs-corpus/real").glob("*/*.expected.json")):
            name = expected.name.removesuffix(".expected.json")
            done = self.play("plain", name, "tiny_profiler.enabled=1",
                             "tiny_profiler.output_file=/dev/stdout", cwd=expected.parent)
            self.assertIn("status 0\n" + HEADER, done.stdout, expected)
            self.assertNotIn("unused", done.stderr.lower(), expected)


class BadInput(Everyday):
    def test_each_fault_gives_its_place_its_cause_and_a_status(self):
        for text, message in [(None, r"inputs: .*No such file"),
                              ('a = 1\nb = "open\n', r"inputs:2: .*quote"),
                              ("\ntiny_profiler.enabled = flase\n", r"inputs:2: .*flase")]:
            if text:
                self.write("inputs", text)
            done = self.play("plain", "inputs")
            self.assertRegex(done.stderr, message)
            self.assertRegex(done.stdout, r"status [1-9]\n" + HEADER)
            self.assertEqual(self.play("gives_up", "inputs", status=1).stdout, "")

    def test_an_unwritable_output_file_is_reported_at_the_start(self):
        words = ["tiny_profiler.output_file=/dev/absent/o"]
        self.assertIn("absent/o", self.play("gives_up", *words).stderr)
        done = self.play("plain", *words)
        self.assertEqual(done.stderr.count("\n"), 1)
        self.assertIn(HEADER, done.stdout)

    def test_a_mistyped_key_is_listed_and_can_be_an_error(self):
        self.assertRegex(self.play("reads_a_key", "app.stpes=3").stderr, "app.stpes.*app.steps")
        self.play("reads_a_key", "app.stpes=3", "tiny_profiler.unused=error", status=UNUSED)
        self.play("reads_a_key", "app.steps=3", "tiny_profiler.unused=error")
        self.assertEqual(self.play("reads_a_key", "app.stpes=3", "tiny_profiler.unused=off").stderr,
                         "")

    def test_a_limit_for_an_arena_that_was_never_made_is_pointed_out(self):
        self.assertIn('no arena called "defualt"',
                      self.play("plain", "tiny_profiler.arena.defualt.limit=1GB").stderr)


class Host(Everyday):
    def test_calls_out_of_order_are_safe_and_a_second_run_is_its_own(self):
        done = self.play("out_of_order", SAVE)
        self.assertEqual(done.stdout.count(HEADER), 2)
        self.assertEqual(list(timers(self.load("p.json"))), ["second"])

    def test_a_forked_child_reports_nothing(self):
        done = self.play("forks", SAVE)
        self.assertEqual((done.stdout.count(HEADER), done.stderr), (1, ""))
        self.assertEqual(self.files(), ["p.json"])

    def assert_one_message_and_a_report(self, done, cause):
        self.assertEqual(done.stderr.count("\n"), 1, done.stderr)
        self.assertIn(cause, done.stderr)
        self.assertEqual(done.stdout.count(HEADER), 1)

    def test_a_folder_that_became_a_file_costs_no_report(self):
        done = self.play("folder_vanishes", "tiny_profiler.output_file=out/o",
                         "tiny_profiler.profile_file=out/p.json", status=IO_ERROR)
        self.assert_one_message_and_a_report(done, "Not a directory")
        self.assertEqual(self.load("moved/p.json")["meta"]["ended_by"], "flush")

    def test_a_full_disk_leaves_the_earlier_profile_whole(self):
        done = self.play("disk_fills", "tiny_profiler.output_file=/dev/null", SAVE, status=IO_ERROR)
        self.assert_one_message_and_a_report(done, "File too large")
        self.assertEqual(self.load("p.json")["meta"]["ended_by"], "flush")
        self.assertEqual(self.files(), ["p.json"])
        done = self.play("plain", "tiny_profiler.output_file=/dev/full", status=IO_ERROR)
        self.assert_one_message_and_a_report(done, "No space left")

    def test_a_closed_pipe_sends_the_report_to_standard_error(self):
        done = self.play("pipe_closes", status=IO_ERROR)
        self.assertEqual((done.stderr.count(HEADER), done.stderr.count("Broken pipe")), (1, 1))

    def test_a_decimal_comma_changes_neither_parsing_nor_printing(self):
        need("localedef")
        if not os.path.exists("/usr/share/i18n/locales/de_DE"):
            self.skipTest("the German locale's source was not found")
        self.call("localedef", "-i", "de_DE", "-f", "ISO-8859-1", "./comma")
        done = self.play("decimal_comma", "x=1.5*2.5", SAVE, "tiny_profiler.report=tree amrex",
                         env={"LOCPATH": str(self.folder), "LC_ALL": "comma"})
        self.assertNotRegex(done.stdout, r"\d,\d")
        self.assertGreater(self.load("p.json")["meta"]["seconds"]["max"], 0.002)

    def test_floating_point_traps_never_fire(self):
        done = self.play("traps", "x=1/0+sqrt(-1)", SAVE, "tiny_profiler.report=tree amrex")
        self.assertEqual(done.stdout.count(HEADER), 2)

    def test_a_million_nested_begins_fit_in_2_gib_and_python_opens_the_profile(self):
        done = self.play("million_deep", SAVE)
        self.assertEqual(done.stderr.count("\n"), 1)
        self.assertEqual(sum(t["calls"] for t in timers(self.load("p.json")).values()), 1000000)

    def test_five_million_names_fit_in_2_gib_and_python_opens_the_profile(self):
        done = self.play("five_million_names", SAVE, timeout=600)
        self.assertEqual(done.stderr.count("\n"), 1)
        self.assertEqual(sum(t["calls"] for t in self.load("p.json")["timers"]), 5000000)

    def test_address_sanitizer_sees_into_arenas_on_the_system_allocator(self):
        for scenario, finding in [("overflows_a_block", "heap-buffer-overflow"),
                                  ("uses_a_freed_block", "heap-use-after-free")]:
            done = self.play(scenario, "tiny_profiler.allocator=system",
                             flags=("-fsanitize=address",), status=1)
            self.assertIn(f"AddressSanitizer: {finding}", done.stderr)
        done = self.play("plain", "tiny_profiler.allocator=system", flags=("-fsanitize=address",))
        self.assertEqual(done.stderr, "")
