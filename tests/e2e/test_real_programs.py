"""Programs that nobody here wrote, as their distributions built them. Each must give the same
result under `tinyprof run` as alone, and one report. test_amrex_prebuilt.py has WarpX."""
import os
import re
import unittest
from pathlib import Path

from mpi_support import MpiCase, communicators, figures, launcher
from sample_support import assert_heap_and_samples, seconds
from support import HEADER, PROGRAMS, TINYPROF, heavy, need, timers

PROFILED = (TINYPROF, "run", "tiny_profiler.profile_file=run.json", "--")
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "GMX_MAXBACKUP": "-1"}

MELT = """
units lj
atom_style atomic
lattice fcc 0.85
region box block 0 7 0 7 0 7
create_box 1 box
create_atoms 1 box
mass 1 1
velocity all create 2.5 4711 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1 1
fix 1 all nve
thermo_style custom step temp etotal press
thermo_modify format line "result %d %.15g %.15g %.15g"
thermo 25
run 100
"""

SILICON = """
&control
  prefix = 'si', outdir = 'out', pseudo_dir = '/usr/share/espresso/pseudo'
/
&system
  ibrav = 2, celldm(1) = 10.3, nat = 2, ntyp = 1, ecutwfc = 14
/
&electrons
/
ATOMIC_SPECIES
Si 28.09 Si.pz-vbc.UPF
ATOMIC_POSITIONS alat
Si 0 0 0
Si 0.25 0.25 0.25
K_POINTS automatic
2 2 2 0 0 0
"""

WATER = """
#include "oplsaa.ff/forcefield.itp"
#include "oplsaa.ff/spc.itp"
[ system ]
water
[ molecules ]
SOL 216
"""
WATER_RUN = """
integrator = md
nsteps = 40
coulombtype = reaction-field
rcoulomb = 0.7
rvdw = 0.7
"""


@heavy
class RealCase(MpiCase):
    def compare(self, before, words, result, report_on="stdout"):
        """Runs it alone and profiled. Gives the result and the profile."""
        options = {"env": ONE_THREAD, "input": "", "timeout": 300}
        alone = self.call(*before, *words, **options)
        expected = result(alone)
        self.assertTrue(expected, alone.stdout)
        profiled = self.call(*before, *PROFILED, *words, **options)
        self.assertEqual(result(profiled), expected)
        self.assertEqual((profiled.stdout + profiled.stderr).count(HEADER), 1)
        self.assertIn(HEADER, getattr(profiled, report_on))
        self.assertNotIn("tinyprof:", profiled.stderr)
        self.assertEqual([name for name in self.files() if name.endswith(".json")], ["run.json"])
        self.report = HEADER + getattr(profiled, report_on).split(HEADER)[1]
        profile = self.load("run.json")
        self.assertTrue(profile["meta"]["complete"])
        assert_heap_and_samples(self, profile)
        return expected, profile

    def compare_on_two_ranks(self, words, result, start=None):
        expected, profile = self.compare([*(start or launcher()), "-n", 2], words, result)
        self.assertEqual(profile["meta"]["ranks"], 2)
        return expected, profile

    def taken(self, name):
        """A file's bytes. It is removed, so that the next run must write it afresh."""
        contents = (self.folder / name).read_bytes()
        (self.folder / name).unlink()
        return contents


def lines(pattern):
    return lambda done: re.findall(f"(?m)^{pattern}.*", done.stdout)


def total(profile, *operations):
    return sum(figures(one).get(name, (0, 0))[1]
               for one in profile["communicators"] for name in operations)


class Lammps(RealCase):
    def test_a_melt(self):
        need("lmp")
        self.write("melt", MELT.replace("0 7", "0 14"))  # large enough for some dozen samples
        thermo, profile = self.compare_on_two_ranks(["lmp", "-in", "melt"], lines(r"result \d"))
        self.assertEqual(len(thermo), 5)
        self.assertIn("LAMMPS_NS::PairLJCut::compute", seconds(profile))
        self.assertGreater(total(profile, "Send"), 1e6)
        self.assertEqual(total(profile, "Irecv", "Recv"), total(profile, "Send"))
        # A busy machine adds findings.
        healthy = re.sub(r"(?m)^1\. (.+\n)+\n", "", self.report)
        self.assertLessEqual(len(healthy.splitlines()), 60, self.report)
        self.assertRegex(self.report, r"\nHeld at the peak .*\nheap .*\n(.+\n)*.*─ LAMMPS_NS::")


class QuantumEspresso(RealCase):
    def test_silicon_in_fortran(self):
        need("pw.x")
        _, profile = self.compare_on_two_ranks(["pw.x", "-in", self.write("si.in", SILICON)],
                                               lines("!? +total energy +="))
        self.assertGreater(timers(profile)["MPI_Allreduce"]["calls"], 100)


class Gromacs(RealCase):
    MDRUN = ("mdrun", "-s", "water.tpr", "-reprod", "-ntomp", "1", "-dlb", "no", "-c", "end.gro")

    def setUp(self):
        super().setUp()
        need("gmx", "gmx_mpi")
        self.call("gmx", "grompp", "-f", self.write("run.mdp", WATER_RUN), "-o", "water.tpr",
                  "-p", self.write("water.top", WATER), "-c", "/usr/share/gromacs/top/spc216.gro")

    def test_with_mpi(self):
        _, profile = self.compare_on_two_ranks(["gmx_mpi", *self.MDRUN],
                                               lambda done: self.taken("end.gro"))
        self.assertGreater(total(profile, "Sendrecv"), 1e5)

    def test_with_threads_in_place_of_mpi(self):
        _, profile = self.compare([], ["gmx", *self.MDRUN, "-ntmpi", "2"],
                                  lambda done: self.taken("end.gro"), report_on="stderr")
        self.assertEqual((profile["meta"]["ranks"], profile.get("communicators", [])), (1, []))

    def test_with_openmp(self):
        words = ["2" if word == "1" else word for word in self.MDRUN]
        _, profile = self.compare(["env", "OMP_NUM_THREADS=2", "OMP_WAIT_POLICY=passive"],
                                  ["gmx", *words, "-ntmpi", "1"],
                                  lambda done: self.taken("end.gro"), report_on="stderr")
        self.assertEqual(profile["meta"]["openmp"]["threads"], 2)


class Mpi4py(RealCase):
    def check(self, python, version, start=None):
        if not python.exists() or self.call(python, "-c", "import mpi4py", status=None).returncode:
            raise unittest.SkipTest(f"{python} with mpi4py was not found")
        (printed, _), profile = self.compare_on_two_ranks(
            [python, PROGRAMS / "mpi_ring.py"],
            lambda done: (lines("result")(done), self.taken("ring.out")), start)
        self.assertEqual(printed, [f"result {version} 2 3.0 [2.0, 1.0]"])
        world = figures(communicators(profile)["world"])
        self.assertEqual([world[name] for name in ("Send", "Irecv", "File_write_at_all")],
                         [(10, 8000), (10, 8000), (2, 1600)])

    def test_on_the_systems_mpi(self):
        self.check(Path("/usr/bin/python3"), 4)

    def test_on_an_mpi_of_its_own_with_the_same_file_name(self):
        folder = Path(os.environ["TOOL_CACHE"]) / "openmpi5/bin"
        need(str(folder / "mpirun"))
        self.check(folder / "python", 5, launcher(str(folder / "mpicc")))
