"""The bytes that the monitor counts: of messages, files and windows, in C and in Fortran."""
import json
import re
from collections import Counter

from mpi_support import HAS_FORTRAN, MPICC, MpiCase, figures, is_open_mpi, open_mpi_version, tool
from support import PROGRAMS, ROOT, TINYPROF, build, only_if

WAYS = ["Wait", "Test", "Waitany", "Testany", "Waitall", "Testall", "Waitsome", "Testsome"]


def moved(communicator):
    return {name: size for name, (_, size) in figures(communicator).items() if size}


def calls(communicator):
    return {name: count for name, (count, _) in figures(communicator).items()}


class Watching(MpiCase):
    def watch(self, ranks, *words, env=()):
        """The communicators by name, or by id where they have none. Windows may start UCX."""
        self.done = self.job(ranks, TINYPROF, "run", "tiny_profiler.profile_file=p.json",
                             "tiny_profiler.output_file=/dev/null", "--", *words,
                             env={"UCX_TLS": "self,sm", **dict(env)})
        self.profile = self.load("p.json")
        self.check_traffic()
        return {one["name"] or one["id"]: one for one in self.profile["communicators"]}

    def check_traffic(self):
        """The sizes hold every byte, and the links every byte of a point-to-point send. A start may
        also be a collective's."""
        traffic = self.profile.get("traffic", {})
        counted, binned, sent = Counter(), Counter(), Counter()
        for communicator in self.profile["communicators"]:
            for one in communicator["operations"]:
                counted[one["name"]] += one["bytes"]
                kind = re.search("send|start|$", one["name"].lower())[0]
                sent[kind] += one["bytes"] - one["received_bytes"]
        for one in traffic.get("sizes", []):
            binned[one["operation"]] += one["bytes"]
        self.assertEqual(+binned, +counted)
        linked = sum(one["bytes"] for one in traffic.get("links", []))
        starts_collectives = any(re.fullmatch(r"(?!.*(send|recv)).*_init", name.lower())
                                 for name in counted)
        self.assertGreaterEqual(linked, sent["send"] + (0 if starts_collectives else sent["start"]))
        self.assertLessEqual(linked, sent["send"] + sent["start"])

    def plain(self, *flags):
        """gcc takes MPICH's MPI_STATUSES_IGNORE for an empty array."""
        return build("mpi_moved.c", "-Wl,--as-needed", "-Wno-stringop-overflow", *flags,
                     compiler=MPICC)

    def play(self, scene, ranks, *flags, **options):
        return self.watch(ranks, self.plain(*flags), scene, **options)

    def layer(self, source):
        """A library that stands between the monitor and MPI."""
        self.call(MPICC, "-shared", "-fPIC", "-o", "layer.so",
                  self.write("layer.c", "#include <mpi.h>\n" + source))
        return self.folder / "layer.so"

    def totals(self, *files):
        """The bytes in each communicator's own row of the report."""
        text = self.call(TINYPROF, "report", "--threshold", "0", *files).stdout
        rows = re.findall(r"^(\S.*?) \(\d+ ranks?.*\) +\d+ +(\d+) B\b", text, re.M)
        return {name: int(size) for name, size in rows}


