#include "addons/loader/objects.h"

#include "base/compiler.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct object_search {
    bool (*test)(const tpi_object *, const void *);
    const void *user;
    tpi_object *found;
    size_t place;
} object_search;

static int try_object(struct dl_phdr_info *info, size_t bytes, void *user) {
    object_search *s = user;
    tpi_object object = {s->place++, info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum,
                         info->dlpi_name};
    (void)bytes;
    if (!s->test(&object, s->user))
        return 0;
    *s->found = object;
    return 1;
}

bool tpi_object_find(bool (*test)(const tpi_object *, const void *), const void *user,
                     tpi_object *found) {
    return dl_iterate_phdr(try_object, &(object_search){test, user, found, 0});
}

static const ElfW(Phdr) * segment_at(const tpi_object *object, unsigned type, const void *address) {
    for (const ElfW(Phdr) *s = object->segments; s < object->segments + object->segment_count; s++)
        if (s->p_type == type && (uintptr_t)address - object->base - s->p_vaddr < s->p_memsz)
            return s;
    return NULL;
}

bool tpi_object_holds(const tpi_object *object, const void *address) {
    return segment_at(object, PT_LOAD, address);
}

bool tpi_object_at(const void *address, tpi_object *found) {
    return tpi_object_find(tpi_object_holds, address, found);
}

const char *tpi_object_name(const tpi_object *object) {
    return *object->path ? object->path : program_invocation_name;
}

static int read_generation(struct dl_phdr_info *info, size_t bytes, void *generation) {
    (void)bytes;
    *(unsigned long long *)generation = info->dlpi_adds + info->dlpi_subs;
    return 1;
}

unsigned long long tpi_objects_generation(void) {
    unsigned long long generation = 0;
    dl_iterate_phdr(read_generation, &generation);
    return generation;
}

static const ElfW(Dyn) * entries(const tpi_object *object) {
    static const ElfW(Dyn) none = {DT_NULL, {0}};
    for (size_t i = 0; i < object->segment_count; i++)
        if (object->segments[i].p_type == PT_DYNAMIC)
            return (const void *)(object->base + object->segments[i].p_vaddr);
    return &none;
}

static size_t entry(const tpi_object *object, long tag) {
    for (const ElfW(Dyn) *e = entries(object); e->d_tag != DT_NULL; e++)
        if (e->d_tag == tag)
            return e->d_un.d_val;
    return 0;
}

/* The loader adds the base to these entries only where it can write them. */
static const void *table(const tpi_object *object, long tag) {
    uintptr_t address = entry(object, tag);
    return (const void *)(address && address < object->base ? address + object->base : address);
}

static uint32_t gnu_hash(const char *name) {
    uint32_t hash = 5381;
    while (*name)
        hash = hash * 33 + (unsigned char)*name++;
    return hash;
}

static void *address_if_named(const tpi_object *object, size_t number, const char *name) {
    const ElfW(Sym) *symbol = (const ElfW(Sym) *)table(object, DT_SYMTAB) + number;
    return symbol->st_shndx != SHN_UNDEF &&
                   strcmp((const char *)table(object, DT_STRTAB) + symbol->st_name, name) == 0
               ? (void *)(object->base + symbol->st_value)
               : NULL;
}

/* GNU's table is four numbers, a filter, the buckets, and their chains, whose last links are odd.
 * The older table's second number counts the symbols. */
void *tpi_object_symbol(const tpi_object *object, const char *name) {
    const uint32_t *gnu = table(object, DT_GNU_HASH), *older = table(object, DT_HASH);
    void *address = NULL;
    if (!gnu) {
        for (size_t i = 0; older && i < older[1] && !address; i++)
            address = address_if_named(object, i, name);
        return address;
    }
    const uint32_t *buckets = gnu + 4 + gnu[2] * (sizeof(void *) / 4), *links = buckets + gnu[0];
    for (uint32_t i = buckets[gnu_hash(name) % gnu[0]]; i && !address;
         i = links[i - gnu[1]] & 1 ? 0 : i + 1)
        address = address_if_named(object, i, name);
    return address;
}

/* In GNU's table, the chain that starts last ends at the last symbol. */
static size_t symbol_count(const tpi_object *object) {
    const uint32_t *gnu = table(object, DT_GNU_HASH), *older = table(object, DT_HASH);
    if (!gnu)
        return older ? older[1] : 0;
    const uint32_t *buckets = gnu + 4 + gnu[2] * (sizeof(void *) / 4), *links = buckets + gnu[0];
    uint32_t last = 0;
    for (uint32_t i = 0; i < gnu[0]; i++)
        last = TPI_MAX(last, buckets[i]);
    while (last && !(links[last - gnu[1]] & 1))
        last++;
    return last ? last + 1 : gnu[1];
}

