#include "core/text/label.h"

#include "core/analysis/outline.h"
#include "core/text/width.h"

#include <string.h>

/* Columns: of a scope with its ellipsis, and of a chain. */
enum { LEAST_FOR_SCOPE = 6, LEAST_FOR_CHAIN = 24 };

/* Up to one more than a report's columns. */
static size_t width_of(const char *name) {
    tpi_text text = {0};
    tpi_put_name(&text, name, TPI_REPORT_COLUMNS + 1);
    size_t width = tpi_text_width(tpi_text_string(&text));
    tpi_text_release(&text);
    return width;
}

/* "WarpXParticleContainer::DepositCurrent" becomes "WarpXPar…::DepositCurrent". */
static void put_scoped(tpi_text *out, const char *name, size_t columns) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:";
    size_t length = strlen(name), end = strspn(name, plain);
    for (size_t at = TPI_MAX(length + LEAST_FOR_SCOPE, columns) - columns;
         length > columns && at + 1 < end; at++) {
        if (name[at] != ':' || name[at + 1] != ':')
            continue;
        tpi_put_bytes(out, name, columns - (length - at) - 1);
        tpi_put(out, TPI_ELLIPSIS);
        tpi_put_name(out, name + at, length - at);
        return;
    }
    tpi_put_name(out, name, columns);
}

/* A chain keeps its ends, which say whose time it is and where that went. */
void tpi_put_label(tpi_text *out, const char *name, size_t columns) {
    const size_t link_bytes = strlen(TPI_CHAIN_LINK);
    const char *second = strstr(name, TPI_CHAIN_LINK), *last = second;
    if (!second || columns < LEAST_FOR_CHAIN || width_of(name) <= columns) {
        put_scoped(out, name, columns);
        return;
    }
    for (const char *next; (next = strstr(last + link_bytes, TPI_CHAIN_LINK));)
        last = next;
    const char *link = last == second ? TPI_CHAIN_LINK : TPI_CHAIN_LINK TPI_ELLIPSIS TPI_CHAIN_LINK;
    tpi_text first = {0};
    tpi_put_bytes(&first, name, (size_t)(second - name));
    size_t room = columns - tpi_text_width(link), for_first = width_of(tpi_text_string(&first));
    for_first = TPI_MIN(for_first, room - TPI_MIN(width_of(last + link_bytes), room * 11 / 20));
    for_first = TPI_MIN(TPI_MAX(for_first, (size_t)2), room - 2);
    put_scoped(out, tpi_text_string(&first), for_first);
    tpi_put(out, link);
    put_scoped(out, last + link_bytes, room - for_first);
    out->failed |= first.failed;
    tpi_text_release(&first);
}