class Messages(Watching):
    def test_each_kind_of_receive_counts_what_arrived_however_it_is_completed(self):
        found = self.play("receives", 1)
        for way in WAYS:
            with self.subTest(way):
                self.assertEqual(moved(found[way]), {"Start": 2, "Irecv": 4, "Imrecv": 8,
                                                     "Startall": 16, "Send": 22, "Isend": 8})
        self.assertEqual(self.totals("p.json"), {way: 30 for way in WAYS})
        latest = {one["name"]: one["bytes"] for one in found["Waitall"]["recent"]}
        self.assertEqual([latest["MPI_Irecv"], latest["MPI_Startall"]], [2, 8])

    def test_receives_that_end_in_other_ways(self):
        found = self.play("unusual", 1)
        self.assertEqual(
            {name: moved(found[name])
             for name in ("cancelled", "asked", "freed", "nobody", "outlived")},
            {"cancelled": {"Send": 7, "Irecv": 7}, "asked": {"Send": 11, "Irecv": 11},
             "freed": {"Send": 12}, "nobody": {}, "outlived": {"Startall": 22}})

    def test_a_truncated_receive_fails_as_it_does_alone_and_its_fellows_count(self):
        alone = self.job(2, self.plain(), "truncated").stdout
        found = self.play("truncated", 2)
        self.assertIn("raised", alone)
        watched = self.done.stdout
        if open_mpi_version() >= 5:  # alone, it overlooks this error if it came before the wait
            self.assertEqual(len(re.findall(r"raised.*Waitall without", watched)), 2)
            alone, watched = (re.sub(r".*Waitall without.*", "", text) for text in (alone, watched))
        self.assertEqual(watched, alone)
        # On MPICH 5, these two may also count the part that fitted of a persistent receive.
        loose = ["Waitsome", "Testsome"] if re.search(r"raised.*Wait with.* gave 0", alone) else []
        for way in WAYS:
            self.assertEqual(moved(found[way])["Irecv"], 6)
            self.assertIn(moved(found[way])["Startall"], [6, 14] if way in loose else [6])

    def test_no_request_is_lost_among_100000_and_finished_ones_take_no_memory(self):
        found = self.play("many", 1)
        self.assertEqual(moved(found["many"]),
                         {"Startall": 300000, "Irecv": 300000, "Send": 300000})
        self.assertEqual(calls(found["many"])["Waitall"], 500)
        self.assertLess(int(re.search(r"grew by (\d+)", self.done.stdout)[1]), 4096)

    def test_threads_that_pass_handles_round_keep_their_own_bytes(self):
        found = self.play("threads", 1)
        for size in range(1, 5):
            self.assertEqual(figures(found[str(size)]), {
                "Irecv": (20000, 20000 * size), "Isend": (20000, 20000 * size),
                "Waitall": (20000, 0)})

    def test_a_handle_that_comes_again_before_its_wait_returns_has_two_owners(self):
        found = self.play("reused", 1, self.layer("""
            void (*after_wait)(void);
            int MPI_Wait(MPI_Request *request, MPI_Status *status) {
                int result = PMPI_Wait(request, status);
                if (after_wait)
                    after_wait();
                return result;
            }"""))
        self.assertEqual(self.done.stdout, "the same handle\n")
        self.assertEqual([moved(found[name])["Irecv"] for name in ("earlier", "later")], [10, 20])

    def test_neighbours_that_are_not_there_get_nothing(self):
        found = self.play("neighbors", 2)
        for name, senders, block in [("strip", 2, 5), ("its copy", 2, 5), ("graph", 2, 3),
                                     ("one way", 1, 3)]:
            with self.subTest(name):
                self.assertEqual(moved(found[name]), {
                    "Neighbor_allgather": senders * 7, "Neighbor_allgatherv": senders * 3,
                    "Neighbor_alltoall": senders * 7, "Neighbor_alltoallv": senders * block,
                    "Ineighbor_alltoallw": senders * block})
        self.assertEqual(moved(found["alone"]), {})

    def test_pcontrol_pauses_the_counts_and_timers_but_no_handle_is_forgotten(self):
        found = self.play("paused", 1)
        self.assertEqual(figures(found["before"]), {"Irecv": (1, 2), "Send": (1, 2)})
        self.assertEqual(figures(found["during"]),
                         {"Wait": (1, 0), "Startall": (1, 16), "Waitall": (1, 0)})
        self.assertEqual(found["during"]["id"], "world.2")
        self.assertNotIn("MPI_Barrier", json.dumps(self.profile))

    def test_mpi_4s_calls_count_where_the_library_has_them(self):
        found = self.play("newer", 2)
        if open_mpi_version() in (3, 4):
            self.assertNotIn("newer", found)
            return
        self.assertEqual(moved(found["newer"]), {
            "Start": 36, "Isendrecv": 20 if is_open_mpi() else 210, "Isendrecv_replace": 28,
            "Startall": 40})
        self.assertEqual(self.totals("p.json")["newer"], 36 + 10 + 14 + 20)


