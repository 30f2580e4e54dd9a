#include "command/amrex_log/syntax.h"

#include "base/compiler.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"
#define DIGITS "0123456789"

enum { MAX_COUNT_DIGITS = 18, SHORTEST_RULE = 10, LONGEST_REMARK = 80 };
/* Far above any real figure, and low enough for sums and ratios to stay finite. */
static const double largest_seconds = 1e30;

/* Takes words off the end of a line. */
typedef struct words {
    char *line;
    size_t left;
    const char *word;
    size_t length;
} words;

static bool take_word(words *w) {
    size_t end = w->left;
    while (w->left && !isblank((unsigned char)w->line[w->left - 1]))
        w->left--;
    w->word = w->line + w->left;
    w->length = end - w->left;
    while (w->left && isblank((unsigned char)w->line[w->left - 1]))
        w->left--;
    return w->length > 0;
}

static bool take_count(words *w, uint64_t *count) {
    if (!take_word(w) || w->length > MAX_COUNT_DIGITS || strspn(w->word, DIGITS) != w->length)
        return false;
    *count = strtoull(w->word, NULL, 10);
    return true;
}

static bool read_seconds(const char *word, size_t length, double *seconds) {
    char copy[64], *end = NULL;
    if (!length || length >= sizeof copy || strspn(word, DIGITS ".eE+-") < length)
        return false;
    memcpy(copy, word, length);
    copy[length] = '\0';
    *seconds = strtod(copy, &end);
    bool valid = !*end && fabs(*seconds) < largest_seconds;
    /* Rounding, or timers that overlap, can leave an exclusive time below zero. */
    *seconds = *seconds > 0 ? *seconds : 0;
    return valid;
}

static bool take_seconds(words *w, double *seconds) {
    return take_word(w) && read_seconds(w->word, w->length, seconds);
}

static bool take_bytes(words *w, double *bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    uint64_t count = 0;
    take_word(w);
    for (size_t i = 0; i < TPI_COUNT(units); i++) {
        if (strlen(units[i]) == w->length && memcmp(units[i], w->word, w->length) == 0) {
            bool found = take_count(w, &count);
            /* AMReX moves to the next unit at 10000, so "9 KiB" is at least 10000 B. */
            *bytes = ldexp(i && count == 9 ? 10000 / 1024.0 : (double)count, 10 * (int)i);
            return found && *bytes < 0x1p62;
        }
    }
    return false;
}

static bool take_byte_spread(words *w, bool three, tpi_spread *bytes) {
    if (!take_bytes(w, &bytes->max))
        return false;
    *bytes = tpi_spread_of(bytes->max, 0);
    return !three || (take_bytes(w, &bytes->avg) && take_bytes(w, &bytes->min));
}

bool tpi_log_total(const char *line, tpi_spread *seconds) {
    double *fields[] = {&seconds->min, &seconds->avg, &seconds->max};
    const char *at = strchr(line, ':');
    if (!at)
        return false;
    at++;
    seconds->measured = true;
    for (size_t i = 0; i < TPI_COUNT(fields); i++) {
        at += strspn(at, BLANKS);
        /* Editors turn three dots into one character, also of three bytes. */
        const char *dots = strstr(at, "...");
        dots = dots ? dots : strstr(at, "…");
        size_t length = strcspn(at, BLANKS);
        if (dots)
            length = TPI_MIN(length, (size_t)(dots - at));
        if (!read_seconds(at, length, fields[i]) || (!dots && i + 1 < TPI_COUNT(fields)))
            return false;
        at = dots ? dots + 3 : at;
    }
    return true;
}

/* Open MPI also tags the place where it split a line between two reads. */
static void drop_inner_tags(char *line, const char *tag) {
    size_t length = strlen(tag);
    char *to = strstr(line, tag);
    for (const char *from = to; from;) {
        const char *next = strstr(from += length, tag);
        size_t kept = next ? (size_t)(next - from) : strlen(from) + 1;
        memmove(to, from, kept);
        to += kept;
        from = next;
    }
}

char *tpi_log_strip(char *line, const char *sample) {
    char *at = line += strspn(line, BLANKS);
    for (const char *like = sample; *like;) {
        size_t digits = strspn(like, DIGITS);
        if (isblank((unsigned char)*like)) {
            like++;
            continue;
        }
        at += strspn(at, BLANKS);
        size_t matched = digits ? strspn(at, DIGITS) : *at == *like;
        if (!matched)
            return line;
        at += matched;
        like += digits ? digits : 1;
    }
    if (strstr(sample, "<stdout>"))
        drop_inner_tags(at, sample);
    return at + strspn(at, BLANKS);
}

/* Word processors and chats turn hyphens into longer dashes. */
size_t tpi_log_rule(const char *line) {
    size_t dashes = strspn(line, "-–—");
    return dashes >= SHORTEST_RULE && !line[dashes] ? dashes : 0;
}

