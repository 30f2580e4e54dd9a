/* In the archive, the linker's --wrap gives the runtime's functions. */
#include "addons/openmp/runtime.h"

#include <stddef.h>

#define DECLARE(name, ...) void real_##name(void) __asm__("__real_GOMP_" #name);
TPI_GOMP_CALLS(DECLARE)
int omp_get_thread_num(void);
int omp_get_num_threads(void);
int omp_get_level(void);
#pragma weak __kmpc_fork_call
void __kmpc_fork_call(void);

#define REAL(name, ...) real_##name,
#define RUNTIME(is_llvm)                                                                           \
    { {TPI_GOMP_CALLS(REAL)}, omp_get_thread_num, omp_get_num_threads, omp_get_level, is_llvm }

const tpi_runtime *tpi_runtime_of(uintptr_t code, bool is_settled) {
    static const tpi_runtime gnu = RUNTIME(false), llvm = RUNTIME(true);
    (void)code, (void)is_settled;
    return __kmpc_fork_call ? &llvm : &gnu;
}
