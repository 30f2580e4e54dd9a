/* plugin_host [key=value ...] -- HOW LIBRARY: runs a module, or calls the plugin by its handle. */
#define _GNU_SOURCE
#include <tinyprof.h>

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#define CALL(name) ((__typeof__(&(name)))dlsym(library, #name))

static int call_by_handle(void *library) {
    tp_status joined = CALL(tp_initialize)(0, NULL);
    for (int i = 0; i < 3; i++) {
        CALL(tp_begin)("module");
        CALL(tp_begin)("inner");
        tp_arena_free(tp_arena_default(), CALL(tp_arena_alloc)(tp_arena_default(), 1000));
        CALL(tp_end)("inner");
        CALL(tp_end)("module");
    }
    double value = 0;
    CALL(tp_params_set_double)(CALL(tp_params_global)(), "half", 0.5);
    tp_params_double(tp_params_global(), "half", &value);
    return joined || CALL(tp_finalize)() || value != 0.5;
}

int main(int argc, char **argv) {
    const char *how = argv[argc - 2];
    tp_initialize(argc, argv);
    TP_BEGIN("host");
    void *library = dlopen(argv[argc - 1], RTLD_NOW | (strcmp(how, "deep") ? 0 : RTLD_DEEPBIND));
    if (!library) {
        puts(dlerror());
        return 1;
    }
    if (strcmp(how, "handle") != 0)
        ((void (*)(void))dlsym(library, "module_run"))();
    else if (call_by_handle(library))
        return 1;
    TP_BEGIN("afterwards");
    TP_END("afterwards");
    TP_END("host");
    return tp_finalize();
}
