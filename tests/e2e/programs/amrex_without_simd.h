/* Comes first in each AMReX program: conda-forge's build asks for a SIMD library that it lacks. */
#include <AMReX_Config.H>
#undef AMREX_USE_SIMD
