/* The tool for LLVM's and Intel's runtimes. */
#ifndef TPI_OPENMP_OMPT_H
#define TPI_OPENMP_OMPT_H

#include "addons/openmp/ompt_abi.h"

/* What the `own` word of our tool holds, in whichever copy of the add-on. */
#define TPI_OMPT_OURS 0x74696e7970726f66U

extern tpi_ompt_tool tpi_ompt;

#endif
