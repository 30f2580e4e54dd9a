#include "addons/mpi/team.h"

#include "addons/mpi/state.h"

#include <limits.h>

/* Text travels in pieces, so that a rank with no memory left can still take it and drop it. */
enum { PIECE_BYTES = 64 << 10, EVERYONE = -1 };

typedef struct team {
    bool exists;
    bool measuring; /* some rank will call for another report */
    MPI_Comm comm;
    int rank, size;
} team;

/* `former` is the team that this rank left in the middle of a run. */
static team own, former;

/* Unlike a duplicate, this calls none of the program's attribute callbacks. */
static bool form(team *t, MPI_Comm from) {
    MPI_Group group;
    if (PMPI_Comm_group(from, &group) != MPI_SUCCESS)
        return false;
    *t = (team){0};
    t->exists = PMPI_Comm_create(from, group, &t->comm) == MPI_SUCCESS;
    PMPI_Group_free(&group);
    if (t->exists) {
        PMPI_Comm_set_errhandler(t->comm, MPI_ERRORS_RETURN);
        PMPI_Comm_rank(t->comm, &t->rank);
        PMPI_Comm_size(t->comm, &t->size);
    }
    return t->exists;
}

static void dissolve(team *t) {
    if (t->exists)
        PMPI_Comm_free(&t->comm);
    t->exists = t->measuring = false;
}

bool tpi_team_join(bool mpi_runs, int *rank, int *ranks) {
    bool together = mpi_runs && (own.exists || form(&own, MPI_COMM_WORLD));
    if (own.size) {
        *rank = own.rank;
        *ranks = own.size;
    } else {
        tpi_mpi_core->launcher(rank, ranks);
    }
    return together;
}

static bool carry(const team *t, void *bytes, size_t count, int peer, bool sending) {
    int result = peer == EVERYONE ? PMPI_Bcast(bytes, (int)count, MPI_BYTE, 0, t->comm)
                 : sending
                     ? PMPI_Send(bytes, (int)count, MPI_BYTE, peer, 0, t->comm)
                     : PMPI_Recv(bytes, (int)count, MPI_BYTE, peer, 0, t->comm, MPI_STATUS_IGNORE);
    return result == MPI_SUCCESS;
}

/* A failure marks the text. */
static void carry_text(const team *t, tpi_text *text, int peer, bool sending) {
    static char piece[PIECE_BYTES];
    uint64_t length = text->length;
    bool ok = carry(t, &length, sizeof length, peer, sending);
    for (size_t at = 0; ok && at < length; at += PIECE_BYTES) {
        size_t count = TPI_MIN(length - at, (size_t)PIECE_BYTES);
        ok = carry(t, sending ? text->data + at : piece, count, peer, sending);
        if (!sending)
            tpi_put_bytes(text, piece, count);
    }
    text->failed |= !ok;
}

void tpi_team_broadcast(tpi_text *text) {
    carry_text(&own, text, EVERYONE, own.rank == 0);
}

static bool receive_ranks(const team *t, tpi_profile *profile, int child) {
    tpi_text bytes = {0};
    carry_text(t, &bytes, child, false);
    bool whole =
        !bytes.failed && (!bytes.length || tpi_mpi_core->absorb(profile, bytes.data, bytes.length));
    tpi_text_release(&bytes);
    return whole;
}

static bool send_ranks(const team *t, const tpi_profile *profile, int parent) {
    tpi_text bytes = {0};
    if (profile->meta.ranks && !tpi_mpi_core->pack(profile, &bytes))
        tpi_text_cut(&bytes, 0);
    carry_text(t, &bytes, parent, true);
    bool whole = !bytes.failed;
    tpi_text_release(&bytes);
    return whole;
}

/* A binomial tree: a rank holds its own merged profile and one child's, never more. */
static bool reduce(const team *t, tpi_profile *profile) {
    bool whole = true;
    for (int64_t step = 1; step < t->size; step *= 2) {
        if (t->rank & step)
            return send_ranks(t, profile, t->rank - (int)step) && whole;
        if (t->rank + step < t->size)
            whole &= receive_ranks(t, profile, t->rank + (int)step);
    }
    profile->meta.rank = -1;
    return whole;
}

bool tpi_team_merge(tpi_profile *profile) {
    return reduce(&own, profile);
}

static void agree(team *t, tpi_verdict *verdict) {
    int least[2] = {verdict->status == TP_OK ? INT_MAX : t->rank, !verdict->measuring};
    bool ok = PMPI_Allreduce(MPI_IN_PLACE, least, 2, MPI_INT, MPI_MIN, t->comm) == MPI_SUCCESS;
    if (ok && least[0] != INT_MAX)
        PMPI_Bcast(verdict, sizeof *verdict, MPI_BYTE, least[0], t->comm);
    t->measuring = verdict->measuring = ok && !least[1];
}

void tpi_team_agree(tpi_verdict *verdict) {
    agree(&own, verdict);
}

/* Ranks that stayed in the former team are waiting for this one's part of their reports. */
void tpi_team_disband(void) {
    while (former.measuring) {
        tpi_profile nothing;
        tpi_profile_init(&nothing);
        nothing.meta.ranks = 0;
        reduce(&former, &nothing);
        tpi_profile_release(&nothing);
        agree(&former, &(tpi_verdict){0});
    }
    dissolve(&former);
    dissolve(&own);
}

tp_status tpi_team_move(MPI_Comm comm) {
    int inter = 0;
    team fresh;
    if (own.measuring && former.exists)
        return tpi_mpi_fail(TP_BAD_CALL, "the communicator has been changed during a run before; "
                                         "call tp_finalize first");
    if (comm == MPI_COMM_NULL || PMPI_Comm_test_inter(comm, &inter) != MPI_SUCCESS || inter ||
        !form(&fresh, comm))
        return tpi_mpi_fail(TP_BAD_VALUE, "tp_mpi_set_communicator needs an intracommunicator");
    if (own.measuring)
        former = own;
    else
        dissolve(&own);
    own = fresh;
    tpi_mpi_core->rejoin();
    return TP_OK;
}
