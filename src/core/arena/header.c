#include "core/arena/header.h"

uint8_t tpi_class_table[];

void tpi_class_table_fill(void) {
    for (size_t step = 0, size_class = 0; step < sizeof tpi_class_table; step++) {
        size_class += 32 * step >= tpi_class_bytes(size_class);
        tpi_class_table[step] = (uint8_t)size_class;
    }
}
