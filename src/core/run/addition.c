#include "core/run/addition.h"

#include "base/lock.h"
#include "core/settings/active.h"

enum { MOST_ADDITIONS = 4 };

static const tpi_addition *additions[MOST_ADDITIONS];
static size_t count;
static const tpi_settings *running; /* or NULL */
static bool runs_plain;

void tpi_additions_add(const tpi_addition *addition) {
    if (count == MOST_ADDITIONS)
        return;
    additions[count] = addition;
    if (addition->samples)
        tpi_settings_have_sampler();
    if (running)
        addition->start(running, runs_plain);
    TPI_PUBLISH(count, count + 1);
}

void tpi_additions_start(const tpi_settings *settings, bool is_plain) {
    running = settings;
    runs_plain = is_plain;
    for (size_t i = 0; i < count; i++)
        additions[i]->start(settings, is_plain);
}

void tpi_additions_stop(void) {
    for (size_t i = 0; running && i < count; i++)
        additions[i]->stop();
    running = NULL;
}

void tpi_additions_follow(bool is_paused, bool forget) {
    for (size_t i = 0; running && i < count; i++)
        additions[i]->follow(is_paused, forget);
}

bool tpi_additions_capture(tpi_capture *capture) {
    for (size_t i = 0; i < TPI_ACQUIRE(count); i++)
        if (!additions[i]->capture(capture))
            return false;
    return true;
}
