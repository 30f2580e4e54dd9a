#include "base/program.h"

#include <alloca.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

/* As in the kernel. */
enum { FIRST_LINE_BYTES = 256, MOST_INTERPRETERS = 5 };

/* The linker's name for the header of the file that holds this code. */
extern const ElfW(Ehdr) own_header __asm__("__ehdr_start") TPI_HIDDEN;

typedef union first_bytes {
    ElfW(Ehdr) elf;
    char text[FIRST_LINE_BYTES + 1];
} first_bytes;

static bool can_run(const char *path, struct stat *file) {
    return stat(path, file) == 0 && S_ISREG(file->st_mode) && access(path, X_OK) == 0;
}

static size_t longest_entry(const char *list) {
    size_t longest = 0;
    for (size_t length; *list; list += length + (list[length] != '\0')) {
        length = strcspn(list, ":");
        longest = TPI_MAX(longest, length);
    }
    return longest;
}

static bool search(char *path, size_t bytes, const char *list, const char *name,
                   struct stat *file) {
    for (;; list++) {
        int length = (int)strcspn(list, ":");
        if (can_run(tpi_format(path, bytes, "%.*s%s%s", length, list, length ? "/" : "", name),
                    file))
            return true;
        if (!*(list += length))
            return false;
    }
}

/* The loader trusts no variable in a program that gains rights. */
static const char *gained_rights(const char *path, const struct stat *file) {
    const mode_t set_gid = S_ISGID | S_IXGRP;
    const char *why = file->st_mode & S_ISUID && file->st_uid != getuid() ? "is set-uid"
                      : (file->st_mode & set_gid) == set_gid && file->st_gid != getgid()
                          ? "is set-gid"
                      : getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0
                          ? "has file capabilities"
                          : NULL;
    struct statfs mount;
    bool is_denied = why && ((statfs(path, &mount) == 0 && mount.f_flags & ST_NOSUID) ||
                             prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1);
    return is_denied ? NULL : why;
}

static bool read_at(int descriptor, void *into, size_t bytes, size_t offset) {
    return pread(descriptor, into, bytes, (off_t)offset) == (ssize_t)bytes;
}

/* The loader can be run as a program. Like a static one it names no loader, but it has a soname. */
static bool has_soname(int descriptor, const ElfW(Phdr) * dynamic) {
    ElfW(Dyn) entry;
    for (size_t at = 0; at < dynamic->p_filesz; at += sizeof entry)
        if (!read_at(descriptor, &entry, sizeof entry, dynamic->p_offset + at) ||
            entry.d_tag == DT_SONAME)
            return true;
    return false;
}

static tpi_sight judge_elf(int descriptor, const ElfW(Ehdr) * header, const char **why) {
    *why = "is built for another kind of processor";
    if (header->e_ident[EI_CLASS] != own_header.e_ident[EI_CLASS] ||
        header->e_machine != own_header.e_machine)
        return TPI_SIGHT_FOREIGN;
    for (size_t i = 0; i < header->e_phnum; i++) {
        ElfW(Phdr) segment;
        char loader[FIRST_LINE_BYTES] = "";
        if (!read_at(descriptor, &segment, sizeof segment, header->e_phoff + i * sizeof segment) ||
            (segment.p_type == PT_DYNAMIC && has_soname(descriptor, &segment)))
            return TPI_SIGHT_CLEAR;
        if (segment.p_type != PT_INTERP)
            continue;
        *why = "uses musl, and not glibc";
        bool is_read = read_at(descriptor, loader, TPI_MIN(segment.p_filesz, sizeof loader - 1),
                               segment.p_offset);
        return is_read && strstr(loader, "/ld-musl-") ? TPI_SIGHT_FOREIGN : TPI_SIGHT_CLEAR;
    }
    *why = "is statically linked";
    return TPI_SIGHT_BLOCKED;
}

/* A file that cannot be read has the benefit of the doubt. */
static tpi_sight judge(const char *path, first_bytes *first, const char **why) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    *first = (first_bytes){.text = ""};
    if (descriptor < 0)
        return TPI_SIGHT_CLEAR;
    bool is_elf = read(descriptor, first->text, FIRST_LINE_BYTES) >= (ssize_t)sizeof first->elf &&
                  memcmp(first->text, ELFMAG, SELFMAG) == 0;
    tpi_sight sight = is_elf ? judge_elf(descriptor, &first->elf, why) : TPI_SIGHT_CLEAR;
    close(descriptor);
    return sight;
}

tpi_sight tpi_program_sight(const char *name, bool searches, tpi_text *line) {
    const char *list = searches && !strchr(name, '/') ? getenv("PATH") : "";
    list = list ? list : "/bin:/usr/bin";
    /* The caller's stack may be small. There is room for an interpreter's path too. */
    size_t bytes = longest_entry(list) + strlen(name) + FIRST_LINE_BYTES;
    bytes = TPI_MIN(bytes, (size_t)PATH_MAX);
    char *path = alloca(bytes);
    struct stat file;
    if (!search(path, bytes, list, name, &file))
        return TPI_SIGHT_NO_PROGRAM;
    for (int depth = 0; depth < MOST_INTERPRETERS; depth++) {
        first_bytes first;
        const char *why = NULL;
        tpi_sight sight = judge(path, &first, &why);
        if (strncmp(first.text, "#!", 2) == 0) {
            const char *word = first.text + 2 + strspn(first.text + 2, " \t");
            tpi_format(path, bytes, "%.*s", (int)strcspn(word, " \t\n"), word);
            if (!can_run(path, &file))
                break;
            continue;
        }
        if (sight == TPI_SIGHT_CLEAR && !(why = gained_rights(path, &file)))
            return sight;
        tpi_printf(line, "cannot see %s: %s%s %s, so it will not load our library", name,
                   depth ? "its interpreter " : "it", depth ? path : "", why);
        return sight == TPI_SIGHT_CLEAR ? TPI_SIGHT_BLOCKED : sight;
    }
    return TPI_SIGHT_NO_PROGRAM;
}
