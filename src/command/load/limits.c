/* Refuses what no run can have saved, before the analysis spends time on it. */
#include "base/text.h"
#include "command/load/fields.h"

#include <limits.h>

/* The analysis of a hang looks up each pending call among its rank's communicators. */
enum { MOST_IN_STANCE = 256 };

#define AT(outer, key, item) (&(tpi_where){outer, key, item})

static bool has_at_most(tpi_loader *loader, const tpi_where *where, size_t count, size_t most) {
    char fault[64];
    return count <= most ||
           tpi_load_refuse(loader, where,
                           tpi_format(fault, sizeof fault, "has over %zu entries", most));
}

static bool check_traffic(tpi_loader *loader, const tpi_traffic *traffic) {
    const tpi_where *where = AT(NULL, "traffic", TPI_NONE);
    if (traffic->block_ranks > INT_MAX)
        return tpi_load_refuse(loader, AT(where, "block_ranks", TPI_NONE), "is out of range");
    for (size_t i = 0; i < traffic->link_count; i++)
        if (traffic->links[i].from > INT_MAX || traffic->links[i].to > INT_MAX)
            return tpi_load_refuse(loader, AT(where, "links", i),
                                   "has a rank that is out of range");
    for (size_t i = 0; i < traffic->size_count; i++)
        if (traffic->sizes[i].least_bytes & (traffic->sizes[i].least_bytes - 1))
            return tpi_load_refuse(loader, AT(AT(where, "sizes", i), "least_bytes", TPI_NONE),
                                   "is neither 0 nor a power of two");
    return has_at_most(loader, AT(where, "links", TPI_NONE), traffic->link_count, TPI_JOB_LINKS);
}

static bool check_stance(tpi_loader *loader, const tpi_stance *stance, const tpi_where *where) {
    for (size_t i = 0; i < stance->membership_count; i++)
        if (stance->memberships[i].size > UINT32_MAX || stance->memberships[i].side > 2)
            return tpi_load_refuse(loader, AT(where, "memberships", i),
                                   "has a size or a side that is out of range");
    return has_at_most(loader, AT(where, "pending", TPI_NONE), stance->pending_count,
                       MOST_IN_STANCE) &&
           has_at_most(loader, AT(where, "memberships", TPI_NONE), stance->membership_count,
                       MOST_IN_STANCE);
}

bool tpi_load_check_limits(tpi_loader *loader) {
    const tpi_hangs *hangs = &loader->profile->hangs;
    for (size_t i = 0; i < hangs->stance_count; i++)
        if (!check_stance(loader, &hangs->stances[i], AT(NULL, "stances", i)))
            return false;
    return check_traffic(loader, &loader->profile->traffic);
}
