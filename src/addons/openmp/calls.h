/* The calls of gcc's runtime that start a team, wait, or make a task. build.mk reads this list too.
 * Each row has a name after GOMP_, its symbol's version, and its shape in gomp.c. */
#ifndef TPI_OPENMP_CALLS_H
#define TPI_OPENMP_CALLS_H

#define TPI_GOMP_CALLS(CALL)                                                                       \
    CALL(parallel, "4.0", REGION)                                                                  \
    CALL(parallel_reductions, "5.0", REDUCTIONS)                                                   \
    CALL(parallel_sections, "4.0", SECTIONS)                                                       \
    CALL(parallel_loop_static, "4.0", LOOP)                                                        \
    CALL(parallel_loop_dynamic, "4.0", LOOP)                                                       \
    CALL(parallel_loop_guided, "4.0", LOOP)                                                        \
    CALL(parallel_loop_nonmonotonic_dynamic, "4.5", LOOP)                                          \
    CALL(parallel_loop_nonmonotonic_guided, "4.5", LOOP)                                           \
    CALL(parallel_loop_runtime, "4.0", RUNTIME_LOOP)                                               \
    CALL(parallel_loop_nonmonotonic_runtime, "5.0", RUNTIME_LOOP)                                  \
    CALL(parallel_loop_maybe_nonmonotonic_runtime, "5.0", RUNTIME_LOOP)                            \
    CALL(barrier, "1.0", BARRIER)                                                                  \
    CALL(loop_end, "1.0", BARRIER)                                                                 \
    CALL(sections_end, "1.0", BARRIER)                                                             \
    CALL(barrier_cancel, "4.0", CANCELLABLE)                                                       \
    CALL(loop_end_cancel, "4.0", CANCELLABLE)                                                      \
    CALL(sections_end_cancel, "4.0", CANCELLABLE)                                                  \
    CALL(single_copy_start, "1.0", COPY_START)                                                     \
    CALL(single_copy_end, "1.0", COPY_END)                                                         \
    CALL(workshare_task_reduction_unregister, "5.0", UNREGISTER)                                   \
    CALL(task, "2.0", TASK)                                                                        \
    CALL(taskloop, "4.5", TASKLOOP)                                                                \
    CALL(taskloop_ull, "4.5", WIDE_TASKLOOP)                                                       \
    CALL(taskwait, "2.0", TASK_WAIT)                                                               \
    CALL(taskgroup_end, "4.0", TASK_WAIT)                                                          \
    CALL(taskwait_depend, "5.0", DEPEND_WAIT)

#endif
