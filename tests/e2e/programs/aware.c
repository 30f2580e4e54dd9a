/* Prints all that a program can tell of the library before its run, and after it. */
#include <tinyprof.h>

#include <stdio.h>
#include <stdlib.h>
#if defined(WITH_MPI) || defined(MPI_LATE)
#include <mpi.h>
#endif

static void show(void) {
    printf("%d %d %zu [%s] %d\n", tp_is_initialized(), tp_private_on,
           tp_params_keys(tp_params_global(), NULL, 0), tp_last_error(), tp_flush());
}

int main(int argc, char **argv) {
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
#endif
    show();
    tp_params_load_text(tp_params_global(), "early = 1");
    tp_initialize(argc, argv);
#ifdef MPI_LATE
    MPI_Init(&argc, &argv);
#endif
    TP_BEGIN("aware");
    TP_END("aware");
    if (getenv("ABORT"))
        abort();
    tp_status status = tp_finalize();
    show();
#if defined(WITH_MPI) || defined(MPI_LATE)
    MPI_Finalize();
#endif
    return status;
}
