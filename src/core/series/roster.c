#include "core/series/roster.h"

#include "base/hash.h"
#include "core/profile/flatten.h"

enum { SLOTS = 2 * TPI_ROSTER_SIZE, STEP = 256, FADING = 8, ODD_LOOKS = 2, ABSENT = UINT16_MAX };

int64_t tpi_scale_ticks(int64_t value, int64_t part, int64_t whole) {
    for (; (part | whole) >> 31 > 0; whole >>= 1)
        part >>= 1;
    return whole > 0 ? value / whole * part + value % whole * part / whole : 0;
}

void tpi_roster_clear(tpi_roster *roster) {
    memset(roster, 0,
           roster->count > 1 ? offsetof(tpi_roster, readings) : offsetof(tpi_roster, by_node));
    roster->count = 1;
    roster->readings[0] = (tpi_node_reading){0};
    roster->members[0] = (tpi_member){0};
}

void tpi_roster_copy(tpi_roster *copy, const tpi_roster *roster) {
    memcpy(copy, roster, offsetof(tpi_roster, readings) + roster->count * sizeof *copy->readings);
    memcpy(copy->members, roster->members, roster->count * sizeof *copy->members);
}

static uint16_t *slot_of(tpi_roster *roster, const tpi_node *node) {
    size_t at = (size_t)(tpi_hash_word((uintptr_t)node) >> 32) % SLOTS;
    while (roster->by_node[at] && roster->readings[roster->by_node[at]].node != node)
        at = (at + 1) % SLOTS;
    return &roster->by_node[at];
}

static int64_t ticks_of(const tpi_node *node, int64_t now, bool urgent) {
    tpi_node_reading reading = {.node = node};
    tpi_survey_read(&reading, 1, now, urgent);
    return reading.ticks;
}

/* With its ancestors. Gives its number, or ABSENT if there is no room. */
static uint16_t enlist(tpi_roster *roster, const tpi_node *node, int levels) {
    if (!node || *slot_of(roster, node))
        return node ? *slot_of(roster, node) : 0;
    tpi_node_place place = tpi_survey_place(node);
    bool has_room = levels && roster->count < TPI_ROSTER_SIZE;
    uint16_t parent = has_room ? enlist(roster, place.parent, levels - 1) : ABSENT;
    if (parent == ABSENT || roster->count == TPI_ROSTER_SIZE) {
        roster->is_short = true;
        return ABSENT;
    }
    const tpi_member *above = &roster->members[parent];
    roster->readings[roster->count] = (tpi_node_reading){.node = node};
    roster->members[roster->count] =
        (tpi_member){.parent = parent,
                     .depth = (uint16_t)(above->depth + 1),
                     .is_mpi = place.name && tpi_is_mpi_name(place.name),
                     .is_grafted = !place.name || above->is_grafted};
    return *slot_of(roster, node) = (uint16_t)roster->count++;
}

void tpi_roster_read(tpi_roster *roster, int64_t now, int64_t at, bool urgent) {
    const tpi_node *newest = tpi_survey_newest();
    for (const tpi_node *node = newest; node != roster->newest; node = tpi_survey_place(node).older)
        enlist(roster, node, TPI_MAX_DEPTH);
    roster->newest = newest;
    roster->readings[0].ticks = at;
    tpi_survey_read(roster->readings + 1, roster->count - 1, now, urgent);
}

/* The least power of two that no more than half a roster of nodes reach. */
static int64_t find_bar(int64_t now, bool urgent) {
    size_t by_bits[64] = {0}, count = 0;
    for (const tpi_node *node = tpi_survey_newest(); node; node = tpi_survey_place(node).older) {
        int64_t ticks = ticks_of(node, now, urgent);
        by_bits[ticks > 0 ? 63 - __builtin_clzll((uint64_t)ticks) : 0]++;
    }
    int bits = 62;
    while (bits && (count += by_bits[bits - 1]) <= TPI_ROSTER_SIZE / 2)
        bits--;
    return (int64_t)1 << bits;
}

static void drop_below(tpi_roster *roster, int64_t bar) {
    uint16_t *moved = roster->by_node; /* each member's new number; at first, whether it stays */
    memset(moved, 0, sizeof roster->by_node);
    for (size_t i = roster->count; --i;)
        if (moved[i] || roster->members[i].column || roster->members[i].seen >= bar)
            moved[i] = moved[roster->members[i].parent] = 1;
    size_t kept = 1;
    moved[0] = 0;
    for (size_t i = 1; i < roster->count; i++) {
        if (!moved[i])
            continue;
        roster->readings[kept] = roster->readings[i];
        roster->members[kept] = roster->members[i];
        roster->members[kept].parent = moved[roster->members[kept].parent];
        moved[i] = (uint16_t)kept++;
    }
    roster->count = kept;
    memset(roster->by_node, 0, sizeof roster->by_node);
    for (size_t i = 1; i < kept; i++)
        *slot_of(roster, roster->readings[i].node) = (uint16_t)i;
}