bool tpi_object_imports(const tpi_object *object, const char *start) {
    const ElfW(Sym) *symbols = table(object, DT_SYMTAB);
    const char *strings = table(object, DT_STRTAB);
    size_t length = strlen(start);
    for (size_t i = 1, count = symbol_count(object); i < count; i++)
        if (symbols[i].st_shndx == SHN_UNDEF &&
            strncmp(strings + symbols[i].st_name, start, length) == 0)
            return true;
    return false;
}

static bool is_parent(const tpi_object *object, const void *of) {
    const tpi_object *child = of;
    const char *strings = table(object, DT_STRTAB);
    for (const ElfW(Dyn) *e = entries(object); object->place < child->place && e->d_tag; e++)
        if (e->d_tag == DT_NEEDED &&
            strcmp(basename(strings + e->d_un.d_val), basename(child->path)) == 0)
            return true;
    return false;
}

static tpi_object root_of(const tpi_object *object) {
    tpi_object root = *object, parent;
    while (tpi_object_find(is_parent, &root, &parent))
        root = parent;
    return root;
}

static bool is_c_library(const tpi_object *object, const void *unused) {
    (void)unused;
    return strncmp(basename(object->path), "libc.so", strlen("libc.so")) == 0;
}

/* The program and what is preloaded come before any library that they need. */
static bool is_first_root(const tpi_object *root) {
    tpi_object c_library;
    return !tpi_object_find(is_c_library, NULL, &c_library) || root->place <= c_library.place;
}

bool tpi_object_came_at_start(const tpi_object *object) {
    tpi_object root = root_of(object);
    return is_first_root(&root);
}

const void *tpi_object_scope(const tpi_object *object) {
    tpi_object root = root_of(object);
    return is_first_root(&root) ? NULL : entries(&root);
}

static bool any_among(const tpi_object *object, const ElfW(Rela) * first, size_t from, size_t bytes,
                      bool (*visit)(const tpi_reference *, void *), void *user) {
    const ElfW(Sym) *symbols = table(object, DT_SYMTAB);
    const char *strings = table(object, DT_STRTAB);
    for (size_t i = from; i < bytes / sizeof *first; i++) {
        const ElfW(Sym) *symbol = symbols + _ElfW(ELF, __ELF_NATIVE_CLASS, R_SYM)(first[i].r_info);
        tpi_reference reference = {(void **)(object->base + first[i].r_offset),
                                   strings + symbol->st_name, first[i].r_addend,
                                   symbol->st_shndx == SHN_UNDEF,
                                   ELF64_ST_BIND(symbol->st_info) == STB_WEAK};
        /* A copy of a variable is no address. */
        if (symbol != symbols && first[i].r_offset % sizeof(void *) == 0 &&
            (reference.is_import || ELF64_ST_TYPE(symbol->st_info) == STT_FUNC) &&
            visit(&reference, user))
            return true;
    }
    return false;
}

/* The first DT_RELACOUNT, which are most, name no symbol. */
bool tpi_references_any(const tpi_object *object, bool (*visit)(const tpi_reference *, void *),
                        void *user) {
    return any_among(object, table(object, DT_RELA), entry(object, DT_RELACOUNT),
                     entry(object, DT_RELASZ), visit, user) ||
           (entry(object, DT_PLTREL) == DT_RELA &&
            any_among(object, table(object, DT_JMPREL), 0, entry(object, DT_PLTRELSZ), visit,
                      user));
}

bool tpi_reference_set(const tpi_object *object, const tpi_reference *reference, void *address) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const ElfW(Phdr) *segment = segment_at(object, PT_LOAD, reference->word);
    const ElfW(Phdr) *sealed = segment_at(object, PT_GNU_RELRO, reference->word);
    size_t bytes = (size_t)getpagesize();
    uintptr_t page = (uintptr_t)reference->word & ~(bytes - 1);
    if (!segment || !(segment->p_flags & PF_W))
        return false;
    /* The loader seals only whole pages. */
    bool is_sealed = sealed && page + bytes <= object->base + sealed->p_vaddr + sealed->p_memsz;
    pthread_mutex_lock(&lock);
    bool is_open = !is_sealed || mprotect((void *)page, bytes, PROT_READ | PROT_WRITE) == 0;
    if (is_open)
        TPI_PUBLISH(*reference->word, address ? (char *)address + reference->offset : NULL);
    if (is_open && is_sealed)
        mprotect((void *)page, bytes, PROT_READ);
    pthread_mutex_unlock(&lock);
    return is_open;
}
