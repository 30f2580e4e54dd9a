/* Another tool for LLVM's runtime, which says that it was started. */
#include <omp-tools.h>
#include <stdio.h>

static int initialize(ompt_function_lookup_t lookup, int device, ompt_data_t *own) {
    (void)lookup, (void)device, (void)own;
    puts("the other tool runs");
    return 1;
}

static void finalize(ompt_data_t *own) {
    (void)own;
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
    static ompt_start_tool_result_t tool = {initialize, finalize, {0}};
    (void)version, (void)runtime;
    return &tool;
}
