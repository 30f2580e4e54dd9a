#include "base/suggest.h"

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { MAX_EDITS = 3, CHARACTERS_PER_EDIT = 3, SHORTEST_PREFIX = 3 };

static bool same(char a, char b) {
    return a == b || ((a ^ b) == 0x20 && (a | 0x20) >= 'a' && (a | 0x20) <= 'z');
}

static size_t common_prefix(const char *a, const char *b) {
    size_t length = 0;
    while (a[length] && same(a[length], b[length]))
        length++;
    return length;
}

/* Branches only where the words differ, so it makes at most 4^edits passes and needs no table. */
static bool within(const char *a, const char *b, size_t edits) {
    size_t shared = common_prefix(a, b);
    a += shared;
    b += shared;
    if (!*a || !*b)
        return strnlen(*a ? a : b, edits + 1) <= edits;
    if (!edits--)
        return false;
    return within(a + 1, b + 1, edits) || within(a + 1, b, edits) || within(a, b + 1, edits) ||
           (same(a[0], b[1]) && same(a[1], b[0]) && within(a + 2, b + 2, edits));
}

/* SIZE_MAX if they are not near. */
static size_t distance_of(const char *typed, const char *known) {
    size_t length = strlen(typed);
    size_t allowed = TPI_MIN(TPI_MAX(length, strlen(known)) / CHARACTERS_PER_EDIT, MAX_EDITS);
    for (size_t edits = 0; edits <= allowed; edits++)
        if (within(typed, known, edits))
            return edits;
    return length >= SHORTEST_PREFIX && common_prefix(typed, known) == length ? MAX_EDITS + 1
                                                                              : SIZE_MAX;
}

void tpi_suggest_offer(tpi_suggestion *suggestion, const char *known) {
    size_t distance = distance_of(suggestion->typed, known);
    if (distance < (suggestion->best ? suggestion->distance : SIZE_MAX))
        *suggestion = (tpi_suggestion){suggestion->typed, known, distance};
}
