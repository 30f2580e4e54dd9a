/* Blocks that are counted by a receipt, as AMReX's are. */
#include "core/arena/receipt.h"
#include "support/run.h"

static tp_arena *arena;
static void *receipts[4];

static void start(void) {
    start_fake_run("");
    arena = tp_arena_create("a");
}

static void redeem_own(int number) {
    tpi_receipt_redeem(receipts[number], (size_t)(number + 1) * MIB);
}

TEST(a_block_goes_back_to_the_site_that_it_came_from_on_any_thread) {
    start();
    for (size_t i = 0; i < TPI_COUNT(receipts); i++) {
        tp_begin(i % 2 ? "odd" : "even");
        receipts[i] = tpi_receipt_issue(arena, (i + 1) * MIB);
        tp_end(i % 2 ? "odd" : "even");
        ck_assert_int_eq(*(long *)receipts[i], -1);
    }
    on_threads(3, redeem_own);
    const tpi_profile *p = snapshot();
    ck_assert(arena_named(p, "a")->external);
    ck_assert_double_eq(arena_named(p, "a")->usage.peak_bytes.max, 10 * MIB);
    ck_assert_double_eq(site_at(p, "a", "even")->usage.live_bytes.max, 0);
    ck_assert_double_eq(site_at(p, "a", "odd")->usage.live_bytes.max, 4 * MIB);
    ck_assert_uint_eq(site_at(p, "a", "even")->usage.frees, 2);
}

TEST(a_receipt_from_before_a_reset_takes_nothing_from_later_blocks) {
    start();
    void *before = tpi_receipt_issue(arena, 300);
    tp_arena_reset(arena);
    void *after = tpi_receipt_issue(arena, 1000);
    tpi_receipt_redeem(before, 300);
    ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_LIVE_BYTES), 1000);
    tpi_receipt_redeem(after, 1000);
    ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_LIVE_BYTES), 0);
    tp_arena_destroy(arena);
    ck_assert_ptr_null(tpi_receipt_issue(arena, 1));
}

static const void *seen;

static void note_block(void *user, const tp_event *event) {
    (void)user;
    seen = event->block;
}

TEST(hooks_see_each_block_at_an_address_of_its_own) {
    start();
    tp_hooks_add(&(tp_hooks){sizeof(tp_hooks), .alloc = note_block, .free = note_block});
    void *first = tpi_receipt_issue(arena, 8);
    const void *address = seen;
    void *second = tpi_receipt_issue(arena, 8);
    ck_assert(address && seen != address);
    tpi_receipt_redeem(first, 8);
    ck_assert_ptr_eq(seen, address);
    tpi_receipt_redeem(second, 8);
}
