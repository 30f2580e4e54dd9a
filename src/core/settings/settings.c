/* Every tiny_profiler.* key, and how each type is read. docs/settings.md prints this table. */
#include "core/settings/settings.h"

#include "base/signal_name.h"
#include "core/params/params.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static tp_status read_bool(tp_params *params, const tpi_setting *setting, void *field) {
    return tp_params_bool(tpi_params_dialect(params, TPI_WITH_LOGICALS), setting->key, field);
}

static tp_status read_int(tp_params *params, const tpi_setting *setting, void *field) {
    return tp_params_int(tpi_params_dialect(params, TPI_WITH_LOGICALS), setting->key, field);
}

static tp_status read_text(tp_params *params, const tpi_setting *setting, void *field) {
    return tp_params_string(params, setting->key, field);
}

static tp_status read_amount(tp_params *params, const tpi_setting *setting, void *field) {
    double value = 0;
    tp_status status = tp_params_double(params, setting->key, &value);
    if (status != TP_OK)
        return status;
    if (!isfinite(value) || value < 0)
        return tpi_params_reject(params, setting->key, "is not a finite number of 0 or more");
    *(double *)field = value;
    return TP_OK;
}

static tp_status read_fraction(tp_params *params, const tpi_setting *setting, void *field) {
    double value = 0;
    tp_status status = tp_params_double(params, setting->key, &value);
    if (status != TP_OK)
        return status;
    if (!isfinite(value) || value < 0 || value > 1)
        return tpi_params_reject(params, setting->key, "is not from 0 to 1 (2 % is 0.02)");
    *(double *)field = value;
    return TP_OK;
}

/* A choice's type lists its words, as in "a, b or c". Gives the word's place there, or -1. */
static int find_choice(const char *type, const char *word) {
    for (int place = 0; *type; type += strspn(type, ", ")) {
        size_t length = strcspn(type, ", ");
        bool joins = strncmp(type, "or ", 3) == 0 || strncmp(type, "and/or ", 7) == 0;
        if (!joins && length == strlen(word) && strncmp(type, word, length) == 0)
            return place;
        place += !joins;
        type += length;
    }
    return -1;
}

static tp_status reject_choice(tp_params *params, const tpi_setting *setting) {
    char why[128];
    return tpi_params_reject(params, setting->key,
                             tpi_format(why, sizeof why, "is not %s", setting->type));
}

static tp_status read_choice(tp_params *params, const tpi_setting *setting, void *field) {
    const char *word = NULL;
    tp_status status = tp_params_string(params, setting->key, &word);
    if (status != TP_OK)
        return status;
    int place = find_choice(setting->type, word);
    if (place < 0)
        return reject_choice(params, setting);
    *(int *)field = place;
    return TP_OK;
}

/* Any number of the choices, as bits. Commas may stand between them. */
static tp_status read_choices(tp_params *params, const tpi_setting *setting, void *field) {
    int bits = 0;
    for (size_t i = 0; i < tp_params_count(params, setting->key); i++) {
        const char *at = "";
        tp_params_string_at(params, setting->key, i, &at);
        for (size_t length; *(at += strspn(at, ", ")); at += length) {
            char word[32];
            length = strcspn(at, ", ");
            tpi_format(word, sizeof word, "%.*s", (int)length, at);
            int place = find_choice(setting->type, word);
            if (place < 0 && strcmp(word, "both") != 0)
                return reject_choice(params, setting);
            bits |= place < 0 ? 3 : 1 << place;
        }
    }
    if (!bits && strcmp(setting->default_text, "\"\"") != 0)
        return reject_choice(params, setting);
    *(int *)field = bits;
    return TP_OK;
}

static tp_status read_signal(tp_params *params, const tpi_setting *setting, void *field) {
    const char *name = NULL;
    tp_status status = tp_params_string(params, setting->key, &name);
    if (status != TP_OK)
        return status;
    int number = *name ? tpi_signal_for_status(name) : 0;
    if (number < 0)
        return tpi_params_reject(params, setting->key,
                                 "is not a signal that a run can survive (try USR1 or USR2)");
    *(int *)field = number;
    return TP_OK;
}