class Totals(Watching):
    def saved(self, name, rank, operations):
        profile = json.loads((ROOT / "tests/release/profiles/format-1"
                              / f"mpi-killed.{rank}.json").read_text())
        profile["communicators"] = [{"id": "world", "name": "all", "size": 2, "operations": [
            {"name": "MPI_" + name, "calls": 1, **fields} for name, fields in operations.items()]}]
        return self.write(name, json.dumps(profile))

    def test_a_message_counts_once_in_merged_files_and_on_the_page(self):
        files = [self.saved(f"{rank}.json", rank, {
            "Sendrecv": {"bytes": 100, "received_bytes": received},
            "Get": {"bytes": 7, "received_bytes": 0}}) for rank, received in [(0, 100), (1, 0)]]
        self.assertEqual(self.totals(*files), {"all": 114})
        self.assertEqual(self.totals(files[1]), {"all": 107})
        page = self.call(TINYPROF, "report", "--format", "html", *files).stdout
        self.assertRegex(page, r'"name":"all"[^}]*"bytes":114\b')

    def test_a_profile_that_does_not_say_what_was_received_is_read_by_its_names(self):
        for operations, total in [
                ({"Send": 10, "Irecv": 900, "Recv": 5, "Mrecv": 3, "Imrecv": 50, "Bcast": 4}, 14),
                ({"Sendrecv": 40, "Isendrecv_replace": 8}, 24),
                ({"Send_init": 0, "Recv_init": 0, "Startall": 60}, 30),
                ({"Send": 9, "Recv_init": 0, "Start": 60}, 9),
                ({"Bcast_init": 0, "Start": 60}, 60)]:
            old = self.saved("old.json", 0, {name: {"bytes": size}
                                             for name, size in operations.items()})
            self.assertEqual(self.totals(old), {"all": total})


