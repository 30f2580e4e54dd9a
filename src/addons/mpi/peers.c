#include "addons/mpi/peers.h"

enum { SLOTS = 1 << 16, MEMBERS_KNOWN = 1 << 14, BINS = 64 };

typedef struct flow {
    uint64_t count, bytes;
} flow;

/* A slot is one rank of the world, or in a larger world 2, 4 or more. */
static flow by_slot[SLOTS], to_other_worlds;
/* Bin 0 is for 0 bytes, 1 for 1, 2 for 2 and 3, and so on. */
static flow by_size[TPI_OPERATIONS][BINS];

/* Open MPI searches the whole world to translate one rank, so each is translated at its first
 * message. An entry is one word, which needs no lock: the member's number over the table's size,
 * and then its receiver. The world's own members are numbered from 0, and need no entry. */
static uint64_t known_members[MEMBERS_KNOWN], next_member = MEMBERS_KNOWN;

static bool has_own_job;
static int job_rank_of_slot[SLOTS]; /* if so; negative outside the job */

TPI_INLINE int slot_shift(void) {
    int shift = 0;
    while (TPI_UNLIKELY(tpi_world_size > (int64_t)SLOTS << shift))
        shift++;
    return shift;
}

static int slots_used(void) {
    return tpi_world_size ? ((tpi_world_size - 1) >> slot_shift()) + 1 : 0;
}

uint64_t tpi_number_members(int count) {
    return __atomic_fetch_add(&next_member, (uint64_t)count, __ATOMIC_RELAXED);
}

static TPI_COLD int translate(MPI_Comm comm, int peer) {
    MPI_Group group, world;
    int inter = 0, rank = MPI_UNDEFINED;
    PMPI_Comm_test_inter(comm, &inter);
    (inter ? PMPI_Comm_remote_group : PMPI_Comm_group)(comm, &group);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_translate_ranks(group, 1, &peer, world, &rank);
    PMPI_Group_free(&world);
    PMPI_Group_free(&group);
    return rank >= 0 ? rank : TPI_IN_OTHER_WORLD;
}

int tpi_receiver_of(const tpi_comm *record, int peer) {
    /* The record of calls whose communicator is not known has no peers. */
    if ((unsigned)peer >= (unsigned)record->shape.peers)
        return TPI_NO_RECEIVER;
    if (!record->shape.first_member)
        return peer;
    uint64_t member = record->shape.first_member + (unsigned)peer;
    uint64_t *entry = &known_members[member % MEMBERS_KNOWN], known = TPI_LOAD(*entry);
    uint32_t tag = (uint32_t)(member / MEMBERS_KNOWN);
    if (TPI_LIKELY(known >> 32 == tag))
        return (int32_t)(uint32_t)known;
    MPI_Comm comm = TPI_LOAD(record->handle);
    if (comm == MPI_COMM_NULL) /* another thread has freed it during the call */
        return TPI_NO_RECEIVER;
    int receiver = translate(comm, peer);
    TPI_STORE(*entry, (uint64_t)tag << 32 | (uint32_t)receiver);
    return receiver;
}

TPI_INLINE void add(flow *to, uint64_t bytes) {
    if (tpi_mpi_threaded) {
        __atomic_fetch_add(&to->count, 1, __ATOMIC_RELAXED);
        __atomic_fetch_add(&to->bytes, bytes, __ATOMIC_RELAXED);
    } else {
        TPI_ADD(to->count, 1);
        TPI_ADD(to->bytes, bytes);
    }
}

TPI_INLINE void add_size(int operation, uint64_t bytes) {
    add(&by_size[operation][63 - __builtin_clzll(2 * bytes + 1)], bytes);
}

void tpi_count_size(int operation, uint64_t bytes) {
    if (bytes)
        add_size(operation, bytes);
}

void tpi_count_message(int operation, int receiver, uint64_t bytes) {
    if (TPI_LIKELY(receiver >= 0))
        add(&by_slot[receiver >> slot_shift()], bytes);
    else if (receiver == TPI_IN_OTHER_WORLD)
        add(&to_other_worlds, bytes);
    else if (!bytes)
        return;
    add_size(operation, bytes);
}

void tpi_peers_set_job(MPI_Comm comm) {
    MPI_Group job, world;
    PMPI_Comm_group(comm, &job);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    for (int slot = 0; slot < slots_used(); slot++) {
        int first = slot << slot_shift(), rank = MPI_UNDEFINED;
        PMPI_Group_translate_ranks(world, 1, &first, job, &rank);
        TPI_STORE(job_rank_of_slot[slot], rank);
    }
    PMPI_Group_free(&world);
    PMPI_Group_free(&job);
    TPI_PUBLISH(has_own_job, true);
}

static void clear(flow *flows, int count) {
    for (flow *one = flows; one < flows + count; one++)
        if (TPI_LOAD(one->count)) {
            TPI_STORE(one->count, 0);
            TPI_STORE(one->bytes, 0);
        }
}

void tpi_peers_reset(void) {
    clear(by_slot, slots_used());
    clear(&to_other_worlds, 1);
    for (int operation = 0; operation < TPI_OPERATIONS; operation++)
        clear(by_size[operation], BINS);
}

static flow read_flow(const flow *live) {
    return (flow){TPI_LOAD(live->count), TPI_LOAD(live->bytes)};
}

static void capture_links(tpi_traffic *traffic, tpi_pool *pool) {
    uint64_t from = (uint64_t)tpi_mpi_core->moment().rank;
    flow outside = read_flow(&to_other_worlds);
    bool translates = TPI_ACQUIRE(has_own_job);
    int slots = slots_used(), shift = slot_shift();
    size_t room = 0;
    for (int slot = 0; slot < slots; slot++)
        room += TPI_LOAD(by_slot[slot].count) > 0;
    room = TPI_MIN(room, (size_t)2 * TPI_RANK_LINKS);
    traffic->links = TPI_NEW(pool, tpi_link, room + 1);
    traffic->block_ranks = 1U << shift;
    for (int slot = 0; traffic->links && slot < slots; slot++) {
        flow sent = read_flow(&by_slot[slot]);
        int to = translates ? TPI_LOAD(job_rank_of_slot[slot]) : slot << shift;
        if (to < 0)
            outside = (flow){outside.count + sent.count, outside.bytes + sent.bytes};
        else if (sent.count && traffic->link_count <= room)
            traffic->links[traffic->link_count++] =
                (tpi_link){from, (uint64_t)to, sent.count, sent.bytes};
        if (traffic->link_count > 2 * TPI_RANK_LINKS)
            tpi_traffic_fit(traffic, TPI_RANK_LINKS);
    }
    tpi_traffic_fit(traffic, TPI_RANK_LINKS);
    traffic->outside_messages = outside.count;
    traffic->outside_bytes = outside.bytes;
}

static void capture_sizes(tpi_traffic *traffic, tpi_pool *pool) {
    for (int operation = 0; operation < TPI_OPERATIONS; operation++)
        for (int bin = 0; bin < BINS; bin++) {
            flow moved = read_flow(&by_size[operation][bin]);
            if (moved.count)
                TPI_APPEND(pool, traffic->sizes, traffic->size_count,
                           (tpi_size_bin){tpi_operation_names[operation], (1ULL << bin) / 2,
                                          moved.count, moved.bytes});
        }
    tpi_traffic_order_sizes(traffic);
}

void tpi_peers_capture(tpi_profile *profile) {
    capture_links(&profile->traffic, &profile->pool);
    capture_sizes(&profile->traffic, &profile->pool);
}
