/* A process that becomes another program: the top one hands on what it knows, and any one tells of
 * a program that we cannot follow it into. After vfork, nothing but the stack may be changed.
 * That may be a small one, such as a crash handler's, so it holds no array of PATH_MAX. */
#include "addons/loader/next.h"
#include "addons/preload/error_copy.h"
#include "addons/preload/member.h"
#include "base/program.h"

#include <alloca.h>
#include <errno.h>
#include <spawn.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#define FAMILY TPI_FAMILY_VARIABLE "="
#define PRELOAD "LD_PRELOAD="
#define OUR_LIBRARIES "libtinyprof-"

TPI_NEXT(execve)
TPI_NEXT(execvpe)
TPI_NEXT(posix_spawn)
TPI_NEXT(posix_spawnp)

typedef struct spawn_call {
    pid_t *child;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
} spawn_call;

typedef struct exec_call {
    const char *name;
    bool searches;
    char *const *words, *const *environment;
    const spawn_call *spawn; /* if it is a new child that becomes the program */
} exec_call;

static int go(const exec_call *call) {
    if (call->spawn)
        return (call->searches ? next_posix_spawnp() : next_posix_spawn())(
            call->spawn->child, call->name, call->spawn->actions, call->spawn->attributes,
            call->words, call->environment);
    return (call->searches ? next_execvpe() : next_execve())(call->name, call->words,
                                                             call->environment);
}

static const char *value_in(const exec_call *call, const char *start) {
    for (char *const *at = call->environment; at && *at; at++)
        if (strncmp(*at, start, strlen(start)) == 0)
            return *at + strlen(start);
    return NULL;
}

/* Calls `then` with `variable` in the place of its namesake. */
static int change(exec_call call, char *variable, int (*then)(const exec_call *)) {
    size_t count = 0, name_bytes = strcspn(variable, "=") + 1;
    while (call.environment[count])
        count++;
    char **changed = alloca((count + 1) * sizeof *changed);
    for (size_t i = 0; i <= count; i++)
        changed[i] = i < count && strncmp(call.environment[i], variable, name_bytes) == 0
                         ? variable
                         : call.environment[i];
    call.environment = changed;
    return then(&call);
}

static int go_without_preload(const exec_call *call) {
    const char *list = value_in(call, PRELOAD);
    size_t bytes = sizeof PRELOAD + strlen(list) + 1;
    tpi_text rest = tpi_text_in(alloca(bytes), bytes);
    tpi_put(&rest, PRELOAD);
    for (size_t length; *list; list += length + (list[length] != '\0')) {
        length = strcspn(list, ": ");
        if (!memmem(list, length, OUR_LIBRARIES, strlen(OUR_LIBRARIES)))
            tpi_printf(&rest, "%.*s:", (int)length, list);
    }
    return change(*call, rest.data, go);
}

TPI_NOINLINE static int go_as_top(const exec_call *call, const tpi_family *family) {
    size_t bytes = TPI_FAMILY_BYTES + strlen(family->directory);
    tpi_text text = tpi_text_in(alloca(bytes), bytes);
    tpi_put(&text, FAMILY);
    tpi_family_put(&text, family);
    tpi_error_copy_pass_on(family, true);
    int result = change(*call, text.data, go), error = errno;
    tpi_error_copy_pass_on(family, false);
    errno = error;
    return result;
}

static int become(exec_call call) {
    const tpi_family *family = tpi_member_family();
    char buffer[512], no_family[] = FAMILY;
    tpi_text line = tpi_text_in(buffer, sizeof buffer);
    tpi_sight sight = family && call.name ? tpi_program_sight(call.name, call.searches, &line)
                                          : TPI_SIGHT_NO_PROGRAM;
    if (sight == TPI_SIGHT_NO_PROGRAM)
        return go(&call);
    const char *value = value_in(&call, FAMILY), *preload = value_in(&call, PRELOAD);
    bool is_top = tpi_member_is_top() && !call.spawn;
    /* Another `tinyprof run` has founded a family of its own. */
    bool is_nested = value && !tpi_family_is_named(family, value);
    bool is_kept = value && preload && strstr(preload, OUR_LIBRARIES "preload");
    if (sight == TPI_SIGHT_CLEAR && is_kept && !is_nested)
        return is_top ? go_as_top(&call, family) : go(&call);
    if (sight == TPI_SIGHT_CLEAR)
        tpi_printf(&line,
                   "cannot see %s: LD_PRELOAD or " TPI_FAMILY_VARIABLE
                   " was taken out of its environment",
                   call.name);
    (call.spawn ? tpi_member_tell_of_child : tpi_member_depart)(is_nested ? NULL : buffer);
    int (*then)(const exec_call *) =
        sight == TPI_SIGHT_FOREIGN && preload ? go_without_preload : go;
    /* With the top process gone, nobody would read what its children leave. */
    return is_top && value && !is_nested ? change(call, no_family, then) : then(&call);
}

TPI_INTERPOSED int execve(const char *path, char *const words[], char *const environment[]) {
    return become((exec_call){path, false, words, environment, NULL});
}

TPI_INTERPOSED int execv(const char *path, char *const words[]) {
    return become((exec_call){path, false, words, environ, NULL});
}

TPI_INTERPOSED int execvpe(const char *name, char *const words[], char *const environment[]) {
    return become((exec_call){name, true, words, environment, NULL});
}

TPI_INTERPOSED int execvp(const char *name, char *const words[]) {
    return become((exec_call){name, true, words, environ, NULL});
}

#define SPAWN(function, with_search)                                                               \
    TPI_INTERPOSED int function(                                                                   \
        pid_t *child, const char *name, const posix_spawn_file_actions_t *actions,                 \
        const posix_spawnattr_t *attributes, char *const words[], char *const environment[]) {     \
        return become((exec_call){name, with_search, words, environment,                           \
                                  &(spawn_call){child, actions, attributes}});                     \
    }

SPAWN(posix_spawn, false)
SPAWN(posix_spawnp, true)

static int become_listed(exec_call call, bool has_environment, const char *first, va_list rest) {
    size_t count = 1;
    va_list counted;
    va_copy(counted, rest);
    for (const char *word = first; word; word = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char **words = alloca(count * sizeof *words);
    words[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        words[i] = va_arg(rest, char *);
    call.words = words;
    call.environment = has_environment ? va_arg(rest, char *const *) : environ;
    return become(call);
}

#define LISTED(function, with_search, has_environment)                                             \
    TPI_INTERPOSED int function(const char *name, const char *first, ...) {                        \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = become_listed((exec_call){name, .searches = (with_search)}, has_environment,  \
                                   first, rest);                                                   \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

LISTED(execl, false, false)
LISTED(execle, false, true)
LISTED(execlp, true, false)
