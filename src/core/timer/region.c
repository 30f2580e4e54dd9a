/* A region is a timer with a prefix. Its tables are made from the snapshot. */
#include "core/profile/profile.h"
#include "core/timer/tree.h"

static void with_prefix(void (*call)(const char *), const char *name) {
    if (!TPI_LOAD(tp_private_on))
        return;
    /* One byte past the limit, so that an overlong name is noticed. */
    char buffer[TPI_MAX_NAME_BYTES + 2];
    tpi_text text = tpi_text_in(buffer, sizeof buffer);
    tpi_put(&text, TPI_REGION_PREFIX);
    tpi_put(&text, name && *name ? name : "(unnamed)");
    call(buffer);
}

void tp_region_begin(const char *name) {
    with_prefix(tp_begin, name);
}

void tp_region_end(const char *name) {
    with_prefix(tp_end, name);
}
