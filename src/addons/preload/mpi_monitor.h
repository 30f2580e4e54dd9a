/* Asks an MPI library for its ABI, and loads the monitor that was built for that. A process gets at
 * most one. A `scope` is a handle for dlsym, or RTLD_NEXT for the global one. */
#ifndef TPI_PRELOAD_MPI_MONITOR_H
#define TPI_PRELOAD_MPI_MONITOR_H

/* What should be called in place of `real`, which `scope` has under `name`: the monitor's wrapper,
 * which then calls it, or else `real` itself. */
void *tpi_monitor_wrap(void *scope, const char *name, void *real);

/* Call it when the program calls `real`. If no monitor sees that MPI, one line says why. */
void tpi_monitor_explain(void *scope, void *real);

#endif
