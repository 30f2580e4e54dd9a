/* AMReX's arenas, driven as the adapters drive them. */
#include "core/amrex/arenas.h"
#include "support/run.h"

static const char device, managed, pinned, own; /* stand for AMReX's statistics */

static void start(void) {
    start_fake_run("");
    tpi_amrex_add_arena(&device, "Device Memory", true);
    tpi_amrex_add_arena(&managed, "Managed Memory", true);
    tpi_amrex_add_arena(&pinned, "Pinned Memory", true);
    tpi_amrex_add_arena(&own, "Own", true);
}

static void use_briefly(const char *stats, const char *timer, size_t bytes) {
    tp_begin(timer);
    void *receipt = tpi_amrex_count_alloc(stats, bytes);
    pass_ms(10);
    tpi_amrex_count_free(receipt, bytes);
    tp_end(timer);
}

TEST(a_reservation_is_no_part_of_the_peak_but_has_its_row_among_the_names) {
    start();
    use_briefly(&device, "The_Arena::Initialize()", 1000 * MIB);
    use_briefly(&device, "fields", 17 * MIB);
    pass_ms(80);
    const tpi_profile *p = snapshot();
    const tpi_arena_figures *arena = arena_named(p, "Device Memory");
    ck_assert_uint_eq(arena->reserved_bytes, 1000 * MIB);
    ck_assert_double_eq(arena->usage.peak_bytes.max, 17 * MIB);
    ck_assert_uint_eq(arena->site_count, 1);
    ck_assert_double_eq(site_at(p, "Device Memory", "fields")->at_peak_bytes.max, 17 * MIB);
    const tpi_usage *row = usage_by_name(p, "Device Memory", "The_Arena::Initialize()");
    ck_assert(row->allocs == 1 && row->frees == 1 && row->live_bytes.max == 0);
    ck_assert_double_eq(row->peak_bytes.max, 1000 * MIB);
    ck_assert_double_eq_tol(row->avg_bytes.max, 100 * MIB, 1);
}

TEST(a_first_block_of_the_programs_own_is_no_reservation) {
    start();
    use_briefly(&pinned, "MyArena::Initialize()", 500 * MIB);
    const tpi_arena_figures *arena = arena_named(snapshot(), "Pinned Memory");
    ck_assert_uint_eq(arena->reserved_bytes, 0);
    ck_assert_double_eq(arena->usage.peak_bytes.max, 500 * MIB);
}

TEST(a_reservation_outlasts_a_reset_but_not_its_amrex) {
    start();
    use_briefly(&pinned, "The_Pinned_Arena::Initialize()", 64 * MIB);
    tp_reset();
    const tpi_arena_figures *arena = arena_named(snapshot(), "Pinned Memory");
    ck_assert(arena->reserved_bytes == 64 * MIB && !arena->flat_count);
    tpi_amrex_remove_arena(&pinned);
    tp_finalize();
    start_fake_run("");
    tpi_amrex_add_arena(&pinned, "Pinned Memory", true);
    use_briefly(&pinned, "The_Pinned_Arena::Initialize()", 8 * MIB);
    ck_assert_uint_eq(arena_named(snapshot(), "Pinned Memory")->reserved_bytes, 8 * MIB);
}

TEST(only_arenas_on_the_host_are_taken_off_the_resident_size) {
    start();
    tpi_amrex_count_alloc(&device, 1000 * MIB);
    tpi_amrex_count_alloc(&own, 1000 * MIB);
    tpi_amrex_count_alloc(&pinned, 100 * KIB);
    tpi_amrex_note_memory(&(tp_private_amrex_memory){.pools[2] = {&pinned, 300 * KIB}});
    const tpi_profile *p = snapshot();
    ck_assert_double_eq(p->meta.outside_arenas_bytes.max, p->meta.resident_bytes.max - 300 * KIB);
    ck_assert(arena_named(p, "Device Memory")->on_device && !arena_named(p, "Own")->on_device);
}

TEST(what_the_device_has_neither_free_nor_in_a_pool_is_outside_arenas) {
    start();
    ck_assert(!snapshot()->device_memory.total_bytes.measured);
    tp_private_amrex_memory memory = {.pools = {{&device, 700 * MIB},
                                                {&managed, 8 * MIB},
                                                {&pinned, 50 * MIB},
                                                {&pinned, 50 * MIB}},
                                      .device_total = 1000 * MIB,
                                      .device_free = 200 * MIB,
                                      .device_ranks = 1};
    tpi_amrex_note_memory(&memory);
    memory.pools[0].held = 600 * MIB;
    tpi_amrex_note_memory(&memory);
    const tpi_profile *p = snapshot();
    ck_assert_double_eq(p->device_memory.total_bytes.max, 1000 * MIB);
    ck_assert_double_eq(p->device_memory.outside_arenas_bytes.max, 192 * MIB);
    ck_assert_double_eq(arena_named(p, "Device Memory")->resident_bytes.max, 600 * MIB);
    ck_assert_double_eq(arena_named(p, "Device Memory")->peak_resident_bytes.max, 700 * MIB);
    memory.device_free = memory.device_total;
    tpi_amrex_note_memory(&memory);
    ck_assert(!snapshot()->device_memory.free_bytes.measured);
}
