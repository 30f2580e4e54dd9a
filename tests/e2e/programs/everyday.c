/* Ordinary runs, and hosts in unusual states. */
#include "scenario.h"

#include <dlfcn.h>
#include <fenv.h>
#include <locale.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void work(void) {
    TP_SCOPE("solve");
    tp_arena *arena = tp_arena_default();
    tp_arena_free(arena, tp_arena_alloc(arena, 12345));
    TP_SCOPE("tiny");
}

static int work_and_end(void) {
    TP_BEGIN("main");
    spin(0.002);
    work();
    TP_END("main");
    return tp_finalize();
}

SCENARIO(plain) {
    tp_status status = start();
    printf("status %d\n", status);
    return work_and_end();
}

SCENARIO(gives_up) {
    return start() != TP_OK;
}

/* Prints the time just inside and just outside the timer, since a busy machine stretches waits. */
/* Several calls, since only the first takes the slow path. */
static void wait_in(const char *name, double seconds) {
    double inside = 0, outside = 0;
    for (int call = 0; call < 4; call++) {
        double before = now();
        TP_BEGIN(name);
        double begun = now();
        spin(seconds / 4);
        inside += now() - begun;
        TP_END(name);
        outside += now() - before;
        spin(seconds / 8);
    }
    printf("%s %.9f %.9f\n", name, inside, outside);
}

SCENARIO(known_waits) {
    start();
    wait_in("short", 0.003);
    wait_in("long", 0.1);
    return tp_finalize();
}

SCENARIO(flushes) {
    start();
    tp_set_label("commit", "old");
    tp_set_label("commit", "abc123");
    work();
    tp_flush();
    return chdir("/") || work_and_end();
}

SCENARIO(reads_a_key) {
    int value = 0;
    start();
    tp_params_int(tp_params_global(), "app.steps", &value);
    return work_and_end();
}

SCENARIO(out_of_order) {
    work();
    tp_step();
    int failures = tp_flush() || tp_finalize() || start();
    failures += start() != TP_BAD_CALL;
    failures += work_and_end() || tp_finalize();
    work();
    failures += start() != TP_OK;
    TP_SCOPE("second");
    return failures + (int)tp_finalize();
}

SCENARIO(whose_malloc) {
    Dl_info info;
    start();
    work();
    return !dladdr(dlsym(RTLD_DEFAULT, "malloc"), &info) || puts(info.dli_fname) < 0;
}

SCENARIO(forks) {
    start();
    work();
    for (int kind = 0; kind < 3; kind++) {
        if (fork() == 0) {
            work();
            if (kind == 1)
                tp_finalize();
            if (kind == 2)
                raise(SIGTERM);
            exit(0);
        }
        wait(NULL);
    }
    return access("p.json", F_OK) == 0 || work_and_end();
}

SCENARIO(folder_vanishes) {
    mkdir("out", 0700);
    start();
    work();
    tp_flush();
    return rename("out", "moved") || symlink("moved/p.json", "out") ? 99 : work_and_end();
}

SCENARIO(disk_fills) {
    start();
    tp_flush();
    return setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100}) ? 99 : work_and_end();
}

SCENARIO(pipe_closes) {
    int ends[2];
    start();
    if (pipe(ends) || dup2(ends[1], STDOUT_FILENO) < 0 || close(ends[0]))
        return 99;
    return work_and_end();
}

SCENARIO(decimal_comma) {
    double value = 0;
    if (!setlocale(LC_ALL, "") || strcmp(localeconv()->decimal_point, ",") != 0)
        return 99;
    start();
    tp_params_double(tp_params_global(), "x", &value);
    return value != 3.75 || work_and_end();
}

SCENARIO(traps) {
    double value = 0;
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW | FE_UNDERFLOW);
    int traps = fegetexcept();
    start();
    tp_flush();
    tp_params_double(tp_params_global(), "x", &value);
    tp_arena_stat(tp_arena_create("empty"), TP_STAT_AVG_BYTES);
    return work_and_end() || fegetexcept() != traps;
}

static void limit_address_space(void) {
    setrlimit(RLIMIT_AS, &(struct rlimit){2UL << 30, 2UL << 30});
}

SCENARIO(million_deep) {
    limit_address_space();
    start();
    for (int i = 0; i < 1000000; i++) {
        TP_BEGIN("level");
        tp_arena_alloc(tp_arena_default(), 1);
    }
    return tp_finalize();
}

SCENARIO(five_million_names) {
    limit_address_space();
    start();
    for (int i = 0; i < 5000000; i++) {
        char name[32];
        snprintf(name, sizeof name, "timer_%d", i);
        tp_begin(name);
        tp_end(name);
    }
    return tp_finalize();
}

SCENARIO(overflows_a_block) {
    start();
    volatile char *block = tp_arena_alloc(tp_arena_default(), 24);
    block[24] = 1;
    return tp_finalize();
}

SCENARIO(uses_a_freed_block) {
    start();
    char *block = tp_arena_alloc(tp_arena_default(), 24);
    tp_arena_free(tp_arena_default(), block);
    return *(volatile char *)block;
}
