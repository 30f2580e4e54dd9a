#include "core/run/verbose.h"

#include "base/escape.h"
#include "core/run/output.h"
#include "core/timer/timer.h"
#include "tinyprof/hooks.h"

static size_t depth;

static void print(const char *verb, const char *name) {
    char line[2 * TPI_MAX_DEPTH + 8192];
    tpi_text text = tpi_text_in(line, sizeof line);
    tpi_put_repeated(&text, ' ', 2 * depth);
    tpi_put(&text, verb);
    tpi_put_printable(&text, name);
    line[text.length] = '\n';
    tpi_output_print(line, text.length + 1, false);
}

static void entering(void *user, const tp_event *event) {
    (void)user;
    if (!tpi_timers_on_main_thread())
        return;
    depth++;
    print("TP: Entering ", event->name);
}

static void leaving(void *user, const tp_event *event) {
    (void)user;
    if (!tpi_timers_on_main_thread() || !depth)
        return;
    print("TP: Leaving  ", event->name);
    depth--;
}

void tpi_verbose_switch(bool on) {
    static const tp_hooks hooks = {.size = sizeof hooks, .begin = entering, .end = leaving};
    static bool added;
    if (added)
        tp_hooks_remove(&hooks);
    depth = 0;
    added = on && tp_hooks_add(&hooks) == TP_OK;
}
