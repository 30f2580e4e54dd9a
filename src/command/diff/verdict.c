/* How much slower or faster the later run is, and the few timers that explain it. */
#include "base/sort.h"
#include "base/text.h"
#include "command/diff/ledger.h"
#include "core/analysis/units.h"

#include <math.h>
#include <string.h>

/* Two runs of one program differ by this share. */
#define NOISE 0.02
/* A cause has this share of all that grew, or of all that shrank. */
#define NOTABLE 0.1
/* Calls, or the slowest rank, are worth a word from this factor. */
#define MORE_CALLS 1.05
#define UNEVEN 1.5
enum { MOST_CAUSES = 5, WORDS_BYTES = 320 };

#define TIME_WORDS(seconds) (tpi_trimmed(tpi_time_cell(fabs(seconds))).text)

/* Entries that count as one. */
typedef struct bundle {
    double seconds[TPI_SIDES], errors[TPI_SIDES], calls[TPI_SIDES];
    size_t rows; /* that have any time */
} bundle;

static void add_bundle(bundle *sum, const bundle *part) {
    for (int side = 0; side < TPI_SIDES; side++) {
        sum->seconds[side] += part->seconds[side];
        sum->errors[side] += part->errors[side];
        sum->calls[side] += part->calls[side];
    }
    sum->rows += part->rows;
}

static bundle bundle_of(const tpi_comparison *c, const tpi_diff_ledger *ledger, size_t row) {
    const tpi_entry *entry = &ledger->entries[row];
    bundle one = {.rows = entry->seconds[TPI_BEFORE] > 0 || entry->seconds[TPI_AFTER] > 0};
    for (int side = 0; side < TPI_SIDES; side++) {
        double scale = side == TPI_BEFORE ? entry->scale : 1;
        one.seconds[side] = tpi_figure(entry->seconds[side]);
        if (row == ledger->outside)
            continue;
        one.errors[side] = c->timers[row].of[TPI_EXCLUSIVE].errors[side] * scale;
        one.calls[side] = tpi_calls_each(c->timers[row].sides[side]) * scale;
    }
    return one;
}

static tpi_change change_of(const bundle *sum) {
    tpi_change change = tpi_change_of(sum->seconds[TPI_BEFORE], sum->seconds[TPI_AFTER]);
    memcpy(change.errors, sum->errors, sizeof change.errors);
    return change;
}

static bool stands_out(const bundle *sum, double least) {
    tpi_change change = change_of(sum);
    return fabs(change.by) > least && !tpi_is_within_bounds(&change);
}

static void put_remark(tpi_text *text, const char *words) {
    tpi_printf(text, "%s%s", text->length ? "; " : "", words);
}

/* `row` has the largest part of the change in the name's `sum`. */
static const char *remarks_on(tpi_comparison *c, const tpi_diff_ledger *ledger, size_t row,
                              const bundle *sum) {
    const tpi_entry *entry = &ledger->entries[row];
    const tpi_timer_change *timer = &c->timers[row];
    const bool *is_named = ledger->entries[entry->namesake].is_named;
    const double *most = timer->of[TPI_EXCLUSIVE].sides;
    char buffer[WORDS_BYTES], words[WORDS_BYTES];
    tpi_text text = tpi_text_in(buffer, sizeof buffer);
    double calls = tpi_quotient(sum->calls[TPI_AFTER], sum->calls[TPI_BEFORE]);
    double slowest = most[TPI_AFTER] - most[TPI_BEFORE] * entry->scale;
    if (entry->replaces)
        put_remark(&text, "in place of ");
    else if (timer->maybe_in_other)
        put_remark(&text, "the other log has it in Other, or lacks it");
    else if (!is_named[TPI_BEFORE] || !is_named[TPI_AFTER])
        put_remark(&text, is_named[TPI_AFTER] ? "new" : "gone");
    else if (calls > MORE_CALLS || (calls > 0 && calls < 1 / MORE_CALLS))
        put_remark(&text, tpi_format(words, sizeof words, "%.*gx the calls", calls < 10 ? 2 : 6,
                                     calls < 10 ? calls : round(calls)));
    tpi_printf(&text, "%.200s", entry->replaces ? entry->replaces : "");
    if (sum->rows == 1 && fmin(most[TPI_BEFORE], most[TPI_AFTER]) >= 0 &&
        slowest / tpi_entry_change(entry) > UNEVEN &&
        c->options.runs[TPI_BEFORE]->meta.ranks == c->options.runs[TPI_AFTER]->meta.ranks)
        put_remark(&text, tpi_format(words, sizeof words, "%c%s where it is slowest",
                                     slowest > 0 ? '+' : '-', TIME_WORDS(slowest)));
    return tpi_pool_string(&c->pool, buffer);
}

