/* OpenMP programs that the profiler must leave alone. It compiles as C and as C++. */
#include <tinyprof/amrex.h>

#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static void *work(void *unused) {
    TP_FUNCTION();
    return unused;
}

int main(int argc, char **argv) {
    pthread_t thread;
    tp_initialize(argc, argv);
    if (pthread_create(&thread, NULL, work, NULL) == 0)
        pthread_join(thread, NULL);
    TP_BEGIN("main");
    setenv("OMP_NUM_THREADS", "3", 1);
#pragma omp parallel default(none)
    {
        TP_FUNCTION();
        TP_SCOPE("scope");
        BL_PROFILE("amrex");
        BL_PROFILE_VAR("variable", variable);
        BL_PROFILE_VAR_STOP(variable);
        BL_PROFILE_REGION("region");
        TP_REGION_BEGIN("pair");
        TP_BEGIN("pair");
        TP_END("pair");
        TP_REGION_END("pair");
    }
    TP_END("main");
    printf("%d threads\n", omp_get_max_threads());
    return tp_finalize();
}