/* A newcomer's time is taken to be old, unless the last look is about as old as the last thinning:
 * then what it has above that one's bar is a gain. */
void tpi_roster_thin(tpi_roster *roster, int64_t now, int64_t at, bool urgent) {
    int64_t bar = find_bar(now, urgent), looked_at = roster->members[0].seen;
    int64_t most_before =
        at - looked_at >= looked_at - roster->thinned_at ? roster->bar : INT64_MAX;
    drop_below(roster, bar);
    bool is_new = true;
    const tpi_node *newest = tpi_survey_newest();
    for (const tpi_node *node = newest; node; node = tpi_survey_place(node).older) {
        size_t first = roster->count;
        is_new &= node != roster->newest;
        if (ticks_of(node, now, urgent) >= bar)
            enlist(roster, node, TPI_MAX_DEPTH);
        for (size_t i = first; !is_new && i < roster->count; i++) {
            int64_t ticks = ticks_of(roster->readings[i].node, now, urgent);
            roster->members[i].seen = TPI_MIN(ticks, most_before);
        }
    }
    roster->newest = newest;
    roster->bar = bar;
    roster->thinned_at = at;
}

/* A reading of another thread's timer may be a little off. What does not fit now comes later. */
void tpi_roster_advance(tpi_roster *roster, int64_t at, bool evenly) {
    tpi_member *members = roster->members;
    int64_t span = TPI_MAX(at - members[0].seen, 0), rest = roster->readings[0].ticks - at;
    int64_t usual_span = evenly ? 0 : members[0].usual;
    for (size_t i = 0; i < roster->count; i++) {
        tpi_member *member = &members[i], *parent = &members[member->parent];
        int64_t gain = roster->readings[i].ticks - member->seen;
        if (TPI_UNLIKELY(rest > 0)) {
            int64_t paced = usual_span ? tpi_scale_ticks(member->usual, span, usual_span)
                                       : tpi_scale_ticks(TPI_MAX(gain, 0), span, span + rest);
            gain = TPI_MAX(TPI_MIN(paced, gain), gain - rest);
        }
        member->seen += member->gain = TPI_MAX(TPI_MIN(gain, span), 0);
        member->mpi_gain = member->is_mpi ? member->gain : 0;
        member->is_vague = member->is_grafted || roster->readings[i].is_rough || parent->is_vague;
    }
    /* What is timed inside an MPI call is the program's own work. */
    for (size_t i = roster->count; i--;) {
        tpi_member *member = &members[i], *parent = &members[member->parent];
        if (TPI_LIKELY(!member->mpi_gain && !parent->is_mpi))
            continue;
        member->mpi_gain = TPI_MAX(member->mpi_gain, 0);
        member->mpi_seen += member->mpi_gain;
        if (i)
            parent->mpi_gain += member->mpi_gain - (parent->is_mpi ? member->gain : 0);
    }
}

static int64_t usual_for(const tpi_roster *roster, int64_t usual, uint64_t steps) {
    return tpi_scale_ticks(usual, (int64_t)steps * STEP, roster->usual_steps);
}

int64_t tpi_roster_usual_step(const tpi_roster *roster) {
    return usual_for(roster, roster->members[0].usual, 1);
}

/* A slow look is no new habit until more follow it. A much faster one ends the warm-up. */
void tpi_roster_learn(tpi_roster *roster, uint64_t steps) {
    const tpi_member *whole = roster->members;
    int64_t expected = usual_for(roster, whole->usual, steps);
    bool is_odd = roster->usual_steps && whole->gain > 2 * expected;
    if (is_odd && roster->odd_looks++ < ODD_LOOKS)
        return;
    roster->odd_looks = 0;
    int64_t kept = is_odd || 4 * whole->gain < expected ? 0 : FADING - 1;
    for (tpi_member *member = roster->members; member < roster->members + roster->count; member++)
        member->usual = member->usual * kept / FADING + member->gain;
    roster->usual_mpi = roster->usual_mpi * kept / FADING + whole->mpi_gain;
    roster->usual_steps = roster->usual_steps * kept / FADING + (int64_t)steps * STEP;
}

tpi_blame tpi_roster_blame(const tpi_roster *roster, uint64_t steps, int64_t excess) {
    tpi_blame blame = {0};
    if (excess <= 0)
        return blame;
    size_t depth = 0;
    for (size_t i = 1; i < roster->count; i++) {
        const tpi_member *member = &roster->members[i];
        if (TPI_LIKELY(2 * member->gain <= excess) || member->depth < depth)
            continue;
        int64_t more = member->gain - usual_for(roster, member->usual, steps);
        if (2 * more > excess && (member->depth > depth || more > blame.ticks)) {
            blame = (tpi_blame){tpi_survey_place(roster->readings[i].node).path, more, false};
            depth = member->depth;
        }
    }
    blame.ticks = TPI_MIN(blame.ticks, excess);
    int64_t waited = roster->members[0].mpi_gain - usual_for(roster, roster->usual_mpi, steps);
    blame.is_in_mpi = 2 * waited > excess;
    return blame;
}
