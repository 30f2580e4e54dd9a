#include "base/index.h"
#include "base/memory.h"
#include "base/sort.h"
#include "support/test.h"

static int ascending(const void *a, const void *b, const void *context) {
    (void)context;
    return *(const int *)a - *(const int *)b;
}

TEST(a_grown_array_keeps_its_items_and_sorts) {
    tpi_pool pool = {0};
    int *items = NULL;
    for (int i = 0; i < 1009; i++) {
        items = tpi_pool_grow(&pool, items, i, sizeof *items);
        items[i] = i * 77 % 1009;
    }
    tpi_sort(items, 1009, sizeof *items, ascending, NULL);
    for (int i = 0; i < 1009; i++)
        ck_assert_int_eq(items[i], i);
    tpi_pool_release(&pool);
}

TEST(a_pool_remembers_a_refusal) {
    tpi_pool pool = {0};
    ck_assert_ptr_null(tpi_pool_array(&pool, SIZE_MAX / 2, 4));
    ck_assert_str_eq(tpi_pool_string(&pool, "still works"), "still works");
    ck_assert(pool.failed);
    tpi_pool_release(&pool);
}

TEST(an_index_tells_scopes_apart) {
    tpi_index index = {0};
    for (size_t scope = 0; scope < 1000; scope++)
        ck_assert_uint_eq(tpi_index_add(&index, scope, "x", 2 * scope), 2 * scope);
    ck_assert_uint_eq(tpi_index_add(&index, 7, "x", 1), 14);
    ck_assert_uint_eq(tpi_index_find(&index, 999, "x"), 1998);
    ck_assert_uint_eq(tpi_index_find(&index, 7, "y"), TPI_NONE);
    tpi_index_release(&index);
}