/* A name counts once, however many callers it has. Its place is named if one has most of it. */
static void add_name(tpi_comparison *c, const tpi_diff_ledger *ledger, size_t row,
                     const bundle *sum) {
    tpi_cause cause = {.kind = TPI_CAUSE_OUTSIDE,
                       .name = "(untimed)",
                       .timer = TPI_NONE,
                       .timers = sum->rows,
                       .seconds = change_of(sum),
                       .remark = ""};
    if (row != ledger->outside) {
        bool has_most = tpi_entry_change(&ledger->entries[row]) / cause.seconds.by > 0.9;
        cause.kind = has_most ? TPI_CAUSE_PATH : TPI_CAUSE_NAME;
        cause.name = c->timers[row].name;
        cause.timer = row;
        cause.remark = remarks_on(c, ledger, row, sum);
    }
    TPI_APPEND(&c->pool, c->verdict.causes, c->verdict.cause_count, cause);
}

/* What no name explains rises through the tree, until it is large enough to tell of. */
static void add_subtrees(tpi_comparison *c, const tpi_diff_ledger *ledger, bundle *left,
                         double least) {
    for (size_t row = c->timer_count; row--;) {
        const tpi_timer_change *timer = &c->timers[row];
        bundle own = bundle_of(c, ledger, row);
        bool is_alone = left[row].rows == 1 && left[row].calls[TPI_AFTER] == own.calls[TPI_AFTER] &&
                        left[row].seconds[TPI_BEFORE] == own.seconds[TPI_BEFORE];
        /* The errors of estimated children cancel in a parent that was timed. */
        for (int side = 0; side < TPI_SIDES && !is_alone; side++)
            left[row].errors[side] = timer->of[TPI_INCLUSIVE].errors[side];
        if (!stands_out(&left[row], least)) {
            if (timer->parent != TPI_NONE)
                add_bundle(&left[timer->parent], &left[row]);
        } else if (is_alone) {
            add_name(c, ledger, row, &own);
        } else {
            TPI_APPEND(&c->pool, c->verdict.causes, c->verdict.cause_count,
                       (tpi_cause){TPI_CAUSE_SUBTREE, timer->name, row, left[row].rows,
                                   change_of(&left[row]), .remark = ""});
        }
    }
}

static int largest_first(const void *left, const void *right, const void *unused) {
    const tpi_cause *a = left, *b = right;
    (void)unused;
    if (fabs(a->seconds.by) != fabs(b->seconds.by))
        return fabs(a->seconds.by) > fabs(b->seconds.by) ? -1 : 1;
    return a->timer != b->timer ? (a->timer < b->timer ? -1 : 1) : (int)a->kind - (int)b->kind;
}

