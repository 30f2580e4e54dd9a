#include "base/text.h"
#include "command/amrex_log/lines.h"
#include "command/amrex_log/log.h"
#include "support/test.h"

#include <limits.h>

#define HEADER "TinyProfiler total time across processes [min...avg...max]: "
#define RULE "------------------------------------------------\n"
#define TABLE(kind, rows)                                                                          \
    RULE "Name NCalls " kind " Min " kind " Avg " kind " Max Max %\n" RULE rows RULE
#define REPORT(total, rows)                                                                        \
    HEADER total " ... " total " ... " total "\n" TABLE("Excl.", rows) TABLE("Incl.", rows)

static tpi_profile profile;

static const char *sample(void) {
    static char text[8192];
    char path[PATH_MAX];
    tpi_format(path, sizeof path, "%s/tests/fuzz/seeds/log/two-ranks.log", test_root());
    return tpi_format(text, sizeof text, "%s", read_file(path));
}

static tp_status read_bytes(const char *text, size_t bytes) {
    tpi_profile_release(&profile);
    FILE *file = fmemopen((void *)text, bytes, "r");
    tp_status status = tpi_log_read(file, "job.log", &profile);
    fclose(file);
    return status;
}

static void read_text(const char *text) {
    ck_assert_msg(read_bytes(text, strlen(text)) == TP_OK, "%s", tp_last_error());
}

static const tpi_timer *row_named(const char *name) {
    size_t row = 0;
    while (row < profile.flat.count && strcmp(profile.flat.rows[row].name, name) != 0)
        row++;
    ck_assert_msg(row < profile.flat.count, "no row %s", name);
    return &profile.flat.rows[row];
}

static void assert_is_the_sample(void) {
    ck_assert(profile.meta.from_log && profile.meta.complete);
    ck_assert(profile.meta.ranks == 2 && profile.meta.seconds.avg == 9.75);
    ck_assert(profile.flat.count == 4 && profile.timer_count == 4);
    const tpi_timer *solve = &profile.flat.rows[2];
    ck_assert_str_eq(solve->name, "solve<a, b> 2");
    ck_assert(solve->calls == 60 && solve->exclusive.min == 6 && solve->inclusive.max == 8.25);
    ck_assert(profile.region_count == 1 && profile.regions[0].flat.count == 2);
    ck_assert_str_eq(profile.regions[0].name, "step");
    ck_assert(profile.arena_count == 1 && profile.arenas[0].flat_count == 2);
    ck_assert_str_eq(profile.arenas[0].name, "Cpu Memory");
    const tpi_usage *usage = &profile.arenas[0].flat[0].usage;
    ck_assert(usage->allocs == 4 && usage->frees == 2 && usage->live_bytes.max == 512);
    ck_assert(usage->avg_bytes.min == 1000 << 10 && usage->peak_bytes.max == 12 << 20);
}

static const struct {
    const char *before, *after; /* each line; `before` may hold its number */
} wrappings[] = {
    {"", "\n"},
    {"", "\r\n"},
    {"", "\r"},
    {"    ", "  \n"},
    {"  0: ", "\n"},
    {"[0] ", "\n"},
    {"> > ", "\n"},
    {"job.out-%d-", "\n"},
    {"`", "`\n"},
    {"\u00a0\u200b", "\u202f\u00a0\n\n"},
    {"\033[1;32m", " \033[0m\033[K\r\n"},
    {"[1,0]<stdout>:", "\n"},
    {"2025-03-01T10:00:%d.5Z ", "\n"},
    {"[%3d s] ", "\n"},
    {"0: ", "\n1: rank 1 says 1 2 3\n1: --------------------\n"},
    {"", "\nsrun: a warning\n"},
};

TEST_REPEATED(prefixes_line_ends_and_other_output_change_nothing, TPI_COUNT(wrappings)) {
    tpi_text log = {0};
    int number = 0;
    for (const char *line = sample(); *line; line += strcspn(line, "\n") + 1) {
        tpi_printf(&log, wrappings[_i].before, number += 3);
        tpi_printf(&log, "%.*s%s", (int)strcspn(line, "\n"), line, wrappings[_i].after);
    }
    read_text(tpi_text_string(&log));
    assert_is_the_sample();
    tpi_text_release(&log);
}

TEST(a_report_is_found_across_every_edge_of_the_buffer_and_after_a_huge_line) {
    const char *text = sample();
    for (size_t shift = 0; shift < 600; shift += 23) {
        tpi_text log = {0};
        tpi_put_repeated(&log, shift % 2 ? 'x' : '\0', 2 * TPI_LINE_BYTES - shift);
        tpi_printf(&log, "\n%s", text);
        ck_assert_int_eq(read_bytes(log.data, log.length), TP_OK);
        assert_is_the_sample();
        tpi_text_release(&log);
    }
}

