#include "addons/mpi/team.h"

#include "addons/mpi/peers.h"
#include "addons/mpi/roll.h"
#include "addons/mpi/state.h"
#include "base/chorus.h"
#include "base/hash.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef TPI_MPI_PRELOADED
#define IS_PRELOADED true
#else
#define IS_PRELOADED false
#endif

/* Text travels in pieces, so that a rank with no memory left can still take it and drop it. */
enum { PIECE_BYTES = 64 << 10, EVERYONE = -1, FORMING_TAG = 29808 };

typedef struct team {
    MPI_Comm comm;
    int rank, size, leader;
    int job_rank, job_size; /* in the communicator of which it may be only a part */
    uint64_t token;
    bool is_local;
    bool measuring; /* some rank will call for another report */
    bool was_left;  /* by this rank, in the middle of that run */
} team;

/* The team of the latest tp_mpi_set_communicator, or the roll call's. */
static team own;
static bool has_team;
/* With no roll call, all ranks are taken to be linked. Their team forms when a run first joins. */
static bool is_unasked = !IS_PRELOADED;
static bool awaits_starters, is_spawned, has_said_why;
static const char *why_alone;
/* The teams that this rank has left, oldest first. Their other ranks may still wait for it. */
static team *former;
static size_t former_count;

/* A meeting finds the least of each of these over the ranks. */
enum { STEP, STARTER, MEASURER, FIGURES };
static int least[FIGURES];
static MPI_Request meeting = MPI_REQUEST_NULL;

/* Unlike a duplicate, this calls none of the program's attribute callbacks. With `members`, only
 * they take part. Open MPI then sends them messages on `from`, so none may be receiving for the
 * program. */
static bool form(team *t, MPI_Comm from, const int *members, int count) {
    MPI_Group group, part;
    if (PMPI_Comm_group(from, &group) != MPI_SUCCESS)
        return false;
    *t = (team){0};
    bool formed = false;
    if (!members) {
        formed = PMPI_Comm_create(from, group, &t->comm) == MPI_SUCCESS;
    } else if (PMPI_Group_incl(group, count, members, &part) == MPI_SUCCESS) {
        formed = PMPI_Comm_create_group(from, part, FORMING_TAG, &t->comm) == MPI_SUCCESS;
        PMPI_Group_free(&part);
    }
    PMPI_Group_free(&group);
    PMPI_Comm_rank(from, &t->job_rank);
    PMPI_Comm_size(from, &t->job_size);
    if (formed) {
        PMPI_Comm_set_errhandler(t->comm, MPI_ERRORS_RETURN);
        PMPI_Comm_rank(t->comm, &t->rank);
        PMPI_Comm_size(t->comm, &t->size);
    }
    return formed;
}

static bool is_under_run(void) {
    const char *autostart = getenv("TINYPROF_AUTOSTART");
    return autostart && strcmp(autostart, "1") == 0;
}

/* No rank returns before all have formed the team, which the roll call relies on. */
static void compare_notes(void) {
    enum { PRELOADED, AUTOSTARTS, TOKEN, NOTES };
    uint64_t salt = tpi_hash_word((uint64_t)tpi_mpi_core->now() ^ (uint64_t)getpid() << 40);
    uint64_t most[NOTES] = {IS_PRELOADED, is_under_run(), salt >> 1};
    PMPI_Allreduce(MPI_IN_PLACE, most, NOTES, MPI_UINT64_T, MPI_MAX, own.comm);
    own.is_local = most[PRELOADED];
    own.token = most[TOKEN];
    awaits_starters = most[AUTOSTARTS] && !own.is_local;
}

/* Only inside MPI_Init is it certain that no rank is in a call of the program's, which ours would
 * match. */
void tpi_team_form(void) {
    PMPI_Comm_rank(MPI_COMM_WORLD, &own.job_rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &own.job_size);
    tpi_roll roll = tpi_roll_call(own.job_rank, own.job_size, !IS_PRELOADED);
    is_unasked = roll.outcome == TPI_ROLL_UNASKED;
    why_alone = roll.why_alone;
    has_team =
        roll.outcome == TPI_ROLL_TEAM && form(&own, MPI_COMM_WORLD, roll.members, roll.count);
    if (has_team)
        compare_notes();
    tpi_roll_close();
}

/* Where `tinyprof run` is on only some ranks, the others have no run to start. Local runs
 * start with no meeting, so this is where they tell of their mistakes. */
void tpi_team_await_starters(void) {
    if (awaits_starters)
        tpi_mpi_core->attend();
    else if (has_team && own.is_local)
        tpi_mpi_core->confer();
}

void tpi_team_join(bool mpi_runs, tpi_seat *seat) {
    MPI_Comm parent = MPI_COMM_NULL;
    if (mpi_runs && !has_team && is_unasked)
        has_team = form(&own, MPI_COMM_WORLD, NULL, 0);
    if (mpi_runs && is_under_run())
        PMPI_Comm_get_parent(&parent);
    is_spawned |= parent != MPI_COMM_NULL;
    if (own.job_size) {
        seat->rank = own.job_rank;
        seat->ranks = own.job_size;
    } else {
        tpi_mpi_core->launcher(&seat->rank, &seat->ranks);
    }
    seat->has_team = has_team;
    seat->has_all = has_team && own.size == own.job_size;
    seat->is_first = own.size ? own.rank == 0 : seat->rank == 0 || why_alone;
    seat->is_local = IS_PRELOADED || own.is_local;
    seat->is_spawned = is_spawned;
    seat->token = own.token;
    seat->why_alone = has_team || has_said_why ? NULL : why_alone;
    has_said_why = why_alone;
}

