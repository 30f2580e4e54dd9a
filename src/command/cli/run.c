/* tinyprof run: prepares the environment that loads the add-ons, and becomes the command. */
#include "base/program.h"
#include "command/cli/cli.h"
#include "core/run/plain.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

/* As a shell gives them. */
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* Looks in the lib beside this command's bin, so that an install can be moved. */
static bool find_library(char path[PATH_MAX], const char *name) {
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        return false;
    for (int up = 0; up < 2 && strrchr(self, '/'); up++)
        *strrchr(self, '/') = '\0';
    return access(tpi_format(path, PATH_MAX, "%s/lib/%s", self, name), R_OK) == 0;
}

static bool list_has(const char *list, const char *separator, const char *item, size_t bytes) {
    for (size_t length; *list; list += length + (list[length] != '\0')) {
        length = strcspn(list, separator);
        if (length == bytes && memcmp(list, item, bytes) == 0)
            return true;
    }
    return false;
}

/* Appends those of `items` that the list lacks. */
static void list_add(tpi_text *list, const char *separator, const char *items) {
    for (size_t length; items && *items; items += length + (items[length] != '\0')) {
        length = strcspn(items, separator);
        if (length && !list_has(tpi_text_string(list), separator, items, length))
            tpi_printf(list, "%s%.*s", list->length ? separator : "", (int)length, items);
    }
}

static void set_variable(const char *name, const tpi_text *value) {
    TPI_CLI_CHECK_MEMORY(!value->failed && setenv(name, tpi_text_string(value), 1) == 0);
}

static void append_to_variable(const char *name, const char *item) {
    tpi_text list = {0};
    tpi_put(&list, getenv(name) ? getenv(name) : "");
    list_add(&list, ":", item);
    set_variable(name, &list);
}

/* Kokkos loads only the first of a list, so ours leads and hands events on to the next. It warns
 * of the older variable, and aborts if the two differ. The preload serves versions that need it. */
static void add_kokkos_tool(void) {
    char path[PATH_MAX];
    if (!find_library(path, "libtinyprof-kokkos.so"))
        return;
    tpi_text list = {0};
    tpi_put(&list, path);
    list_add(&list, ";", getenv("KOKKOS_TOOLS_LIBS"));
    list_add(&list, ";", getenv("KOKKOS_PROFILE_LIBRARY"));
    set_variable("KOKKOS_TOOLS_LIBS", &list);
    if (getenv("KOKKOS_PROFILE_LIBRARY"))
        set_variable("KOKKOS_PROFILE_LIBRARY", &list);
}

/* Before the user's own: an MPI tool among those would take calls straight to MPI, past us. */
static void add_preload(const char *name) {
    char path[PATH_MAX];
    if (!find_library(path, name))
        return;
    /* AddressSanitizer stops a program in which any library comes first. Ours pass malloc on. */
    append_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
    /* LD_PRELOAD cannot hold a blank, but the search path can. */
    char *slash = strchr(path, ' ') ? strrchr(path, '/') : NULL;
    if (slash) {
        *slash = '\0';
        append_to_variable("LD_LIBRARY_PATH", path);
    }
    tpi_text list = {0};
    tpi_put(&list, slash ? slash + 1 : path);
    list_add(&list, ":", getenv("LD_PRELOAD"));
    set_variable("LD_PRELOAD", &list);
}

/* Those that an outer `tinyprof run` has put there. */
static void drop_add_ons(void) {
    static const char add_ons[] = "libtinyprof-heap.so:libtinyprof-openmp.so:libtinyprof-sample.so";
    const char *items = getenv("LD_PRELOAD");
    if (!items || !getenv(TPI_FAMILY_VARIABLE))
        return;
    tpi_text list = {0};
    for (size_t length; *items; items += length + (items[length] != '\0')) {
        length = strcspn(items, ":");
        const char *slash = memrchr(items, '/', length), *name = slash ? slash + 1 : items;
        if (!list_has(add_ons, ":", name, (size_t)(items + length - name)))
            tpi_printf(&list, "%s%.*s", list.length ? ":" : "", (int)length, items);
    }
    set_variable("LD_PRELOAD", &list);
}

/* With no top process to read what the others leave, the variable is empty. */
static void found_family(bool has_top) {
    tpi_text value = {0};
    tpi_family family;
    tpi_family_found(&family, tpi_plain_first_stamp());
    if (has_top)
        tpi_family_put(&value, &family);
    set_variable(TPI_FAMILY_VARIABLE, &value);
}

static int become(char **words, bool is_light) {
    tpi_text line = {0};
    tpi_sight sight = tpi_program_sight(words[0], true, &line);
    if (line.length)
        tpi_warn("%s", tpi_text_string(&line));
    if (is_light)
        drop_add_ons();
    found_family(!line.length);
    TPI_CLI_CHECK_MEMORY(setenv("TINYPROF_AUTOSTART", "1", 1) == 0);
    add_kokkos_tool();
    if (sight != TPI_SIGHT_FOREIGN && !is_light) {
        add_preload("libtinyprof-heap.so");
        add_preload("libtinyprof-openmp.so");
        add_preload("libtinyprof-sample.so");
    }
    if (sight != TPI_SIGHT_FOREIGN)
        add_preload("libtinyprof-preload.so");
    execvp(words[0], words);
    int error = errno;
    tpi_cli_hold_refusals();
    bool is_here = error == ENOENT && !strchr(words[0], '/') && access(words[0], X_OK) == 0;
    tpi_warn("cannot run %s: %s%s", words[0], tpi_errno_text(error),
             is_here ? " (it is not on the PATH: put ./ before it)" : "");
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

int tpi_cli_run(int argc, char **argv) {
    static bool is_light;
    static const tpi_cli_option options[] = {
        {"light", .flag = &is_light,
         .help = "only timers and MPI: leave out the heap, sampled functions and OpenMP's teams"}};
    static const tpi_cli_command command = {
        .name = "run",
        .usage = "[--light] [key=value ...] -- COMMAND [ARGUMENTS]",
        .about = "Profiles a program without rebuilding it, also through a script or a launcher. "
                 "With MPI, Kokkos, AMReX or tinyprof in it, the report is on standard output. Any "
                 "other program gives its time, CPU time and memory on standard error.\nThe "
                 "settings are checked "
                 "first, then added to TINYPROF_PARAMS. Each "
                 "word is one value, or a list of numbers. The exit status is that of COMMAND.",
        .examples = "tinyprof run -- ./app\n"
                    "tinyprof run tiny_profiler.profile_file=run.json -- ./app inputs\n"
                    "mpirun -n 4 tinyprof run -- ./app\n",
        .options = options,
        .option_count = TPI_COUNT(options),
    };
    tpi_cli_hold_refusals();
    tpi_cli_words words = tpi_cli_parse(&command, argc, argv);
    if (words.count == words.before_dashes)
        TPI_CLI_USAGE_ERROR(&command, "name the command after --, as in: tinyprof run -- "
                                      "./app");
    tpi_cli_run_settings(&command, words.items, words.before_dashes);
    tpi_cli_release_refusals();
    return become(words.items + words.before_dashes, is_light);
}
