#include "addons/preload/preload.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const tpi_core *core;

static void ask_core(void) {
    core = tp_private_core(TPI_CORE_VERSION);
}

const tpi_core *tpi_preload_core(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, ask_core);
    return core;
}

bool tpi_preload_find(char path[PATH_MAX], const char *name) {
    Dl_info self;
    const char *slash = dladdr(&core, &self) ? strrchr(self.dli_fname, '/') : NULL;
    return slash &&
           snprintf(path, PATH_MAX, "%.*s/%s", (int)(slash - self.dli_fname), self.dli_fname,
                    name) < PATH_MAX &&
           access(path, R_OK) == 0;
}

char *tpi_preload_variable(const char *name) {
    for (char **entry = environ; *name && entry && *entry; entry++) {
        size_t same = 0;
        while (name[same] && name[same] == (*entry)[same])
            same++;
        if (!name[same] && (*entry)[same] == '=')
            return *entry + same + 1;
    }
    return NULL;
}