/* Two numbers in one value, as a shell's quotes leave them, are read as two values. */
static tp_status read_numbers(tp_params *params, const char *key, long numbers[2], size_t *count) {
    const char *text = "";
    *count = tp_params_count(params, key);
    if (*count == 1 && tp_params_string_at(params, key, 0, &text) == TP_OK) {
        char *middle = NULL, *end = NULL;
        numbers[0] = strtol(text, &middle, 10);
        numbers[1] = strtol(middle, &end, 10);
        if (*middle == ' ' && end != middle && !*end && middle[strspn(middle, " ")] > '-') {
            *count = 2;
            return TP_OK;
        }
    }
    tp_status status = TP_OK;
    for (size_t i = 0; i < TPI_MIN(*count, 2) && status == TP_OK && strcmp(text, "all") != 0; i++)
        status = tp_params_long_at(params, key, i, &numbers[i]);
    *count = strcmp(text, "all") == 0 ? 0 : *count;
    return status;
}

static tp_status read_steps(tp_params *params, const tpi_setting *setting, void *field) {
    long steps[2] = {0};
    size_t count = 0;
    tp_status status = read_numbers(params, setting->key, steps, &count);
    if (status != TP_OK || !count)
        return status;
    tpi_step_window window = {steps[0], steps[count > 1]};
    if (count > 2 || window.first < 0 || window.last < TPI_MAX(window.first, 1))
        return tpi_params_reject(
            params, setting->key,
            "is not a first and a last step, such as 10 20 (they count from 1)");
    *(tpi_step_window *)field = window;
    return TP_OK;
}

static tp_status read_trace_memory(tp_params *params, const tpi_setting *setting, void *field) {
    size_t bytes = 0;
    tp_status status = tpi_params_bytes(params, setting->key, &bytes);
    if (status != TP_OK)
        return status;
    if (bytes < TPI_TRACE_LEAST_BYTES)
        return tpi_params_reject(params, setting->key, "is less than the least, 4KiB");
    *(size_t *)field = bytes;
    return TP_OK;
}

const tpi_settings tpi_default_settings = {.enabled = true,
                                           .memprof_enabled = true,
                                           .output_file = "",
                                           .profile_file = "",
                                           .step_timer = "",
                                           .trace_file = "",
                                           .trace_memory = 64 << 20,
                                           .report = TPI_REPORT_TREE,
                                           .print_threshold = 1,
                                           .max_overhead = 1,
                                           .heap = true,
                                           .comm_enabled = true,
                                           .signals = true};

#define KEY(name) TPI_PREFIX "." name
#define FIELD(name) offsetof(tpi_settings, name)

