/* Where libgcc finds no table for a return address, it reads the code there, in search of a
 * signal's frame. But a fibre's outermost address may be any word, such as 0xdeaddeaddeaddead. So
 * the shared library's own copy of libgcc is given a table that starts at 0, at which stack.c
 * stops. */
#include <stddef.h>
#include <stdint.h>

typedef struct table_bases {
    void *text, *data, *function;
} table_bases;

const void *tpi_real_table(uintptr_t code, table_bases *bases) __asm__("__real__Unwind_Find_FDE");
const void *tpi_table_for(uintptr_t code, table_bases *bases) __asm__("__wrap__Unwind_Find_FDE");

const void *tpi_table_for(uintptr_t code, table_bases *bases) {
    const void *table = tpi_real_table(code, bases);
    if (!table) {
        table = tpi_real_table((uintptr_t)tpi_table_for, bases);
        bases->function = NULL;
    }
    return table;
}
