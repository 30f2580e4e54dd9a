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

/* gfortran's runtime installs its own as main starts. */
static bool is_fortran_runtime(handler function) {
#if TPI_HAVE_DL
    Dl_info object;
    return dladdr((void *)(uintptr_t)function, &object) && strstr(object.dli_fname, "/libgfortran");
#else
    (void)function;
    return false;
#endif
}

void tpi_faults_at_load(void) {
    for (struct fault *f = faults; f < faults + TPI_COUNT(faults); f++)
        f->of_library = present(f);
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
        if (present(f) != f->before_init || is_fortran_runtime(present(f)))
            f->of_library = present(f);
    tpi_faults_chain();
}

void tpi_faults_chain(void) {
    for (const struct fault *f = faults; f < faults + TPI_COUNT(faults); f++)
        tpi_mpi_core->retake_signal(f->number, present(f) == f->of_library);
}
