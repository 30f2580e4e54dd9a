"""The heap beside MPI, and beside libraries that report their own blocks."""
import unittest
from pathlib import Path

from heap_support import MIB, RUN, HeapCase, arena, callers
from mpi_support import MPICC, TOOL_CACHE, MpiCase
from support import ROOT, build, heavy

KOKKOS = Path("/usr/include/trilinos")
WARPX = TOOL_CACHE / "warpx/bin/warpx.2d"


class Ranks(MpiCase):
    def test_callers_merge_by_name_as_means_over_all_ranks(self):
        self.job(2, *RUN, build("mpi_heap.c", compiler=MPICC))
        heap = arena(self.load("p.json"))
        peak = heap["peak_bytes"]
        self.assertEqual(peak["max_rank"], 1)
        self.assertAlmostEqual(peak["max"] - peak["min"], 34 * MIB, delta=6 * MIB)
        self.assertEqual([callers(heap)[name] for name in ("make_mesh", "make_halo")],
                         [48 * MIB, MIB])


@heavy
class NothingTwice(HeapCase):
    def test_kokkos_views_are_only_in_their_space(self):
        if not (KOKKOS / "Kokkos_Core.hpp").exists():
            raise unittest.SkipTest("Kokkos (libtrilinos-kokkos-dev) was not found")
        heap = self.play(*RUN, build("kokkos_heap.cpp", "-std=c++14", "-w", f"-I{KOKKOS}",
                                     "-ltrilinos_kokkoscore", "-ldl", compiler="g++"))
        self.assert_near(arena(self.profile, "Host")["peak_bytes"], 48 * MIB)
        self.assert_near(heap["peak_bytes"], 5 * MIB, 3 * MIB)

    def test_warpx_fields_are_only_in_amrexs_arena_whether_boxes_are_large_or_small(self):
        if not WARPX.exists():
            raise unittest.SkipTest("WarpX was not found; `make setup` installs it")
        for side in 512, 64:
            heap = self.play(*RUN, WARPX, ROOT / "tests/bench/real/plasma.inputs", "max_step=1",
                             "amr.n_cell=1024 1024", f"amr.max_grid_size={side}",
                             "electrons.xmin=1", env={"OMP_NUM_THREADS": "1"})
            self.assertGreater(arena(self.profile, "Cpu Memory")["peak_bytes"]["max"], 64 * MIB)
            # AMReX keeps a pool of 8 MiB that it does not report.
            self.assert_near(heap["peak_bytes"], 16 * MIB, 8 * MIB)