TEST(a_tag_of_open_mpi_inside_a_row_is_dropped) {
    read_text(
        "[1,0]<stdout>:" HEADER "1 ... 1 ... 1\n"
        "[1,0]<stdout>:Name NCalls Excl. Min\n[1,0]<stdout>:so[1,0]<stdout>:lve 1 1 1 1 9%\n"
        "[1,0]<stdout>:Name NCalls Incl. Min\n[1,0]<stdout>:solve 1 1 1 1[1,0]<stdout>:2 9%\n");
    ck_assert_str_eq(profile.flat.rows[0].name, "solve");
    ck_assert(profile.flat.rows[0].inclusive.max == 12);
}

TEST(a_timer_named_like_a_heading_is_a_row) {
    read_text(REPORT("3", "Name NCalls Excl. 5 1 1 1 33%\nName Nalloc 2 1 1 1 33%\n"));
    ck_assert(profile.meta.complete && profile.flat.count == 2);
    ck_assert_str_eq(profile.flat.rows[0].name, "Name NCalls Excl.");
}

TEST(the_last_report_counts_with_the_ranks_of_its_own_run) {
    tpi_text log = {0};
    tpi_printf(&log, "%s%s+ grep 'TinyProfiler total time across processes' out\n", sample(),
               REPORT("3", "later 5 1 1 1 33%\n"));
    read_text(tpi_text_string(&log));
    ck_assert(profile.meta.complete && profile.meta.ranks == 1 && profile.meta.seconds.max == 3);
    ck_assert(profile.flat.count == 1 && profile.flat.rows[0].calls == 5);
    ck_assert(profile.arena_count == 0 && profile.region_count == 0);
    tpi_text_release(&log);
}

TEST(a_cut_last_report_gives_way_to_the_one_before_with_a_warning) {
    capture_stderr();
    read_text(REPORT("3", "a 5 1 1 1 33%\n") HEADER
              "4 ... 4 ... 4\n" TABLE("Excl.", "a 6 2 2 2 50%\n"));
    ck_assert(!profile.meta.complete && profile.meta.seconds.max == 3);
    assert_contains(captured_stderr(),
                    "job.log:12: the last report is cut short; using the one at line 1");
}

TEST(a_log_cut_at_any_byte_is_refused_or_marked_and_never_misread) {
    const char *text = sample();
    size_t accepted = 0;
    capture_stderr();
    for (size_t bytes = 0; bytes + 1 < strlen(text); bytes++) {
        if (read_bytes(text, bytes) != TP_OK) {
            ck_assert_msg(!accepted, "refused at byte %zu", bytes);
            continue;
        }
        accepted++;
        bool has_all =
            profile.flat.count == 4 && profile.flat.rows[3].inclusive.max == 0.03 &&
            (!profile.region_count || (profile.regions[0].flat.count == 2 &&
                                       profile.regions[0].flat.rows[1].inclusive.measured)) &&
            (!profile.arena_count || profile.arenas[0].flat_count == 2);
        ck_assert_msg(has_all ? !profile.meta.complete : profile.meta.partial, "at byte %zu",
                      bytes);
        const tpi_timer *solve = row_named("solve<a, b> 2");
        ck_assert(solve->exclusive.max == 8 &&
                  solve->inclusive.max == (solve->inclusive.measured ? 8.25 : 0));
    }
    ck_assert_uint_gt(accepted, 1000);
}

TEST(a_repeated_first_line_is_not_a_report) {
    read_text(REPORT("3", "a 5 1 1 1 33%\n") HEADER "3 ... 3 ... 3\n"
                                                    "TinyProfiler total time across processes\n");
    ck_assert(profile.meta.complete);
}

TEST_REPEATED(tables_whose_header_is_damaged_never_join_the_report_before, 2) {
    tpi_text log = {0};
    capture_stderr();
    tpi_printf(&log, "%s%s\n%s", REPORT("3", "a 5 1 1 1 33%\n"), _i ? HEADER "9.5 ." : "",
               strstr(sample(), "---"));
    read_text(tpi_text_string(&log));
    ck_assert(!profile.meta.complete && !profile.region_count && !profile.arena_count);
    assert_contains(captured_stderr(), "cut short");
    tpi_text_release(&log);
}

TEST(a_damaged_row_lacks_that_time) {
    read_text(HEADER "1...1...1\n" TABLE("Excl.", "a 1 1 1 1 9%\nb 1 1 1 1 9%\n")
                  TABLE("Incl.", "a 1 1 1 1 9%\nb 1 1 srun: error\n1 1 9%\n"));
    ck_assert(profile.meta.partial && !profile.meta.complete);
    ck_assert(row_named("b")->exclusive.measured && !row_named("b")->inclusive.measured);
    assert_contains(profile.meta.note, "2 have an exclusive time and 1 an inclusive one");
}

