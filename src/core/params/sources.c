/* The sources of parameters, in their order, and the files that they include. */
#include "base/hash.h"
#include "core/params/arguments.h"
#include "core/params/characters.h"
#include "core/params/parser.h"

#include <stdlib.h>
#include <string.h>

typedef struct tpi_open_file {
    const struct tpi_open_file *includer;
    const char *name;
    uint64_t hash; /* of its bytes: only they are the same under any name and on every rank */
    size_t depth;
} open_file;

typedef enum syntax { TOKENS_ONLY, INPUTS_FILE, INI_FILE } syntax;

static void load_file(tpi_load *load, const char *name, tpi_place from);

static void load_source(tpi_load *load, const char *name, bool numbered, syntax kind,
                        tpi_text *text) {
    tpi_pool *pool = &load->table->pool;
    tpi_key_source *source = TPI_NEW(pool, tpi_key_source, 1);
    if (!source || text->failed || !(source->name = tpi_pool_string(pool, name))) {
        tpi_load_no_memory(load, (tpi_place){0});
        return;
    }
    source->numbered = numbered;
    if (!tpi_decode(load, source, text))
        return;
    if (load->table->listen)
        source->text = tpi_pool_text(pool, text->data, text->length);
    if (kind == INPUTS_FILE)
        tpi_line_pass(load, source, text);
    tpi_parser parser = tpi_parser_of(load, (tpi_place){source, 1, 0}, text);
    for (;;) {
        (kind == INI_FILE ? tpi_parse_ini : tpi_parse)(&parser);
        const char *included = load->include;
        if (!included)
            break;
        load->include = NULL;
        load_file(load, included, load->include_place);
    }
    tpi_text_release(&parser.values);
    tpi_text_release(&parser.ini_section);
}

static void put_cycle(tpi_text *text, const open_file *file, const open_file *start) {
    if (file != start)
        put_cycle(text, file->includer, start);
    tpi_printf(text, "%s -> ", file->name);
}

TPI_NOINLINE static bool closes_cycle(tpi_load *load, const open_file *file, tpi_place from) {
    const open_file *same = file->includer;
    while (same && same->hash != file->hash)
        same = same->includer;
    if (!same)
        return false;
    char cycle[TPI_MESSAGE_BYTES];
    tpi_text text = tpi_text_in(cycle, sizeof cycle);
    put_cycle(&text, file->includer, same);
    TPI_SYNTAX_ERROR(load, from, "include cycle: %s%s", cycle, file->name);
    return true;
}

static void refuse_files(tpi_load *load, tpi_place from, const char *path, int limit,
                         const char *what) {
    tpi_load_error(load, from, TP_OVER_LIMIT, "%s: over the limit of %d %s", path, limit, what);
    load->no_more_files = true;
}

static void load_path(tpi_load *load, const char *path, tpi_place from) {
    tpi_keyset *table = load->table;
    open_file file = {load->open, path, 0, load->open ? load->open->depth + 1 : 0};
    tpi_text text = {0};
    tp_status status = table->read ? table->read(table->reader_user, path, &text)
                                   : tpi_params_read_file(path, &text);
    file.hash = tpi_hash_text(text.data, text.length);
    load->bytes += text.length;
    size_t length = strlen(path);
    if (status != TP_OK) {
        tpi_load_error(load, from, status, "%s: cannot be read: %s", path, tp_last_error());
        load->no_more_files |= status == TP_OVER_LIMIT;
    } else if (file.depth > TPI_DEEPEST_INCLUDE) {
        refuse_files(load, from, path, TPI_DEEPEST_INCLUDE, "nested includes");
    } else if (++load->files > TPI_MOST_FILES) {
        refuse_files(load, from, path, TPI_MOST_FILES, "included files");
    } else if (load->bytes > TPI_MOST_BYTES) {
        refuse_files(load, from, path, TPI_MOST_BYTES >> 20, "MiB for all files together");
    } else if (!closes_cycle(load, &file, from)) {
        bool ini = length >= 4 && tpi_spells(path + length - 4, 4, ".ini");
        load->open = &file;
        load_source(load, path, true, ini ? INI_FILE : INPUTS_FILE, &text);
        load->open = file.includer;
    }
    tpi_text_release(&text);
}

/* `from` is where the file was named. */
static void load_file(tpi_load *load, const char *name, tpi_place from) {
    if (load->no_more_files)
        return;
    const char *folder = getenv("AMREX_INPUTS_FILE_PREFIX");
    tpi_text path = {0};
    if (folder && folder[0] && strcmp(name, "/dev/stdin") != 0)
        tpi_printf(&path, "%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/");
    tpi_put(&path, name);
    if (path.failed)
        tpi_load_no_memory(load, from);
    else
        load_path(load, tpi_text_string(&path), from);
    tpi_text_release(&path);
}

static void load_string(tpi_load *load, const char *name, bool numbered, syntax kind,
                        const char *string) {
    if (!string)
        return;
    size_t length = strnlen(string, (size_t)TPI_MOST_BYTES + 1);
    if (length > TPI_MOST_BYTES) {
        refuse_files(load, (tpi_place){0}, name, TPI_MOST_BYTES >> 20, "MiB");
        return;
    }
    tpi_text text = {0};
    tpi_put_bytes(&text, string, length);
    load_source(load, name, numbered, kind, &text);
    tpi_text_release(&text);
}

static void load_words(tpi_load *load, char **words, int count) {
    tpi_text text = {0};
    for (int i = 0; i < count; i++)
        tpi_printf(&text, "%s ", words[i]);
    if (count)
        load_source(load, TPI_COMMAND_LINE, false, TOKENS_ONLY, &text);
    tpi_text_release(&text);
}

static tp_status finish(tp_params *params, const tpi_load *load) {
    if (load->errors > 1)
        tpi_set_error("%s (and %zu more; `tinyprof params check` lists them)", load->message,
                      load->errors - 1);
    else if (load->errors)
        tpi_set_error("%s", load->message);
    return tpi_keyset_leave(params, load->status);
}

tp_status tp_params_load_file(tp_params *params, const char *path) {
    if (!tpi_keyset_enter(params, path))
        return TP_BAD_CALL;
    tpi_load load = {.table = params->table};
    TPI_STORE(params->table->unread_arguments, NULL); /* the program finds its file itself */
    load_file(&load, path, (tpi_place){0});
    return finish(params, &load);
}

tp_status tp_params_load_text(tp_params *params, const char *text) {
    if (!tpi_keyset_enter(params, text))
        return TP_BAD_CALL;
    tpi_load load = {.table = params->table};
    load_string(&load, "text", true, INPUTS_FILE, text);
    return finish(params, &load);
}

tp_status tp_params_load_args(tp_params *params, int argc, char **argv) {
    if (!tpi_keyset_enter(params, true))
        return TP_BAD_CALL;
    tpi_load load = {.table = params->table};
    tpi_arguments given = tpi_sort_arguments(params->table, argc, argv);
    load_string(&load, "AMREX_DEFAULT_INIT", false, TOKENS_ONLY, getenv("AMREX_DEFAULT_INIT"));
    if (given.file)
        load_file(&load, given.file, (tpi_place){0});
    load_string(&load, TPI_PARAMS_VARIABLE, false, INPUTS_FILE, getenv(TPI_PARAMS_VARIABLE));
    load_words(&load, given.words, given.count);
    return finish(params, &load);
}
