/* The profiler's settings, and the table of their tiny_profiler.* keys. */
#ifndef TPI_SETTINGS_SETTINGS_H
#define TPI_SETTINGS_SETTINGS_H

#include "core/arena/arenas.h"
#include "core/timeline/timeline.h"
#include "tinyprof/params.h"

#define TPI_PREFIX "tiny_profiler"

enum { TPI_REPORT_TREE = 1, TPI_REPORT_AMREX = 2 };
typedef enum tpi_unused {
    TPI_UNUSED_WARN,
    TPI_UNUSED_ALL,
    TPI_UNUSED_ERROR,
    TPI_UNUSED_OFF
} tpi_unused;
enum { TPI_HANG_REPORTS, TPI_HANG_TERMINATES };
enum { TPI_ALLOCATOR_JEMALLOC, TPI_ALLOCATOR_SYSTEM };

/* Strings belong to the parameter set. */
typedef struct tpi_settings {
    bool enabled, memprof_enabled;
    const char *output_file, *profile_file;
    int report;
    double print_threshold;
    double max_overhead;
    int verbose;
    bool device_synchronize;
    double device_synchronize_fraction;
    double checkpoint_seconds;
    bool file_per_node;
    double hang_seconds;
    int hang_action;
    bool signals;
    int status_signal;
    int backends; /* a bit for each choice */
    bool tools_main_thread_only;
    const char *step_timer;
    const char *trace_file;
    tpi_step_window trace_steps;
    size_t trace_memory;
    int unused;
    int allocator;
    bool check_frees;
    bool heap;
    bool comm_enabled;
    double sample_hz;

    tpi_arena_preset *presets;
    size_t preset_count;
    size_t unknown_keys;
    bool unused_is_given, sample_hz_is_given;
    tpi_pool pool;
} tpi_settings;

typedef struct tpi_setting {
    const char *key; /* in full; NAME stands for an arena's name */
    const char *type, *default_text, *help;
    tp_status (*read)(tp_params *params, const struct tpi_setting *setting, void *field);
    size_t offset; /* in tpi_settings */
} tpi_setting;

extern const tpi_setting tpi_setting_table[];
extern const size_t tpi_setting_count;
extern const tpi_settings tpi_default_settings;

#endif
