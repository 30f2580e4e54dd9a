/* Whatever the loader accepts must go through the analysis and every format: alone, merged with
 * itself, and added to itself. */
#include "command/scale/study.h"
#include "command/sum/sum.h"
#include "core/analysis/conclude.h"
#include "core/profile/merge.h"
#include "core/symbols/naming.h"
#include "fuzz/formats.h"

#include <jansson.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

/* One value of a document, each as likely as any other. */
typedef struct json_choice {
    unsigned seed;
    size_t seen, index;
    json_t *parent, *value;
    const char *key;
} json_choice;

static size_t below(json_choice *choice, size_t count) {
    return (size_t)rand_r(&choice->seed) % count;
}

static void choose_in(json_t *parent, json_choice *choice) {
    void *at = json_object_iter(parent);
    for (size_t i = 0; at || i < json_array_size(parent); i++) {
        json_t *value = at ? json_object_iter_value(at) : json_array_get(parent, i);
        if (!below(choice, ++choice->seen))
            *choice = (json_choice){choice->seed, choice->seen, i,
                                    parent,       value,        json_object_iter_key(at)};
        choose_in(value, choice);
        at = json_object_iter_next(parent, at);
    }
}

static json_t *value_like(const json_t *old, json_choice *choice) {
    static const json_int_t counts[] = {0, 1, 2, 3, 5, -1, 4096, INT32_MAX, 1LL << 32, INT64_MAX};
    static const double reals[] = {0, 1e-320, 1e-9, 0.5, 3, 1e9, 1e30};
    static const char *const texts[] = {"",         "Other",    "(other functions)",
                                        "world",    "send",     "\033[2J",
                                        "a+0x1 < ", "MPI_Wait", "世\u0301"};
    if (json_is_integer(old))
        return json_integer(counts[below(choice, TPI_COUNT(counts))]);
    if (json_is_real(old))
        return json_real(reals[below(choice, TPI_COUNT(reals))]);
    if (json_is_string(old))
        return json_string(texts[below(choice, TPI_COUNT(texts))]);
    return json_is_boolean(old) ? json_boolean(json_is_false(old)) : json_array();
}

static void change_one_value(json_t *root, json_choice *choice) {
    *choice = (json_choice){.seed = choice->seed};
    choose_in(root, choice);
    if (!choice->parent)
        return;
    size_t way = below(choice, 4);
    if (choice->key)
        json_object_set_new(choice->parent, choice->key,
                            way ? value_like(choice->value, choice) : json_null());
    else if (way == 0)
        json_array_remove(choice->parent, choice->index);
    else if (way == 1)
        json_array_set_new(choice->parent, choice->index, value_like(choice->value, choice));
    else
        json_array_append_new(choice->parent, json_deep_copy(choice->value));
}

/* Changed bytes are seldom still JSON, so most changes are to values. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    json_choice choice = {.seed = seed};
    json_t *root = below(&choice, 4) ? json_loadb((char *)data, size, 0, NULL) : NULL;
    for (size_t count = 1 + below(&choice, 4); root && count--;)
        change_one_value(root, &choice);
    size_t length = root ? json_dumpb(root, NULL, 0, JSON_COMPACT) : 0;
    size = length && length <= room ? json_dumpb(root, (char *)data, room, JSON_COMPACT)
                                    : LLVMFuzzerMutate(data, size, room);
    json_decref(root);
    return size;
}

static void analyse(tpi_profile *profile) {
    unsetenv("PATH"); /* so no file that an input names is opened for its symbols */
    tpi_name_functions(profile, 1, 0);
    REQUIRE(tpi_conclude(profile));
}

static void write_study(const tpi_profile *small, const tpi_profile *large, size_t choice) {
    tpi_study_run runs[] = {{small, "a", .ranks = 1}, {large, "b", .ranks = 2}};
    tpi_study study = {runs, TPI_COUNT(runs), .is_weak = choice % 2};
    tpi_text text = {0};
    if (tpi_study_derive(&study) == TP_OK) {
        tpi_study_text(&study, 0, false, &text);
        tpi_study_csv(&study, &text);
        tpi_study_json(&study, &text);
        REQUIRE(!text.failed);
    }
    tpi_index_release(&study.paces);
    tpi_pool_release(&study.pool);
    tpi_text_release(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tpi_profile jobs[2], joined = {0};
    if (load(data, size, &jobs[0]) != TP_OK)
        return 0;
    analyse(&jobs[0]);
    save_and_load(&jobs[0], size, &jobs[1]);
    write_formats(&jobs[0], size);
    write_diffs(&jobs[0], &jobs[0], size);
    bool merges = size / 4 % 2;
    REQUIRE(merges ? tpi_profile_merge(&jobs[1], &jobs[0]) : tpi_sum_jobs(jobs, 2, &joined));
    tpi_profile *both = merges ? &jobs[1] : &joined;
    analyse(both);
    write_formats(both, size);
    write_diffs(&jobs[0], both, size);
    write_study(&jobs[0], both, size);
    tpi_profile_release(&joined);
    tpi_profile_release(&jobs[0]);
    tpi_profile_release(&jobs[1]);
    return 0;
}
