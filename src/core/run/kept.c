#include "core/run/kept.h"

#include "base/streams.h"
#include "core/profile/wire.h"

#include <unistd.h>

static tpi_text snapshot, own_report;
static bool was_delivered, was_merged;

void tpi_keep(const tpi_profile *profile, bool is_delivered) {
    if (!profile->meta.ranks || !tpi_profile_pack(profile, &snapshot))
        tpi_text_release(&snapshot);
    was_delivered = is_delivered && tpi_is_kept();
}

bool tpi_is_kept(void) {
    return snapshot.length;
}

bool tpi_kept_profile(tpi_profile *profile) {
    return tpi_profile_unpack(profile, snapshot.data, snapshot.length);
}

bool tpi_kept_takes_report(tpi_text *report) {
    if (!was_delivered)
        return was_merged;
    own_report = *report;
    *report = (tpi_text){0};
    return true;
}

bool tpi_kept_complete_delivery(bool urgent) {
    if (own_report.length && !urgent)
        tpi_streams_flush(false);
    if (own_report.length)
        tpi_streams_write(STDOUT_FILENO, own_report.data, own_report.length);
    tpi_text_cut(&own_report, 0);
    return was_delivered;
}

void tpi_kept_drop(bool merged) {
    tpi_text_release(&snapshot);
    tpi_text_release(&own_report);
    was_delivered = false;
    was_merged = merged;
}