/* Later rows win where two share a field. For an arena's option, `offset` is its tp_option. */
const tpi_setting tpi_setting_table[] = {
    {KEY("enabled"), "bool", "true",
     "false turns off timers, memory profiling, hooks and all output. Arenas still allocate",
     read_bool, FIELD(enabled)},
    {KEY("memprof_enabled"), "bool", "true", "false turns off memory profiling alone", read_bool,
     FIELD(memprof_enabled)},
    {KEY("output_file"), "file name", "\"\"",
     "Where the report goes: empty is standard output, and /dev/null is nowhere. A run's first "
     "report replaces the file, and later ones append",
     read_text, FIELD(output_file)},
    {KEY("report"), "tree and/or amrex", "tree", "The tree, AMReX's tables, or both", read_choices,
     FIELD(report)},
    {KEY("print_threshold"), "number", "1",
     "Per cent of the run below which rows of a text report merge into \"Other\"", read_amount,
     FIELD(print_threshold)},
    {KEY("max_overhead"), "number", "1",
     "Per cent of a thread's time that timers may take before the shortest are only counted, and "
     "estimated. 0 times every call, and is the default with AMReX's tables",
     read_amount, FIELD(max_overhead)},
    {KEY("v"), "integer", "0", "Short for verbose", read_int, FIELD(verbose)},
    {KEY("verbose"), "integer", "0", "1 prints each timer's entry and exit on the main thread",
     read_int, FIELD(verbose)},
    {KEY("device_synchronize_around_region"), "bool", "false",
     "Call the function given to tp_set_device_synchronize before each timer begins and ends",
     read_bool, FIELD(device_synchronize)},
    {KEY("device_synchronize_fraction"), "number", "0",
     "Do so only in this share of the steps, from 0 to 1, and scale their times to the whole run",
     read_fraction, FIELD(device_synchronize_fraction)},
    {KEY("profile_file"), "file name", "\"\"", "Save the JSON profile here", read_text,
     FIELD(profile_file)},
    {KEY("checkpoint_seconds"), "number", "0", "Also save the profile this often; 0 is never",
     read_amount, FIELD(checkpoint_seconds)},
    {KEY("file_per_node"), "bool", "false",
     "The ranks of a node save their checkpoints and endings in one file, not in one each",
     read_bool, FIELD(file_per_node)},
    {KEY("hang_seconds"), "number", "0",
     "Diagnose a run that makes no progress for this long; 0 is never", read_amount,
     FIELD(hang_seconds)},
    {KEY("hang_action"), "report or terminate", "report",
     "terminate also ends a run that hang_seconds has found hung", read_choice, FIELD(hang_action)},
    {KEY("signals"), "bool", "true",
     "Report when a signal ends the run. false installs no handler at all", read_bool,
     FIELD(signals)},
    {KEY("status_signal"), "signal", "\"\"",
     "A signal, such as USR1, that prints the open timers while the run goes on", read_signal,
     FIELD(status_signal)},
    {KEY("backend"), "caliper and/or nvtx", "\"\"", "Also send timers there", read_choices,
     FIELD(backends)},
    {KEY("tools_main_thread_only"), "bool", "false",
     "Tell the libraries in TINYPROF_TOOLS of the main thread's timers alone", read_bool,
     FIELD(tools_main_thread_only)},
    {KEY("step_timer"), "timer name", "\"\"",
     "The end of the timer with this name or path is a step, like a call of tp_step", read_text,
     FIELD(step_timer)},
    {KEY("trace_file"), "file name", "\"\"", "Write a timeline here, as Chrome trace JSON",
     read_text, FIELD(trace_file)},
    {KEY("trace_steps"), "one or two integers", "all",
     "The first and last step that the timeline records. Steps count from 1", read_steps,
     FIELD(trace_steps)},
    {KEY("trace_memory"), "bytes", "64MiB",
     "The most memory for a process's timeline, at 24 bytes an event. Later events are dropped "
     "and counted",
     read_trace_memory, FIELD(trace_memory)},
    {KEY("unused"), "warn, all, error or off", "warn",
     "Keys that nothing read: list the likely mistakes, list all, list all and fail tp_finalize, "
     "or say nothing",
     read_choice, FIELD(unused)},
    {KEY("allocator"), "jemalloc or system", "jemalloc",
     "system puts arenas on malloc, where Valgrind and AddressSanitizer see their blocks",
     read_choice, FIELD(allocator)},
    {KEY("check_frees"), "bool", "false",
     "Look every freed pointer up in a table, so that any bad free is caught without reading it",
     read_bool, FIELD(check_frees)},
    {KEY("heap"), "bool", "true",
     "With libtinyprof-heap, count the blocks of malloc, new and ALLOCATE as the arena \"heap\"",
     read_bool, FIELD(heap)},
    {KEY("comm.enabled"), "bool", "true",
     "With libtinyprof-mpi, record each communicator's calls, bytes and time", read_bool,
     FIELD(comm_enabled)},
    {KEY("sample_hz"), "number", "0",
     "With libtinyprof-sample, samples per second of a thread's CPU time. tinyprof run makes the "
     "default 100",
     read_amount, FIELD(sample_hz)},
    {KEY("arena.NAME.limit"), "bytes", "0",
     "The most live bytes, such as 512MiB, 2GB or 1e9; 0 is no limit", NULL, TP_OPTION_LIMIT},
    {KEY("arena.NAME.held_limit"), "bytes", "0",
     "The most supplied memory to hold, in use or not; 0 is no limit", NULL, TP_OPTION_HELD_LIMIT},
    {KEY("arena.NAME.init_size"), "bytes", "0", "Reserve this much when the arena is created", NULL,
     TP_OPTION_INIT_SIZE},
    {KEY("arena.NAME.release_threshold"), "bytes", "none",
     "Keep this much unused memory, and give back the rest; none holds up to 1.3 times the peak",
     NULL, TP_OPTION_RELEASE_THRESHOLD},
};

const size_t tpi_setting_count = TPI_COUNT(tpi_setting_table);
