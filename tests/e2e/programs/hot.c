/* Hot timers on the real clock. The last argument picks the scene. */
#include <tinyprof.h>

#include <dirent.h>
#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CALLS = 2000000 };

static void kernel(void) {
    TP_FUNCTION();
}

static void loop(void) {
    TP_SCOPE("loop");
#ifdef _OPENMP
#pragma omp parallel for num_threads(2) schedule(static)
#endif
    for (int i = 0; i < CALLS; i++)
        kernel();
}

static void poll_and_wait(void) {
    for (int i = 1; i <= CALLS; i++) {
        TP_SCOPE("poll");
        if (i % (CALLS / 4) == 0)
            usleep(100000);
    }
}

static void print_threads(void) {
    int count = 0, ordinary = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (const struct dirent *task; tasks && (task = readdir(tasks));) {
        int id = atoi(task->d_name);
        count += id != 0;
        ordinary += id != 0 && id != getpid() && sched_getscheduler(id) == SCHED_OTHER;
    }
    printf("threads %d\n", count);
    if (sched_getscheduler(0) != SCHED_OTHER)
        printf("ordinary %d\n", ordinary);
    if (tasks)
        closedir(tasks);
}

static void run_in_child(void) {
    pid_t child = fork();
    if (child == 0) {
        loop();
        setenv("TINYPROF_PARAMS", "tiny_profiler.profile_file=child.json", 1);
        tp_initialize(0, NULL);
        loop();
        exit(tp_finalize());
    }
    waitpid(child, NULL, 0);
}

int main(int argc, char **argv) {
    const char *scene = argv[argc - 1];
    tp_initialize(argc, argv);
    print_threads();
    feclearexcept(FE_ALL_EXCEPT);
    if (strcmp(scene, "waits") == 0)
        poll_and_wait();
    else
        loop();
    printf("flags %d\n", fetestexcept(FE_ALL_EXCEPT));
    print_threads();
    fflush(stdout);
    if (strcmp(scene, "fork") == 0)
        run_in_child();
    if (strcmp(scene, "abort") == 0)
        abort();
    if (strcmp(scene, "pthread_exit") == 0)
        pthread_exit(NULL);
    return tp_finalize();
}
