/* Blocks from the host's malloc. They have no header and are never cached, so that Valgrind and
 * AddressSanitizer see their exact bounds and lives. */
#include "base/aside.h"
#include "core/arena/source.h"

#include <stdlib.h>
#include <string.h>

static bool take(tp_arena *arena, tpi_local *local, tpi_block *block, bool zero) {
    (void)arena, (void)local;
    size_t alignment = (size_t)1 << block->alignment_log2, bytes = TPI_MAX(block->bytes, 1);
    if (alignment <= _Alignof(max_align_t)) {
        TPI_ASIDE(block->address = zero ? calloc(1, bytes) : malloc(bytes));
        return block->address != NULL;
    }
    int error = 0;
    TPI_ASIDE(error = posix_memalign(&block->address, alignment, bytes));
    if (error)
        return false;
    if (zero)
        memset(block->address, 0, bytes);
    return true;
}

static void give(tp_arena *arena, tpi_local *local, const tpi_block *block) {
    (void)arena, (void)local;
    free(block->address);
}

const tpi_source tpi_system_source = {take, give, NULL};