static void find_causes(tpi_comparison *c, const tpi_diff_ledger *ledger, double noise) {
    const tpi_entry *entries = ledger->entries;
    size_t count = ledger->outside + 1;
    bundle *names = TPI_NEW(&c->pool, bundle, count), *left = TPI_NEW(&c->pool, bundle, count);
    size_t *largest = TPI_NEW(&c->pool, size_t, count);
    if (!names || !left || !largest)
        return;
    for (size_t i = 0; i < count; i++) {
        left[i] = bundle_of(c, ledger, i);
        add_bundle(&names[entries[i].namesake], &left[i]);
    }
    double gained = 0, lost = 0;
    for (size_t i = 0; i < count; i++) {
        size_t name = entries[i].namesake;
        double by = change_of(&names[name]).by;
        *(by > 0 ? &gained : &lost) += i == name ? fabs(by) : 0;
        if (i == name ||
            tpi_entry_change(&entries[i]) * by > tpi_entry_change(&entries[largest[name]]) * by)
            largest[name] = i;
    }
    double least = fmax(NOTABLE * fmax(gained, lost), noise);
    for (size_t i = 0; i < count; i++) {
        if (!stands_out(&names[entries[i].namesake], least))
            continue;
        left[i] = (bundle){0};
        if (i == entries[i].namesake)
            add_name(c, ledger, largest[i], &names[i]);
    }
    add_subtrees(c, ledger, left, least);
    tpi_diff_verdict *verdict = &c->verdict;
    tpi_sort(verdict->causes, verdict->cause_count, sizeof(tpi_cause), largest_first, NULL);
    verdict->cause_count = TPI_MIN(verdict->cause_count, (size_t)MOST_CAUSES);
    for (size_t i = 0; i < verdict->cause_count; i++) {
        tpi_cause *cause = &verdict->causes[i];
        bool is_outside = cause->kind == TPI_CAUSE_OUTSIDE;
        const tpi_entry *entry = &entries[is_outside ? ledger->outside : cause->timer];
        if (cause->kind != TPI_CAUSE_SUBTREE)
            cause->functions = tpi_largest_functions(
                tpi_functions_in(c, is_outside ? NULL : cause->name, entry->replaces, entry->scale),
                cause->seconds.by);
    }
}

/* The time that a main thread was ready, but had no CPU. TPI_ABSENT if that is not known. */
static double queued_seconds(const tpi_profile *run) {
    double sum = run->series.count ? 0 : TPI_ABSENT;
    for (size_t i = 0; i < run->series.count && sum >= 0; i++) {
        double part = tpi_mean(&run->series.stretches[i].queued_seconds);
        sum = part < 0 ? TPI_ABSENT : sum + part;
    }
    return sum;
}

/* Whether nearly all of the larger timers moved with the run, by at least a third as much. */
static bool is_across_the_board(const tpi_comparison *c, const tpi_diff_ledger *ledger) {
    const tpi_change *run = &c->verdict.seconds;
    size_t large = 0, along = 0;
    for (size_t i = 0; i < ledger->outside && run->factor > 0; i++) {
        double before = ledger->entries[i].seconds[TPI_BEFORE];
        if (before < run->sides[TPI_BEFORE] / 200)
            continue;
        large++;
        along += tpi_entry_change(&ledger->entries[i]) / before / (run->factor - 1) > 1.0 / 3;
    }
    return large >= 5 && along * 4 >= large * 3;
}

static const char *caution_of(tpi_comparison *c, const tpi_diff_ledger *ledger) {
    double before = queued_seconds(c->options.runs[TPI_BEFORE]);
    double after = queued_seconds(c->options.runs[TPI_AFTER]);
    double by = after - before * ledger->scale;
    char words[WORDS_BYTES];
    if (c->verdict.outcome == TPI_SAME)
        return "";
    if (tpi_has_excerpt(c))
        return "A partial log may lack the timers that explain it.";
    if (c->options.subtree || before < 0 || after < 0 || by / c->verdict.seconds.by < 1.0 / 3)
        return is_across_the_board(c, ledger)
                   ? "Nearly all timers changed that way, so look at the machine, the build or the "
                     "problem's size."
                   : "";
    return tpi_pool_string(
        &c->pool, tpi_format(words, sizeof words,
                             "The run %s waited %s longer for a CPU, so a busier machine, or more "
                             "ranks and threads than CPUs, may be the reason.",
                             by > 0 ? "after" : "before", TIME_WORDS(by)));
}