static const struct {
    const char *text;
    bool is_read;
} totals[] = {
    {"1...2...3", true},        {"1e0 ... 2. ... 3", true},   {"1 ... 2-1 ... 3", false},
    {"1 ... 0x2 ... 3", false}, {"1 ... 2 ... 3e300", false}, {"1 ...  ... 3", false},
};

TEST_REPEATED(a_total_is_read_with_any_spacing_and_a_damaged_one_is_left_out, TPI_COUNT(totals)) {
    char text[1024];
    read_text(tpi_format(text, sizeof text, "%s%s\n%s", HEADER, totals[_i].text,
                         TABLE("Excl.", "a 1 1 1 1 9%\n") TABLE("Incl.", "a 1 1 1 1 9%\n")));
    const tpi_spread *seconds = &profile.meta.seconds;
    ck_assert(seconds->measured == totals[_i].is_read);
    ck_assert(!seconds->measured || (seconds->min == 1 && seconds->avg == 2 && seconds->max == 3));
}

TEST(the_version_and_the_threads_become_labels) {
    read_text(sample());
    ck_assert_uint_eq(profile.label_count, 2);
    ck_assert_str_eq(profile.labels[0].key, TPI_LOG_VERSION_LABEL);
    ck_assert_str_eq(profile.labels[0].value, "25.03");
    ck_assert_str_eq(profile.labels[1].key, TPI_LOG_THREADS_LABEL);
    ck_assert_str_eq(profile.labels[1].value, "4");
}

TEST(a_line_that_only_begins_like_that_of_the_ranks_gives_none) {
    read_text("MPI initialized with 3 threads\n" REPORT("1", "a 1 1 1 1 9%\n"));
    ck_assert_uint_eq(profile.meta.ranks, 1);
}

#define EXCLUSIVE "Name NCalls Excl. Min Excl. Avg Excl. Max Max %\n"

TEST_REPEATED(rows_whose_heading_was_cut_out_join_no_other_table, 2) {
    capture_stderr();
    read_text(_i ? EXCLUSIVE "a 1 2 2 2 20%\nb 1 1 1 1 10%\n[...]\nmain 1 9 9 9 90%\n"
                 : EXCLUSIVE "a 1 2 2 2 20%\nb 1 1 1 1 10%\na 1 9 9 9 90%\nc 1 1 1 1 10%\n");
    ck_assert(profile.meta.partial && profile.flat.count == 2 &&
              row_named("a")->exclusive.max == 2);
    assert_contains(captured_stderr(), "a table is left out");
}

TEST(pieces_that_overlap_or_have_remarks_give_each_row_once) {
    read_text(EXCLUSIVE "a 1 2 2 2 20%  <-- 20% here!\nb 3 1 1 1 10%\n...\nb 3 1 1 1 10%\n");
    ck_assert(profile.flat.count == 2 && row_named("a")->exclusive.max == 2);
    ck_assert(row_named("b")->calls == 3 && row_named("b")->exclusive.max == 1);
    ck_assert(!profile.meta.seconds.measured && profile.meta.implied_seconds == 10);
}

TEST(an_arena_has_no_sums_of_some_of_its_rows) {
    read_text("Cpu Memory Usage:\nName Nalloc Nfree AvgMem MaxMem\na 3 2 1 B 8 KiB\n");
    const tpi_arena_figures *arena = profile.arenas;
    ck_assert(profile.meta.partial && arena->flat[0].usage.peak_bytes.max == 8192);
    ck_assert(TPI_LACKS(&arena->usage, allocs) && !arena->usage.peak_bytes.measured);
    ck_assert(!arena->flat[0].usage.live_bytes.measured);
}

#define START "AMReX (24.10) initialized\n"
#define END "AMReX (24.10) finalized\n"
#define OF(total) REPORT(total, "a 5 1 1 1 33%\n")

static const struct {
    const char *log;
    double seconds;
    const char *ended_by, *note;
} runs[] = {
    {START OF("2") "Unused ParmParse Variables:\n", 2, "finalize", ""},
    {START OF("2") "[The Pinned Arena] space used (MB): 0\n", 2, "finalize", ""},
    {START OF("2") "STEP 5\n[The Pinned Arena] space used (MB): 0\n", 2, "flush", ""},
    {"Initializing AMReX (24.10)...\nMPI initialized with 2 MPI processes\n" START OF(
         "2") "STEP 5\n" OF("3") END,
     3, "finalize", ""},
    {OF("2") OF("3"), 3, "finalize", "The log holds 2 reports; this is the one at line 12."},
    {START OF("2") START OF("3") END, 3, "finalize",
     "The log holds 2 runs; this is the report of run 2, at line 14."},
    {START OF("2") END "Initializing AMReX (24.10)...\nSegfault\n", 2, "finalize",
     "The log holds 2 runs; this is the report of run 1, at line 2. The last run, from line 14, "
     "has no report: it died, or has not ended yet."},
    {START OF("2") END START END, 2, "finalize",
     "The log holds 2 runs; this is the report of run 1, at line 2. The last run, from line 14, "
     "ended without a report."},
};

