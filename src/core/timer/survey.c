#include "core/timer/survey.h"

#include "core/timer/estimate.h"

const tpi_node *tpi_survey_newest(void) {
    return TPI_ACQUIRE(TPI_LOAD(tpi_main_thread)->newest);
}

tpi_node_place tpi_survey_place(const tpi_node *node) {
    return (tpi_node_place){node->older, node->parent->parent ? node->parent : NULL, node->path,
                            node->name};
}

void tpi_survey_read(tpi_node_reading *readings, size_t count, int64_t now, bool urgent) {
    bool has_samples = tpi_estimate_of(&TPI_LOAD(tpi_main_thread)->root);
    bool locked = has_samples && tpi_lock_take_unless_stuck(&tpi_tree_lock, urgent);
    bool is_paused = TPI_ACQUIRE(tpi_is_paused);
    for (tpi_node_reading *reading = readings; reading < readings + count; reading++) {
        const tpi_node *node = reading->node;
        int64_t ticks = TPI_LOAD(node->ticks);
        reading->ticks = TPI_LIKELY(ticks >= 0 && !is_paused)
                             ? ticks - TPI_LOAD(node->ticks_tare.left_out)
                             : tpi_node_ticks(node, now);
        const tpi_estimate *estimate = has_samples ? tpi_estimate_of(node) : NULL;
        reading->is_rough = estimate && estimate->has_counted_calls;
        if (reading->is_rough)
            reading->ticks += estimate->weight;
    }
    if (locked)
        tpi_lock_drop(&tpi_tree_lock);
}
