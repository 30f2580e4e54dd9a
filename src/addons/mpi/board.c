#include "addons/mpi/board.h"

#include "base/lock.h"
#include "base/text.h"

#include <dirent.h>
#include <limits.h>
#include <mpi.h>
#include <string.h>
#include <unistd.h>

static const char *shared_folder;
static uint64_t key;
static bool is_open;
static tpi_text posted; /* titles and notes in turn, each with its terminator */

/* A name that is not found is an error, which would end the job. MPI 3 raises it on the first of
 * these, and MPI 4 on the second. */
static MPI_Errhandler handlers[2];

static MPI_Comm raiser(size_t i) {
    return i ? MPI_COMM_SELF : MPI_COMM_WORLD;
}

void tpi_board_open(uint64_t job_key, const char *folder) {
    key = job_key;
    shared_folder = folder;
    is_open = true;
    for (size_t i = 0; i < TPI_COUNT(handlers); i++) {
        PMPI_Comm_get_errhandler(raiser(i), &handlers[i]);
        PMPI_Comm_set_errhandler(raiser(i), MPI_ERRORS_RETURN);
    }
}

static void take_down(const char *title, const char *note) {
    if (shared_folder)
        unlink(title);
    else
        PMPI_Unpublish_name(title, MPI_INFO_NULL, note);
}

void tpi_board_close(void) {
    for (size_t at = 0; at < posted.length;) {
        const char *title = posted.data + at, *note = title + strlen(title) + 1;
        take_down(title, note);
        at += strlen(title) + strlen(note) + 2;
    }
    tpi_text_release(&posted);
    for (size_t i = 0; is_open && i < TPI_COUNT(handlers); i++) {
        PMPI_Comm_set_errhandler(raiser(i), handlers[i]);
        PMPI_Errhandler_free(&handlers[i]);
    }
    is_open = false;
}

static void make_title(char title[PATH_MAX], const char *name, int number) {
    tpi_format(title, PATH_MAX, "%s%stinyprof-%016llx-%s-%d", shared_folder ? shared_folder : "",
               shared_folder ? "/." : "", (unsigned long long)key, name, number);
}

/* A symbolic link appears with its contents in one step, on NFS too. */
bool tpi_board_put(const char *name, int number, const char *note, bool stays) {
    char title[PATH_MAX];
    size_t before = posted.length;
    make_title(title, name, number);
    if (!stays)
        tpi_printf(&posted, "%s%c%s%c", title, '\0', note, '\0');
    bool is_up = !posted.failed &&
                 (shared_folder ? symlink(note, title) == 0
                                : PMPI_Publish_name(title, MPI_INFO_NULL, note) == MPI_SUCCESS);
    if (!is_up)
        tpi_text_cut(&posted, before);
    return is_up;
}

/* NFS remembers that a file was missing, until its folder is opened again. */
static bool read_link(const char *title, char note[TPI_NOTE_BYTES]) {
    DIR *folder = opendir(shared_folder);
    if (folder)
        closedir(folder);
    ssize_t length = readlink(title, note, TPI_NOTE_BYTES - 1);
    note[length > 0 ? length : 0] = '\0';
    return length > 0;
}

bool tpi_board_get(const char *name, int number, char note[TPI_NOTE_BYTES]) {
    char title[PATH_MAX], port[MPI_MAX_PORT_NAME] = "";
    make_title(title, name, number);
    if (shared_folder)
        return read_link(title, note);
    bool found = PMPI_Lookup_name(title, MPI_INFO_NULL, port) == MPI_SUCCESS && *port;
    tpi_format(note, TPI_NOTE_BYTES, "%s", found ? port : "");
    return found;
}

void tpi_board_idle(long microseconds) {
    int found;
    PMPI_Iprobe(0, 0, MPI_COMM_SELF, &found, MPI_STATUS_IGNORE);
    tpi_sleep_microseconds(microseconds);
}
