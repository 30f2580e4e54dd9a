#include "base/chorus.h"

#include "base/memory.h"
#include "base/sort.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SPANS = 4096, SHOWN_SPANS = 8 };

/* In a chorus, each of these is followed by its message and a terminator. */
typedef struct rank_span {
    int first, last;
} rank_span;

typedef struct chorus_line {
    rank_span ranks;
    const char *message;
    const char *place; /* of the earliest equal message */
} chorus_line;

static void put_line(tpi_text *chorus, rank_span ranks, const char *message) {
    tpi_put_bytes(chorus, (const char *)&ranks, sizeof ranks);
    tpi_put_bytes(chorus, message, strlen(message) + 1);
}

void tpi_chorus_add(tpi_text *chorus, int rank, const char *message) {
    put_line(chorus, (rank_span){rank, rank}, message);
}

/* Gives their number, and fills `lines` unless that is NULL. A last one that was cut is left out.
 */
static size_t read_lines(const tpi_text *chorus, chorus_line *lines) {
    size_t count = 0;
    for (size_t at = 0; at + sizeof(rank_span) < chorus->length; count++) {
        const char *message = chorus->data + at + sizeof(rank_span);
        const char *end = memchr(message, '\0', chorus->length - at - sizeof(rank_span));
        if (!end)
            break;
        if (lines) {
            lines[count] = (chorus_line){.message = message, .place = message};
            memcpy(&lines[count].ranks, chorus->data + at, sizeof(rank_span));
        }
        at = (size_t)(end + 1 - chorus->data);
    }
    return count;
}

static int by_message(const void *left, const void *right, const void *unused) {
    (void)unused;
    const chorus_line *a = left, *b = right;
    int order = strcmp(a->message, b->message);
    return order ? order : (a->message > b->message) - (a->message < b->message);
}

static int by_place(const void *left, const void *right, const void *unused) {
    (void)unused;
    const chorus_line *a = left, *b = right;
    if (a->place != b->place)
        return a->place > b->place ? 1 : -1;
    return (a->ranks.first > b->ranks.first) - (a->ranks.first < b->ranks.first);
}

/* Equal messages stand together, by rank, and no two of their spans touch. The caller frees them.
 */
static chorus_line *joined_lines(const tpi_text *chorus, size_t *count) {
    size_t all = read_lines(chorus, NULL);
    chorus_line *lines = all ? tpi_calloc(all, sizeof *lines) : NULL;
    *count = 0;
    if (!lines)
        return NULL;
    read_lines(chorus, lines);
    tpi_sort(lines, all, sizeof *lines, by_message, NULL);
    for (size_t i = 1; i < all; i++)
        if (strcmp(lines[i].message, lines[i - 1].message) == 0)
            lines[i].place = lines[i - 1].place;
    tpi_sort(lines, all, sizeof *lines, by_place, NULL);
    for (size_t i = 0; i < all; i++) {
        chorus_line *last = *count ? &lines[*count - 1] : NULL;
        if (last && last->place == lines[i].place && lines[i].ranks.first - 1 <= last->ranks.last)
            last->ranks.last = TPI_MAX(last->ranks.last, lines[i].ranks.last);
        else
            lines[(*count)++] = lines[i];
    }
    return lines;
}

void tpi_chorus_tidy(tpi_text *chorus) {
    size_t count = 0, spans = 0;
    chorus_line *lines = joined_lines(chorus, &count);
    tpi_text tidy = {0};
    for (size_t i = 0; i < count; i++)
        if (lines[i].ranks.first == TPI_ANY_RANK || spans++ < MOST_SPANS)
            put_line(&tidy, lines[i].ranks, lines[i].message);
    free(lines);
    tpi_text_release(chorus);
    *chorus = tidy;
}

static void put_ranks(tpi_text *text, const chorus_line *lines, size_t count, int all) {
    long ranks = 0;
    for (size_t i = 0; i < count; i++)
        ranks += (long)lines[i].ranks.last - lines[i].ranks.first + 1;
    if (ranks >= all || lines->ranks.first == TPI_ANY_RANK)
        return;
    tpi_put(text, ranks == 1 ? "rank" : "ranks");
    for (size_t i = 0; i < TPI_MIN(count, SHOWN_SPANS); i++) {
        tpi_printf(text, "%s %d", i ? "," : "", lines[i].ranks.first);
        if (lines[i].ranks.last > lines[i].ranks.first)
            tpi_printf(text, "-%d", lines[i].ranks.last);
    }
    tpi_put(text, count > SHOWN_SPANS ? " and others: " : ": ");
}

void tpi_chorus_visit(const tpi_text *chorus, int all, tpi_chorus_visitor visit, void *user) {
    size_t count = 0;
    chorus_line *lines = joined_lines(chorus, &count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && lines[end].place == lines[first].place)
            end++;
        char ranks[32 + 24 * SHOWN_SPANS];
        tpi_text text = tpi_text_in(ranks, sizeof ranks);
        put_ranks(&text, lines + first, end - first, all);
        visit(user, ranks, lines[first].message);
    }
    free(lines);
}
