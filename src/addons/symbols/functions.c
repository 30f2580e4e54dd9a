/* libdw's own search reads every symbol for each address, so they are sorted here, once. */
#include "addons/symbols/functions.h"

#include "addons/symbols/readable.h"
#include "base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct code_symbol {
    uint64_t start, bytes;
    const char *name;
    const char *readable; /* once it has been asked for */
} code_symbol;

struct tpi_symbol_table {
    const tpi_binary *binary;
    Elf *file;
    code_symbol *symbols;
    size_t count;
};

/* Of a function's aliases, the one that sorts last is used: "free", not "__libc_free" or
 * "cfree". */
static int by_start(const void *left, const void *right) {
    const code_symbol *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    size_t hidden[2] = {strspn(a->name, "_"), strspn(b->name, "_")};
    if (hidden[0] != hidden[1])
        return hidden[0] > hidden[1] ? -1 : 1;
    size_t lengths[2] = {strcspn(a->name, "@"), strcspn(b->name, "@")};
    if (lengths[0] != lengths[1])
        return lengths[0] > lengths[1] ? -1 : 1;
    return strcmp(b->name, a->name);
}

tpi_symbol_table *tpi_symbols_read(const tpi_binary *binary) {
    int total = dwfl_module_getsymtab(binary->module);
    GElf_Addr bias = 0;
    tpi_symbol_table *table = TPI_NEW(binary->pool, tpi_symbol_table, 1);
    code_symbol *symbols = TPI_NEW(binary->pool, code_symbol, total > 0 ? (size_t)total : 1);
    if (!table || !symbols)
        return NULL;
    *table = (tpi_symbol_table){binary, dwfl_module_getelf(binary->module, &bias), symbols, 0};
    for (int i = 0; i < total; i++) {
        GElf_Sym symbol;
        GElf_Addr start = 0;
        const char *name =
            dwfl_module_getsym_info(binary->module, i, &symbol, &start, NULL, NULL, NULL);
        if (name && *name && symbol.st_size && GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
            symbol.st_shndx != SHN_UNDEF)
            symbols[table->count++] = (code_symbol){start, symbol.st_size, name, NULL};
    }
    qsort(symbols, table->count, sizeof *symbols, by_start);
    return table;
}

static code_symbol *symbol_at(const tpi_symbol_table *table, uint64_t address) {
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table->symbols[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    code_symbol *symbol = low ? &table->symbols[low - 1] : NULL;
    return symbol && address - symbol->start < symbol->bytes ? symbol : NULL;
}

/* The bytes of the first segment of that type and with those flags, or NULL. */
static const Elf_Data *segment_of(Elf *file, uint32_t type, uint32_t flags, uint64_t *address) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file, i, &segment); i++) {
        *address = segment.p_vaddr;
        if (segment.p_type == type && (segment.p_flags & flags) == flags)
            return elf_getdata_rawchunk(file, (int64_t)segment.p_offset, segment.p_filesz,
                                        ELF_T_BYTE);
    }
    return NULL;
}

/* Stripping leaves the unwinder's sorted table of functions: after 12 bytes, pairs of 32-bit
 * offsets from the table, of which the first is a function's start. */
static uint64_t start_of_stripped(Elf *file, uint64_t address) {
    static const unsigned char usual_encodings[] = {1, 0x1b, 0x03, 0x3b};
    enum { HEADER_BYTES = 12, ENTRY_BYTES = 8 };
    uint64_t base = 0, found = address;
    const Elf_Data *data = segment_of(file, PT_GNU_EH_FRAME, 0, &base);
    if (!data || data->d_size < HEADER_BYTES ||
        memcmp(data->d_buf, usual_encodings, sizeof usual_encodings) != 0)
        return address;
    for (size_t low = 0, high = (data->d_size - HEADER_BYTES) / ENTRY_BYTES; low < high;) {
        size_t middle = low + (high - low) / 2;
        int32_t offset = 0;
        memcpy(&offset, (const char *)data->d_buf + HEADER_BYTES + middle * ENTRY_BYTES, 4);
        if (base + (uint64_t)offset > address) {
            high = middle;
        } else {
            found = base + (uint64_t)offset;
            low = middle + 1;
        }
    }
    return found;
}

/* Before version 17, clang does not name a region after its function. That is the one that takes
 * the region's address, on x86-64 with `lea` or as a constant. */
static const code_symbol *maker_of(const tpi_symbol_table *table, const code_symbol *region) {
    enum { LEA = 0x8d, OPERAND_BYTES = 4 };
    GElf_Ehdr header;
    uint64_t base = 0;
    const Elf_Data *code = segment_of(table->file, PT_LOAD, PF_X, &base);
    if (!code || !gelf_getehdr(table->file, &header) || header.e_machine != EM_X86_64)
        return NULL;
    const unsigned char *bytes = code->d_buf;
    for (size_t at = 2; at + OPERAND_BYTES <= code->d_size; at++) {
        int32_t operand = 0;
        memcpy(&operand, bytes + at, OPERAND_BYTES);
        uint64_t from = bytes[at - 2] == LEA ? base + at + OPERAND_BYTES : 0;
        bool takes_it =
            (from || header.e_type == ET_EXEC) && from + (uint64_t)operand == region->start;
        if (takes_it && symbol_at(table, base + at))
            return symbol_at(table, base + at);
    }
    return NULL;
}

const char *tpi_function_at(tpi_symbol_table *table, uint64_t address) {
    enum { DEEPEST_REGION = 4 };
    char name[TPI_READABLE_BYTES];
    code_symbol *symbol = symbol_at(table, address);
    if (symbol && symbol->readable)
        return symbol->readable;
    const code_symbol *named = symbol;
    for (int i = 0; i < DEEPEST_REGION && named && tpi_is_nameless_region(named->name); i++)
        named = maker_of(table, named);
    if (symbol)
        tpi_make_readable(name, (named ? named : symbol)->name);
    else
        tpi_format(name, sizeof name, "%s+0x%llx", basename(table->binary->path),
                   (unsigned long long)start_of_stripped(table->file, address));
    const char *copy = tpi_pool_string(table->binary->pool, name);
    if (symbol)
        symbol->readable = copy;
    return copy ? copy : "";
}
