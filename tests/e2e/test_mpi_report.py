"""One report for a job, however it starts and ends."""
import re

from mpi_support import MPICC, MpiCase, communicators, figures, program
from support import BINARIES, HEADER, ROOT, STAGE, TINYPROF, pkg_config, run, timers

SAVE = "tiny_profiler.profile_file=p.json"
START, STOP = "MPI_Init initialize", "finalize MPI_Finalize"
BAD_VALUE, BAD_SYNTAX, IO_ERROR, UNUSED = 2, 3, 4, 8


def script(steps, *words):
    return [program("mpi_script.c"), *words, "--", *steps.split()]


def said(done, what):
    """What each rank said, in order of rank."""
    found = re.findall(rf"rank (\d+) {what} (-?\d+)\n", done.stdout)
    return [int(value) for _, value in sorted(found, key=lambda pair: int(pair[0]))]


def warnings(done):
    return [line for line in done.stderr.splitlines() if line.startswith("tinyprof:")]


class Merging(MpiCase):
    def test_ranks_with_different_timers_and_arenas_give_one_report(self):
        done = self.job(3, *script(
            f"{START} begin=all 2:sleep=200 end=all 1:begin=only 1:arena=own 1:end=only "
            f"arena=shared timers=2000 {STOP}", SAVE, "tiny_profiler.print_threshold=0"))
        self.assertEqual((done.stdout.count(HEADER), warnings(done)), (1, []))
        for section in ["3 ranks", "Memory by rank", "Memory by host", "only"]:
            self.assertIn(section, done.stdout)
        profile = self.load("p.json")
        found = timers(profile)
        self.assertEqual((len(found), found["only"]["ranks"], found["all"]["ranks"]), (2004, 1, 3))
        self.assertGreaterEqual(found["all"]["inclusive"]["max"], 0.19)
        self.assertEqual(found["only"]["inclusive"]["max_rank"], 1)
        peaks = {arena["name"]: arena["peak_bytes"] for arena in profile["arenas"]}
        self.assertEqual(peaks["shared"], {"min": 1000, "avg": 2000, "max": 3000, "max_rank": 2})
        self.assertEqual((peaks["own"]["min"], peaks["own"]["max_rank"]), (0, 1))
        meta = profile["meta"]
        self.assertEqual([host["ranks"] for host in meta["hosts"]], [3])
        self.assertAlmostEqual(meta["hosts"][0]["resident_bytes"],
                               3 * meta["resident_bytes"]["avg"], delta=1)
        self.assertNotIn("rank", meta)

    def test_the_report_is_the_same_in_every_order_of_starting_and_ending(self):
        work = "begin=main barrier"
        for steps in [f"{START} {work} end=main {STOP}",
                      f"{START} {work} MPI_Finalize end=main flush finalize",
                      f"{START} {work} end=main MPI_Finalize",
                      f"{START} {work} end=main 0:finalize MPI_Finalize",
                      f"MPI_Finalize_at_exit {START} {work} end=main",
                      f"initialize MPI_Init {work} end=main {STOP}",
                      f"0:initialize MPI_Init !0:initialize {work} end=main {STOP}"]:
            with self.subTest(steps):
                done = self.job(2, *script(steps, SAVE))
                self.assertEqual((done.stdout.count(HEADER), warnings(done)), (1, []))
                self.assertNotIn("Open timers", done.stdout)
                profile = self.load("p.json")
                meta = profile["meta"]
                self.assertEqual((meta["ranks"], meta["complete"], meta["ended_by"]),
                                 (2, True, "finalize"))
                self.assertEqual(timers(profile)["main/MPI_Barrier"]["calls"], 2)
                self.assertEqual(self.files(), ["p.json"])
                (self.folder / "p.json").unlink()

    def test_a_flush_merges_and_a_local_flush_waits_for_nobody(self):
        done = self.job(2, *script(f"{START} flush 1:flush_local barrier {STOP}"))
        self.assertEqual(done.stdout.count(HEADER), 3)
        self.assertEqual(done.stdout.count("Rank 1 of 2"), 1)

    def test_percent_r_gives_files_of_one_run_that_the_command_merges(self):
        done = self.job(2, *script(f"{START} barrier {STOP}",
                                   "tiny_profiler.profile_file=p%r.json"))
        self.assertEqual((done.stdout.count(HEADER), self.files()), (1, ["p0.json", "p1.json"]))
        self.assertEqual([self.load(name)["meta"]["rank"] for name in self.files()], [0, 1])
        merged = self.call(TINYPROF, "report", *self.files())
        self.assertIn("2 ranks", merged.stdout)
        self.assertEqual(merged.stderr, "")

    def test_a_second_run_starts_from_nothing(self):
        done = self.job(2, *script(f"{START} split barrier barrier finalize initialize barrier "
                                   f"half_barrier {STOP}", SAVE))
        self.assertEqual(done.stdout.count(HEADER), 2)
        found = communicators(self.load("p.json"))
        self.assertEqual(figures(found["world"]), {"Barrier": (2, 0)})
        self.assertEqual(figures(found["world.1@1"]), {"Barrier": (1, 0)})

    def test_a_named_communicator_is_the_job(self):
        for steps in ["MPI_Init split use_half free_half initialize",
                      "initialize MPI_Init split use_half"]:
            with self.subTest(steps):
                done = self.job(3, *script(f"{steps} {STOP}", "tiny_profiler.profile_file=%p"))
                self.assertEqual((done.stdout.count(HEADER), said(done, "use_half")), (2, [0] * 3))
                self.assertEqual(sorted(self.load(name)["meta"]["ranks"] for name in self.files()),
                                 [1, 2])
                for name in self.files():
                    (self.folder / name).unlink()

    def test_ranks_outside_the_named_communicator_need_not_take_part(self):
        steps = "MPI_Init split 1:use_null !1:use_half !1:initialize !1:finalize MPI_Finalize"
        for front in [[], [TINYPROF, "run", "--"]]:
            done = self.job(3, *front, *script(steps))
            self.assertEqual((done.stdout.count(HEADER), said(done, "use_null")), (1, [BAD_VALUE]))

    def test_the_example_conserves_heat_and_names_its_communicator(self):
        done = self.job(2, program(ROOT / "docs/examples/halo.c"), ROOT / "params/halo.inputs",
                        "halo.cells=1000", "halo.steps=5", "tiny_profiler.print_threshold=0")
        self.assertIn("total heat after 5 steps: 1.000000", done.stdout)
        self.assertIn("rod (2 ranks, freed)", done.stdout)


