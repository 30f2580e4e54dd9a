/* Loads modules and calls their functions, as Python does. Its words come in pairs:
 *     now FILE, lazy FILE, global FILE, close FILE     FILE FUNCTION */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static int step(const char *first, const char *second) {
    int flags = !strcmp(first, "now")      ? RTLD_NOW
                : !strcmp(first, "lazy")   ? RTLD_LAZY
                : !strcmp(first, "global") ? RTLD_NOW | RTLD_GLOBAL
                                           : 0;
    if (flags)
        return !dlopen(second, flags);
    int closes = !strcmp(first, "close");
    void *module = dlopen(closes ? second : first, RTLD_LAZY | RTLD_NOLOAD);
    if (!module || dlclose(module))
        return 1;
    if (closes)
        return dlclose(module);
    int (*function)(void) = (int (*)(void))dlsym(module, second);
    return !function || function();
}

int main(int argc, char **argv) {
    for (int i = 1; i + 1 < argc; i += 2) {
        if (step(argv[i], argv[i + 1])) {
            const char *error = dlerror();
            fprintf(stderr, "%s %s failed: %s\n", argv[i], argv[i + 1], error ? error : "");
            return 1;
        }
        fflush(stdout);
    }
    return 0;
}
