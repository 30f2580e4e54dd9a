/* Which function an address is in. */
#ifndef TPI_SYMBOLS_FUNCTIONS_H
#define TPI_SYMBOLS_FUNCTIONS_H

#include "addons/symbols/binary.h"

typedef struct tpi_symbol_table tpi_symbol_table;

/* In the binary's pool; NULL if that ran out. */
tpi_symbol_table *tpi_symbols_read(const tpi_binary *binary);
/* Its readable name. One that was stripped is "libm.so.6+0x1230", with the offset of its start. */
const char *tpi_function_at(tpi_symbol_table *table, uint64_t address);

#endif
