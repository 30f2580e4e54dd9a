#include "core/arena/arena.h"

tp_arena *tpi_arenas;
tpi_lock tpi_registry_lock = TPI_LOCK_INIT(TPI_LOCK_ARENAS);
bool tpi_arenas_use_malloc, tpi_arenas_check_frees, tpi_arenas_quiet;
TPI_THREAD_LOCAL struct tpi_locals tpi_locals;
