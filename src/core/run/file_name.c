#include "core/run/file_name.h"

#include "base/file.h"
#include "core/run/identity.h"
#include "core/run/job.h"
#include "core/settings/active.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int tpi_file_rank(void) {
    return tpi_place->job ? tpi_place->rank : tpi_who->launcher_rank;
}

bool tpi_file_name_has(const char *pattern, char letter) {
    for (; (pattern = strchr(pattern, '%')) && pattern[1]; pattern += 2)
        if (pattern[1] == letter)
            return true;
    return false;
}

const char *tpi_file_name_unknown(const char *pattern) {
    for (; (pattern = strchr(pattern, '%')) && pattern[1]; pattern += 2)
        if ((pattern[1] | 0x20) >= 'a' && (pattern[1] | 0x20) <= 'z' && !strchr("rpj", pattern[1]))
            return pattern;
    return NULL;
}

static void put_word(tpi_text *path, const char *word, const char *if_empty) {
    for (const char *at = *word ? word : if_empty; *at; at++)
        tpi_put_bytes(path, *at == '/' ? "_" : at, 1);
}

static void expand(tpi_text *path, const char *at, const char *end) {
    for (; at < end; at++) {
        int letter = at[0] == '%' && at + 1 < end ? at[1] : 0;
        if (letter == 'r')
            tpi_printf(path, "%d", tpi_file_rank());
        else if (letter == 'p')
            tpi_printf(path, "%d", (int)getpid());
        else if (letter == 'j')
            put_word(path, tpi_who->job_id, "nojob");
        else
            tpi_put_bytes(path, at, 1);
        at += letter && strchr("rpj%", letter);
    }
}

const char *tpi_file_extension(const char *pattern) {
    const char *slash = strrchr(pattern, '/');
    const char *base = slash ? slash + 1 : pattern, *dot = strrchr(base, '.');
    return dot && dot > base ? dot : base + strlen(base);
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool names_device(const char *pattern) {
    return (starts_with(pattern, "/dev/") && !starts_with(pattern, "/dev/shm/")) ||
           (starts_with(pattern, "/proc/") && strstr(pattern, "/fd/"));
}

static tpi_text stem_in(char path[PATH_MAX], const char *pattern) {
    tpi_text text = tpi_text_in(path, PATH_MAX);
    if (pattern[0] != '/' && tpi_who->directory[0])
        tpi_printf(&text, "%s/", tpi_who->directory);
    expand(&text, pattern, tpi_file_extension(pattern));
    return text;
}

bool tpi_file_name(char path[PATH_MAX], const char *pattern, bool own) {
    tpi_text text = stem_in(path, pattern);
    bool is_device = names_device(pattern);
    own = tpi_place->apart ? !tpi_file_name_has(pattern, 'p') : own;
    const char *ending = tpi_file_extension(pattern);
    if (own && !is_device && !tpi_file_name_has(pattern, 'r'))
        tpi_printf(&text, ".%d", tpi_file_rank());
    if ((tpi_who->is_forked_child || tpi_place->is_spawned) && !is_device &&
        !tpi_file_name_has(pattern, 'p'))
        tpi_printf(&text, ".pid%d", (int)getpid());
    expand(&text, ending, ending + strlen(ending));
    return !text.failed;
}

bool tpi_node_file_name(char path[PATH_MAX], const char *pattern) {
    if (!tpi_active->file_per_node || !*pattern || (tpi_place->ranks < 2 && !tpi_place->apart) ||
        tpi_who->is_forked_child || tpi_place->is_spawned || names_device(pattern) ||
        tpi_file_name_has(pattern, 'r') || tpi_file_name_has(pattern, 'p'))
        return false;
    tpi_text text = stem_in(path, pattern);
    const char *ending = tpi_file_extension(pattern);
    tpi_put(&text, TPI_NODE_INFIX);
    put_word(&text, tpi_who->host, "unnamed");
    expand(&text, ending, ending + strlen(ending));
    return !text.failed;
}

/* Copies `path`, and gives the slash after its first folder that is missing and is ours to make;
 * NULL if there is none. A name that starts with ~ or $ was meant for a shell to expand. */
static char *first_missing(char copy[PATH_MAX], const char *path) {
    struct stat info;
    char *found = NULL;
    bool for_shell = false;
    tpi_format(copy, PATH_MAX, "%s", path);
    if (names_device(path) || !*path || path[strlen(path) - 1] == '/')
        return NULL;
    for (char *slash; (slash = strrchr(copy, '/')) && slash > copy; found = slash) {
        *slash = '\0';
        if (stat(copy, &info) == 0 || errno != ENOENT)
            break;
        const char *name = strrchr(copy, '/') ? strrchr(copy, '/') + 1 : copy;
        for_shell |= *name == '~' || *name == '$';
    }
    tpi_format(copy, PATH_MAX, "%s", path);
    return for_shell ? NULL : found;
}

void tpi_make_folders(const char *path) {
    int saved = errno;
    char copy[PATH_MAX];
    for (char *slash = first_missing(copy, path); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(copy, 0777); /* another rank may have been quicker */
        *slash = '/';
    }
    errno = saved;
}

int tpi_file_name_probe(const char *path) {
    int saved = errno;
    char copy[PATH_MAX], *slash = first_missing(copy, path);
    if (slash)
        *slash = '\0';
    int error = tpi_file_probe(copy);
    errno = saved;
    /* Another rank has made that folder since. */
    return slash && error == EISDIR ? 0 : error;
}

bool tpi_file_names_clash(const char *pattern, const char *other) {
    char path[PATH_MAX], other_path[PATH_MAX];
    /* In a job, either may be the job's file or this rank's own. */
    int pairings = !*pattern || !*other ? 0 : tpi_place->ranks > 1 && !tpi_place->apart ? 4 : 1;
    for (int own = 0; own < pairings; own++)
        if (tpi_file_name(path, pattern, own & 1) && tpi_file_name(other_path, other, own & 2) &&
            tpi_files_clash(path, other_path))
            return true;
    return false;
}
