#include "base/process.h"
#include "base/text.h"
#include "core/settings/read.h"
#include "support/run.h"

#include <limits.h>
#include <signal.h>
#include <sys/stat.h>

static char messages[4096];

static void keep(void *user, tpi_trouble trouble, const char *key, const char *message) {
    (void)user, (void)key;
    strcat(strcat(strcat(messages, trouble == TPI_BAD_SETTING ? "error " : "warning "), message),
           "\n");
}

static tpi_settings read_text(const char *text) {
    tpi_settings settings;
    tp_params *params = tp_params_global();
    write_file("inputs", text);
    ck_assert_int_eq(tp_params_load_file(params, "inputs"), TP_OK);
    tpi_settings_read(params, &settings, keep, NULL);
    return settings;
}

TEST(each_documented_default_is_the_real_one) {
    for (const tpi_setting *s = tpi_setting_table; s < tpi_setting_table + tpi_setting_count; s++) {
        if (!s->read)
            continue;
        char line[256];
        tp_params *params = tp_params_create();
        tpi_settings read;
        memcpy(&read, &tpi_default_settings, sizeof read);
        tp_params_load_text(params,
                            tpi_format(line, sizeof line, "%s = %s", s->key, s->default_text));
        char *field = (char *)&read + s->offset;
        ck_assert_msg(s->read(params, s, field) == TP_OK, "%s", tp_last_error());
        if (strstr(s->type, " name"))
            ck_assert_str_eq(*(const char **)field,
                             *(const char **)((const char *)&tpi_default_settings + s->offset));
        else
            ck_assert_mem_eq(&read, &tpi_default_settings, sizeof read);
        tp_params_destroy(params);
    }
}

TEST(choices_signals_and_sizes_are_read) {
    tpi_settings s = read_text("[tiny_profiler]\nreport = amrex tree\nunused = error\nv = 1\n"
                               "status_signal = sigusr2\narena.a.b.limit = 2GB\n");
    ck_assert_str_eq(messages, "");
    ck_assert_int_eq(s.report, TPI_REPORT_TREE | TPI_REPORT_AMREX);
    ck_assert(s.unused == TPI_UNUSED_ERROR && s.verbose == 1 && s.status_signal == SIGUSR2);
    ck_assert_str_eq(s.presets[0].arena, "a.b");
    ck_assert_uint_eq(s.presets[0].bytes, 2000000000);
}

TEST(every_bad_value_is_named_with_its_line_and_keeps_its_default) {
    tpi_settings s =
        read_text("[tiny_profiler]\nenabled = flase\nreport = flat\n"
                  "print_threshold = -1\nstatus_signal = SEGV\narena.a.limit = lots\n");
    ck_assert_uint_eq(count_of(messages, "error inputs:"), 5);
    assert_contains(messages, "inputs:2: tiny_profiler.enabled = \"flase\"");
    assert_contains(messages, "inputs:3: tiny_profiler.report = \"flat\" is not tree and/or amrex");
    ck_assert(s.enabled && s.report == TPI_REPORT_TREE && s.print_threshold == 1 &&
              !s.preset_count);
}

TEST(a_mistyped_key_or_prefix_gets_the_nearest_real_one) {
    read_text("tiny_profiler.ouptut_file = x\ntiny_profiler.arena.a.limt = 1\n"
              "tinyprofiler.enabled = 0\ntiny_profiler.zzz = 1\ngeometry.is_periodic = 1\n");
    assert_contains(messages, "did you mean tiny_profiler.output_file?");
    assert_contains(messages, "did you mean tiny_profiler.arena.a.limit?");
    assert_contains(messages, "did you mean tiny_profiler.enabled?");
    ck_assert_uint_eq(count_of(messages, "warning inputs:"), 4);
}

static void make_folders(const char *path) {
    char partial[PATH_MAX];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        mkdir(tpi_format(partial, sizeof partial, "%.*s", (int)(slash - path), path), 0700);
}

TEST_REPEATED(the_tightest_cgroup_limit_above_us_is_found, 2) {
    const char *tree[][4] = {
        {"0::/job/step\n", "sys/fs/cgroup/job/step/memory.max", "max\n",
         "sys/fs/cgroup/job/memory.max"},
        {"5:cpu:/x\n4:memory:/job/step\n", "sys/fs/cgroup/memory/job/step/memory.limit_in_bytes",
         "9223372036854771712\n", "sys/fs/cgroup/memory/job/memory.limit_in_bytes"}};
    make_folders("proc/self/");
    make_folders(tree[_i][1]);
    write_file("proc/self/cgroup", tree[_i][0]);
    write_file(tree[_i][1], tree[_i][2]);
    ck_assert_uint_eq(tpi_process_memory_limit("."), 0);
    write_file(tree[_i][3], "4096000\n");
    ck_assert_uint_eq(tpi_process_memory_limit("."), 4096000);
}
