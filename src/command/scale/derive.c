/* Takes a study through its stages. */
#include "base/error.h"
#include "command/scale/parts.h"

tp_status tpi_study_derive(tpi_study *study) {
    tpi_study_place_runs(study);
    if (!study->run_count && !study->pool.failed)
        return TPI_FAIL(TP_BAD_VALUE, "no run is left to show");
    if (!study->pool.failed)
        tpi_study_align_steps(study);
    if (!tpi_study_gather_sizes(study))
        return TPI_FAIL(TP_OVER_LIMIT, "the runs have more than %d sizes; name fewer",
                        TPI_MOST_SIZES);
    static void (*const stages[])(tpi_study *) = {tpi_study_fill_sheets, tpi_study_doubt,
                                                  tpi_study_reach_verdict};
    for (size_t i = 0; i < TPI_COUNT(stages) && !study->pool.failed; i++)
        stages[i](study);
    tpi_index_release(&study->paces);
    return study->pool.failed ? TPI_FAIL(TP_NO_MEMORY, "out of memory") : TP_OK;
}
