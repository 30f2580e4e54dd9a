#include "base/mappings.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

enum { MOST_SEGMENTS = 32, NOTE_BYTES = 512 };

static bool read_maps(tpi_text *text) {
    char chunk[1024];
    int descriptor = open("/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    for (ssize_t got = 0; (got = read(descriptor, chunk, sizeof chunk)) > 0;)
        tpi_put_bytes(text, chunk, (size_t)got);
    close(descriptor);
    return text->length && !text->failed;
}

uintptr_t tpi_hex_value(const char *at) {
    uintptr_t value = 0;
    for (; (*at >= '0' && *at <= '9') || (*at >= 'a' && *at <= 'f'); at++)
        value = value << 4 | (uintptr_t)(*at <= '9' ? *at - '0' : *at - 'a' + 10);
    return value;
}

static char *next_word(char *at) {
    at += strcspn(at, " ");
    return at + strspn(at, " ");
}

static void drop_ending(char *path, const char *ending) {
    size_t length = strlen(path), bytes = strlen(ending);
    if (length > bytes && strcmp(path + length - bytes, ending) == 0)
        path[length - bytes] = '\0';
}

/* A line is "start-end permissions offset device inode path". */
tpi_mappings tpi_mappings_read(tpi_pool *pool) {
    int saved = errno;
    tpi_mappings mappings = {0};
    tpi_text text = {0};
    tpi_mapping head = {.path = ""};
    for (char *line = read_maps(&text) ? text.data : NULL, *end = NULL;
         line && (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        char *permissions = next_word(line), *offset = next_word(permissions);
        char *path = next_word(next_word(next_word(offset)));
        drop_ending(path, " (deleted)");
        uintptr_t start = tpi_hex_value(line), skipped = tpi_hex_value(offset);
        /* Linkers may map a small file's first page several times. */
        bool goes_on = strcmp(path, head.path) == 0 && (skipped || start == head.end);
        if (*path && !goes_on)
            head = (tpi_mapping){.file_start = start - skipped, .path = path};
        uintptr_t stop = tpi_hex_value(line + strcspn(line, "-") + 1);
        head.end = *path ? stop : head.end;
        const char *kept =
            strlen(permissions) > 2 && permissions[2] == 'x' ? tpi_pool_string(pool, path) : NULL;
        if (kept)
            TPI_APPEND(pool, mappings.rows, mappings.count,
                       (tpi_mapping){start, stop, *path ? head.file_start : start, kept});
    }
    pool->failed |= text.failed;
    tpi_text_release(&text);
    errno = saved;
    return mappings;
}

const tpi_mapping *tpi_mapping_at(const tpi_mappings *mappings, uintptr_t address) {
    size_t low = 0, high = mappings->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (address < mappings->rows[middle].start)
            high = middle;
        else if (address >= mappings->rows[middle].end)
            low = middle + 1;
        else
            return &mappings->rows[middle];
    }
    return NULL;
}

/* Through the kernel, since another thread may unload the library meanwhile. */
static bool peek(int memory, uintptr_t address, void *into, size_t bytes) {
    return pread(memory, into, bytes, (off_t)address) == (ssize_t)bytes;
}

static void find_build_id(int memory, const ElfW(Phdr) * segment, tpi_image *image) {
    unsigned char notes[NOTE_BYTES];
    size_t bytes = TPI_MIN((size_t)segment->p_memsz, sizeof notes);
    size_t align = segment->p_align == 8 ? 8 : 4;
    if (!peek(memory, image->bias + segment->p_vaddr, notes, bytes))
        return;
    ElfW(Nhdr) note;
    for (size_t at = 0; at + sizeof note <= bytes && !*image->build_id;) {
        memcpy(&note, notes + at, sizeof note);
        size_t id = tpi_round_up(at + sizeof note + note.n_namesz, align);
        bool is_id = note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
                     id + note.n_descsz <= bytes && note.n_descsz < sizeof image->build_id / 2 + 1;
        for (size_t i = 0; is_id && i < note.n_descsz; i++)
            tpi_format(image->build_id + 2 * i, 3, "%02x", notes[id + i]);
        at = tpi_round_up(id + note.n_descsz, align);
    }
}

tpi_image tpi_image_of(const tpi_mapping *mapping) {
    int saved = errno, memory = open("/proc/thread-self/mem", O_RDONLY | O_CLOEXEC);
    tpi_image image = {.bias = mapping->file_start};
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    bool is_elf = memory >= 0 && peek(memory, mapping->file_start, &header, sizeof header) &&
                  memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
    if (is_elf && header.e_type == ET_EXEC)
        image.bias = 0;
    for (size_t i = 0; is_elf && i < TPI_MIN((size_t)header.e_phnum, (size_t)MOST_SEGMENTS); i++)
        if (peek(memory, mapping->file_start + header.e_phoff + i * sizeof segment, &segment,
                 sizeof segment) &&
            segment.p_type == PT_NOTE)
            find_build_id(memory, &segment, &image);
    if (memory >= 0)
        close(memory);
    errno = saved;
    return image;
}
