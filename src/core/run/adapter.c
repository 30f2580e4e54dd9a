/* What the AMReX adapter and the Fortran module need beyond the public interface. */
#include "base/error.h"
#include "core/params/params.h"
#include "core/run/run.h"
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

void tp_private_set_error(const char *message) {
    tpi_set_error("%s", message);
}
