/* The C interface as it was released. It compiles only while every struct, number and prototype
 * still holds. Structs may grow at their ends. */
#include <tinyprof.h>

#include <stddef.h>

#define HOLDS(condition) _Static_assert(condition, #condition)
#define FIELD(owner, name, at, type)                                                               \
    _Static_assert(offsetof(owner, name) == (at) &&                                                \
                       __builtin_types_compatible_p(__typeof__(((owner *)0)->name), type),         \
                   #owner "." #name)

HOLDS(TP_OK == 0 && TP_NOT_FOUND == 1 && TP_BAD_VALUE == 2 && TP_BAD_SYNTAX == 3);
HOLDS(TP_IO_ERROR == 4 && TP_NO_MEMORY == 5 && TP_OVER_LIMIT == 6 && TP_BAD_CALL == 7);
HOLDS(TP_UNUSED_PARAMS == 8);
HOLDS(TP_STAT_LIVE_BYTES == 0 && TP_STAT_PEAK_BYTES == 1 && TP_STAT_RESIDENT_BYTES == 2);
HOLDS(TP_STAT_AVG_BYTES == 3 && TP_STAT_ALLOCS == 4 && TP_STAT_FREES == 5);
HOLDS(TP_STAT_FAILED == 6 && TP_STAT_BAD_FREES == 7);
HOLDS(TP_OPTION_LIMIT == 0 && TP_OPTION_INIT_SIZE == 1 && TP_OPTION_RELEASE_THRESHOLD == 2);
HOLDS(TP_OPTION_HELD_LIMIT == 3);
HOLDS(sizeof(tp_status) == 4 && sizeof(tp_stat) == 4 && sizeof(tp_option) == 4);

FIELD(tp_memory, size, 0, size_t);
FIELD(tp_memory, user, 8, void *);
FIELD(tp_memory, acquire, 16, void *(*)(void *, size_t));
FIELD(tp_memory, release, 24, void (*)(void *, void *, size_t));
FIELD(tp_memory, zero, 32, void (*)(void *, void *, size_t));
FIELD(tp_memory, copy, 40, void (*)(void *, void *, const void *, size_t));

FIELD(tp_event, name, 0, const char *);
FIELD(tp_event, time, 8, double);
FIELD(tp_event, block, 16, const void *);
FIELD(tp_event, bytes, 24, size_t);
FIELD(tp_event, step, 32, long);

typedef void (*tp_hook)(void *, const tp_event *);
FIELD(tp_hooks, size, 0, size_t);
FIELD(tp_hooks, user, 8, void *);
FIELD(tp_hooks, begin, 16, tp_hook);
FIELD(tp_hooks, end, 24, tp_hook);
FIELD(tp_hooks, alloc, 32, tp_hook);
FIELD(tp_hooks, free, 40, tp_hook);
FIELD(tp_hooks, step, 48, tp_hook);

FIELD(tp_definition, source, 0, const char *);
FIELD(tp_definition, line, 8, size_t);
FIELD(tp_definition, values, 16, const char *const *);
FIELD(tp_definition, count, 24, size_t);
FIELD(tp_definition, overridden, 32, const tp_definition *);

/* A function that is no longer declared, or has another type, fails here. */
#define FUNCTION(result, name, ...)                                                                \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), result(__VA_ARGS__)), #name)

HOLDS(__builtin_types_compatible_p(__typeof__(tp_private_on), int));
HOLDS(TP_PRIVATE_INLINE == 2 && TP_PRIVATE_ASK_FIRST == 3);
HOLDS(TP_PRIVATE_COUNTED == 1 && TP_PRIVATE_TIMED == 2 && TP_PRIVATE_REVIEW_PERIOD == 256);
FIELD(struct tp_private_node, key, 0, uint32_t);
FIELD(struct tp_private_node, state, 4, uint32_t);
FIELD(struct tp_private_node, ticks, 8, int64_t);
FIELD(struct tp_private_node, calls, 16, uint64_t);
FIELD(struct tp_private_node, parent, 24, void *);
FIELD(struct tp_private_node, children, 32, void **);
FIELD(struct tp_private_node, mask, 40, uint32_t);
FIELD(struct tp_private_node, counted_key, 48, uint32_t);
FIELD(struct tp_private_node, timed_key, 52, uint32_t);
FIELD(struct tp_private_stack, current, 0, struct tp_private_node *);
FIELD(struct tp_private_stack, ask, 8, int (*)(void));
FIELD(struct tp_private_stack, answer, 16, int);
FUNCTION(const char *, tp_last_error, void);
FUNCTION(void, tp_private_set_error, const char *);
FUNCTION(tp_arena *, tp_arena_create, const char *);
FUNCTION(tp_arena *, tp_arena_default, void);
FUNCTION(void *, tp_arena_alloc, tp_arena *, size_t);
FUNCTION(void *, tp_arena_calloc, tp_arena *, size_t, size_t);
FUNCTION(void *, tp_arena_alloc_aligned, tp_arena *, size_t, size_t);
FUNCTION(void *, tp_arena_realloc, tp_arena *, void *, size_t);
FUNCTION(void, tp_arena_free, tp_arena *, void *);
FUNCTION(void, tp_arena_reset, tp_arena *);
FUNCTION(void, tp_arena_destroy, tp_arena *);
FUNCTION(size_t, tp_arena_stat, const tp_arena *, tp_stat);
FUNCTION(tp_status, tp_arena_set, tp_arena *, tp_option, size_t);
FUNCTION(tp_arena *, tp_arena_create_over, const char *, const tp_memory *);
FUNCTION(tp_status, tp_arena_track, tp_arena *, const void *, size_t);
FUNCTION(tp_status, tp_arena_untrack, tp_arena *, const void *);
FUNCTION(tp_status, tp_hooks_add, const tp_hooks *);
FUNCTION(tp_status, tp_hooks_remove, const tp_hooks *);
FUNCTION(tp_params *, tp_params_global, void);
FUNCTION(tp_params *, tp_params_create, void);
FUNCTION(void, tp_params_destroy, tp_params *);
FUNCTION(tp_params *, tp_params_view, tp_params *, const char *);
FUNCTION(tp_status, tp_params_load_file, tp_params *, const char *);
FUNCTION(tp_status, tp_params_load_text, tp_params *, const char *);
FUNCTION(tp_status, tp_params_load_args, tp_params *, int, char **);
FUNCTION(tp_status, tp_params_define, tp_params *, const char *, long);
FUNCTION(tp_status, tp_params_set_parser_prefix, tp_params *, const char *);
FUNCTION(tp_status, tp_params_int, tp_params *, const char *, int *);
FUNCTION(tp_status, tp_params_long, tp_params *, const char *, long *);
FUNCTION(tp_status, tp_params_double, tp_params *, const char *, double *);
FUNCTION(tp_status, tp_params_bool, tp_params *, const char *, bool *);
FUNCTION(tp_status, tp_params_string, tp_params *, const char *, const char **);
FUNCTION(tp_status, tp_params_int_at, tp_params *, const char *, size_t, int *);
FUNCTION(tp_status, tp_params_long_at, tp_params *, const char *, size_t, long *);
FUNCTION(tp_status, tp_params_double_at, tp_params *, const char *, size_t, double *);
FUNCTION(tp_status, tp_params_bool_at, tp_params *, const char *, size_t, bool *);
FUNCTION(tp_status, tp_params_string_at, tp_params *, const char *, size_t, const char **);
FUNCTION(tp_status, tp_params_int_array, tp_params *, const char *, int *, size_t, size_t *);
FUNCTION(tp_status, tp_params_long_array, tp_params *, const char *, long *, size_t, size_t *);
FUNCTION(tp_status, tp_params_double_array, tp_params *, const char *, double *, size_t, size_t *);
FUNCTION(tp_status, tp_params_bool_array, tp_params *, const char *, bool *, size_t, size_t *);
FUNCTION(tp_status, tp_params_string_array, tp_params *, const char *, const char **, size_t,
         size_t *);
FUNCTION(tp_status, tp_params_int_default, tp_params *, const char *, int *);
FUNCTION(tp_status, tp_params_long_default, tp_params *, const char *, long *);
FUNCTION(tp_status, tp_params_double_default, tp_params *, const char *, double *);
FUNCTION(tp_status, tp_params_bool_default, tp_params *, const char *, bool *);
FUNCTION(tp_status, tp_params_string_default, tp_params *, const char *, const char **);
FUNCTION(tp_status, tp_params_long_expression, tp_params *, const char *, long *);
FUNCTION(tp_status, tp_params_double_expression, tp_params *, const char *, double *);
FUNCTION(tp_status, tp_params_double_table, tp_params *, const char *, double *, size_t, size_t *,
         size_t *);
FUNCTION(bool, tp_params_contains, tp_params *, const char *);
FUNCTION(size_t, tp_params_count, tp_params *, const char *);
FUNCTION(tp_status, tp_params_require, tp_params *, const char *);
FUNCTION(tp_status, tp_params_set_int, tp_params *, const char *, int);
FUNCTION(tp_status, tp_params_set_long, tp_params *, const char *, long);
FUNCTION(tp_status, tp_params_set_double, tp_params *, const char *, double);
FUNCTION(tp_status, tp_params_set_bool, tp_params *, const char *, bool);
FUNCTION(tp_status, tp_params_set_string, tp_params *, const char *, const char *);
FUNCTION(tp_status, tp_params_set_int_array, tp_params *, const char *, const int *, size_t);
FUNCTION(tp_status, tp_params_set_long_array, tp_params *, const char *, const long *, size_t);
FUNCTION(tp_status, tp_params_set_double_array, tp_params *, const char *, const double *, size_t);
FUNCTION(tp_status, tp_params_set_bool_array, tp_params *, const char *, const bool *, size_t);
FUNCTION(tp_status, tp_params_set_string_array, tp_params *, const char *, const char *const *,
         size_t);
FUNCTION(tp_status, tp_params_unset, tp_params *, const char *);
FUNCTION(const tp_definition *, tp_params_definition, tp_params *, const char *);
FUNCTION(size_t, tp_params_keys, tp_params *, const char **, size_t);
FUNCTION(size_t, tp_params_unused, tp_params *, const char **, size_t);
FUNCTION(tp_status, tp_params_excuse, tp_params *, const char *);
FUNCTION(tp_status, tp_initialize, int, char **);
FUNCTION(tp_status, tp_flush, void);
FUNCTION(tp_status, tp_finalize, void);
FUNCTION(bool, tp_is_initialized, void);
FUNCTION(tp_status, tp_flush_local, void);
FUNCTION(tp_status, tp_set_label, const char *, const char *);
FUNCTION(void, tp_set_output, void (*)(void *, const char *, size_t), void *);
FUNCTION(void, tp_emergency_report, int);
FUNCTION(void, tp_chain_signals, void);
FUNCTION(tp_status, tp_private_initialize_with, int, char **, void (*)(int, char **));
FUNCTION(const char *, tp_private_open_timer, size_t);
FUNCTION(void, tp_private_adopt_name, const char *);
FUNCTION(void, tp_begin, const char *);
FUNCTION(void, tp_end, const char *);
FUNCTION(void, tp_region_begin, const char *);
FUNCTION(void, tp_region_end, const char *);
FUNCTION(void, tp_step, void);
FUNCTION(void, tp_pause, void);
FUNCTION(void, tp_resume, void);
FUNCTION(void, tp_reset, void);
FUNCTION(tp_status, tp_timer_totals, const char *, long long *, double *);
FUNCTION(const tp_path *, tp_current_path, void);
FUNCTION(void, tp_adopt_begin, const tp_path *);
FUNCTION(void, tp_adopt_end, void);
FUNCTION(void, tp_set_device_synchronize, void (*)(void *), void *);
FUNCTION(void *, tp_private_begin, unsigned *, const char *);
FUNCTION(void, tp_private_end, unsigned *, const char *);
FUNCTION(void *, tp_private_begin_text, const char *);
FUNCTION(void, tp_private_end_scope, void *);

#ifdef WITH_MPI
#include <tinyprof/mpi.h>

HOLDS(TP_MPI_ID_BYTES == 64);
FIELD(tp_mpi_record, id, 0, char[64]);
FIELD(tp_mpi_record, parent, 64, char[64]);
FIELD(tp_mpi_record, name, 128, char[128]);
FIELD(tp_mpi_record, made_by, 256, const char *);
FIELD(tp_mpi_record, size, 264, int);
FIELD(tp_mpi_record, rank, 268, int);
FIELD(tp_mpi_record, freed, 272, bool);
FIELD(tp_mpi_record, folded, 280, long long);

FUNCTION(tp_status, tp_mpi_set_communicator, MPI_Comm);
FUNCTION(size_t, tp_mpi_list, tp_mpi_record *, size_t);
FUNCTION(tp_status, tp_mpi_find, MPI_Comm, tp_mpi_record *);
FUNCTION(tp_status, tp_mpi_dump, const char *, char **);
#endif
