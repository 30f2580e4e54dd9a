"""tp_pause, tp_resume and tp_reset in a job, and Fortran's tp_mpi_set_communicator."""
from mpi_support import HAS_FORTRAN, MPICC, MpiCase, figures, program, tool
from support import HEADER, PROGRAMS, STAGE, TINYPROF, build, only_if, pkg_config, timers

SAVE = "tiny_profiler.profile_file=p.json"


class Pause(MpiCase):
    def barriers(self):
        """By the timers and by the communicators."""
        profile = self.load("p.json")
        return (sum(row["calls"] for path, row in timers(profile).items()
                    if path.endswith("MPI_Barrier")),
                sum(figures(one).get("Barrier", [0])[0] for one in profile["communicators"]))

    def check(self, words, cases):
        for letters, count in cases.items():
            with self.subTest(letters):
                self.job(2, *words, letters, env={"TINYPROF_PARAMS": SAVE})
                self.assertEqual(self.barriers(), (2 * count, 2 * count))

    def test_the_monitor_follows_the_profile_and_keeps_pcontrols_wish(self):
        self.check([program("mpi_pause.c")],
                   {"Ii1p2r4": 5, "Ii1z2": 2, "ipI1r2": 2, "Iipfi1": 1,
                    "IiOpr1N2": 2, "IipN1r2": 2})

    def test_so_does_the_monitor_of_tinyprof_run(self):
        self.check([TINYPROF, "run", "--", build("mpi_pause.c", compiler=MPICC)],
                   {"I1z2p4r": 2, "ipI1r2": 2})

    @only_if(HAS_FORTRAN)
    def test_fortran_picks_its_ranks_and_leaves_parts_out(self):
        self.call(tool("mpifort"), STAGE / "share/tinyprof/tinyprof.f90", PROGRAMS / "mpi_part.F90",
                  *pkg_config("--libs", "tinyprof-mpi"), "-o", "part")
        done = self.job(4, "./part", SAVE)
        self.assertEqual(done.stdout.count(HEADER), 1)
        self.assertEqual(done.stderr.count("call tp_mpi_set_communicator between MPI_Init"), 4)
        profile = self.load("p.json")
        self.assertEqual((profile["meta"]["ranks"], profile["meta"]["steps"]), (2, 2))
        self.assertEqual(list(timers(profile)), ["solve", "solve/MPI_Barrier"])
        self.assertEqual(self.barriers(), (4, 4))
