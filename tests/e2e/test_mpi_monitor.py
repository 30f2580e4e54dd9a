"""The communicator monitor, in C, in Fortran, and in programs that were not rebuilt."""
import collections
import json
import re
import shutil
from pathlib import Path

from mpi_support import (HAS_FORTRAN, MPICC, MpiCase, communicators, figures, is_open_mpi, program,
                         tool)
from support import HEADER, PROGRAMS, TINYPROF, heavy, only_if, pkg_config

SAVE = ["tiny_profiler.profile_file=p.json"]


class Monitor(MpiCase):
    def play(self, scene, ranks):
        """The communicators by name, or by id where they have none."""
        self.done = self.job(ranks, program("mpi_calls.c"), *SAVE,
                             "tiny_profiler.output_file=/dev/null", "--", scene, timeout=300)
        self.profile = self.load("p.json")
        return {one["name"] or one["id"]: one for one in self.profile["communicators"]}

    def test_point_to_point_calls_and_their_waits_go_to_their_communicators(self):
        found = self.play("pairs", 2)
        self.assertEqual(figures(found["a"]), {
            "Send": (3, 12), "Ssend": (1, 20), "Recv": (1, 12), "Mprobe": (1, 0), "Mrecv": (1, 20),
            "Sendrecv": (2, 32), "Irecv": (2, 8), "Isend": (2, 8), "Wait": (4, 0)})
        self.assertEqual(figures(found["b"]),
                         {"Irecv": (2, 16), "Isend": (2, 16), "Wait": (2, 0), "Waitall": (2, 0)})
        self.assertEqual(figures(found["c"]), {"Recv_init": (2, 0), "Send_init": (2, 0),
                                               "Startall": (6, 192), "Waitall": (6, 0)})
        self.assertEqual(figures(found["(no communicator)"]), {"Wait": (2, 0)})

    def test_an_operation_has_its_timers_time_and_its_recent_calls_add_up_to_it(self):
        comm = self.play("copies", 1)["second"]
        for operation in comm["operations"]:
            recent = [one for one in comm["recent"] if one["name"] == operation["name"]]
            self.assertEqual((len(recent), sum(one["bytes"] for one in recent),
                              {one["peer"] for one in recent}),
                             (5, operation["bytes"], {0}))
            self.assertAlmostEqual(sum(one["seconds"] for one in recent)
                                   / operation["seconds"]["max"], 1)
        if self.profile["meta"]["clock"] == "clock_gettime":
            return  # then the timer reads the clock apart
        sends, = [one for one in comm["operations"] if one["name"] == "MPI_Send"]
        self.assertAlmostEqual(sends["seconds"]["max"] / float(self.done.stdout), 1, delta=.05)

    def test_the_stated_cost_has_the_wrappers_besides_their_timers(self):
        self.play("pairs", 2)
        meta = self.profile["meta"]
        calls = sum(row["max_calls"] for row in self.profile["flat"])
        self.assertGreater(meta["profiler_seconds"], 1.5 * calls * meta["timer_cost"])

    def test_a_wait_for_a_copied_request_does_not_go_to_its_variables_last_owner(self):
        found = self.play("copies", 1)
        self.assertEqual([figures(found[name]).get("Wait") for name in ("first", "second")],
                         [(1, 0), (5, 0)])

    def test_started_requests_give_their_bytes_to_their_own_communicators(self):
        found = self.play("started", 1)
        self.assertEqual([figures(found[name])["Startall"] for name in ("first", "second")],
                         [(1, 4), (0, 6)])

    def test_a_second_run_keeps_a_pause_and_a_files_communicator_but_no_earlier_bytes(self):
        self.play("second_run", 1)
        found = {one["name"]: figures(one) for one in self.load("second.json")["communicators"]}
        self.assertEqual([found["kept"], found["gone"]], [{"Wait": (1, 0)}, {"File_close": (1, 0)}])

    def test_a_collective_counts_each_ranks_own_share(self):
        found = self.play("collectives", 2)
        self.assertEqual(figures(found["MPI_COMM_WORLD"]), {
            "Bcast": (2, 48), "Allreduce": (2, 40), "Reduce": (2, 16), "Gather": (2, 16),
            "Scatterv": (2, 16), "Allgatherv": (2, 16), "Alltoall": (2, 24), "Alltoallv": (2, 32),
            "Alltoallw": (2, 32), "Reduce_scatter": (2, 16), "Iallreduce": (2, 56), "Wait": (2, 0),
            "Cart_create": (2, 0), **({"Comm_dup": (2, 0)} if "MPI 4" in found else {})})
        self.assertEqual(figures(found["world.1"]), {"Neighbor_alltoallv": (2, 32)})
        if "MPI 4" in found:
            self.assertEqual(figures(found["MPI 4"]), {"Alltoallv": (2, 32), "Bcast_init": (2, 0),
                                                       "Start": (2, 24), "Wait": (2, 0)})

    def test_each_communicator_is_one_record_with_its_origin(self):
        found = self.play("family", 4)
        self.assertEqual(len(found), len(self.profile["communicators"]))
        self.assertEqual(
            {name: (one["made_by"], one["size"], one["ranks"], one["freed"])
             for name, one in found.items()},
            {"MPI_COMM_WORLD": ("MPI_Init", 4, 4, False),
             "MPI_COMM_SELF": ("MPI_Init", 1, 4, False),
             "even": ("MPI_Comm_split", 2, 2, False), 'odd "ones"': ("MPI_Comm_split", 2, 2, False),
             "bridge": ("MPI_Intercomm_create", 2, 4, False),
             "merged": ("MPI_Intercomm_merge", 4, 4, False),
             "world.2": ("MPI_Comm_idup", 4, 4, True),
             "three": ("MPI_Comm_create_group", 3, 3, False),
             "world.3@3": ("MPI_Comm_split", 1, 1, False),
             "world.4": ("MPI_Comm_dup", 4, 4, False), "made unseen": ("", 4, 4, False)})
        self.assertEqual((found["even"]["parent"], found["merged"]["parent"]),
                         ("world", found["bridge"]["id"]))
        self.assertEqual(figures(found["bridge"])["Bcast"], (4, 12))
        self.assertEqual(figures(found["world.2"]), {"Barrier": (4, 0), "Comm_free": (4, 0)})
        self.assertEqual(figures(found["world.4"]), {"Barrier": (8, 0)})
        self.assertGreater(found["MPI_COMM_WORLD"]["made_bytes"]["min"], 0)

    def test_a_bad_argument_raises_the_programs_error_and_no_other(self):
        found = self.play("errors", 1)
        self.assertEqual(self.done.stdout, "6 errors\n")
        self.assertEqual(figures(found["MPI_COMM_WORLD"]), {"Send": (2, 0), "Isend": (1, 0)})

    def test_of_100000_freed_communicators_the_older_are_added_up(self):
        found = self.play("churn", 1)
        older = found["(freed earlier)"]
        self.assertEqual((len(found), older["folded"]), (3 + 256, 100000 - 256))
        self.assertEqual(figures(older)["Barrier"], (100000 - 256, 0))
        self.assertEqual(figures(found["self.100000"]), {"Barrier": (1, 0), "Comm_free": (1, 0)})
        self.assertLess(int(re.search(r"grew by (\d+)", self.done.stdout)[1]), 8192)

    def test_threads_lose_no_count_while_another_dumps(self):
        found = self.play("threads", 2)
        for name in ["self.1", "self.2", "self.3"]:
            self.assertEqual(figures(found[name]), {"Irecv": (2000, 8000), "Send": (2000, 8000),
                                                    "Wait": (2000, 0), "Comm_dup": (200, 0)})
        self.assertEqual(figures(found["MPI_COMM_WORLD"]), {"Send": (6002, 8), "Recv": (2, 8)})
        self.assertEqual(sum(figures(one).get("Comm_free", [0])[0] for one in found.values()), 600)

    def test_one_rank_alone_can_list_and_dump_live_and_freed_communicators(self):
        self.play("inspect", 2)
        seen = json.loads(self.done.stdout)
        self.assertEqual(seen["listed"], [
            "world||MPI_COMM_WORLD|MPI_Init|2|1|0", "self||MPI_COMM_SELF|MPI_Init|1|0|0",
            "world.1|world|gone|MPI_Comm_dup|2|1|1", "world.2|world|kept|MPI_Comm_dup|2|1|0"])
        self.assertEqual([one["name"] for one in seen["one"]["recent"]],
                         ["MPI_Barrier", "MPI_Iprobe", "MPI_Comm_free"])
        self.assertEqual(figures(seen["one"])["Iprobe"], (100, 0))
        self.assertEqual([one["id"] for one in seen["all"]],
                         ["world", "self", "world.1", "world.2"])

    def test_records_are_filled_to_the_size_that_the_programs_header_gives(self):
        self.play("sizes", 1)

    def test_a_program_of_the_first_release_gets_records_of_that_size(self):
        self.assertEqual(self.job(1, program("mpi_released.c")).stdout,
                         "2 world self 0\n0 world 0\n")


