/* Whatever is in a node's file, it must be read without harm, and a rank that then saves in it
 * must get its profile back. */
#include "command/load/node_file.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { RANK = 1 };

static void require(bool truth) {
    if (!truth)
        abort();
}

static void keep_steps(void *steps, tpi_profile *profile, const tpi_slot *slot) {
    require(slot->room > 0);
    *(uint64_t *)steps = profile->meta.steps;
    tpi_profile_release(profile);
}

static void save_and_read_back(int descriptor, const char *path, unsigned steps) {
    tpi_text json = {0};
    uint64_t found = 0;
    tpi_printf(&json,
               "{\"format\":\"tinyprof-profile\",\"version\":1,\"timers\":[],"
               "\"meta\":{\"ranks\":1,\"seconds\":{\"min\":1,\"avg\":1,\"max\":1},\"steps\":%u}}\n",
               steps);
    require(tpi_slot_save(path, RANK, tpi_slot_stamp_now(), &json) == 0);
    require(tpi_node_file_load(descriptor, "input", RANK, keep_steps, &found) == TP_OK);
    require(found == steps);
    tpi_text_release(&json);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char path[64];
    uint64_t steps = 0;
    int descriptor = memfd_create("input", 0);
    require(descriptor >= 0 && write(descriptor, data, size) == (ssize_t)size);
    tpi_format(path, sizeof path, "/proc/self/fd/%d", descriptor);
    (void)tpi_node_file_load(descriptor, "input", TPI_EVERY_RANK, keep_steps, &steps);
    tpi_node_file_census(path);
    /* A stamp from the far future may leave no digits for a later one. */
    for (unsigned i = 1; i <= 3 && tpi_slot_stamp_of(path, RANK) < 9000000000000000; i++)
        save_and_read_back(descriptor, path, i);
    close(descriptor);
    return 0;
}
