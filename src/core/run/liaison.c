#include "core/run/liaison.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/process.h"
#include "base/usage.h"
#include "core/profile/wire.h"
#include "core/run/file_name.h"
#include "core/run/identity.h"
#include "core/run/job.h"
#include "core/settings/active.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOTE_BYTES = 64, NAME_ROOM = 160 };

static char folder[PATH_MAX], notice_path[PATH_MAX];
static uint64_t started;
static uint64_t own_round; /* 0 unless the notice is ours */
static pid_t owner;

static uint64_t milliseconds_since_1970(void) {
    return (uint64_t)(1000 * tpi_seconds_since_1970());
}

static bool take_folder(const char *path) {
    bool suits = path && *path && strlen(path) < PATH_MAX - NAME_ROOM && access(path, W_OK) == 0;
    if (suits)
        tpi_format(folder, sizeof folder, "%s", path);
    return suits;
}

/* It serves only if it is the same for all ranks. */
static bool take_profiles_folder(void) {
    char pattern[PATH_MAX], path[PATH_MAX];
    char *slash = strrchr(tpi_format(pattern, sizeof pattern, "%s", tpi_active->profile_file), '/');
    if (!slash || tpi_file_is_stream(pattern))
        return false;
    slash[1] = '\0';
    if (tpi_file_name_has(pattern, 'r') || tpi_file_name_has(pattern, 'p') ||
        !tpi_file_name(path, tpi_active->profile_file, false) || !(slash = strrchr(path, '/')))
        return false;
    tpi_make_folders(path);
    *slash = '\0';
    return take_folder(path);
}

void tpi_liaison_prepare(void) {
    if (!take_profiles_folder() && !take_folder(tpi_who->directory) &&
        !take_folder(getenv("TMPDIR")))
        tpi_format(folder, sizeof folder, "/tmp");
    tpi_format(notice_path, sizeof notice_path, "%s/.tinyprof-hang-%s", folder, tpi_place->run_id);
    started = milliseconds_since_1970();
    owner = getpid();
}

const char *tpi_liaison_folder(void) {
    return folder;
}

/* `name` is "" for the round's folder itself. */
static char *path_in_round(char path[PATH_MAX], uint64_t round, const char *name) {
    return tpi_format(path, PATH_MAX, "%s.%llu/%s", notice_path, (unsigned long long)round, name);
}

static char *spell(char note[NOTE_BYTES], tpi_notice notice) {
    return tpi_format(note, NOTE_BYTES, "%llu.%d.%d", (unsigned long long)notice.round,
                      notice.has_verdict, notice.blamed + 1);
}

/* NFS remembers that a file was missing, until its folder is opened again. */
static tpi_notice read_notice(void) {
    char note[NOTE_BYTES] = "";
    const char *at = note;
    struct stat link;
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0)
        close(descriptor);
    if (readlink(notice_path, note, sizeof note - 1) <= 0 || lstat(notice_path, &link) != 0 ||
        link.st_uid != geteuid())
        return (tpi_notice){0};
    int64_t round = tpi_next_number(&at), has_verdict = tpi_next_number(&at);
    return (tpi_notice){(uint64_t)TPI_MAX(round, 0), has_verdict == 1,
                        (int)(tpi_next_number(&at) - 1)};
}

static void remove_file(const char *name, void *round) {
    char path[PATH_MAX];
    unlink(path_in_round(path, *(const uint64_t *)round, name));
}

static void remove_answers(uint64_t round) {
    char path[PATH_MAX];
    tpi_folder_visit(path_in_round(path, round, ""), remove_file, &round);
    rmdir(path);
}

void tpi_liaison_clear(uint64_t round) {
    int saved = errno;
    remove_answers(round);
    if (read_notice().round == round)
        unlink(notice_path);
    errno = saved;
}

/* Some launchers give two jobs the same name. */
tpi_notice tpi_liaison_read(void) {
    tpi_notice notice = read_notice();
    if (!notice.round || notice.round >= started)
        return notice;
    tpi_liaison_clear(notice.round);
    return (tpi_notice){0};
}

int tpi_liaison_ask(uint64_t *round) {
    char note[NOTE_BYTES], path[PATH_MAX];
    *round = milliseconds_since_1970();
    if (symlink(spell(note, (tpi_notice){*round, false, -1}), notice_path) != 0)
        return errno;
    TPI_PUBLISH(own_round, *round);
    int error = mkdir(path_in_round(path, *round, ""), 0700) == 0 ? 0 : errno;
    if (error)
        tpi_liaison_clear(*round);
    return error;
}

/* One write, which the others of its host cannot part. Between hosts, appending is not safe. */
bool tpi_liaison_answer(uint64_t round, const tpi_stance *stance) {
    char name[NOTE_BYTES], path[PATH_MAX];
    tpi_text bytes = {0};
    tpi_format(name, sizeof name, "%016llx",
               (unsigned long long)tpi_hash_text(stance->host, strlen(stance->host)));
    tpi_stance_pack(stance, &bytes);
    bool is_out = !bytes.failed &&
                  tpi_file_append(path_in_round(path, round, name), bytes.data, bytes.length) == 0;
    tpi_text_release(&bytes);
    return is_out;
}

typedef struct collection {
    uint64_t round;
    tpi_profile *into;
} collection;

static void read_answers(const char *name, void *user) {
    const collection *c = user;
    char path[PATH_MAX];
    struct stat file;
    int descriptor = open(path_in_round(path, c->round, name), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return;
    char *bytes = fstat(descriptor, &file) == 0 && file.st_size
                      ? tpi_pool_alloc(&c->into->pool, (size_t)file.st_size)
                      : NULL;
    ssize_t count = bytes ? read(descriptor, bytes, (size_t)file.st_size) : 0;
    close(descriptor);
    if (count > 0)
        tpi_stances_unpack(c->into, bytes, (size_t)count);
}

void tpi_liaison_collect(uint64_t round, tpi_profile *into) {
    char path[PATH_MAX];
    tpi_folder_visit(path_in_round(path, round, ""), read_answers, &(collection){round, into});
}

void tpi_liaison_tell(tpi_notice notice) {
    char note[NOTE_BYTES], path[PATH_MAX];
    if (symlink(spell(note, notice), path_in_round(path, notice.round, "verdict")) == 0)
        rename(path, notice_path);
    remove_answers(notice.round);
}

void tpi_liaison_leave(void) {
    uint64_t round = __atomic_exchange_n(&own_round, 0, __ATOMIC_ACQUIRE);
    if (round && owner == getpid())
        tpi_liaison_clear(round);
}
