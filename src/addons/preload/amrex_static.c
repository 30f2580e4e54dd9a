/* An AMReX that is linked into the program calls none of ours. Its messages give it away, also in
 * a stripped program. */
#include "addons/loader/objects.h"
#include "addons/preload/amrex_serve.h"
#include "base/compiler.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OF_AMREX = 1, OF_ITS_PROFILER = 2, OF_TINYPROF = 4 };
static const char *const marks[] = {"Unused ParmParse Variables",
                                    "TinyProfiler sections must be nested", "TINYPROF_PARAMS"};
enum { CHUNK_BYTES = 65536, OVERLAP_BYTES = 64 };

/* Reads the file, because the program's own pages would count as its memory. */
static unsigned marks_in(int file, const ElfW(Phdr) * segment, char *chunk) {
    unsigned found = 0;
    for (size_t at = 0; at < segment->p_filesz; at += CHUNK_BYTES - OVERLAP_BYTES) {
        ssize_t bytes = pread(file, chunk, CHUNK_BYTES, (off_t)(segment->p_offset + at));
        for (size_t i = 0; bytes > 0 && i < TPI_COUNT(marks); i++)
            if (memmem(chunk, (size_t)bytes, marks[i], strlen(marks[i])))
                found |= 1U << i;
    }
    return found;
}

static unsigned marks_of(const tpi_object *program) {
    int file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    char *chunk = malloc(CHUNK_BYTES);
    unsigned found = 0;
    for (size_t i = 0; file >= 0 && chunk && i < program->segment_count; i++) {
        /* Code has constants in its segment only where that is the first. */
        const ElfW(Phdr) *segment = &program->segments[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags == PF_R || !segment->p_offset))
            found |= marks_in(file, segment, chunk);
    }
    free(chunk);
    if (file >= 0)
        close(file);
    return found;
}

static bool is_program(const tpi_object *object, const void *unused) {
    (void)unused;
    return object->place == 0;
}

/* AMReX calls this, and few other programs do. So most are spared the reading. */
static bool is_backtrace(const tpi_reference *reference, void *unused) {
    (void)unused;
    return strcmp(reference->name, "backtrace_symbols") == 0;
}

__attribute__((constructor)) static void look_for_static_amrex(void) {
    tpi_object program;
    if (!tpi_object_find(is_program, NULL, &program) ||
        !tpi_references_any(&program, is_backtrace, NULL))
        return;
    int error = errno;
    unsigned found = marks_of(&program);
    if (found & OF_AMREX && !(found & OF_TINYPROF) && !tpi_program_imports("tp_"))
        tpi_amrex_explain("",
                          found & OF_ITS_PROFILER
                              ? "is linked statically and needs a rebuild with tinyprof's adapter"
                              : "was built without TinyProfiler",
                          found & OF_ITS_PROFILER);
    errno = error;
}
