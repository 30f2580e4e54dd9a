#include "addons/mpi/hosts.h"

#include "addons/mpi/board.h"
#include "base/text.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* All ranks leave MPI_Init at about the same time, but a file system may stall. */
enum {
    NAMES_PATIENCE_MICROSECONDS = 2000000,
    FOLDER_PATIENCE_MICROSECONDS = 5000000,
    FIRST_NAP_MICROSECONDS = 500,
    LONGEST_NAP_MICROSECONDS = 100000,
    RANKS_PER_LETTER = 4,
    RANKS_PER_PAGE = RANKS_PER_LETTER * (TPI_NOTE_BYTES - 1)
};

typedef struct sitting {
    char *present;
    int ranks;
    bool all_see;
    char promise[32], page[32]; /* the names of notes that belong to this chair */
    int chair;
} sitting;

static int64_t microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void nap(long *length) {
    tpi_board_idle(*length);
    *length = TPI_MIN(*length * 3 / 2, LONGEST_NAP_MICROSECONDS);
}

/* The last look begins after the time is up, however long this rank was held up itself. */
static bool await(const sitting *s, const char *name, int number, char note[TPI_NOTE_BYTES]) {
    int64_t end =
        microseconds() + (s->all_see ? NAMES_PATIENCE_MICROSECONDS : FOLDER_PATIENCE_MICROSECONDS);
    for (long length = FIRST_NAP_MICROSECONDS;; nap(&length)) {
        bool is_last = microseconds() > end;
        if (tpi_board_get(name, number, note))
            return true;
        if (is_last)
            return false;
    }
}

static int next_present(const sitting *s, int from) {
    while (from < s->ranks && !s->present[from])
        from++;
    return from;
}

/* One note for each run of evenly spaced ranks, under the first of them. So a crew needs only one,
 * whether ranks are dealt in blocks or in turn, and the chair knows which note to look for next. */
static void promise(const sitting *s) {
    char note[TPI_NOTE_BYTES];
    for (int first = next_present(s, 0), next; first < s->ranks; first = next) {
        int count = 1, stride = (next = next_present(s, first + 1)) - first;
        for (; next < s->ranks && next - first == count * stride; count++)
            next = next_present(s, next + 1);
        tpi_board_put(s->promise, first, tpi_format(note, sizeof note, "%d.%d", stride, count),
                      false);
    }
}

static void take_promise(sitting *s, int first, const char *note) {
    char *rest;
    long stride = strtol(note, &rest, 10), count = *rest ? strtol(rest + 1, NULL, 10) : 0;
    for (long rank = first; stride > 0 && count > 0 && rank < s->ranks; rank += stride, count--)
        s->present[rank] = 1;
}

/* It waits for one missing rank only: by then the others have had as long. */
static void take_promises(sitting *s) {
    char note[TPI_NOTE_BYTES];
    bool is_late = false;
    for (int rank = 0; rank < s->ranks && (s->all_see || !is_late); rank++) {
        if (s->present[rank])
            continue;
        if (is_late ? tpi_board_get(s->promise, rank, note) : await(s, s->promise, rank, note))
            take_promise(s, rank, note);
        else
            is_late = true;
    }
}

/* The list of a team of some ranks: a bit for each rank, four to a letter. */
static bool put_pages(const sitting *s) {
    for (int first = 0; first < s->ranks; first += RANKS_PER_PAGE) {
        char note[TPI_NOTE_BYTES] = "";
        memset(note, 'a', TPI_NOTE_BYTES - 1);
        for (int i = 0; i < RANKS_PER_PAGE && first + i < s->ranks; i++) {
            char *letter = &note[i / RANKS_PER_LETTER];
            *letter = (char)(*letter + (s->present[first + i] << i % RANKS_PER_LETTER));
        }
        if (!tpi_board_put(s->page, first, note, false))
            return false;
    }
    return true;
}

/* They are gone only if the team has formed, and so without us. */
static bool get_pages(sitting *s) {
    for (int first = 0; first < s->ranks; first += RANKS_PER_PAGE) {
        char note[TPI_NOTE_BYTES];
        if (!tpi_board_get(s->page, first, note) || strlen(note) != TPI_NOTE_BYTES - 1)
            return false;
        for (int i = 0; i < RANKS_PER_PAGE && first + i < s->ranks; i++)
            s->present[first + i] =
                (char)((note[i / RANKS_PER_LETTER] - 'a') >> i % RANKS_PER_LETTER & 1);
    }
    return true;
}

bool tpi_hosts_claim(void) {
    char note[TPI_NOTE_BYTES];
    if (tpi_board_get("claimed", 0, note))
        return false;
    return tpi_board_put("claimed", 0, "yes", true) || !tpi_board_get("claimed", 0, note);
}

static bool preside(sitting *s) {
    take_promises(s);
    if (!memchr(s->present, 0, (size_t)s->ranks))
        return tpi_board_put("team", s->chair, "all", false);
    return s->all_see && tpi_hosts_claim() && put_pages(s) &&
           tpi_board_put("team", s->chair, "some", false);
}

static bool follow(sitting *s) {
    char note[TPI_NOTE_BYTES];
    promise(s);
    for (long length = FIRST_NAP_MICROSECONDS; !tpi_board_get("team", s->chair, note); nap(&length))
        if (!tpi_board_get("open", s->chair, note))
            return false;
    memset(s->present, 1, (size_t)s->ranks);
    return strcmp(note, "all") == 0 || get_pages(s);
}

/* Rank 0's head, or -1 for none. In case that rank is not profiled, the others stand for *deputy*.
 * Open MPI lets several publish one name, so it is read only after the wait, when all have. */
static int find_chair(const sitting *s, int self) {
    char note[TPI_NOTE_BYTES];
    if (self && s->all_see && !tpi_board_get("deputy", 0, note))
        tpi_board_put("deputy", 0, tpi_format(note, sizeof note, "%d", self), false);
    if (!self || await(s, "open", 0, note))
        return 0;
    return s->all_see && tpi_board_get("deputy", 0, note) ? (int)strtol(note, NULL, 10) : -1;
}

tpi_accord tpi_hosts_agree(char *present, int ranks, bool all_see) {
    sitting s = {.ranks = ranks, .all_see = all_see};
    s.present = present;
    int self = next_present(&s, 0);
    if (!tpi_board_put("open", self, "yes", false))
        return TPI_ACCORD_NO_BOARD;
    if ((s.chair = find_chair(&s, self)) < 0)
        return TPI_ACCORD_NONE;
    tpi_format(s.promise, sizeof s.promise, "promise%d", s.chair);
    tpi_format(s.page, sizeof s.page, "page%d", s.chair);
    return (s.chair == self ? preside(&s) : follow(&s)) ? TPI_ACCORD_TEAM : TPI_ACCORD_NONE;
}