static const char *headline_of(tpi_comparison *c) {
    const tpi_diff_verdict *verdict = &c->verdict;
    const tpi_change *seconds = &verdict->seconds;
    const char *word = verdict->outcome == TPI_SLOWER ? "Slower" : "Faster";
    double factor = seconds->by > 0 ? seconds->factor : tpi_quotient(1, seconds->factor);
    char buffer[WORDS_BYTES];
    tpi_text text = tpi_text_in(buffer, sizeof buffer);
    if (verdict->outcome == TPI_SAME)
        tpi_put(&text, "About as fast");
    else if (factor >= 2)
        tpi_printf(&text, "%s by %s (%.3g times as %s)", word, TIME_WORDS(seconds->by), factor,
                   seconds->by > 0 ? "long" : "fast");
    else if (factor > 0)
        tpi_printf(&text, "%s by %s (%.1f%%)", word, TIME_WORDS(seconds->by),
                   fabs(seconds->factor - 1) * 100);
    else
        tpi_printf(&text, "%s by %s", word, TIME_WORDS(seconds->by));
    if (c->allows_for_steps)
        tpi_printf(&text, ": %s, where the run before would take %s for %llu %s",
                   TIME_WORDS(seconds->sides[TPI_AFTER]), TIME_WORDS(seconds->sides[TPI_BEFORE]),
                   (unsigned long long)c->options.runs[TPI_AFTER]->meta.steps,
                   c->options.runs[TPI_AFTER]->meta.steps == 1 ? "step" : "steps");
    else
        tpi_printf(&text, ": %s before, %s after", TIME_WORDS(seconds->sides[TPI_BEFORE]),
                   TIME_WORDS(seconds->sides[TPI_AFTER]));
    const tpi_profile *before = c->options.runs[TPI_BEFORE], *after = c->options.runs[TPI_AFTER];
    if (before->meta.ranks != after->meta.ranks && tpi_knows_ranks(before) &&
        tpi_knows_ranks(after))
        tpi_printf(&text, ", on %llu %s in place of %llu", (unsigned long long)after->meta.ranks,
                   after->meta.ranks == 1 ? "rank" : "ranks",
                   (unsigned long long)before->meta.ranks);
    tpi_put(&text,
            verdict->outcome == TPI_SAME && verdict->cause_count ? ". Changes cancel." : ".");
    return tpi_pool_string(&c->pool, buffer);
}

void tpi_reach_verdict(tpi_comparison *c) {
    tpi_diff_verdict *verdict = &c->verdict;
    tpi_diff_ledger ledger = tpi_ledger_of(c);
    if (!ledger.entries)
        return;
    const tpi_change *total = &c->total.of[TPI_INCLUSIVE];
    if (!tpi_has_both(total)) {
        find_causes(c, &ledger, c->options.floor_seconds);
        verdict->outcome = TPI_UNKNOWN;
        verdict->seconds = *total;
        verdict->headline = verdict->cause_count
                                ? "No verdict, since a partial log lacks the total time. Of its "
                                  "timers, these changed most:"
                                : "No verdict, since a partial log lacks the total time.";
        verdict->caution = "";
        return;
    }
    double before = total->sides[TPI_BEFORE] * ledger.scale;
    verdict->seconds = change_of(
        &(bundle){.seconds = {before, total->sides[TPI_AFTER]},
                  .errors = {total->errors[TPI_BEFORE] * ledger.scale, total->errors[TPI_AFTER]}});
    double by = verdict->seconds.by, noise = fmax(NOISE * before, c->options.floor_seconds);
    verdict->outcome = fabs(by) <= noise || tpi_is_within_bounds(&verdict->seconds) ? TPI_SAME
                       : by > 0                                                     ? TPI_SLOWER
                                                                                    : TPI_FASTER;
    find_causes(c, &ledger, verdict->outcome == TPI_SAME ? noise : noise / 2);
    verdict->rest_seconds = by;
    for (size_t i = 0; i < verdict->cause_count; i++)
        verdict->rest_seconds -= verdict->causes[i].seconds.by;
    if (fabs(verdict->rest_seconds) < 1e-9 * fmax(before, fabs(by)))
        verdict->rest_seconds = 0;
    verdict->headline = headline_of(c);
    verdict->caution = caution_of(c, &ledger);
}
