#include "base/process.h"
#include "support/test.h"

#include <grp.h>
#include <stdio.h>
#include <sys/stat.h>

TEST(the_resident_size_is_found_behind_any_number_of_groups) {
    static gid_t groups[5000];
    for (size_t i = 0; i < 5000; i++)
        groups[i] = (gid_t)(10000 + i);
    /* Only root can have more groups than it was given. The next test reads long files for all. */
    int refused = setgroups(5000, groups);
    (void)refused;
    tpi_resident resident = tpi_process_resident();
    ck_assert_uint_gt(resident.bytes, 0);
    ck_assert_uint_ge(resident.peak_bytes, resident.bytes);
}

TEST(a_memory_limit_is_found_behind_lines_of_any_length) {
    static const char *const folders[] = {"proc",   "proc/self",     "sys",
                                          "sys/fs", "sys/fs/cgroup", "sys/fs/cgroup/job"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        mkdir(folders[i], 0700);
    write_file("sys/fs/cgroup/job/memory.max", "12345\n");
    for (int length = 18400; length < 18500; length++) {
        FILE *file = fopen("proc/self/cgroup", "w");
        fprintf(file, "1:cpu:/%0*d\n0::/job", length, 0);
        fclose(file);
        ck_assert_uint_eq(tpi_process_memory_limit("."), 12345);
    }
}
