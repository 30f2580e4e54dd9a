#include "addons/mpi/faults.h"

#include "addons/mpi/state.h"

#include <dlfcn.h>
#include <signal.h>
#include <string.h>

typedef void (*handler)(int);

static struct fault {
    int number;
    handler of_library, before_init;
} faults[] = {{.number = SIGABRT},
              {.number = SIGSEGV},
              {.number = SIGBUS},
              {.number = SIGFPE},
              {.number = SIGILL}};

static handler present(const struct fault *fault) {
    struct sigaction action;
    return sigaction(fault->number, NULL, &action) == 0 ? action.sa_handler : SIG_DFL;
}

/* gfortran's runtime installs its own as main starts, and these network libraries as they load. */
static bool is_of_runtime(handler function) {
#if TPI_HAVE_DL
    static const char *const names[] = {"/libgfortran", "/libucs", "/libinfinipath", "/libpsm"};
    Dl_info object;
    for (size_t i = 0; i < TPI_COUNT(names) && dladdr((void *)(uintptr_t)function, &object); i++)
        if (strstr(object.dli_fname, names[i]))
            return true;
#endif
    (void)function;
    return false;
}

/* The preload loads a monitor long after main has begun. */
void tpi_faults_at_load(void) {
#ifndef TPI_MPI_PRELOADED
    for (struct fault *f = faults; f < faults + TPI_COUNT(faults); f++)
        f->of_library = present(f);
#endif
}

/* Open MPI leaves alone a signal that has a handler, and then its backtrace would be lost. */
void tpi_faults_before_init(void) {
    for (struct fault *f = faults; f < faults + TPI_COUNT(faults); f++) {
        tpi_mpi_core->yield_signal(f->number);
        f->before_init = present(f);
    }
}

void tpi_faults_after_init(void) {
    for (struct fault *f = faults; f < faults + TPI_COUNT(faults); f++)
        if (present(f) != f->before_init || is_of_runtime(present(f)))
            f->of_library = present(f);
    tpi_faults_chain();
}

void tpi_faults_chain(void) {
    for (const struct fault *f = faults; f < faults + TPI_COUNT(faults); f++)
        tpi_mpi_core->retake_signal(f->number, present(f) == f->of_library);
}
