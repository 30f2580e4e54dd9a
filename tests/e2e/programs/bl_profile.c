/* The BL_PROFILE family without AMReX, as C and as C++. A last word "misuse" adds mistakes. */
#include <tinyprof/amrex.h>

#include <string.h>

static void recurse(int depth) {
    BL_PROFILE("recurse")
    if (depth)
        recurse(depth - 1);
}

static void named_by_caller(const char *name) {
    BL_PROFILE_VAR(name, variable);
}

static void correct_use(void) {
    BL_PROFILE_VAR_NS("manual", manual);
    BL_PROFILE_VAR_NS("never", never);
    BL_PROFILE_VAR_STOP(never);
    for (int i = 0; i < 3; i++) {
        BL_PROFILE_VAR_START(manual);
        BL_PROFILE_VAR_STOP(manual);
    }
    named_by_caller("a");
    named_by_caller("b");
    BL_PROFILE_REGION("region");
    recurse(1);
    BL_PROFILE_SYNC();
    BL_PROFILE_SYNC_START_TIMED("outer sync");
    BL_PROFILE_SYNC_START_TIMED("inner sync");
    BL_PROFILE_SYNC_STOP();
    BL_PROFILE_SYNC_STOP();
    BL_PROFILE_SYNC_START();
    BL_PROFILE_SYNC_TIMED("sync");
    BL_PROFILE_SYNC_STOP();
    BL_PROFILE_REGION_START("ignored");
    BL_PROFILE_REGION_VAR("ignored", undeclared);
    BL_PROFILE_ADD_STEP(undeclared);
    BL_COMM_PROFILE_BARRIER("ignored", undeclared);
}

static void misuse(void) {
    BL_PROFILE_VAR("outer", outer);
    for (int i = 0; i < 2; i++)
        BL_PROFILE_VAR_START(outer);
    BL_PROFILE_VAR("inner", inner);
    BL_PROFILE_VAR_STOP(outer);
    BL_PROFILE_VAR_STOP(inner);
    BL_PROFILE("afterwards");
}

#if defined(__cplusplus) && defined(_OPENMP)
static void shared_by_a_team(void) {
    BL_PROFILE_VAR_NS(std::string("sha") + "red", shared);
#pragma omp parallel num_threads(3)
    for (int i = 0; i < 100; i++) {
        BL_PROFILE_VAR_START(shared);
        BL_PROFILE_VAR_STOP(shared);
    }
}
#endif

int main(int argc, char **argv) {
    tp_initialize(argc, argv);
    if (strcmp(argv[argc - 1], "misuse") == 0)
        misuse();
    else
        correct_use();
#if defined(__cplusplus) && defined(_OPENMP)
    shared_by_a_team();
#endif
    BL_PROFILE_TINY_FLUSH();
    return tp_finalize();
}
