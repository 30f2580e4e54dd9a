/* The sentences that open a study. */
#include "command/scale/parts.h"
#include "core/analysis/inquiry.h"

#include <math.h>

enum { CAUSES_NAMED = 3 };

#define SAY(...) tpi_study_say(study, &study->verdict, __VA_ARGS__)
#define RATIO_WORDS(ratio) (tpi_cell_in(TPI_RATIO, ratio).text)

static void say_headline(tpi_study *study, const tpi_study_size *last) {
    const tpi_study_size *first = study->sizes, *fastest = first;
    for (const tpi_study_size *size = first; size <= last; size++)
        fastest = size->whole.seconds < fastest->whole.seconds ? size : fastest;
    if (study->is_weak)
        SAY("Weak scaling, %s to %s: %sx the time, efficiency %.0f %%.", first->words, last->words,
            RATIO_WORDS(last->whole.seconds / first->whole.seconds), last->whole.efficiency);
    else
        SAY("Strong scaling, %s to %s: speed-up %s (ideal %.15g), efficiency %.0f %%.",
            first->words, last->words, RATIO_WORDS(last->whole.speedup),
            round(100 * last->ideal_speedup) / 100, last->whole.efficiency);
    if (study->poor_from != TPI_NONE && study->size_count > 2)
        SAY("Efficiency is under %.0f %% from %s on.", TPI_POOR_EFFICIENCY,
            study->sizes[study->poor_from].words);
    if (!study->is_weak && fastest != last)
        SAY("It is fastest on %s.", fastest->words);
}

static void say_causes(tpi_study *study, const tpi_study_size *last) {
    const tpi_study_sheet *sheet = &study->sheets[TPI_STUDY_EXCLUSIVE];
    tpi_text causes = {0};
    for (size_t i = 0; i < TPI_MIN(sheet->count, (size_t)CAUSES_NAMED); i++) {
        const tpi_scaling *figures = &sheet->rows[i].at[study->size_count - 1];
        if (figures->lost >= last->whole.lost / 10)
            tpi_printf(&causes, "%s %s%s in %.200s", i ? "," : ":", figures->is_estimate ? "~" : "",
                       TPI_TIME_WORDS(figures->lost), sheet->rows[i].name);
    }
    SAY("Of %s on %s, %s are lost%s.", TPI_TIME_WORDS(last->whole.seconds), last->words,
        TPI_TIME_WORDS(last->whole.lost), tpi_text_string(&causes));
    study->pool.failed |= causes.failed;
    tpi_text_release(&causes);
}

/* An MPI call's name says little of where in the program it is. */
static void say_caller_of_mpi(tpi_study *study, const tpi_study_size *last) {
    const tpi_study_run *run = last->middle[0];
    const tpi_flat *flat = &run->profile->flat;
    const char *caller = NULL;
    double all = 0, most = 0;
    for (const tpi_timer *timer = flat->rows; timer && timer < flat->rows + flat->count; timer++) {
        double own = tpi_figure(timer->exclusive.avg);
        double waited = timer->is_mpi ? 0 : tpi_mean(&timer->exclusive_with_mpi) - own;
        all += timer->is_mpi ? own : 0;
        caller = waited > most ? timer->name : caller;
        most = fmax(most, waited);
    }
    if (caller && all * run->scale >= last->whole.lost / 4 && most >= all / 5)
        SAY("There, %.0f %% of the time in MPI is in the calls of %.200s.", tpi_share(most, all),
            caller);
}

void tpi_study_reach_verdict(tpi_study *study) {
    const tpi_study_size *last = &study->sizes[study->size_count - 1];
    if (study->size_count == 1) {
        SAY("%s on %s, so there is nothing to compare. Add a run with other ranks or threads.",
            study->run_count > 1 ? "All runs are" : "The only run is", last->words);
    } else {
        say_headline(study, last);
    }
    if (last->whole.lost >= last->whole.seconds / 50) {
        say_causes(study, last);
        if (!study->folds_mpi)
            say_caller_of_mpi(study, last);
    }
    if (study->is_rescaled)
        SAY("The runs differ in length. Times are for %llu step%s, with start-up as it was.",
            (unsigned long long)study->steps, study->steps == 1 ? "" : "s");
}
