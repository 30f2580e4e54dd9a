#include "core/profile/schema.h"

#include "base/compiler.h"

/* Each table defines OWNER as the struct that its offsets are in. */
#define AT(member) offsetof(OWNER, member)
#define KEYED(key, member, type, flags)                                                            \
    { key, TPI_FIELD_##type, flags, AT(member), 0, NULL }
#define FIELD(member, type, flags) KEYED(#member, member, type, flags)
#define LIST(key, member, count, items, flags)                                                     \
    { key, TPI_FIELD_LIST, flags, AT(member), AT(count), &(items) }
#define GROUP(key, offset, items)                                                                  \
    { key, TPI_FIELD_GROUP, 0, offset, 0, &(items) }
#define RECORD(fields, lacks, weight)                                                              \
    { fields, TPI_COUNT(fields), sizeof(OWNER), lacks, weight }
#define NAME FIELD(name, STRING, TPI_REQUIRED)

#define SECONDS_SUM(member) FIELD(member, REAL, TPI_SPARSE | TPI_SUM)

#define OWNER tpi_thread_balance
static const tpi_field balance_fields[] = {
    SECONDS_SUM(slowest_seconds),
    SECONDS_SUM(mean_seconds),
    SECONDS_SUM(lost_seconds),
    SECONDS_SUM(lead_seconds),
    FIELD(slow_thread, COUNT, TPI_SPARSE | TPI_MOST),
};
static const tpi_record balance_record = RECORD(balance_fields, 0, 0);
#undef OWNER

#define OWNER tpi_openmp
static const tpi_field openmp_fields[] = {
    FIELD(threads, COUNT, TPI_SPARSE | TPI_MOST),
    SECONDS_SUM(busy_seconds),
    SECONDS_SUM(serial_seconds),
    SECONDS_SUM(imbalance_seconds),
    SECONDS_SUM(scheduling_seconds),
    SECONDS_SUM(worst_phase_seconds),
    SECONDS_SUM(worst_phase_lost_seconds),
    GROUP(NULL, AT(balance), balance_record),
};
static const tpi_record openmp_record = RECORD(openmp_fields, 0, 0);
#undef OWNER

#define OWNER tpi_function
static const tpi_field function_fields[] = {
    NAME,
    FIELD(seconds, REAL, TPI_SPARSE | TPI_MEAN),
    FIELD(at_peak_bytes, REAL, TPI_SPARSE | TPI_MEAN),
    FIELD(source, STRING, TPI_SPARSE),
    FIELD(module, STRING, TPI_SPARSE),
    KEYED("waiting", is_waiting, BOOL, TPI_SPARSE | TPI_LEAST),
    KEYED("unnamed", is_unnamed, BOOL, TPI_SPARSE | TPI_MOST),
    FIELD(estimated, BOOL, TPI_SPARSE | TPI_MOST),
};
static const tpi_record function_record = RECORD(function_fields, 0, 0);
/* NOLINTBEGIN(bugprone-macro-parentheses): it is a name. */
#define FUNCTIONS(member)                                                                          \
    LIST(#member, member.rows, member.count, function_record, TPI_PAIRED | TPI_SPARSE)
/* NOLINTEND(bugprone-macro-parentheses) */
#undef OWNER

#define OWNER tpi_module
static const tpi_field module_fields[] = {NAME, FIELD(path, STRING, TPI_REQUIRED),
                                          FIELD(build_id, STRING, TPI_SPARSE)};
static const tpi_record module_record = RECORD(module_fields, 0, 0);
#undef OWNER

#define OWNER tpi_timer
#define METRIC(id, key, ...)                                                                       \
    KEYED(key, metrics[id], SPREAD, (int)(id) < TPI_FIRST_FURTHER ? TPI_REQUIRED : 0),
static const tpi_field metric_fields[] = {TPI_METRICS(METRIC)};
static const tpi_record times_record = {metric_fields, .field_count = TPI_FIRST_FURTHER};
static const tpi_record further_record = {metric_fields + TPI_FIRST_FURTHER,
                                          .field_count = TPI_METRIC_COUNT - (int)TPI_FIRST_FURTHER};
#define METRICS                                                                                    \
    GROUP(NULL, 0, times_record), GROUP("metrics", 0, further_record),                             \
        FIELD(measured_calls, COUNT, TPI_SPARSE | TPI_SUM)
#define BOUNDS                                                                                     \
    FIELD(error_seconds, REAL, TPI_SPARSE | TPI_MOST),                                             \
        FIELD(exclusive_error_seconds, REAL, TPI_SPARSE | TPI_MOST)

static const tpi_field timer_fields[] = {
    NAME,
    FIELD(calls, COUNT, TPI_REQUIRED | TPI_SUM),
    FIELD(threads, COUNT, TPI_SUM),
    FIELD(ranks, COUNT, TPI_SUM),
    METRICS,
    BOUNDS,
    FIELD(imbalance, REAL, TPI_SPARSE),
    FIELD(thread_imbalance, REAL, TPI_SPARSE),
    GROUP("openmp", AT(openmp), balance_record),
    FUNCTIONS(functions),
};
const tpi_record tpi_timer_record = RECORD(timer_fields, 0, AT(threads));

static const tpi_field tree_fields[] = {FIELD(parent, PATH, 0), GROUP(NULL, 0, tpi_timer_record)};
static const tpi_record tree_record = RECORD(tree_fields, 0, AT(threads));

static const tpi_field flat_fields[] = {
    NAME,
    FIELD(calls, COUNT, TPI_REQUIRED | TPI_SUM),
    FIELD(max_calls, COUNT, TPI_MOST),
    METRICS,
    BOUNDS,
    FIELD(exclusive_with_mpi, SPREAD, 0),
    KEYED("mpi", is_mpi, BOOL, TPI_SPARSE | TPI_LEAST),
};
static const tpi_record flat_record = RECORD(flat_fields, 0, 0);
#undef OWNER

#define OWNER tpi_region
static const tpi_field region_fields[] = {
    NAME,
    LIST("flat", flat.rows, flat.count, flat_record, TPI_PAIRED),
};
static const tpi_record region_record = RECORD(region_fields, 0, 0);
#undef OWNER

#define OWNER tpi_usage
static const tpi_field usage_fields[] = {
    FIELD(allocs, COUNT, TPI_SUM), FIELD(frees, COUNT, TPI_SUM), FIELD(live_bytes, SPREAD, 0),
    FIELD(peak_bytes, SPREAD, 0),  FIELD(avg_bytes, SPREAD, 0),
};
static const tpi_record usage_record = RECORD(usage_fields, AT(lacks), 0);
#define USAGE GROUP(NULL, AT(usage), usage_record)
#undef OWNER

#define OWNER tpi_site
static const tpi_field site_fields[] = {
    KEYED("path", timer, PATH, TPI_REQUIRED),
    USAGE,
    FIELD(at_peak_bytes, SPREAD, 0),
    FIELD(estimated, BOOL, TPI_SPARSE | TPI_MOST),
    FUNCTIONS(callers),
};
static const tpi_record site_record = RECORD(site_fields, 0, 0);
#undef OWNER

#define OWNER tpi_named_usage
static const tpi_field named_usage_fields[] = {NAME, USAGE};
static const tpi_record named_usage_record = RECORD(named_usage_fields, 0, 0);
#undef OWNER

#define OWNER tpi_arena_figures
static const tpi_field arena_fields[] = {
    NAME,
    USAGE,
    FIELD(resident_bytes, SPREAD, 0),
    FIELD(peak_resident_bytes, SPREAD, 0),
    FIELD(reserved_bytes, COUNT, TPI_SPARSE | TPI_MOST),
    FIELD(failed, COUNT, TPI_SUM),
    FIELD(bad_frees, COUNT, TPI_SUM),
    FIELD(limit, COUNT, TPI_SPARSE | TPI_MOST),
    FIELD(held_limit, COUNT, TPI_SPARSE | TPI_MOST),
    FIELD(over_limit, BOOL, TPI_SPARSE | TPI_MOST),
    FIELD(external, BOOL, TPI_SPARSE | TPI_MOST),
    FIELD(on_host, BOOL, TPI_SPARSE | TPI_MOST),
    FIELD(peak_time, REAL, TPI_SPARSE | TPI_CUSTOM),
    FIELD(peak_step, COUNT, TPI_SPARSE | TPI_CUSTOM),
    FIELD(on_device, BOOL, TPI_SPARSE | TPI_MOST),
    FIELD(estimated, BOOL, TPI_SPARSE | TPI_MOST),
    FIELD(estimated_peak_bytes, SPREAD, 0),
    LIST("flat", flat, flat_count, named_usage_record, TPI_PAIRED),
    LIST("sites", sites, site_count, site_record, TPI_PAIRED),
};
const tpi_record tpi_arena_record = RECORD(arena_fields, AT(lacks), 0);
#undef OWNER

#define OWNER tpi_tag
static const tpi_field tag_fields[] = {NAME, FIELD(live_bytes, SPREAD, 0),
                                       FIELD(peak_bytes, SPREAD, 0)};
static const tpi_record tag_record = RECORD(tag_fields, 0, 0);
#undef OWNER

#define OWNER tpi_operation
static const tpi_field operation_fields[] = {
    NAME,
    FIELD(calls, COUNT, TPI_SUM),
    FIELD(bytes, COUNT, TPI_SUM),
    FIELD(received_bytes, COUNT, TPI_SUM),
    FIELD(ranks, COUNT, TPI_SUM),
    FIELD(seconds, SPREAD, 0),
};
static const tpi_record operation_record = RECORD(operation_fields, AT(lacks), AT(ranks));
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
static const tpi_record recent_record = RECORD(recent_fields, AT(lacks), 0);
#undef OWNER

#define OWNER tpi_communicator
static const tpi_field communicator_fields[] = {
    FIELD(id, STRING, TPI_REQUIRED),
    FIELD(parent, STRING, 0),
    FIELD(name, STRING, TPI_CUSTOM),
    FIELD(size, COUNT, TPI_MOST),
    FIELD(freed, BOOL, TPI_LEAST),
    FIELD(made_by, STRING, 0),
    FIELD(renames, COUNT, TPI_SPARSE | TPI_MOST),
    FIELD(ranks, COUNT, TPI_SUM),
    FIELD(folded, COUNT, TPI_SPARSE | TPI_SUM),
    FIELD(job_rank, INT, TPI_SPARSE | TPI_CUSTOM),
    FIELD(rank, INT, TPI_SPARSE | TPI_CUSTOM),
    FIELD(made_bytes, SPREAD, TPI_SIGNED),
    FIELD(freed_bytes, SPREAD, TPI_SIGNED),
    LIST("operations", operations, operation_count, operation_record, TPI_PAIRED),
    LIST("recent", recent, recent_count, recent_record, TPI_CUSTOM),
};
const tpi_record tpi_communicator_record = RECORD(communicator_fields, AT(lacks), AT(ranks));
#undef OWNER

#define OWNER tpi_link
static const tpi_field link_fields[] = {
    FIELD(from, COUNT, TPI_REQUIRED),
    FIELD(to, COUNT, TPI_REQUIRED),
    FIELD(messages, COUNT, TPI_REQUIRED),
    FIELD(bytes, COUNT, TPI_REQUIRED),
};
static const tpi_record link_record = RECORD(link_fields, 0, 0);
#undef OWNER

#define OWNER tpi_size_bin
static const tpi_field size_bin_fields[] = {
    FIELD(operation, STRING, TPI_REQUIRED),
    FIELD(least_bytes, COUNT, TPI_REQUIRED),
    FIELD(count, COUNT, TPI_REQUIRED),
    FIELD(bytes, COUNT, TPI_REQUIRED),
};
static const tpi_record size_bin_record = RECORD(size_bin_fields, 0, 0);
#undef OWNER

#define OWNER tpi_traffic
static const tpi_field traffic_fields[] = {
    FIELD(block_ranks, COUNT, TPI_SPARSE | TPI_CUSTOM),
    FIELD(outside_messages, COUNT, TPI_SPARSE | TPI_CUSTOM),
    FIELD(outside_bytes, COUNT, TPI_SPARSE | TPI_CUSTOM),
    LIST("links", links, link_count, link_record, TPI_SPARSE | TPI_CUSTOM),
    LIST("sizes", sizes, size_count, size_bin_record, TPI_SPARSE | TPI_CUSTOM),
};
static const tpi_record traffic_record = RECORD(traffic_fields, 0, 0);
#undef OWNER

#define OWNER const char *
static const tpi_field word_fields[] = {{.type = TPI_FIELD_STRING}};
static const tpi_record word_record = RECORD(word_fields, 0, 0);
#undef OWNER

#define OWNER tpi_param
static const tpi_field param_fields[] = {FIELD(origin, STRING, 0), FIELD(used, BOOL, TPI_MOST)};
const tpi_record tpi_param_record = RECORD(param_fields, 0, 0);
static const tpi_field whole_param_fields[] = {
    FIELD(key, STRING, 0),
    LIST("values", values, value_count, word_record, 0),
    GROUP(NULL, 0, tpi_param_record),
};
static const tpi_record whole_param_record = RECORD(whole_param_fields, 0, 0);
#undef OWNER

#define OWNER tpi_label
static const tpi_field label_fields[] = {FIELD(key, STRING, 0), FIELD(value, STRING, 0)};
static const tpi_record label_record = RECORD(label_fields, 0, 0);
#undef OWNER

#define OWNER tpi_open_timer
static const tpi_field open_fields[] = {
    FIELD(rank, INT, TPI_SPARSE),
    FIELD(thread, INT, 0),
    FIELD(others, COUNT, TPI_SPARSE),
    KEYED("path", timer, PATH, TPI_REQUIRED),
};
static const tpi_record open_record = RECORD(open_fields, 0, 0);
#undef OWNER

#define OWNER tpi_finding
static const tpi_field finding_fields[] = {
    KEYED("path", timer, PATH, TPI_SPARSE), FIELD(kind, STRING, TPI_REQUIRED),
    FIELD(text, STRING, TPI_REQUIRED),      FIELD(rank, INT, TPI_SPARSE | TPI_LEAST),
    FIELD(step, COUNT, TPI_SPARSE),         FIELD(seconds, REAL, TPI_SPARSE),
};
static const tpi_record finding_record = RECORD(finding_fields, 0, 0);
#undef OWNER

#define OWNER tpi_pending
static const tpi_field pending_fields[] = {
    FIELD(call, STRING, TPI_REQUIRED),    FIELD(kind, STRING, TPI_SPARSE),
    FIELD(operation, STRING, TPI_SPARSE), FIELD(communicator, STRING, TPI_SPARSE),
    FIELD(peer, INT, TPI_SPARSE),         FIELD(tag, INT, TPI_SPARSE),
    FIELD(number, COUNT, TPI_SPARSE),     FIELD(polls, BOOL, TPI_SPARSE),
    FIELD(unsure, BOOL, TPI_SPARSE),
};
static const tpi_record pending_record = RECORD(pending_fields, 0, 0);
#undef OWNER

#define OWNER tpi_membership
static const tpi_field membership_fields[] = {
    FIELD(id, STRING, TPI_REQUIRED), FIELD(name, STRING, TPI_SPARSE),
    FIELD(rank, INT, TPI_REQUIRED),  FIELD(size, COUNT, TPI_REQUIRED),
    FIELD(side, COUNT, TPI_SPARSE),  FIELD(collectives, COUNT, TPI_SPARSE),
};
static const tpi_record membership_record = RECORD(membership_fields, 0, 0);
#undef OWNER

#define OWNER tpi_thread_stance
static const tpi_field thread_stance_fields[] = {FIELD(thread, INT, TPI_SPARSE),
                                                 FIELD(where, STRING, TPI_REQUIRED)};
static const tpi_record thread_stance_record = RECORD(thread_stance_fields, 0, 0);
#undef OWNER

#define OWNER tpi_stance
static const tpi_field stance_fields[] = {
    FIELD(rank, INT, TPI_REQUIRED),
    FIELD(host, STRING, TPI_SPARSE),
    FIELD(time, REAL, TPI_REQUIRED),
    FIELD(lasts_seconds, REAL, 0),
    FIELD(still_seconds, REAL, 0),
    FIELD(usual_seconds, REAL, TPI_SPARSE),
    FIELD(hang_seconds, REAL, TPI_SPARSE),
    FIELD(step, COUNT, TPI_SPARSE),
    FIELD(cpu, STRING, TPI_SPARSE),
    FIELD(ended_by, STRING, TPI_SPARSE),
    FIELD(meeting, STRING, TPI_SPARSE),
    FIELD(sees_mpi, BOOL, TPI_SPARSE),
    FIELD(is_partial, BOOL, TPI_SPARSE),
    LIST("threads", threads, thread_count, thread_stance_record, TPI_SPARSE),
    LIST("pending", pending, pending_count, pending_record, TPI_SPARSE),
    LIST("memberships", memberships, membership_count, membership_record, TPI_SPARSE),
};
const tpi_record tpi_stance_record = RECORD(stance_fields, 0, 0);
#undef OWNER

#define OWNER tpi_hang
static const tpi_field stall_fields[] = {
    FIELD(text, STRING, TPI_REQUIRED), FIELD(where, STRING, TPI_SPARSE),
    FIELD(rank, INT, TPI_SPARSE),      FIELD(step, COUNT, TPI_SPARSE),
    FIELD(seconds, REAL, TPI_MOST),    FIELD(unresolved, BOOL, TPI_SPARSE | TPI_MOST),
};
static const tpi_record stall_record = RECORD(stall_fields, 0, 0);
#undef OWNER

#define OWNER tpi_thread_efficiency
static const tpi_field thread_efficiency_fields[] = {
    FIELD(parallel, REAL, TPI_SPARSE),
    FIELD(serialization, REAL, TPI_SPARSE),
    FIELD(load_balance, REAL, TPI_SPARSE),
    FIELD(scheduling, REAL, TPI_SPARSE),
};
static const tpi_record thread_efficiency_record = RECORD(thread_efficiency_fields, 0, 0);
#undef OWNER

#define OWNER tpi_efficiency
static const tpi_field efficiency_fields[] = {
    FIELD(parallel, REAL, TPI_SPARSE),
    FIELD(load_balance, REAL, TPI_SPARSE),
    FIELD(communication, REAL, TPI_SPARSE),
    GROUP("threads", AT(threads), thread_efficiency_record),
};
static const tpi_record efficiency_record = RECORD(efficiency_fields, 0, 0);
#undef OWNER

#define OWNER tpi_slow_step
static const tpi_field slow_step_fields[] = {
    FIELD(step, COUNT, TPI_SPARSE),
    FIELD(seconds, REAL, TPI_SPARSE),
    FIELD(queued_seconds, REAL, TPI_SPARSE),
    FIELD(rank, INT, TPI_SPARSE),
    FIELD(timer, PATH, TPI_SPARSE | TPI_NUMBERED),
    FIELD(excess_seconds, REAL, TPI_SPARSE),
    FIELD(in_mpi, BOOL, TPI_SPARSE),
};
static const tpi_record slow_step_record = RECORD(slow_step_fields, 0, 0);
#undef OWNER

#define OWNER tpi_stretch
static const tpi_field stretch_fields[] = {
    FIELD(first_step, COUNT, TPI_REQUIRED), FIELD(last_step, COUNT, TPI_REQUIRED),
    FIELD(cut, STRING, TPI_SPARSE),         FIELD(seconds, SPREAD, TPI_REQUIRED),
    FIELD(queued_seconds, SPREAD, 0),       FIELD(synchronizing_seconds, SPREAD, 0),
    FIELD(resident_bytes, SPREAD, 0),       GROUP("slowest", AT(slowest), slow_step_record),
    FIELD(work_seconds, SPREAD, 0),
};
static const tpi_record stretch_record = RECORD(stretch_fields, 0, 0);
#undef OWNER

#define OWNER tpi_single_step
static const tpi_field single_step_fields[] = {
    FIELD(step, COUNT, TPI_REQUIRED),      FIELD(seconds, SPREAD, TPI_REQUIRED),
    FIELD(work_seconds, SPREAD, 0),        FIELD(host, STRING, TPI_SPARSE),
    FIELD(queued_seconds, SPREAD, 0),      FIELD(queued_on_slow_rank, REAL, TPI_SPARSE),
    FIELD(synchronized, BOOL, TPI_SPARSE), FIELD(favoured, BOOL, TPI_SPARSE),
};
static const tpi_record single_step_record = RECORD(single_step_fields, 0, 0);
#undef OWNER

/* Only the heads of a series' columns. Their figures have code of their own. */
#define OWNER tpi_track
static const tpi_field track_fields[] = {NAME, FIELD(timer, PATH, 0)};
static const tpi_record track_record = RECORD(track_fields, 0, 0);
#undef OWNER

#define OWNER tpi_single_timer
static const tpi_field single_timer_fields[] = {FIELD(timer, PATH, 0)};
static const tpi_record single_timer_record = RECORD(single_timer_fields, 0, 0);
#undef OWNER

#define OWNER tpi_cpu_set
static const tpi_field cpu_set_fields[] = {
    FIELD(host, STRING, TPI_REQUIRED),
    FIELD(cpus, STRING, TPI_REQUIRED),
    FIELD(cpu_count, COUNT, 0),
    FIELD(threads, COUNT, 0),
    FIELD(busy_threads, COUNT, 0),
    FIELD(ranks, COUNT, TPI_SPARSE),
    FIELD(rank, INT, TPI_SPARSE),
    FIELD(involuntary_switches, COUNT, 0),
    FIELD(cpu_seconds, REAL, 0),
    FIELD(most_cpu_seconds, REAL, 0),
    FIELD(queued_seconds, REAL, TPI_SPARSE),
};
static const tpi_record cpu_set_record = RECORD(cpu_set_fields, 0, 0);
#undef OWNER

#define OWNER tpi_synchronization
static const tpi_field synchronization_fields[] = {
    FIELD(has_device, BOOL, TPI_SPARSE | TPI_MOST),
    FIELD(always, BOOL, TPI_SPARSE | TPI_MOST),
    FIELD(fraction, REAL, TPI_SPARSE | TPI_MOST),
    FIELD(steps, COUNT, TPI_SPARSE | TPI_MOST),
    FIELD(step_seconds, SPREAD, 0),
    FIELD(synchronized_step_seconds, SPREAD, 0),
};
static const tpi_record synchronization_record = RECORD(synchronization_fields, 0, 0);
#undef OWNER

#define OWNER tpi_host
static const tpi_field host_fields[] = {
    NAME,
    FIELD(ranks, COUNT, TPI_SUM),
    FIELD(resident_bytes, COUNT, TPI_SUM),
    FIELD(peak_resident_bytes, COUNT, TPI_SUM),
    FIELD(limit_bytes, COUNT, TPI_SPARSE | TPI_MOST),
};
static const tpi_record host_record = RECORD(host_fields, AT(lacks), 0);
#undef OWNER

#define OWNER tpi_device_memory
static const tpi_field device_memory_fields[] = {
    FIELD(total_bytes, SPREAD, 0),
    FIELD(free_bytes, SPREAD, 0),
    FIELD(outside_arenas_bytes, SPREAD, 0),
    FIELD(ranks, COUNT, TPI_SPARSE | TPI_MOST),
};
static const tpi_record device_memory_record = RECORD(device_memory_fields, 0, 0);
#undef OWNER

#define OWNER tpi_meta
static const tpi_field run_fields[] = {
    FIELD(ranks, COUNT, TPI_SUM),
    FIELD(job_ranks, COUNT, TPI_MOST),
    FIELD(rank, INT, TPI_SPARSE | TPI_CUSTOM),
    FIELD(seconds, SPREAD, TPI_REQUIRED),
    FIELD(untimed_seconds, SPREAD, 0),
    FIELD(left_out_seconds, SPREAD, 0),
    FIELD(cpu_seconds, SPREAD, 0),
    FIELD(work_seconds, SPREAD, 0),
    FIELD(complete, BOOL, TPI_LEAST),
    FIELD(ended_by, STRING, TPI_CUSTOM),
    FIELD(ended_ranks, COUNT, TPI_SPARSE | TPI_CUSTOM),
    FIELD(ended_rank, INT, TPI_SPARSE | TPI_CUSTOM),
    FIELD(from_log, BOOL, TPI_SPARSE | TPI_MOST),
    FIELD(partial, BOOL, TPI_SPARSE | TPI_MOST),
    FIELD(note, STRING, TPI_SPARSE | TPI_LOOSE),
    FIELD(implied_seconds, REAL, TPI_SPARSE | TPI_MOST),
    FIELD(shortened, BOOL, TPI_SPARSE | TPI_MOST),
    FIELD(analysed, BOOL, TPI_SPARSE | TPI_CUSTOM),
    FIELD(plain, BOOL, TPI_SPARSE | TPI_LEAST),
    FIELD(processes, COUNT, TPI_SPARSE | TPI_SUM),
    FIELD(steps, COUNT, TPI_MOST),
    FIELD(threads, COUNT, TPI_LOOSE | TPI_SUM),
    FIELD(cpus, COUNT, TPI_LOOSE | TPI_MOST),
    FIELD(resident_bytes, SPREAD, 0),
    FIELD(peak_resident_bytes, SPREAD, 0),
    FIELD(outside_arenas_bytes, SPREAD, 0),
    FIELD(timer_cost, REAL, TPI_MOST),
    FIELD(profiler_seconds, REAL, TPI_SPARSE | TPI_MOST),
    FIELD(print_threshold, REAL, 0),
    FIELD(start_time, COUNT, TPI_LOOSE | TPI_LEAST),
    FIELD(run_id, STRING, TPI_LOOSE),
    FIELD(command, STRING, TPI_LOOSE),
    FIELD(job_id, STRING, TPI_LOOSE),
    FIELD(clock, STRING, TPI_LOOSE),
    FIELD(library_version, STRING, TPI_LOOSE),
    GROUP("openmp", AT(openmp), openmp_record),
};
static const tpi_record run_record = RECORD(run_fields, AT(lacks), 0);
#undef OWNER

#define OWNER tpi_profile
static const tpi_field meta_fields[] = {
    GROUP(NULL, AT(meta), run_record),
    LIST("hosts", hosts, host_count, host_record, TPI_LOOSE | TPI_PAIRED),
    GROUP("device_memory", AT(device_memory), device_memory_record),
};
const tpi_record tpi_meta_record = RECORD(meta_fields, 0, 0);

static const tpi_field list_fields[] = {
    LIST("open", open, open_count, open_record, TPI_CUSTOM),
    LIST("flat", flat.rows, flat.count, flat_record, TPI_PAIRED),
    LIST("regions", regions, region_count, region_record, TPI_PAIRED),
    LIST("arenas", arenas, arena_count, tpi_arena_record, TPI_PAIRED),
    LIST("multifab_tags", tags, tag_count, tag_record, TPI_PAIRED | TPI_SPARSE),
    LIST("communicators", communicators, communicator_count, tpi_communicator_record, TPI_PAIRED),
    FUNCTIONS(functions),
    LIST("modules", modules, module_count, module_record, TPI_PAIRED | TPI_SPARSE),
    GROUP("traffic", AT(traffic), traffic_record),
    GROUP("metrics", AT(main_thread), further_record),
    LIST("cpu_sets", cpu_sets.rows, cpu_sets.count, cpu_set_record, TPI_CUSTOM | TPI_SPARSE),
    LIST("findings", findings, finding_count, finding_record, TPI_PAIRED | TPI_SPARSE),
    LIST("stances", hangs.stances, hangs.stance_count, tpi_stance_record, TPI_CUSTOM | TPI_SPARSE),
    LIST("stalls", hangs.stalls, hangs.stall_count, stall_record, TPI_PAIRED | TPI_SPARSE),
    GROUP("synchronization", AT(synchronization), synchronization_record),
    GROUP("efficiency", AT(efficiency), efficiency_record),
    LIST("series", series.stretches, series.count, stretch_record, TPI_CUSTOM | TPI_SPARSE),
    LIST("single_steps", series.singles, series.single_count, single_step_record,
         TPI_CUSTOM | TPI_SPARSE),
};
const tpi_record tpi_lists_record = RECORD(list_fields, 0, 0);

/* The timers come first, since other rows refer to them. */
static const tpi_field profile_fields[] = {
    LIST("timers", timers, timer_count, tree_record, TPI_PAIRED),
    LIST("labels", labels, label_count, label_record, TPI_PAIRED),
    LIST("params", params, param_count, whole_param_record, TPI_PAIRED),
    GROUP(NULL, 0, tpi_meta_record),
    GROUP(NULL, 0, tpi_lists_record),
    LIST("timer_tracks", series.timers, series.timer_count, track_record, TPI_CUSTOM),
    LIST("arena_tracks", series.arenas, series.arena_count, track_record, TPI_CUSTOM),
    LIST("single_timers", series.single_timers, series.single_timer_count, single_timer_record,
         TPI_CUSTOM),
};
const tpi_record tpi_profile_record = RECORD(profile_fields, 0, 0);
