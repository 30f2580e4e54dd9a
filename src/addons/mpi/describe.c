#include "addons/mpi/describe.h"

#include "addons/mpi/peers.h"
#include "addons/mpi/state.h"
#include "base/hash.h"
#include "base/text.h"

#include <stdlib.h>

enum { MEMBERS_SAMPLED = 32, GROUPS_COUNTED = 4096 };

int64_t tpi_resident_bytes(void) {
    int64_t bytes = tpi_mpi_core ? tpi_mpi_core->resident_bytes() : 0;
    return TPI_MAX(bytes, 0);
}

static bool is_inter(MPI_Comm handle) {
    int inter = 0;
    PMPI_Comm_test_inter(handle, &inter);
    return inter;
}

/* The world's ranks of `count` evenly spaced members, the first included. Gives the group's size.
 */
static int sample(MPI_Comm handle, bool remote, int count, int *world_ranks) {
    MPI_Group group, world;
    int size = 0, ranks[MEMBERS_SAMPLED];
    (remote ? PMPI_Comm_remote_group : PMPI_Comm_group)(handle, &group);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_size(group, &size);
    for (int i = 0; i < count; i++)
        ranks[i] = (int)((int64_t)size * i / count);
    if (size)
        PMPI_Group_translate_ranks(group, count, ranks, world, world_ranks);
    PMPI_Group_free(&world);
    PMPI_Group_free(&group);
    return size;
}

int *tpi_neighbors(MPI_Comm handle, int rank, int *count) {
    int kind = MPI_UNDEFINED, ins = 0, outs = 0, weighted = 0;
    PMPI_Topo_test(handle, &kind);
    if (kind == MPI_CART)
        PMPI_Cartdim_get(handle, &outs);
    else if (kind == MPI_GRAPH)
        PMPI_Graph_neighbors_count(handle, rank, &outs);
    else if (kind == MPI_DIST_GRAPH)
        PMPI_Dist_graph_neighbors_count(handle, &ins, &outs, &weighted);
    *count = kind == MPI_CART ? 2 * outs : outs;
    int *ranks = outs ? tpi_calloc(2 * ((size_t)outs + (size_t)ins) + 1, sizeof *ranks) : NULL;
    if (!ranks)
        return NULL;
    int *weights = ranks + outs, *sources = weights + outs;
    for (size_t i = 0; kind == MPI_CART && i < (size_t)outs; i++)
        PMPI_Cart_shift(handle, (int)i, 1, &ranks[2 * i], &ranks[2 * i + 1]);
    if (kind == MPI_GRAPH)
        PMPI_Graph_neighbors(handle, rank, outs, ranks);
    else if (kind == MPI_DIST_GRAPH)
        PMPI_Dist_graph_neighbors(handle, ins, sources, sources + ins, outs, ranks, weights);
    return ranks;
}

static void count_neighbors(tpi_shape *shape, MPI_Comm handle) {
    int *ranks = tpi_neighbors(handle, shape->rank, &shape->neighbors);
    for (int i = 0; i < shape->neighbors; i++)
        shape->reached += !ranks || ranks[i] != MPI_PROC_NULL;
    free(ranks);
}

static tpi_shape shape_of(MPI_Comm handle) {
    tpi_shape shape = {0};
    PMPI_Comm_rank(handle, &shape.rank);
    shape.peers = shape.size = sample(handle, false, 1, &shape.leader);
    if (is_inter(handle)) {
        /* A leader in another world is negative, and as unsigned it loses. */
        int other = -1;
        shape.peers = sample(handle, true, 1, &other);
        shape.side = (unsigned)shape.leader < (unsigned)other ? 1 : 2;
        shape.leader = (int)TPI_MIN((unsigned)shape.leader, (unsigned)other);
    } else {
        count_neighbors(&shape, handle);
    }
    if (handle != MPI_COMM_WORLD)
        shape.first_member = tpi_number_members(shape.peers);
    return shape;
}

static uint64_t hash_members(MPI_Comm handle, bool remote) {
    int members[1 + MEMBERS_SAMPLED] = {0};
    members[0] = sample(handle, remote, MEMBERS_SAMPLED, members + 1);
    return tpi_hash_text((const char *)members, sizeof members);
}

/* How often `key` has come, this time included. Past the table's size, a new key's records merge.
 */
