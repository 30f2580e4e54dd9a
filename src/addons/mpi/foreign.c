#include "addons/mpi/foreign.h"

#include "addons/mpi/state.h"

#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OWN_NAME "libtinyprof-mpi.so"

typedef struct libraries {
    const char *paths[2];
    size_t count;
} libraries;

static int note_if_mpi(struct dl_phdr_info *object, size_t bytes, void *user) {
    static const char *const names[] = {"/libmpi.so", "/libmpich.so", "/libmpi_ibm.so",
                                        "/libmpi_abi.so", "/libmpiseq"};
    libraries *found = user;
    (void)bytes;
    for (size_t i = 0; i < TPI_COUNT(names) && found->count < 2; i++)
        if (strstr(object->dlpi_name, names[i]))
            found->paths[found->count++] = object->dlpi_name;
    return 0;
}

static void restart_without_preload(const char *preload, char **argv) {
    char program[PATH_MAX];
    tpi_text rest = {0};
    for (size_t length; *preload; preload += length + (preload[length] != '\0')) {
        length = strcspn(preload, ": ");
        if (!memmem(preload, length, OWN_NAME, strlen(OWN_NAME)))
            tpi_printf(&rest, "%s%.*s", rest.length ? ":" : "", (int)length, preload);
    }
    if (!rest.failed && realpath("/proc/self/exe", program) &&
        setenv("LD_PRELOAD", tpi_text_string(&rest), 1) == 0)
        execv(program, argv);
    tpi_text_release(&rest);
}

bool tpi_mpi_is_foreign(char **argv) {
    const char *preload = getenv("LD_PRELOAD");
    libraries found = {0};
    if (!preload || !strstr(preload, OWN_NAME))
        return false;
    dl_iterate_phdr(note_if_mpi, &found);
    if (found.count < 2)
        return false;
    tpi_mpi_core->warn("this program uses another MPI than tinyprof was built for (%s and %s), so "
                       "%s; build tinyprof with MPICC set to the program's compiler wrapper",
                       found.paths[0], found.paths[1],
                       argv ? "it runs without the MPI monitor" : "it will probably crash");
    if (argv)
        restart_without_preload(preload, argv);
    return true;
}
