"""Make.tinyprof, in a makefile that uses the variables of AMReX's GNU make as that does."""
import re

from mpi_support import MpiCase
from support import ROOT, STAGE, Case, need

DEFS = """
TINY_PROFILE ?= FALSE
objEXETempDir = o
objStandalone = $(CEXE_sources:%.cpp=%.o)
objForExecs = $(addprefix $(objEXETempDir)/, $(objStandalone))
LIBRARIES += $(if $(filter TRUE,$(USE_MPI)),-lmpi)
libraries = $(XTRAOBJS) $(LIBRARIES)
"""
PACKAGE = "CEXE_sources += AMReX.cpp AMReX_TinyProfiler.cpp\n"
RULES = """
FINAL_VPATH_LOCATIONS = .
app: $(objForExecs) ; @echo link $(sort $^) $(libraries)
o/%.o: %.cpp ; @echo compile $< $(addprefix -I,$(INCLUDE_LOCATIONS))
"""
INCLUDE, = re.findall(r"```make\n *(.*\n)", (ROOT / "docs/from-amrex.md").read_text())


def make(case, parts, *words, **options):
    need("make")
    for name in "AMReX.cpp", "AMReX_TinyProfiler.cpp":
        case.write(name, "")
    case.write("GNUmakefile", "".join(parts))
    return case.call("make", "-s", *words, env={"MAKEFLAGS": "", "MAKELEVEL": "0"}, **options)


class Fragment(Case):
    def test_it_swaps_the_profilers_wherever_it_stands_before_the_rules(self):
        for place in range(3):
            parts = [DEFS, PACKAGE, RULES]
            parts.insert(place, INCLUDE)
            done = make(self, parts, "TINY_PROFILE=TRUE")
            self.assertIn(f"compile {STAGE}/share/tinyprof/tinyprof_amrex.cpp -I{STAGE}/include\n",
                          done.stdout)
            self.assertIn(f"link o/AMReX.o o/tinyprof_amrex.o -L{STAGE}/lib "
                          f"-Wl,-rpath,{STAGE}/lib -ltinyprof\n", done.stdout)
            self.assertEqual(done.stderr, "")

    def test_after_the_rules_it_is_an_error(self):
        self.assertIn("before AMReX's Make.rules",
                      make(self, [DEFS, PACKAGE, RULES, INCLUDE], status=2).stderr)

    def test_it_switches_tiny_profile_on_or_warns(self):
        self.assertEqual(make(self, [INCLUDE, DEFS, PACKAGE, RULES]).stderr, "")
        done = make(self, [INCLUDE, "TINY_PROFILE = FALSE", DEFS, PACKAGE, RULES])
        self.assertEqual(done.stderr.count("TINY_PROFILE is not TRUE"), 1)


class FragmentWithMpi(MpiCase):
    def test_the_monitor_comes_before_mpi(self):
        done = make(self, [INCLUDE, "USE_MPI = TRUE", DEFS, PACKAGE, RULES])
        self.assertIn(" -ltinyprof-mpi -ltinyprof -lmpi\n", done.stdout)
