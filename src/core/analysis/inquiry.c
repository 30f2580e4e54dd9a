#include "core/analysis/inquiry.h"

#include "base/text.h"
#include "core/profile/walk.h"

#include <string.h>

enum { PATH_BYTES = 80, NAME_BYTES = 200 };

bool tpi_is_costly(const tpi_inquiry *inquiry, double seconds) {
    return seconds >= TPI_LEAST_SECONDS &&
           seconds >= TPI_LEAST_SHARE * tpi_figure(inquiry->profile->meta.seconds.max);
}

void tpi_find(tpi_inquiry *inquiry, tpi_finding finding, const char *format, ...) {
    tpi_profile *profile = inquiry->profile;
    char words[TPI_FINDING_BYTES];
    tpi_text text = tpi_text_in(words, sizeof words);
    va_list arguments;
    va_start(arguments, format);
    tpi_vprintf(&text, format, arguments);
    va_end(arguments);
    finding.text = tpi_pool_string(&profile->pool, words);
    tpi_finding *all = TPI_NEW(&profile->pool, tpi_finding, profile->finding_count + 1);
    if (!all || !finding.text)
        return;
    for (size_t i = 0; i < profile->finding_count; i++)
        all[i] = profile->findings[i];
    (profile->findings = all)[profile->finding_count++] = finding;
}

/* Never cuts a character in two. */
static void put_name(tpi_text *text, const char *name) {
    size_t whole = strlen(name), length = TPI_MIN(whole, (size_t)NAME_BYTES);
    while (length && length < whole && (name[length] & 0xC0) == 0x80)
        length--;
    tpi_put_bytes(text, name, length);
    tpi_put(text, length < whole ? "…" : "");
}

static const char *lasting(tpi_inquiry *inquiry, const char *words) {
    const char *copy = tpi_pool_string(&inquiry->scratch, words);
    return copy ? copy : "";
}

const char *tpi_name_words(tpi_inquiry *inquiry, const char *name) {
    char words[PATH_BYTES + NAME_BYTES];
    tpi_text text = tpi_text_in(words, sizeof words);
    put_name(&text, name);
    return lasting(inquiry, words);
}

const char *tpi_path_words(tpi_inquiry *inquiry, size_t timer) {
    const char *names[TPI_MAX_DEPTH];
    size_t count = tpi_profile_path(inquiry->profile, timer, names), first = count, bytes = 0;
    while (first && ((bytes += strlen(names[first - 1]) + 1) <= PATH_BYTES || first == count))
        first--;
    char words[PATH_BYTES + NAME_BYTES];
    tpi_text text = tpi_text_in(words, sizeof words);
    tpi_put(&text, first ? "…/" : "");
    for (size_t i = first; i < count; i++) {
        tpi_put(&text, i > first ? "/" : "");
        put_name(&text, names[i]);
    }
    return lasting(inquiry, words);
}

size_t tpi_deepest_holder(const tpi_inquiry *inquiry, const double *amounts, double whole) {
    const tpi_profile *profile = inquiry->profile;
    size_t cause = TPI_NONE, parent = TPI_NONE;
    do {
        parent = cause;
        double most = whole / 2;
        for (size_t i = parent == TPI_NONE ? 0 : parent + 1; i < profile->timer_count; i++)
            if (profile->timers[i].parent == parent && amounts[i] > most)
                most = amounts[cause = i];
    } while (cause != parent);
    return cause;
}

size_t tpi_deepest_cause(const tpi_inquiry *inquiry, const double *amounts, double whole) {
    return tpi_is_never_synchronized(inquiry->profile)
               ? TPI_NONE
               : tpi_deepest_holder(inquiry, amounts, whole);
}

void tpi_add_to_parents(const tpi_inquiry *inquiry, double *amounts) {
    const tpi_timer *timers = inquiry->profile->timers;
    for (size_t i = inquiry->profile->timer_count; i-- > 0;)
        if (timers[i].parent != TPI_NONE)
            amounts[timers[i].parent] += amounts[i];
}

const bool *tpi_mpi_rows(tpi_inquiry *inquiry) {
    const tpi_profile *profile = inquiry->profile;
    bool *is_mpi = TPI_NEW(&inquiry->scratch, bool, profile->timer_count);
    tpi_index calls = {0};
    for (size_t i = 0; i < profile->communicator_count; i++)
        for (size_t j = 0; j < profile->communicators[i].operation_count; j++)
            inquiry->scratch.failed |=
                tpi_index_add(&calls, 0, profile->communicators[i].operations[j].name, 0) ==
                TPI_NONE;
    for (size_t i = 0; is_mpi && calls.count && i < profile->timer_count; i++)
        is_mpi[i] = tpi_index_find(&calls, 0, profile->timers[i].name) != TPI_NONE;
    tpi_index_release(&calls);
    return inquiry->scratch.failed ? NULL : is_mpi;
}
