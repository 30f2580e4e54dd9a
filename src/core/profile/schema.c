#include "core/profile/schema.h"

#include "base/compiler.h"

/* Each table defines OWNER as the struct that its offsets are in. */
#define KEYED(key, member, type, flags)                                                            \
    { key, TPI_FIELD_##type, flags, offsetof(OWNER, member), 0, NULL }
#define FIELD(member, type, flags) KEYED(#member, member, type, flags)
#define META(member, type, flags) KEYED(#member, meta.member, type, flags)
#define LIST(key, member, count, items, flags)                                                     \
    { key, TPI_FIELD_LIST, flags, offsetof(OWNER, member), offsetof(OWNER, count), &(items) }
#define RECORD(fields)                                                                             \
    { fields, TPI_COUNT(fields), sizeof(OWNER) }
#define NAME FIELD(name, STRING, TPI_REQUIRED)
#define USAGE                                                                                      \
    KEYED("allocs", usage.allocs, COUNT, 0), KEYED("frees", usage.frees, COUNT, 0),                \
        KEYED("live_bytes", usage.live_bytes, SPREAD, 0),                                          \
        KEYED("peak_bytes", usage.peak_bytes, SPREAD, 0),                                          \
        KEYED("avg_bytes", usage.avg_bytes, SPREAD, 0)

#define OWNER tpi_timer
static const tpi_field timer_fields[] = {
    NAME,
    FIELD(calls, COUNT, TPI_REQUIRED),
    FIELD(threads, COUNT, 0),
    FIELD(ranks, COUNT, 0),
    FIELD(inclusive, SPREAD, TPI_REQUIRED),
    FIELD(exclusive, SPREAD, TPI_REQUIRED),
};
const tpi_record tpi_timer_record = RECORD(timer_fields);
#undef OWNER

#define OWNER tpi_flat_timer
static const tpi_field flat_fields[] = {
    NAME,
    FIELD(calls, COUNT, TPI_REQUIRED),
    FIELD(max_calls, COUNT, 0),
    FIELD(inclusive, SPREAD, TPI_REQUIRED),
    FIELD(exclusive, SPREAD, TPI_REQUIRED),
};
static const tpi_record flat_record = RECORD(flat_fields);
#undef OWNER

#define OWNER tpi_region
static const tpi_field region_fields[] = {
    NAME,
    LIST("flat", flat.rows, flat.count, flat_record, 0),
};
static const tpi_record region_record = RECORD(region_fields);
#undef OWNER

#define OWNER tpi_site
static const tpi_field site_fields[] = {
    KEYED("path", timer, PATH, TPI_REQUIRED),
    USAGE,
    FIELD(at_peak_bytes, SPREAD, 0),
};
static const tpi_record site_record = RECORD(site_fields);
#undef OWNER

#define OWNER tpi_named_usage
static const tpi_field named_usage_fields[] = {NAME, USAGE};
static const tpi_record named_usage_record = RECORD(named_usage_fields);
#undef OWNER

#define OWNER tpi_arena_figures
static const tpi_field arena_fields[] = {
    NAME,
    USAGE,
    FIELD(resident_bytes, SPREAD, 0),
    FIELD(failed, COUNT, 0),
    FIELD(bad_frees, COUNT, 0),
    FIELD(limit, COUNT, TPI_SPARSE),
    FIELD(external, BOOL, TPI_SPARSE),
    LIST("flat", flat, flat_count, named_usage_record, 0),
    LIST("sites", sites, site_count, site_record, 0),
};
static const tpi_record arena_record = RECORD(arena_fields);
#undef OWNER

#define OWNER tpi_operation
static const tpi_field operation_fields[] = {
    NAME,
    FIELD(calls, COUNT, 0),
    FIELD(bytes, COUNT, 0),
    FIELD(ranks, COUNT, 0),
    FIELD(seconds, SPREAD, 0),
};
static const tpi_record operation_record = RECORD(operation_fields);
#undef OWNER

#define OWNER tpi_recent_operation
static const tpi_field recent_fields[] = {
    NAME,
    FIELD(start, REAL, TPI_SIGNED),
    FIELD(seconds, REAL, 0),
    FIELD(bytes, COUNT, 0),
    FIELD(peer, INT, TPI_SPARSE),
    FIELD(in_progress, BOOL, 0),
};
static const tpi_record recent_record = RECORD(recent_fields);
#undef OWNER

#define OWNER tpi_communicator
static const tpi_field communicator_fields[] = {
    FIELD(id, STRING, TPI_REQUIRED),
    FIELD(parent, STRING, 0),
    FIELD(name, STRING, 0),
    FIELD(size, COUNT, 0),
    FIELD(freed, BOOL, 0),
    FIELD(made_by, STRING, 0),
    FIELD(renames, COUNT, TPI_SPARSE),
    FIELD(ranks, COUNT, 0),
    FIELD(folded, COUNT, TPI_SPARSE),
    FIELD(job_rank, INT, TPI_SPARSE),
    FIELD(rank, INT, TPI_SPARSE),
    FIELD(made_bytes, SPREAD, TPI_SIGNED),
    FIELD(freed_bytes, SPREAD, TPI_SIGNED),
    LIST("operations", operations, operation_count, operation_record, 0),
    LIST("recent", recent, recent_count, recent_record, 0),
};
const tpi_record tpi_communicator_record = RECORD(communicator_fields);
#undef OWNER

#define OWNER tpi_param
static const tpi_field param_fields[] = {FIELD(origin, STRING, 0), FIELD(used, BOOL, 0)};
const tpi_record tpi_param_record = RECORD(param_fields);
#undef OWNER

#define OWNER tpi_open_timer
static const tpi_field open_fields[] = {
    FIELD(rank, INT, TPI_SPARSE),
    FIELD(thread, INT, 0),
    FIELD(others, COUNT, TPI_SPARSE),
    KEYED("path", timer, PATH, TPI_REQUIRED),
};
static const tpi_record open_record = RECORD(open_fields);
#undef OWNER

#define OWNER tpi_host
static const tpi_field host_fields[] = {
    NAME,
    FIELD(ranks, COUNT, 0),
    FIELD(resident_bytes, COUNT, 0),
    FIELD(peak_resident_bytes, COUNT, 0),
    FIELD(limit_bytes, COUNT, TPI_SPARSE),
};
static const tpi_record host_record = RECORD(host_fields);
#undef OWNER

#define OWNER tpi_profile
static const tpi_field meta_fields[] = {
    META(ranks, COUNT, 0),
    META(job_ranks, COUNT, 0),
    META(rank, INT, TPI_SPARSE),
    META(seconds, SPREAD, TPI_REQUIRED),
    META(untimed_seconds, SPREAD, 0),
    META(complete, BOOL, 0),
    META(ended_by, STRING, 0),
    META(ended_ranks, COUNT, TPI_SPARSE),
    META(ended_rank, INT, TPI_SPARSE),
    META(from_log, BOOL, TPI_SPARSE),
    META(steps, COUNT, 0),
    META(threads, COUNT, TPI_LOOSE),
    META(cpus, COUNT, TPI_LOOSE),
    META(resident_bytes, SPREAD, 0),
    META(peak_resident_bytes, SPREAD, 0),
    META(outside_arenas_bytes, SPREAD, 0),
    META(timer_cost, REAL, 0),
    META(print_threshold, REAL, 0),
    META(start_time, COUNT, TPI_LOOSE),
    META(run_id, STRING, TPI_LOOSE),
    META(command, STRING, TPI_LOOSE),
    META(job_id, STRING, TPI_LOOSE),
    META(clock, STRING, TPI_LOOSE),
    META(library_version, STRING, TPI_LOOSE),
    LIST("hosts", hosts, host_count, host_record, TPI_LOOSE),
};
const tpi_record tpi_meta_record = RECORD(meta_fields);

static const tpi_field list_fields[] = {
    LIST("open", open, open_count, open_record, 0),
    LIST("flat", flat.rows, flat.count, flat_record, 0),
    LIST("regions", regions, region_count, region_record, 0),
    LIST("arenas", arenas, arena_count, arena_record, 0),
    LIST("communicators", communicators, communicator_count, tpi_communicator_record, 0),
};
const tpi_record tpi_lists_record = RECORD(list_fields);