TEST_REPEATED(the_run_that_counts_is_named_and_so_is_its_end, TPI_COUNT(runs)) {
    read_text(runs[_i].log);
    ck_assert(profile.meta.seconds.max == runs[_i].seconds && !profile.meta.partial);
    ck_assert_str_eq(profile.meta.ended_by, runs[_i].ended_by);
    ck_assert_str_eq(profile.meta.note, runs[_i].note);
}

TEST(names_may_look_like_the_rest_of_the_report) {
    read_text(REPORT("1", "BEGIN REGION x 1 1 1 1 9%\n------------ 1 1 1 1 9%\nName 1 1 1 1 -nan%\n"
                          "Other 1 1 1 1 9%\nOther 2 1 1 1 9%\n"));
    ck_assert(profile.meta.complete && profile.flat.count == 4 && profile.flat.rows[3].calls == 3);
}

TEST(ranks_come_from_the_arenas_or_are_marked_unknown) {
    read_text(REPORT("1", "a 10 1 2 3 9%\n") "Pinned Memory Usage:\n" RULE
                                             "Name Nalloc AvgMem min AvgMem avg AvgMem max MaxMem "
                                             "min MaxMem avg MaxMem max\n" RULE
                                             "The_Pinned_Arena::Initialize() 64 1 B 1 B 1 B 8 KiB "
                                             "8 KiB 8 KiB\n" RULE);
    ck_assert(profile.meta.ranks == 64 && profile.flat.rows[0].calls == 640);
    ck_assert_uint_eq(profile.arenas[0].usage.frees, 64);
    ck_assert_uint_eq(profile.arenas[0].reserved_bytes, 8192);
    ck_assert(profile.arenas[0].usage.peak_bytes.max == 0);
    read_text(REPORT("1", "a 10 1 2 3 9%\n"));
    ck_assert(profile.flat.rows[0].calls == 10 && profile.label_count == 1);
    ck_assert_str_eq(profile.labels[0].key, TPI_LOG_RANKS_LABEL);
}

TEST(an_arena_has_no_live_bytes_if_its_table_lacks_that_column) {
    read_text(REPORT("1", "a 1 1 1 1 9%\n") "Cpu Memory Usage:\n" RULE
                                            "Name Nalloc Nfree AvgMem MaxMem\n" RULE
                                            "a 4 2 1 B 8 B\nb 3 3 1 B 8 B\n" RULE);
    ck_assert_uint_eq(profile.arenas[0].usage.frees, 5);
    ck_assert(!profile.arenas[0].usage.live_bytes.measured);
}

static const char *const refusals[][2] = {
    {"AMReX (24.01) initialized\nSTEP 1\n", "the run did not finish"},
    {"AMReX (24.01) initialized\nAMReX (24.01) finalized\n", "the profiler was off"},
    {"\n" HEADER "1 ... 1 ... 1\n", "job.log:2: the report has no tables"},
    {HEADER "1 ... 1 ... 1\n" EXCLUSIVE, "job.log:1: the report is cut short"},
    {"See:\na 1 1 1 1 9%\n", "job.log:2: this row has no heading"},
    {"Name NCalls Excl. Min\nExcl. Avg Excl. Max Max %\na 1 1\n1 1 9%\n",
     "job.log:1: the table's lines are wrapped"},
    {"| Name | NCalls | Excl. Min | Excl. Avg | Excl. Max | Max % |\n| a | 1 | 1 | 1 | 1 | 9% |\n",
     "marked up"},
};

TEST_REPEATED(a_file_without_a_row_to_read_is_refused_with_the_cause, TPI_COUNT(refusals)) {
    ck_assert_int_ne(read_bytes(refusals[_i][0], strlen(refusals[_i][0])), TP_OK);
    assert_contains(tp_last_error(), refusals[_i][1]);
}

TEST(every_failed_allocation_is_reported) {
    const char *text = sample();
    for (long nth = 1;; nth++) {
        tpi_memory_fail_at(nth);
        tp_status status = read_bytes(text, strlen(text));
        if (tpi_memory_fail_at(0) > 0)
            break;
        ck_assert_int_eq(status, TP_NO_MEMORY);
    }
    assert_is_the_sample();
}
