#include "core/profile/bounds.h"

#include "base/compiler.h"

#include <math.h>

double tpi_bounds_join(double first, double second) {
    return first > 0 && second > 0 ? sqrt(first * first + second * second)
                                   : TPI_MAX(TPI_MAX(first, second), 0.0);
}

/* A row's children come after it. Until its own turn, it gathers their bounds as a negative one. */
void tpi_profile_bound_exclusive(tpi_profile *profile) {
    for (size_t i = profile->timer_count; i-- > 0;) {
        tpi_timer *timer = &profile->timers[i];
        double *own = &timer->exclusive_error_seconds;
        if (*own <= 0)
            *own = timer->calls ? tpi_bounds_join(timer->error_seconds, -*own) : 0;
        if (timer->parent == TPI_NONE || timer->error_seconds <= 0)
            continue;
        double *above = &profile->timers[timer->parent].exclusive_error_seconds;
        if (*above <= 0)
            *above = -tpi_bounds_join(-*above, timer->error_seconds);
    }
}

double tpi_largest_bound(const tpi_timer *timers, size_t count) {
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest =
            TPI_MAX(largest, TPI_MAX(timers[i].error_seconds, timers[i].exclusive_error_seconds));
    return largest;
}
