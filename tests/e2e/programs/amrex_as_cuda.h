/* Comes first, and turns the headers of conda-forge's AMReX into those of a CUDA build. */
#define AMREX_GPU_MAX_THREADS 256
#include "amrex_without_simd.h"
#define AMREX_USE_CUDA
#define AMREX_USE_GPU
