#include "core/settings/voices.h"

#include "base/error.h"
#include "core/params/params.h"
#include "core/settings/active.h"
#include "core/settings/unused.h"

#include <string.h>

/* A message in the chorus starts with one of these. */
enum {
    WARNING = 'W',
    USED_KEY = 'K',    /* by a rank that gives no profile to say so */
    USED_PRESET = 'P', /* its arena was made */
    UNUSED_LINE = 'U',
    JOB_SETTING = 'S' /* of which only the leader's counts: key = values */
};

static const char *const job_settings[] = {TPI_PREFIX ".output_file", TPI_PREFIX ".profile_file",
                                           TPI_PREFIX ".report", TPI_PREFIX ".print_threshold",
                                           TPI_PREFIX ".unused"};

static void add(tpi_text *chorus, int rank, char kind, const char *text, size_t length) {
    char message[TPI_MESSAGE_BYTES];
    tpi_chorus_add(chorus, rank,
                   tpi_format(message, sizeof message, "%c%.*s", kind, (int)length, text));
}

static void add_warnings(tpi_text *chorus, int rank, tpi_text *messages) {
    for (size_t at = 0; at < messages->length; at += strlen(messages->data + at) + 1)
        add(chorus, rank, WARNING, messages->data + at, strlen(messages->data + at));
    tpi_text_release(messages);
}

void tpi_voices_add_errors(tpi_text *chorus, int rank) {
    tpi_text errors = tpi_settings_take_errors();
    add_warnings(chorus, rank, &errors);
}

void tpi_voices_add(tpi_text *chorus, int rank) {
    tpi_text warnings = tpi_params_take_held(tp_params_global());
    tpi_voices_add_errors(chorus, rank);
    add_warnings(chorus, rank, &warnings);
}

static void add_if_used(void *chorus, const char *key, const char *const *values, size_t count,
                        const char *origin, bool used) {
    (void)values, (void)count, (void)origin;
    if (used)
        add(chorus, TPI_ANY_RANK, USED_KEY, key, strlen(key));
}

/* `key = values`, or "" if it is not set. */
static const char *spell(char line[TPI_MESSAGE_BYTES], const char *key) {
    const tp_definition *given = tp_params_definition(tp_params_global(), key);
    tpi_text text = tpi_text_in(line, TPI_MESSAGE_BYTES);
    for (size_t i = 0; given && i < given->count; i++)
        tpi_printf(&text, "%s%s%s", i ? "" : key, i ? " " : " = ", given->values[i]);
    return line;
}

static void add_job_settings(tpi_text *chorus, int rank) {
    for (size_t i = 0; i < TPI_COUNT(job_settings); i++) {
        char line[TPI_MESSAGE_BYTES];
        /* With %r a rank saves its own profile. */
        if (*spell(line, job_settings[i]) &&
            !(strstr(line, "profile_file =") && strstr(line, "%r")))
            add(chorus, rank, JOB_SETTING, line, strlen(line));
    }
}

void tpi_voices_add_last(tpi_text *chorus, int rank) {
    if (tpi_active->enabled)
        add_job_settings(chorus, rank);
    else
        tpi_params_visit(tp_params_global(), false, add_if_used, chorus);
    for (const tpi_arena_preset *p = tpi_active->presets;
         p < tpi_active->presets + tpi_active->preset_count; p++)
        if (TPI_LOAD(p->applied))
            add(chorus, TPI_ANY_RANK, USED_PRESET, p->key, strlen(p->key));
    if (!tpi_checks_unused(tpi_active))
        return;
    tpi_text lines = {0};
    size_t length = 0;
    tpi_params_describe_unused(tp_params_global(), tpi_active->unused != TPI_UNUSED_WARN, &lines);
    for (const char *at = tpi_text_string(&lines); *at; at += length + (at[length] == '\n'))
        add(chorus, rank, UNUSED_LINE, at, length = strcspn(at, "\n"));
    tpi_text_release(&lines);
}

/* In `inputs:3: key = "1" was never read`. A key that the leader has too is for its own check. */
static bool is_of_other_ranks(const char *line) {
    char key[TPI_MESSAGE_BYTES];
    const char *end = strstr(line, " = \""), *start = end;
    while (end && start > line && start[-1] != ' ')
        start--;
    return end && !tp_params_definition(tp_params_global(), tpi_format(key, sizeof key, "%.*s",
                                                                       (int)(end - start), start));
}

static void tell_of_job_setting(const char *ranks, const char *theirs) {
    char key[100], ours[TPI_MESSAGE_BYTES], message[TPI_MESSAGE_BYTES];
    tpi_format(key, sizeof key, "%.*s", (int)strcspn(theirs, " "), theirs);
    if (strcmp(spell(ours, key), theirs) != 0)
        tpi_params_say(
            tp_params_global(), ranks,
            tpi_format(
                message, sizeof message,
                "%s has no effect on the job's report, which follows its leading rank: that has %s",
                theirs, *ours ? ours : "the default"));
}

void tpi_voices_tell(void *unused, const char *ranks, const char *message) {
    (void)unused;
    const char *text = message + 1;
    if (*message == WARNING)
        tpi_params_say(tp_params_global(), ranks, text);
    else if (*message == USED_KEY)
        tpi_params_mark_used(tp_params_global(), text);
    else if (*message == JOB_SETTING && tpi_active->enabled)
        tell_of_job_setting(ranks, text);
    else if (*message == UNUSED_LINE && is_of_other_ranks(text))
        tpi_warn_of_unused_elsewhere(ranks, text);
    for (size_t i = 0; *message == USED_PRESET && i < tpi_active->preset_count; i++)
        if (strcmp(tpi_active->presets[i].key, text) == 0)
            TPI_STORE(tpi_active->presets[i].applied, true);
}
