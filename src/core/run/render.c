#include "core/run/render.h"

#include "core/profile/save.h"
#include "core/run/snapshot.h"
#include "core/symbols/naming.h"

/* A single failed allocation should not cost the run's only report, so each step is tried twice. */
enum { TRIES = 2, NAMING_SECONDS = 1 };

bool tpi_render(const tpi_profile *profile, const tpi_report_options *options, tpi_text *text) {
    for (int tries = 0; tries < TRIES; tries++) {
        tpi_text_release(text);
        if (options ? tpi_report_text(profile, options, text) : tpi_profile_save(profile, text))
            return true;
    }
    return false;
}

bool tpi_render_shortened(const tpi_profile *profile, const tpi_report_options *options,
                          tpi_text *text) {
    bool done = false;
    for (int brevity = 1; !done && brevity < TPI_BREVITIES; brevity++) {
        tpi_profile brief;
        tpi_text_release(text);
        bool was_open = tpi_reserve_open(true), taken = tpi_snapshot_brief(&brief, true, brevity);
        brief.meta.ended_by = profile->meta.ended_by;
        brief.meta.complete = profile->meta.complete;
        brief.meta.shortened |= profile->meta.ranks > 1;
        brief.open_count = profile->open_count ? brief.open_count : 0;
        if (taken)
            tpi_name_functions(&brief, NAMING_SECONDS, 0);
        done = taken && tpi_render(&brief, options, text);
        tpi_profile_release(&brief);
        tpi_reserve_open(was_open);
    }
    return done;
}

bool tpi_snapshot_that_fits(tpi_profile *profile, bool urgent) {
    for (int brevity = 0; brevity < TPI_BREVITIES; brevity++) {
        tpi_reserve_open(brevity > 0);
        for (int tries = 0; tries < TRIES; tries++) {
            if (tpi_snapshot_brief(profile, urgent, brevity))
                return true;
            tpi_profile_release(profile);
        }
    }
    return false;
}
