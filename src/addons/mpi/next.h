/* Where a wrapper hands its call on. These sources are built twice:
 *
 * - libtinyprof-mpi, which a program links, calls MPI's profiling interface.
 * - A monitor that the preload loads (TPI_MPI_PRELOADED) calls whatever the program would have
 *   called, which may be another tool. The preload puts that in tpi_next_SYMBOL, and has a stub for
 *   just those symbols that the build finds named so. */
#ifndef TPI_MPI_NEXT_H
#define TPI_MPI_NEXT_H

#ifdef TPI_MPI_PRELOADED
#define DEFINE_NEXT(symbol)                                                                        \
    __attribute__((visibility("default"))) __typeof__(symbol) *tpi_next_##symbol;
#define NEXT(symbol, profiling) tpi_next_##symbol
#else
#define DEFINE_NEXT(symbol)
#define NEXT(symbol, profiling) profiling
#endif

#endif
