#include "addons/plugin/join.h"

#include "base/compiler.h"
#include "tinyprof/timer.h"

tp_status tpi_own_tp_initialize(int argc, char **argv);
tp_status tpi_own_tp_finalize(void);

tp_status (*tpi_host_initialize)(int argc, char **argv) = tpi_own_tp_initialize;
tp_status (*tpi_host_finalize)(void) = tpi_own_tp_finalize;
const int *tpi_host_on = &tp_private_on;

/* A run that a module started ends when the last module leaves it. */
static int members;
static bool started_here;

tp_status tp_private_module_initialize(int argc, char **argv) {
    /* A run that an add-on started gives way only to a caller that brings a command line. */
    if (tp_is_initialized() || (TPI_LOAD(*tpi_host_on) && argc <= 0)) {
        __atomic_add_fetch(&members, 1, __ATOMIC_RELAXED);
        return TP_OK;
    }
    TPI_STORE(members, 1);
    TPI_STORE(started_here, true);
    return tpi_host_initialize(argc, argv);
}

tp_status tp_private_module_finalize(void) {
    if (__atomic_sub_fetch(&members, 1, __ATOMIC_RELAXED) > 0 ||
        !__atomic_exchange_n(&started_here, false, __ATOMIC_RELAXED))
        return TP_OK;
    return tpi_host_finalize();
}