/* The "Name" that stands just before the heading `column`, or NULL. */
static const char *name_before(const char *line, const char *column) {
    const char *at = strstr(line, column);
    while (at && at > line && isblank((unsigned char)at[-1]))
        at--;
    return at && at - line >= 4 && memcmp(at - 4, "Name", 4) == 0 ? at - 4 : NULL;
}

/* Only a row ends in a per cent or a size, whatever its name holds. */
static bool ends_as_row(const char *line) {
    size_t length = strlen(line);
    return length > 1 && (line[length - 1] == 'B' ||
                          (line[length - 1] == '%' && strchr(DIGITS, line[length - 2])));
}

bool tpi_log_heading_of(const char *line, tpi_log_heading *heading) {
    const char *name = name_before(line, "NCalls");
    tpi_log_table table = TPI_LOG_NO_TABLE;
    if (name && strstr(name, "Excl."))
        table = TPI_LOG_EXCLUSIVE;
    else if (name && strstr(name, "Incl."))
        table = TPI_LOG_INCLUSIVE;
    else if ((name = name_before(line, "Nalloc")) != NULL)
        table = TPI_LOG_MEMORY;
    if (table == TPI_LOG_NO_TABLE || ends_as_row(line))
        return false;
    *heading = (tpi_log_heading){.table = table,
                                 .prefix_bytes = (size_t)(name - line),
                                 .width = strlen(name),
                                 .has_frees = strstr(name, "Nfree"),
                                 .has_live = strstr(name, "CurrentMem"),
                                 .spreads = strstr(name, "min")};
    return true;
}

bool tpi_log_is_broken_heading(const char *line) {
    const char *calls = strstr(line, "NCalls");
    tpi_log_heading heading;
    return calls && !ends_as_row(line) &&
           (strstr(calls, "Excl") || strstr(calls, "Incl") || strstr(line, "Name")) &&
           !(tpi_log_heading_of(line, &heading) && strstr(calls, "Max") && strchr(calls, '%'));
}

bool tpi_log_is_gap(const char *line) {
    line += strspn(line, "[(<" BLANKS);
    return strncmp(line, "..", 2) == 0 || strncmp(line, ". .", 3) == 0 ||
           strncmp(line, "…", 3) == 0 || strncmp(line, "⋮", 3) == 0 ||
           strncasecmp(line, "snip", 4) == 0;
}

static bool take_times(words *w, tpi_log_times *times) {
    if (!take_word(w) || w->word[w->length - 1] != '%')
        return false;
    if (!read_seconds(w->word, w->length - 1, &times->share))
        times->share = 0;
    return take_seconds(w, &times->seconds.max) && take_seconds(w, &times->seconds.avg) &&
           take_seconds(w, &times->seconds.min) && take_count(w, &times->calls);
}

bool tpi_log_timer_row(char *line, tpi_log_times *times) {
    /* People write remarks such as "<-- 40% here" after the row that matters. */
    for (const char *end = line + strlen(line); (end = memrchr(line, '%', (size_t)(end - line)));) {
        words w = {.line = line, .left = (size_t)(end - line) + 1};
        if (take_times(&w, times)) {
            line[w.left] = '\0';
            return true;
        }
        if (strlen(end) > LONGEST_REMARK)
            break;
    }
    return false;
}

bool tpi_log_memory_row(char *line, const tpi_log_heading *heading, tpi_usage *usage) {
    words w = {.line = line, .left = strlen(line)};
    if ((heading->has_live && !take_byte_spread(&w, false, &usage->live_bytes)) ||
        !take_byte_spread(&w, heading->spreads, &usage->peak_bytes) ||
        !take_byte_spread(&w, heading->spreads, &usage->avg_bytes) ||
        (heading->has_frees && !take_count(&w, &usage->frees)) || !take_count(&w, &usage->allocs))
        return false;
    /* AMReX leaves the column out when every block was freed. */
    if (!heading->has_frees)
        usage->frees = usage->allocs;
    usage->live_bytes.measured = heading->has_live || usage->frees == usage->allocs;
    line[w.left] = '\0';
    return true;
}

bool tpi_log_cut_ending(char *line, const char *ending) {
    size_t length = strlen(line), cut = strlen(ending);
    if (length < cut || strcmp(line + length - cut, ending) != 0)
        return false;
    line[length - cut] = '\0';
    return true;
}

uint64_t tpi_log_count_between(const char *line, const char *before, const char *after) {
    const char *at = strstr(line, before);
    if (!at)
        return 0;
    at += strlen(before);
    size_t digits = strspn(at, DIGITS);
    return digits <= 9 && strncmp(at + digits, after, strlen(after)) == 0 ? strtoull(at, NULL, 10)
                                                                          : 0;
}
