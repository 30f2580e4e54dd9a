/* What the AMReX adapter and the Fortran module need beyond the public interface. */
#include "base/error.h"
#include "core/params/params.h"
#include "core/run/run.h"
#include "core/timer/thread.h"
#include "tinyprof/run.h"

tp_status tp_private_initialize_with(int argc, char **argv, void (*load)(int, char **)) {
    if (!tp_is_initialized()) {
        tpi_params_forget_ended_run(tp_params_global());
        tpi_params_set_quiet(tp_params_global(), true);
        load(argc, argv);
    }
    tpi_run.params_are_loaded = true;
    tp_status status = tp_initialize(argc, argv);
    tpi_run.params_are_loaded = false;
    return status;
}

const char *tp_private_open_timer(size_t outward) {
    const tp_path *path = tp_current_path();
    for (; path && outward; outward--)
        path = path->parent;
    return path && path->depth ? path->name->text : NULL;
}

void tp_private_adopt_name(const char *name) {
    tpi_name *known = TPI_LOAD(tp_private_on) ? tpi_name_intern(name) : NULL;
    tp_adopt_begin(known ? tpi_path_child(&tpi_top, known, false) : NULL);
}

void tp_private_set_error(const char *message) {
    tpi_set_error("%s", message);
}