/* A rank that left in mid-run may still lead, and so write nothing: a report of the ranks that
 * stayed behind would replace the one that the program asked for. */
void tpi_team_arrive(tpi_job_step wanted, bool measuring) {
    awaits_starters = false;
    least[STEP] = (int)wanted;
    least[STARTER] = wanted == TPI_JOB_START ? own.rank : INT_MAX;
    least[MEASURER] = measuring || own.was_left ? own.rank : INT_MAX;
    if (PMPI_Iallreduce(MPI_IN_PLACE, least, FIGURES, MPI_INT, MPI_MIN, own.comm, &meeting) !=
        MPI_SUCCESS)
        meeting = MPI_REQUEST_NULL;
}

bool tpi_team_have_met(tpi_job_step *step, bool *leads) {
    int done = 0;
    if (PMPI_Test(&meeting, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done)
        return false;
    *step = (tpi_job_step)least[STEP];
    int lowest = least[*step == TPI_JOB_START ? STARTER : MEASURER];
    own.leader = lowest == INT_MAX ? 0 : lowest;
    *leads = own.rank == own.leader;
    return true;
}

static bool carry(const team *t, void *bytes, size_t count, int peer, bool sending) {
    int result = peer == EVERYONE ? PMPI_Bcast(bytes, (int)count, MPI_BYTE, t->leader, t->comm)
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
    carry_text(&own, text, EVERYONE, own.rank == own.leader);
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

/* A binomial tree: a rank holds its own merged profile and one child's, never more. The ranks below
 * the leader have nothing to give. */
bool tpi_team_merge(tpi_profile *profile) {
    int place = own.rank - own.leader;
    bool whole = true;
    for (int64_t step = 1; place >= 0 && step < own.size - own.leader; step *= 2) {
        if (place & step)
            return send_ranks(&own, profile, own.rank - (int)step) && whole;
        if (own.rank + step < own.size)
            whole &= receive_ranks(&own, profile, own.rank + (int)step);
    }
    if (own.size > 1 || own.job_size == 1)
        profile->meta.rank = -1;
    return whole;
}

/* The same tree, but over all ranks, counted from the leader. */
bool tpi_team_collect(tpi_text *chorus) {
    int64_t place = (own.rank - own.leader + (int64_t)own.size) % own.size;
    for (int64_t step = 1; step < own.size; step *= 2) {
        if (place & step) {
            carry_text(&own, chorus, (int)((own.rank - step + own.size) % own.size), true);
            return false;
        }
        if (place + step < own.size) {
            carry_text(&own, chorus, (int)((own.rank + step) % own.size), false);
            tpi_chorus_tidy(chorus);
        }
    }
    return true;
}

void tpi_team_agree(tpi_verdict *verdict) {
    int lowest[2] = {verdict->status == TP_OK ? INT_MAX : own.rank, !verdict->measuring};
    bool ok = PMPI_Allreduce(MPI_IN_PLACE, lowest, 2, MPI_INT, MPI_MIN, own.comm) == MPI_SUCCESS;
    if (ok && lowest[0] != INT_MAX)
        PMPI_Bcast(verdict, sizeof *verdict, MPI_BYTE, lowest[0], own.comm);
    own.measuring = verdict->measuring = ok && !lowest[1];
    own.was_left &= own.measuring;
}

/* The newest first. Every rank has its teams in the same order, so no two wait for each other. */
void tpi_team_disband(void) {
    team latest = own;
    while (has_team) {
        tpi_mpi_core->depart();
        PMPI_Comm_free(&own.comm);
        has_team = former_count > 0;
        own = has_team ? former[--former_count] : latest;
    }
    free(former);
    former = NULL;
}

static bool lies_within(const team *part, const team *whole) {
    MPI_Group inner, outer, rest;
    int outside = 1;
    PMPI_Comm_group(part->comm, &inner);
    PMPI_Comm_group(whole->comm, &outer);
    if (PMPI_Group_difference(inner, outer, &rest) == MPI_SUCCESS)
        PMPI_Group_size(rest, &outside);
    if (outside)
        PMPI_Group_free(&rest);
    PMPI_Group_free(&inner);
    PMPI_Group_free(&outer);
    return !outside;
}

/* A team whose ranks are all moving with us has nobody left to wait for. */
static void leave_for(const team *fresh) {
    size_t kept = 0;
    own.was_left = own.measuring;
    if (has_team)
        former[former_count++] = own;
    for (team *t = former; t < former + former_count; t++)
        if (lies_within(t, fresh))
            PMPI_Comm_free(&t->comm);
        else
            former[kept++] = *t;
    former_count = kept;
    own = *fresh;
    has_team = true;
}

tp_status tpi_team_move(MPI_Comm comm) {
    int inter = 0;
    team fresh;
    if (comm == MPI_COMM_NULL || PMPI_Comm_test_inter(comm, &inter) != MPI_SUCCESS || inter ||
        !form(&fresh, comm, NULL, 0))
        return tpi_mpi_fail(TP_BAD_VALUE, "tp_mpi_set_communicator needs an intracommunicator");
    team *room = tpi_realloc(former, (former_count + 1) * sizeof *former);
    int all_have_room = room != NULL;
    former = room ? room : former;
    PMPI_Allreduce(MPI_IN_PLACE, &all_have_room, 1, MPI_INT, MPI_MIN, fresh.comm);
    if (!room || !all_have_room) {
        PMPI_Comm_free(&fresh.comm);
        return tpi_mpi_fail(TP_NO_MEMORY, "out of memory; the job keeps its ranks");
    }
    leave_for(&fresh);
    tpi_peers_set_job(fresh.comm);
    tpi_mpi_core->rejoin();
    return TP_OK;
}
