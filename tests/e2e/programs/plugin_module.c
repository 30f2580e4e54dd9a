/* A module that profiles itself as if it were alone. */
#include <tinyprof.h>

void module_run(void);

void module_run(void) {
    tp_initialize(0, NULL);
    for (int i = 0; i < 3; i++) {
        TP_SCOPE("module");
        TP_BEGIN("inner");
        tp_arena_free(tp_arena_default(), tp_arena_alloc(tp_arena_default(), 1000));
        TP_END("inner");
    }
    tp_finalize();
}