class Inputs(MpiCase):
    def test_only_rank_0_needs_the_inputs_file_and_its_includes(self):
        (self.folder / "empty").mkdir()
        self.write("inputs", "FILE = more\n" + "# padding past one piece\n" * 9000)
        self.write("more", "app.n = 7\n")
        done = self.job(3, *script(f"MPI_Init !0:chdir=empty initialize read=app.n {STOP}",
                                   "inputs"))
        self.assertEqual((said(done, "initialize"), said(done, "app.n")), ([0] * 3, [7] * 3))

    def test_a_bad_file_gives_one_message_and_one_status(self):
        self.write("inputs", 'a = "open\n')
        for start, name, status in [(START, "inputs", BAD_SYNTAX), (START, "absent", IO_ERROR),
                                    ("initialize MPI_Init", "inputs", BAD_SYNTAX)]:
            done = self.job(3, *script(f"{start} error MPI_Finalize", name))
            self.assertEqual((said(done, "initialize"), len(warnings(done))), ([status] * 3, 1))
            self.assertEqual(done.stdout.count(f"error {name}"), 3)

    def test_a_bad_setting_on_another_rank_is_told_by_rank_0(self):
        steps = f"{START} {STOP}"
        done = self.job(1, *script(steps), ":", "-n", 1, *script(steps, "tiny_profiler.v=x"))
        self.assertEqual(said(done, "initialize"), [BAD_VALUE] * 2)
        self.assertRegex("\n".join(warnings(done)), r"^tinyprof: rank 1: .*tiny_profiler.v.*$")

    def test_a_key_is_unused_only_if_no_rank_read_it(self):
        words = ["app.n=1", "tiny_profiler.unused=error"]
        for steps, status in [(f"1:read=app.n {STOP}", 0), (STOP, UNUSED),
                              ("MPI_Finalize finalize", UNUSED)]:
            done = self.job(2, *script(f"{START} {steps}", *words))
            self.assertEqual(said(done, "finalize"), [status] * 2)

    def test_a_profile_that_cannot_be_saved_fails_on_every_rank(self):
        done = self.job(2, *script(f"{START} flush {STOP}", "tiny_profiler.profile_file=no/"))
        self.assertEqual(said(done, "flush") + said(done, "finalize"), [IO_ERROR] * 4)

    def test_ranks_that_differ_in_settings_never_hang(self):
        steps = f"{START} split barrier flush {STOP}"
        done = self.job(2, *script(steps, SAVE), ":",
                        "-n", 1, *script(steps, "tiny_profiler.enabled=0"), ":",
                        "-n", 1, *script(steps, "tiny_profiler.comm.enabled=0"))
        self.assertEqual(done.stdout.count("Only 3 of 4 ranks"), 2)
        self.assertEqual(figures(communicators(self.load("p.json"))["world"])["Barrier"], (2, 0))

    def test_switched_off_there_is_no_output_and_no_record(self):
        done = self.job(2, *script(f"{START} split barrier list 0:flush {STOP}", SAVE,
                                   "tiny_profiler.enabled=false"))
        self.assertNotIn(HEADER, done.stdout)
        self.assertEqual((said(done, "list"), warnings(done), self.files()), ([0, 0], [], []))

    def test_without_the_monitor_the_ranks_still_merge(self):
        self.job(2, *script(f"{START} barrier {STOP}", SAVE, "tiny_profiler.comm.enabled=false"))
        profile = self.load("p.json")
        self.assertEqual((profile["meta"]["ranks"], profile["timers"], profile["communicators"]),
                         (2, [], []))


