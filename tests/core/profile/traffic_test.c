/* Links between ranks and bins of sizes: their bounds, and their merging. */
#include "base/compiler.h"
#include "core/profile/wire.h"
#include "support/test.h"

static tpi_link sum_of(const tpi_traffic *traffic) {
    tpi_link sum = {0};
    for (size_t i = 0; i < traffic->link_count; i++) {
        sum.messages += traffic->links[i].messages;
        sum.bytes += traffic->links[i].bytes;
    }
    return sum;
}

TEST(blocks_double_until_the_links_fit_and_nothing_is_lost) {
    tpi_link links[] = {{6, 11, 2, 20}, {5, 9, 1, 10}, {0, 1, 4, 40}, {5, 9, 8, 80}};
    tpi_traffic traffic = {.links = links, .link_count = TPI_COUNT(links)};
    tpi_traffic_fit(&traffic, 3);
    ck_assert(traffic.block_ranks == 1 && traffic.link_count == 3);
    tpi_traffic_fit(&traffic, 2);
    ck_assert(traffic.block_ranks == 4 && traffic.link_count == 2);
    const tpi_link expected[] = {{0, 0, 4, 40}, {4, 8, 11, 110}};
    ck_assert(memcmp(links, expected, sizeof expected) == 0);
}

TEST(the_largest_ranks_that_a_file_may_name_still_fit) {
    tpi_link links[] = {{INT64_MAX, 0, 1, 1}, {0, INT64_MAX, 1, 1}};
    tpi_traffic traffic = {.block_ranks = 3, .links = links, .link_count = 2};
    tpi_traffic_fit(&traffic, 1);
    ck_assert(traffic.link_count == 1 && links[0].messages == 2);
}

static void absorb(tpi_profile *into, const tpi_profile *other) {
    tpi_text packed = {0};
    if (!tpi_profile_pack(other, &packed) || !tpi_profile_absorb(into, packed.data, packed.length))
        ck_abort_msg("cannot merge");
    tpi_text_release(&packed);
}

/* It sends rank + 1 bytes to every rank. */
static void make_rank(tpi_profile *own, uint64_t rank, uint64_t ranks) {
    uint64_t block = TPI_MAX(ranks / TPI_RANK_LINKS, 1U);
    tpi_profile_init(own);
    own->traffic = (tpi_traffic){block, TPI_NEW(&own->pool, tpi_link, ranks / block), ranks / block,
                                 .outside_messages = 1, .outside_bytes = 2};
    for (uint64_t i = 0; i < ranks / block; i++)
        own->traffic.links[i] = (tpi_link){rank, i * block, block, block * (rank + 1)};
}

static void reduce(tpi_profile *job, uint64_t first, uint64_t count, uint64_t ranks) {
    make_rank(job, first, ranks);
    for (uint64_t step = 1; step < count; step *= 2) {
        tpi_profile child;
        reduce(&child, first + step, step, ranks);
        absorb(job, &child);
        tpi_profile_release(&child);
    }
}

TEST(all_to_all_is_bounded_and_the_same_in_any_order_of_merging) {
    enum { RANKS = 512 };
    tpi_profile tree, chain, own;
    reduce(&tree, 0, RANKS, RANKS);
    make_rank(&chain, RANKS - 1, RANKS);
    for (uint64_t rank = RANKS - 1; rank-- > 0; tpi_profile_release(&own)) {
        make_rank(&own, rank, RANKS);
        absorb(&chain, &own);
    }
    const tpi_traffic *traffic = &tree.traffic;
    ck_assert(traffic->link_count == TPI_JOB_LINKS && traffic->block_ranks == 8);
    ck_assert_uint_eq(sum_of(traffic).messages, (uint64_t)RANKS * RANKS);
    ck_assert_uint_eq(sum_of(traffic).bytes, (uint64_t)RANKS * RANKS * (RANKS + 1) / 2);
    ck_assert(traffic->outside_messages == RANKS && traffic->outside_bytes / 2 == RANKS);
    const tpi_link second = {0, 8, 64, (uint64_t)8 * (1 + 2 + 3 + 4 + 5 + 6 + 7 + 8)};
    ck_assert_mem_eq(&traffic->links[1], &second, sizeof second);
    ck_assert_uint_eq(chain.traffic.link_count, TPI_JOB_LINKS);
    ck_assert_mem_eq(chain.traffic.links, traffic->links, TPI_JOB_LINKS * sizeof second);
    ck_assert_uint_lt(chain.pool.mapped, 2 << 20);
    tpi_profile_release(&tree);
    tpi_profile_release(&chain);
}

TEST(bins_of_one_operation_and_size_add_up_whatever_their_order) {
    tpi_size_bin ours[] = {{"MPI_Send", 8, 1, 8}, {"MPI_Bcast", 4, 1, 5}};
    tpi_size_bin theirs[] = {
        {"MPI_Send", 16, 1, 16}, {"MPI_Bcast", 4, 2, 9}, {"MPI_Send", 8, 1, 9}};
    const tpi_size_bin expected[] = {
        {"MPI_Bcast", 4, 3, 14}, {"MPI_Send", 8, 2, 17}, {"MPI_Send", 16, 1, 16}};
    tpi_traffic into = {.sizes = ours, .size_count = TPI_COUNT(ours)};
    tpi_pool pool = {0};
    tpi_traffic_merge(&into, &(tpi_traffic){.sizes = theirs, .size_count = TPI_COUNT(theirs)},
                      &pool);
    ck_assert_uint_eq(into.size_count, TPI_COUNT(expected));
    for (size_t i = 0; i < into.size_count; i++) {
        ck_assert_str_eq(into.sizes[i].operation, expected[i].operation);
        ck_assert(into.sizes[i].least_bytes == expected[i].least_bytes &&
                  into.sizes[i].count == expected[i].count &&
                  into.sizes[i].bytes == expected[i].bytes);
    }
    tpi_pool_release(&pool);
}
