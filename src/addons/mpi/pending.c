#include "addons/mpi/pending.h"

#include "addons/mpi/handles.h"
#include "base/sort.h"

#include <string.h>

/* So that a stance stays small, whatever the program does. */
enum { MOST_PENDING = 64, MOST_MEMBERSHIPS = 32 };

/* The caller has tpi_comms_lock, unless that is stuck. */
typedef struct pending_search {
    tpi_pool *pool, scratch;
    tpi_stance *stance;
    tpi_moment moment;
    const tpi_comm **records;
    size_t record_count;
    int64_t moved_at; /* when a call last began to block, or last got something done */
    bool is_listed[TPI_OPERATIONS];
    bool locked;
} pending_search;

static void begin_search(pending_search *s) {
    s->locked = tpi_lock_take_unless_stuck(&tpi_comms_lock, true);
    s->moment = tpi_mpi_core->moment();
    s->moved_at = s->moment.start;
    s->record_count = tpi_comms_list(&s->scratch, &s->records);
    for (size_t i = 0; i < s->record_count; i++) {
        int64_t moved_at = TPI_LOAD(s->records[i]->moved_at);
        s->moved_at = TPI_MAX(s->moved_at, moved_at);
        for (size_t j = 0; j < TPI_RECENT; j++) {
            tpi_recent call;
            if (tpi_recent_read(&s->records[i]->recent[j], &call) && !call.polls)
                s->moved_at = TPI_MAX(s->moved_at, call.start);
        }
    }
}

static void end_search(pending_search *s) {
    if (s->locked)
        tpi_lock_drop(&tpi_comms_lock);
    tpi_pool_release(&s->scratch);
}

uint64_t tpi_mpi_motion(void) {
    pending_search s = {0};
    if (TPI_LOAD(tpi_monitor) != TPI_MONITOR_ON)
        return 0;
    begin_search(&s);
    end_search(&s);
    return (uint64_t)s.moved_at + TPI_LOAD(tpi_uncounted_calls);
}

/* Gives its id, or "" if it is no real communicator. */
static const char *add_membership(const pending_search *s, const tpi_comm *record) {
    const tp_mpi_record *listed = &record->about.listed;
    const tpi_shape *shape = &record->shape;
    tpi_stance *stance = s->stance;
    for (size_t i = 0; i < stance->membership_count; i++)
        if (strcmp(stance->memberships[i].id, listed->id) == 0)
            return stance->memberships[i].id;
    tpi_membership own = {.id = tpi_pool_string(s->pool, listed->id),
                          .name = tpi_pool_string(s->pool, listed->name),
                          .rank = shape->rank,
                          .size =
                              (uint64_t)shape->size + (shape->side ? (uint64_t)shape->peers : 0),
                          .side = (uint64_t)shape->side,
                          .collectives = TPI_LOAD(record->collectives)};
    if (!own.size || !own.id || !own.name)
        return "";
    TPI_APPEND(s->pool, stance->memberships, stance->membership_count, own);
    return own.id;
}

/* Past the limit, one of no kind stands for all the rest. */
static void add_pending(const pending_search *s, const tpi_comm *record, tpi_pending pending) {
    tpi_stance *stance = s->stance;
    if (stance->pending_count > MOST_PENDING)
        return;
    if (stance->pending_count == MOST_PENDING)
        pending = (tpi_pending){pending.call,  "",        pending.call,
                                .peer = -1,    .tag = -1, .polls = pending.polls,
                                .unsure = true};
    pending.communicator = add_membership(s, record);
    TPI_APPEND(s->pool, stance->pending, stance->pending_count, pending);
}

static void add_message(const pending_search *s, const tpi_comm *record, tpi_pending pending,
                        const char *kind, uint64_t envelope) {
    pending.kind = kind;
    pending.peer = tpi_envelope_peer(envelope);
    pending.tag = tpi_envelope_tag(envelope);
    if (tpi_envelope_has_peer(envelope))
        add_pending(s, record, pending);
}

/* `pending` has the names, the root and the flags. Either half of an exchange may have finished. */
static void add_aim(const pending_search *s, const tpi_comm *record, tpi_pending pending,
                    tpi_aim aim) {
    if (aim.to == TPI_TO_ALL) {
        pending.kind = TPI_PENDING_COLLECTIVE;
        pending.number = aim.from;
        add_pending(s, record, pending);
        return;
    }
    pending.unsure |= tpi_envelope_has_peer(aim.to) && tpi_envelope_has_peer(aim.from);
    add_message(s, record, pending, TPI_PENDING_RECEIVE, aim.from);
    add_message(s, record, pending, TPI_PENDING_SEND, aim.to);
}

