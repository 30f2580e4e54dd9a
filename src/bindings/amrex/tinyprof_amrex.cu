// The AMReX adapter, under a name that makes CMake give it to the CUDA compiler.
#include "tinyprof_amrex.cpp"