class FilesAndWindows(Watching):
    def check_blocking_files(self, *flags, **options):
        found = self.play("blocking_files", 2, *flags, **options)
        sizes = {"": 2, "_at": 4, "_all": 6, "_at_all": 8, "_shared": 10, "_ordered": 12,
                 "_all_begin": 14, "_at_all_begin": 16, "_ordered_begin": 18}
        expected = {"Comm_free": (2, 0)}
        for how, size in sizes.items():
            expected |= {f"File_write{how}": (2, 2 * size), f"File_read{how}": (2, 2 * size + 2)}
        expected["File_read_at"] = (4, 10 + 60)  # and one at the end of the file
        for name in ["open", "close", "preallocate", "set_size", "set_view", "seek_shared", "sync",
                     *[f"{verb}_{how}_end" for verb in ("read", "write")
                       for how in ("all", "at_all", "ordered")]]:
            expected[f"File_{name}"] = (2, 0)
        self.assertEqual(figures(found["blocking"]), expected)
        self.assertEqual(calls(found["MPI_COMM_WORLD"]), {"Comm_dup": 4})
        self.assertEqual(moved(found["left"]), {"File_write": 6})
        self.assertEqual(set(found), {"MPI_COMM_WORLD", "MPI_COMM_SELF", "blocking", "left",
                                      "(no communicator)"})
        self.assertEqual(calls(found["(no communicator)"]), {"File_delete": 1})
        self.assertEqual(self.totals("p.json")["blocking"], sum(moved(found["blocking"]).values()))
        self.assertIn("MPI_File_write_at_all", [one["name"] for one in self.profile["timers"]])

    def test_file_calls_go_to_the_communicator_that_opened_the_file(self):
        self.check_blocking_files()

    def test_what_romio_calls_inside_a_file_call_is_not_the_programs(self):
        """It makes no such call on a local disk, so a layer makes one."""
        self.check_blocking_files(self.layer("""
            int MPI_File_sync(MPI_File file) {
                MPI_Barrier(MPI_COMM_WORLD);
                return PMPI_File_sync(file);
            }"""), env={"OMPI_MCA_io": "^ompio"})

    def test_non_blocking_file_calls_and_their_waits(self):
        found = self.play("nonblocking_files", 2)
        expected = {"File_write_at_all": 4000}
        for how, size in {"": 2, "_at": 4, "_all": 6, "_at_all": 8, "_shared": 10}.items():
            expected |= {f"File_iwrite{how}": 2 * size, f"File_iread{how}": 2 * size + 2}
        self.assertEqual(moved(found["nonblocking"]), expected)
        self.assertEqual(calls(found["nonblocking"])["Wait"], 20)
        self.assertEqual(set(found), {"MPI_COMM_WORLD", "MPI_COMM_SELF", "nonblocking"})

    def test_one_sided_calls_go_to_the_communicator_of_their_window(self):
        found = self.play("windows", 2)
        self.assertEqual(figures(found["passive"]), {
            "Put": (4, 8), "Get": (4, 16), "Accumulate": (4, 24), "Get_accumulate": (4, 32),
            "Fetch_and_op": (8, 24), "Compare_and_swap": (4, 24), "Rput": (4, 40), "Rget": (4, 48),
            "Raccumulate": (4, 56), "Rget_accumulate": (4, 8), "Wait": (16, 0), "Comm_free": (2, 0),
            "Win_flush_all": (4, 0),
            **{f"Win_{name}": (2, 0) for name in ["allocate", "lock_all", "unlock_all", "lock",
                                                  "unlock", "flush", "flush_local",
                                                  "flush_local_all", "sync", "free"]}})
        active = calls(found["active"])
        self.assertGreater(active.pop("Win_test"), 0)
        self.assertEqual(active, {"Win_allocate_shared": 2, "Win_fence": 4, "Put": 2, "Win_post": 2,
                                  "Win_start": 2, "Win_complete": 2, "Win_wait": 1, "Win_free": 2})
        self.assertEqual(calls(found["others"]), {"Win_create": 2, "Win_create_dynamic": 2,
                                                  "Win_attach": 2, "Win_detach": 2, "Win_free": 4})


class Fortran(Watching):
    @only_if(HAS_FORTRAN)
    def test_each_binding_counts_as_c_does(self):
        for binding in [1, 2, 3]:
            with self.subTest(binding):
                self.call(tool("mpifort"), f"-DBINDING={binding}", "-fallow-argument-mismatch",
                          PROGRAMS / "mpi_moved.F90", "-o", "moved")
                found = self.watch(2, self.folder / "moved")
                self.assertEqual(calls(found["MPI_COMM_WORLD"]), {"Comm_dup": 20})
                self.assertEqual({way: moved(found[way]) for way in "12345678"},
                                 {way: {"Send": 112, "Irecv": 80, "Start": 32}
                                  for way in "12345678"})
                self.assertEqual(figures(found["file"]), {
                    "File_write_at_all": (2, 64), "File_read": (2, 128), "File_iread_at": (2, 24),
                    "File_read_at_all_begin": (2, 16),
                    **{name: (2, 0) for name in ["File_open", "File_set_view", "File_sync", "Wait",
                                                 "File_read_at_all_end", "File_close", "Barrier"]}})
                self.assertEqual(figures(found["window"]), {
                    "Win_allocate": (2, 0), "Win_fence": (4, 0), "Put": (2, 24),
                    "Fetch_and_op": (2, 8), "Win_free": (2, 0)})