class Unmodified(MpiCase):
    def fortran(self, binding, *flags):
        self.call(tool("mpifort"), f"-DBINDING={binding}", "-fallow-argument-mismatch",
                  PROGRAMS / "mpi_plain.F90", *flags, "-o", "plain")
        return self.folder / "plain"

    def check_fortran_counts(self):
        copy = communicators(self.load("p.json"))["world.1"]
        self.assertEqual((copy["name"], copy["freed"]), ("from Fortran", True))
        self.assertEqual(figures(copy), {
            "Allreduce": (2, 32), "Allgather": (2, 24), "Send": (1, 8), "Recv": (1, 8),
            "Irecv": (2, 8), "Isend": (2, 8), "Waitall": (2, 0), "Barrier": (2, 0),
            "Comm_free": (2, 0)})

    @only_if(HAS_FORTRAN)
    def test_each_fortran_binding_is_counted_once(self):
        for binding in [1, 2, 3]:
            with self.subTest(binding):
                done = self.job(2, TINYPROF, "run", *SAVE, "--", self.fortran(binding))
                self.assertEqual(done.stdout.count(HEADER), 1)
                self.assertNotIn("tinyprof:", done.stderr)
                self.check_fortran_counts()

    @only_if(HAS_FORTRAN)
    def test_linking_is_enough_for_a_program_that_names_none_of_our_functions(self):
        plain = self.fortran(2, "-Wl,--as-needed", *pkg_config("--libs", "tinyprof-mpi"))
        self.job(2, plain, env={"TINYPROF_AUTOSTART": "1", "TINYPROF_PARAMS": SAVE[0]})
        self.check_fortran_counts()

    @only_if(HAS_FORTRAN)
    def test_mpi_abort_from_fortran_leaves_a_profile(self):
        self.job(1, TINYPROF, "run", *SAVE, "--", self.fortran(3), "abort", status=7)
        self.assertEqual(self.load("p.json")["meta"]["ended_by"], "abort")

    @only_if(HAS_FORTRAN)
    def test_a_crash_in_fortran_leaves_a_profile_and_its_runtimes_backtrace(self):
        done = self.job(1, TINYPROF, "run", *SAVE, "--", self.fortran(2), "a", "b", status=None)
        self.assertEqual(self.load("p.json")["meta"]["ended_by"], "SIGSEGV")
        self.assertIn("Program received signal SIGSEGV", done.stderr)

    def test_a_program_under_address_sanitizer_accepts_the_preload(self):
        self.call("gcc", "-fsanitize=address", self.write("a.c", "int main(void) { return 5; }"))
        self.call(TINYPROF, "run", "--", "./a.out", status=5,
                  env={"ASAN_OPTIONS": "detect_leaks=0"})

    @heavy
    @only_if("mpich" not in MPICC and "openmpi5" not in MPICC)  # it is built for Debian's Open MPI
    def test_hpcc_verifies_and_its_counts_are_right(self):
        example = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")
        if not (is_open_mpi() and shutil.which("hpcc")):
            self.skipTest("hpcc for this MPI was not found")
        if not example.exists():
            self.skipTest("hpcc's example input was not found")
        lines = example.read_text().splitlines()
        lines[5], lines[7], lines[10] = "200 Ns", "20 NBs", "1 Ps"
        self.write("hpccinf.txt", "\n".join(lines) + "\n")
        done = self.job(2, TINYPROF, "run", *SAVE, "--", "hpcc", timeout=600)
        self.assertEqual(done.stdout.count(HEADER), 1)
        self.assertIn("Success=1", self.read("hpccoutf.txt"))
        calls = collections.Counter()
        for one in self.load("p.json")["communicators"]:
            calls.update({name: count for name, (count, _) in figures(one).items()})
        # RandomAccess repeats a Barrier and an Alltoall for as long as its time allows.
        calls["Barrier"] -= calls["Alltoall"]
        expected = {"Comm_split": 36, "Comm_free": 36, "Bcast": 706, "Barrier": 280}
        self.assertEqual({name: calls[name] for name in expected}, expected)