static unsigned count_group(uint64_t key) {
    static struct {
        uint64_t key;
        unsigned count;
    } seen[GROUPS_COUNTED];
    unsigned count = 0;
    tpi_lock_take(&tpi_comms_lock);
    for (size_t i = 0; i < GROUPS_COUNTED && !count; i++) {
        size_t at = (key + i) % GROUPS_COUNTED;
        if (seen[at].key == key || !seen[at].count) {
            seen[at].key = key;
            count = ++seen[at].count;
        }
    }
    tpi_lock_drop(&tpi_comms_lock);
    return count;
}

/* The two sides of an intercommunicator have different parents, so only its members count. */
static void name_by_members(char id[TP_MPI_ID_BYTES], MPI_Comm handle, const char *parent) {
    bool inter = is_inter(handle);
    uint64_t key = hash_members(handle, false) +
                   (inter ? hash_members(handle, true) : tpi_hash_text(parent, strlen(parent)));
    tpi_format(id, TP_MPI_ID_BYTES, "%s-%012llx.%u", inter ? "inter" : "group",
               (unsigned long long)(key >> 16), count_group(key));
}

static void name_by_order(char id[TP_MPI_ID_BYTES], const tpi_comm *parent, uint64_t number,
                          int leader) {
    char whole[2 * TP_MPI_ID_BYTES];
    tpi_text text = tpi_text_in(whole, sizeof whole);
    tpi_printf(&text, "%s.%llu", parent->about.listed.id, (unsigned long long)number);
    if (leader != parent->shape.leader)
        tpi_printf(&text, "@%d", leader);
    if (text.length < TP_MPI_ID_BYTES)
        memcpy(id, whole, text.length + 1);
    else
        tpi_format(id, TP_MPI_ID_BYTES, "deep-%016llx",
                   (unsigned long long)tpi_hash_text(whole, text.length));
}

static void read_name(tp_mpi_record *listed, MPI_Comm handle) {
    char name[MPI_MAX_OBJECT_NAME + 1] = "";
    int length = 0;
    PMPI_Comm_get_name(handle, name, &length);
    tpi_format(listed->name, sizeof listed->name, "%s", name);
}

static void add_predefined(MPI_Comm handle, tpi_about about) {
    about.listed.made_by = "MPI_Init";
    read_name(&about.listed, handle);
    if (!tpi_comm_find(handle))
        tpi_comm_add(handle, shape_of(handle), &about);
}

void tpi_comms_predefined(int64_t resident_change) {
    add_predefined(MPI_COMM_WORLD,
                   (tpi_about){.listed.id = "world", .made_bytes = resident_change});
    add_predefined(MPI_COMM_SELF, (tpi_about){.listed.id = "self"});
}

void tpi_comm_made(tpi_comm *parent, MPI_Comm handle, tpi_making how, const char *made_by,
                   int64_t resident_before) {
    bool known = parent != &tpi_no_comm;
    uint64_t number = known && how != TPI_MADE_GROUP ? ++parent->children : 0;
    if (handle == MPI_COMM_NULL || !known)
        return;
    tpi_about about = {.listed.made_by = made_by,
                       .made_bytes = tpi_resident_bytes() - resident_before};
    tpi_shape shape = how == TPI_MADE_COPY ? parent->shape : shape_of(handle);
    memcpy(about.listed.parent, parent->about.listed.id, TP_MPI_ID_BYTES);
    if (how == TPI_MADE_GROUP)
        name_by_members(about.listed.id, handle, about.listed.parent);
    else
        name_by_order(about.listed.id, parent, number, shape.leader);
    tpi_comm_add(handle, shape, &about);
}

tpi_comm *tpi_comm_adopt(MPI_Comm handle) {
    static tpi_lock adopting = TPI_LOCK_INIT(TPI_LOCK_MPI_ADOPTION);
    tpi_lock_take(&adopting);
    tpi_comm *record = tpi_comm_find(handle);
    if (!record) {
        tpi_about about = {.listed.made_by = ""};
        read_name(&about.listed, handle);
        name_by_members(about.listed.id, handle, "");
        record = tpi_comm_add(handle, shape_of(handle), &about);
    }
    tpi_lock_drop(&adopting);
    return record;
}

void tpi_comm_renamed(tpi_comm *record, MPI_Comm handle) {
    tp_mpi_record named;
    if (record == &tpi_no_comm)
        return;
    read_name(&named, handle);
    tpi_lock_take(&tpi_comms_lock);
    memcpy(record->about.listed.name, named.name, strlen(named.name) + 1);
    record->about.renames++;
    tpi_lock_drop(&tpi_comms_lock);
}
