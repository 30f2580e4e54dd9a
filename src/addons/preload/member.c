#include "addons/preload/member.h"

#include "addons/loader/next.h"
#include "addons/preload/dispositions.h"
#include "addons/preload/error_copy.h"
#include "addons/preload/preload.h"
#include "addons/preload/scratch.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static const tpi_core *core;
static tpi_family family;
static pid_t top; /* 0 unless it is this process, or the one that this was forked from */
static bool has_family, has_seen_a_run;

const tpi_family *tpi_member_family(void) {
    return TPI_ACQUIRE(has_family) ? &family : NULL;
}

bool tpi_member_is_top(void) {
    return top && top == getpid();
}

static int error_stream(void) {
    return tpi_error_stream(&family);
}

static void offer(const tpi_profile *profile, bool is_last) {
    tpi_scratch scratch;
    tpi_text packed = {0};
    if (!tpi_scratch_open(&scratch, &family, true))
        return;
    tpi_scratch_notes *notes = &scratch.notes;
    bool leads = !notes->has_reporter && profile->meta.cpu_seconds.max >= notes->cpu_seconds &&
                 core->pack(profile, &packed);
    notes->processes += is_last;
    if (leads)
        notes->cpu_seconds = profile->meta.cpu_seconds.max;
    tpi_scratch_write(&scratch, leads ? &packed : NULL);
    tpi_scratch_close(&scratch);
    tpi_text_release(&packed);
}

static void take_best(const tpi_scratch *scratch, tpi_profile *profile) {
    tpi_text packed = {0};
    tpi_profile best;
    if (scratch->notes.cpu_seconds <= profile->meta.cpu_seconds.max)
        return;
    tpi_scratch_read_packed(scratch, &packed);
    if (!packed.failed && core->unpack(&best, packed.data, packed.length)) {
        tpi_profile_release(profile);
        *profile = best;
    }
    tpi_text_release(&packed);
}

/* The only sign of a run on another host. */
static bool has_another_written(void) {
    tpi_stamp now = core->stamp_files();
    for (size_t i = 0; now.names == family.stamp.names && i < TPI_COUNT(now.files); i++)
        if (now.files[i] && now.files[i] != family.stamp.files[i])
            return true;
    return false;
}

static bool choose(tpi_profile *profile, bool is_last) {
    tpi_scratch scratch;
    if (family.has_reporter)
        return false;
    if (!tpi_member_is_top()) {
        offer(profile, is_last);
        return false;
    }
    if (tpi_scratch_open(&scratch, &family, false)) {
        take_best(&scratch, profile);
        tpi_scratch_close(&scratch);
    }
    family.has_reporter = scratch.notes.has_reporter || has_another_written();
    if (is_last && scratch.notes.processes)
        profile->meta.processes = scratch.notes.processes + 1;
    if (is_last && !family.has_reporter && *scratch.notes.unseen)
        core->warn("%s", scratch.notes.unseen);
    return !family.has_reporter;
}

static bool has_reporter(void) {
    tpi_scratch scratch;
    if (tpi_scratch_open(&scratch, &family, false))
        tpi_scratch_close(&scratch);
    return scratch.notes.has_reporter;
}

static void wrote_files(void) {
    family.stamp = core->stamp_files();
}

/* `unseen` is NULL for a reporter. */
static void leave_word(const char *unseen) {
    tpi_scratch scratch;
    if (family.has_reporter || !tpi_scratch_open(&scratch, &family, true))
        return;
    scratch.notes.has_reporter |= !unseen;
    if (unseen && !*scratch.notes.unseen)
        tpi_format(scratch.notes.unseen, sizeof scratch.notes.unseen, "%s", unseen);
    tpi_scratch_write(&scratch, NULL);
    tpi_scratch_close(&scratch);
}

void tpi_member_tell_of_child(const char *line) {
    leave_word(line);
}

/* In this order, so that a child which makes the file anew finds out, and removes it. The first
 * process of a container outlives a fatal signal. */
static void clean_up(void) {
    if (!tpi_member_is_top())
        return;
    if (top != 1)
        tpi_family_dissolve(&family);
    tpi_scratch_remove(&family);
}

void tpi_member_depart(const char *line) {
    if (!tpi_member_is_top()) {
        leave_word(line);
        return;
    }
    if (line && !family.has_reporter)
        core->warn("%s", line);
    tpi_scratch_remove(&family);
}

static void become_reporter(void) {
    tpi_member_depart(NULL);
    family.has_reporter = true;
    tpi_error_copy_drop(&family);
}

/* A daemon must not keep a pipe open through it. */
static void drop_copy_in_child(void) {
    int saved = errno;
    top = 0;
    tpi_error_copy_drop(&family);
    errno = saved;
}

static void join(int argc, char **argv) {
    static const tpi_plain_host host = {.directory = family.directory,
                                        .is_top = tpi_member_is_top,
                                        .has_reporter = has_reporter,
                                        .error_stream = error_stream,
                                        .choose = choose,
                                        .wrote_files = wrote_files,
                                        .replaced = become_reporter,
                                        .ends = clean_up};
    if (family.top == (uint64_t)getpid() && tpi_family_top_lives(&family)) {
        top = getpid();
        tpi_error_copy_keep(&family);
        pthread_atfork(NULL, NULL, drop_copy_in_child);
    } else {
        family.error_copy = 0;
    }
    if (!core || has_seen_a_run)
        become_reporter();
    else
        core->start_plain(&host, argc, argv);
    TPI_PUBLISH(has_family, true);
}

/* glibc passes main's arguments. */
__attribute__((constructor)) static void load(int argc, char **argv) {
    int saved = errno;
    if ((core = tpi_preload_core()))
        tpi_dispositions_hide(core);
    if (tpi_family_parse(&family, getenv(TPI_FAMILY_VARIABLE)))
        join(argc, argv);
    errno = saved;
}

/* A plain run reports after this, and cleans up then. */
__attribute__((destructor)) static void unload(void) {
    if (family.has_reporter)
        clean_up();
}

/* A program with libtinyprof.a inside has a core of its own, which may be of any release. Each
 * reads this variable as it starts a run, before it looks at the signals. */
TPI_INTERPOSED char *secure_getenv(const char *name) {
    if (strcmp(name, "TINYPROF_TOOLS") == 0) {
        TPI_STORE(has_seen_a_run, true);
        if (TPI_ACQUIRE(has_family) && core)
            core->make_way();
    }
    return getauxval(AT_SECURE) ? NULL : tpi_preload_variable(name);
}

static void end_at_once(void) {
    if (core)
        core->report_bare_exit();
    clean_up();
}

#define EXIT_AT_ONCE(name)                                                                         \
    TPI_NEXT(name)                                                                                 \
    TPI_INTERPOSED void name(int status) {                                                         \
        end_at_once();                                                                             \
        next_##name()(status);                                                                     \
        __builtin_unreachable();                                                                   \
    }

EXIT_AT_ONCE(_exit)
EXIT_AT_ONCE(_Exit)

/* The caller ends in there, by a call of _exit that does not come past us. */
TPI_NEXT(daemon)
TPI_INTERPOSED int daemon(int keeps_directory, int keeps_streams) {
    end_at_once();
    return next_daemon()(keeps_directory, keeps_streams);
}