class Linking(MpiCase):
    def test_a_program_that_only_links_the_library_prints_nothing(self):
        done = self.job(2, *script("MPI_Init split barrier free_half MPI_Finalize"))
        self.assertEqual((done.stdout, warnings(done)), ("", []))

    def test_the_programs_own_tp_initialize_takes_over_from_tinyprof_run(self):
        for start in [START, "initialize MPI_Init"]:
            done = self.job(2, TINYPROF, "run", SAVE, "--",
                            *script(f"{start} read=app.n barrier {STOP}", "app.n=5"))
            self.assertEqual((done.stdout.count(HEADER), warnings(done)), (1, []))
            self.assertEqual(said(done, "initialize") + said(done, "app.n"), [0, 0, 5, 5])
            self.assertEqual(timers(self.load("p.json"))["MPI_Barrier"]["calls"], 2)

    def test_an_unseen_mpi_init_still_merges_and_is_warned_of(self):
        done = self.job(2, *script(f"PMPI_Init initialize {STOP}"))
        self.assertEqual(done.stdout.count(HEADER), 1)
        self.assertIn("were not seen", done.stderr)

    def test_a_static_link_survives_each_failed_allocation_on_either_rank(self):
        static = BINARIES / "mpi_script_static"
        libraries = [word for word in pkg_config("--static", "--libs", "tinyprof-mpi")
                     if "-ltinyprof" not in word]
        run(MPICC, ROOT / "tests/e2e/programs/mpi_script.c", *pkg_config("--cflags", "tinyprof"),
            STAGE / "lib/libtinyprof-mpi.a", STAGE / "lib/libtinyprof.a", *libraries, "-o", static)
        self.write("inputs", "tiny_profiler.output_file = /dev/null\n")
        done = self.job(2, static, "inputs", "--", "MPI_Init", "starve=0", "starve=1",
                        "MPI_Finalize", timeout=600)
        self.assertGreater(min(said(done, "starve")), 20)

    def test_the_library_exports_only_mpi_and_its_own_few_names(self):
        listing = run("nm", "-D", "--defined-only", STAGE / "lib/libtinyprof-mpi.so").stdout
        names = {line.split()[-1] for line in listing.splitlines()}
        self.assertEqual({name for name in names if not name.lower().startswith("mpi_")},
                         {"tp_mpi_set_communicator", "tp_mpi_list", "tp_mpi_find", "tp_mpi_dump",
                          "tp_mpi_private_list", "tp_mpi_private_find",
                          "tp_mpi_private_set_communicator",
                          "tp_mpi_private_set_communicator_or_warn"})