/* A request that shares its handle was complete from the start. A wait for several is sure of them
 * only if it has looked at each. */
static void add_requests(const pending_search *s, const tpi_recent *call, tpi_pending pending) {
    size_t first = s->stance->pending_count;
    bool takes_any = call->aim.to == TPI_TO_ANY_REQUEST;
    for (const tpi_handle *entry = TPI_ACQUIRE(tpi_all_handles); entry; entry = entry->older) {
        int awaited = TPI_ACQUIRE(entry->awaited);
        bool is_meant = takes_any ? awaited != TPI_NOT_PENDING
                                  : (awaited & ~TPI_SEEN_PENDING) == call->operation;
        if (!is_meant)
            continue;
        pending.operation = tpi_operation_names[TPI_LOAD(entry->operation)];
        pending.peer = TPI_LOAD(entry->maker.peer);
        pending.unsure = !(awaited & TPI_SEEN_PENDING);
        add_aim(s, TPI_LOAD(entry->maker.record), pending, tpi_aim_load(&entry->aim));
    }
    if (s->stance->pending_count == first + 1 && !takes_any)
        s->stance->pending[first].unsure = false;
}

/* A call of which nothing more is known waits for any rank of its communicator. */
static void add_call(pending_search *s, const tpi_comm *record, const tpi_recent *call) {
    const char *name = tpi_operation_names[call->operation];
    tpi_pending pending = {name, "", name, .peer = call->peer, .tag = -1, .polls = call->polls};
    size_t before = s->stance->pending_count;
    bool has_own_aim = call->aim.to == TPI_TO_ALL || tpi_envelope_has_peer(call->aim.to) ||
                       tpi_envelope_has_peer(call->aim.from);
    if (s->is_listed[call->operation] && (call->polls || !has_own_aim))
        return;
    s->is_listed[call->operation] = true;
    if (has_own_aim)
        add_aim(s, record, pending, call->aim);
    else
        add_requests(s, call, pending);
    pending.peer = -1;
    if (s->stance->pending_count == before)
        add_pending(s, record, pending);
}

/* A rank still polls if it has done so in the later half of its stillness. */
static void add_calls(pending_search *s, const tpi_comm *record) {
    int64_t halfway = s->moved_at + (s->moment.now - s->moved_at) / 2;
    for (size_t i = 0; i < TPI_RECENT; i++) {
        tpi_recent call;
        if (!tpi_recent_read(&record->recent[i], &call))
            continue;
        if (call.ticks < 0 || (call.polls && call.start > halfway))
            add_call(s, record, &call);
        s->stance->usual_seconds =
            TPI_MAX(s->stance->usual_seconds, (double)call.ticks * s->moment.tick_seconds);
    }
}

static int latest_first(const void *left, const void *right, const void *unused) {
    const tpi_comm *a = *(const tpi_comm *const *)left, *b = *(const tpi_comm *const *)right;
    int64_t ours = TPI_LOAD(a->moved_at), theirs = TPI_LOAD(b->moved_at);
    (void)unused;
    return (ours < theirs) - (ours > theirs);
}

void tpi_mpi_stand(tpi_pool *pool, tpi_stance *stance) {
    pending_search s = {.pool = pool, .stance = stance};
    if (TPI_LOAD(tpi_monitor) != TPI_MONITOR_ON)
        return;
    begin_search(&s);
    stance->sees_mpi = !TPI_LOAD(tpi_mpi_paused);
    if (stance->sees_mpi)
        stance->still_seconds =
            (double)TPI_MAX(s.moment.now - s.moved_at, 0) * s.moment.tick_seconds;
    for (size_t i = 0; i < s.record_count; i++)
        add_calls(&s, s.records[i]);
    tpi_sort(s.records, s.record_count, sizeof *s.records, latest_first, NULL);
    for (size_t i = 0; i < s.record_count; i++) {
        const tp_mpi_record *listed = &s.records[i]->about.listed;
        if (strcmp(listed->id, "world") == 0 ||
            (!listed->freed && listed->size > 1 && stance->membership_count < MOST_MEMBERSHIPS))
            add_membership(&s, s.records[i]);
    }
    end_search(&s);
}
