/* tinyprof params dump and get: values as inputs-file text, JSON or plain words. */
#include "base/escape.h"
#include "command/cli/params.h"
#include "command/params/dump.h"
#include "core/params/number.h"

#include <math.h>
#include <stdlib.h>

enum { AS_STRING, AS_DOUBLE, AS_INT, AS_LONG, AS_BOOL };
static const char *const type_names[] = {"string", "double", "int", "long", "bool", NULL};

typedef struct request {
    tpi_cli_inputs inputs;
    int type;
    bool json, origins;
    tpi_text out;
} request;

#define SCALAR ((size_t)-1)
#define READ(type, out)                                                                            \
    (index == SCALAR ? tp_params_##type(params, key, out)                                          \
                     : tp_params_##type##_at(params, key, index, out))

/* On failure it writes a value that the caller must discard. */
static tp_status put_value(request *r, const char *key, size_t index) {
    tp_params *params = tp_params_global();
    tp_status status = TP_OK;
    if (r->type == AS_STRING) {
        const char *text = "";
        status = READ(string, &text);
        (r->json ? tpi_put_json : tpi_put)(&r->out, text);
    } else if (r->type == AS_DOUBLE) {
        double real = 0;
        char text[TPI_REAL_BYTES];
        status = READ(double, &real);
        (r->json && !isfinite(real) ? tpi_put_json : tpi_put)(&r->out, tpi_real_text(text, real));
    } else if (r->type == AS_BOOL) {
        bool truth = false;
        status = READ(bool, &truth);
        tpi_put(&r->out, truth ? "true" : "false");
    } else {
        int narrow = 0;
        long wide = 0;
        status = r->type == AS_INT ? READ(int, &narrow) : READ(long, &wide);
        tpi_printf(&r->out, "%ld", r->type == AS_INT ? narrow : wide);
    }
    return status;
}

static tp_status put_values(request *r, const char *key, size_t count, bool as_scalar) {
    as_scalar = (as_scalar || !count) && r->type != AS_STRING;
    tpi_put(&r->out, r->json ? "[" : "");
    tp_status status = as_scalar ? put_value(r, key, SCALAR) : TP_OK;
    for (size_t i = 0; i < count && !as_scalar && status == TP_OK; i++) {
        tpi_put(&r->out, !i ? "" : r->json ? ", " : " ");
        status = put_value(r, key, i);
    }
    tpi_put(&r->out, r->json ? "]" : "");
    return status;
}

static void put_origins(tpi_text *out, const tp_definition *definition) {
    for (const tp_definition *d = definition; d; d = d->overridden) {
        tpi_put(out, d == definition               ? "  # "
                     : d == definition->overridden ? ", overrides "
                                                   : ", ");
        tpi_put_printable(out, d->source);
        if (d->line)
            tpi_printf(out, ":%zu", d->line);
    }
}

/* A key that is not of the type asked for is left out. */
static int dump_key(request *r, tp_params *trial, const char *key) {
    const tp_definition *definition = tp_params_definition(tp_params_global(), key);
    size_t start = r->out.length;
    bool verbatim = !r->json && r->type == AS_STRING, written = true;
    if (r->json) {
        tpi_put(&r->out, start > 1 ? ",\n  " : "\n  ");
        tpi_put_json(&r->out, key);
        tpi_put(&r->out, ": ");
    } else {
        written = verbatim ? tpi_dump_definition(&r->out, trial, key, definition)
                           : tpi_dump_key(&r->out, trial, key);
        tpi_put(&r->out, verbatim ? "" : " ");
    }
    if (!written)
        return tpi_cli_fail("%s holds text that an inputs file cannot quote; use --json", key);
    tp_status status = verbatim ? TP_OK : put_values(r, key, definition->count, false);
    if (status != TP_OK && (status != TP_BAD_VALUE || r->type == AS_STRING))
        return tpi_cli_fail("%s", tp_last_error());
    if (r->origins)
        put_origins(&r->out, definition);
    tpi_put(&r->out, r->json ? "" : "\n");
    if (status != TP_OK)
        tpi_text_cut(&r->out, start);
    return TPI_CLI_CONTINUE;
}

static int dump(request *r) {
    const char **keys = tpi_cli_params_keys();
    tp_params *trial = tp_params_create();
    int status = keys && trial ? TPI_CLI_CONTINUE : tpi_cli_fail("out of memory");
    tpi_put(&r->out, r->json ? "{" : "");
    for (size_t i = 0; keys && keys[i] && status == TPI_CLI_CONTINUE; i++)
        status = dump_key(r, trial, keys[i]);
    tpi_put(&r->out, !r->json ? "" : r->out.length > 1 ? "\n}\n" : "}\n");
    tp_params_destroy(trial);
    free(keys);
    return status;
}

static int get(request *r) {
    const char *key = r->inputs.words[0];
    if (tp_params_require(tp_params_global(), key) != TP_OK)
        return tpi_cli_fail("%s", tp_last_error());
    const tp_definition *definition = tp_params_definition(tp_params_global(), key);
    if (put_values(r, key, definition->count, tpi_definition_is_split(definition)) != TP_OK)
        return tpi_cli_fail("%s", tp_last_error());
    if (r->origins)
        put_origins(&r->out, definition);
    tpi_put(&r->out, "\n");
    return TPI_CLI_CONTINUE;
}

/* `keys` is how many words come before the file. */
static int run(tpi_cli_command command, int (*print)(request *), size_t keys, int argc,
               char **argv) {
    request r = {0};
    const tpi_cli_option options[] = {
        {.name = "json", .help = "print JSON", .flag = &r.json},
        {.name = "as",
         .value = "TYPE",
         .help = "read the values as this type, evaluating expressions",
         .choice = &r.type,
         .choices = type_names},
        {.name = "origins",
         .help = "say where each key was set, and what that overrode",
         .flag = &r.origins},
        TPI_CLI_INPUTS_OPTIONS(r.inputs),
    };
    command.options = options;
    command.option_count = TPI_COUNT(options);
    int status = tpi_cli_params_parse(&command, argc, argv, &r.inputs);
    if (status != TPI_CLI_CONTINUE)
        return status;
    if (r.inputs.count < keys)
        return tpi_cli_usage_error(&command, "name the key to get");
    if (r.json && r.origins)
        return tpi_cli_usage_error(&command, "--origins writes comments, which --json cannot hold");

    if (tpi_cli_params_load(&r.inputs, keys) != TP_OK)
        return tpi_cli_fail("%s", tp_last_error());
    if ((status = print(&r)) == TPI_CLI_CONTINUE)
        status = tpi_cli_write(NULL, &r.out);
    tpi_text_release(&r.out);
    return status;
}

int tpi_cli_params_dump(int argc, char **argv) {
    tpi_cli_command command = {
        .name = "params dump",
        .usage = "[OPTIONS] [FILE] [key=value ...]",
        .about =
            "Reads the environment, FILE and the overrides as a program would, and prints each "
            "key's last definition as an inputs file that reads back to the same values. With "
            "--as, it prints only the keys that read as that type.",
        .examples = "tinyprof params dump inputs amr.max_level=2 --origins\n"
                    "tinyprof params dump --json --as double inputs\n",
    };
    return run(command, dump, 0, argc, argv);
}

int tpi_cli_params_get(int argc, char **argv) {
    tpi_cli_command command = {
        .name = "params get",
        .usage = "[OPTIONS] KEY [FILE] [key=value ...]",
        .about = "Prints the values of KEY on one line. It fails if KEY is not set, or is not of "
                 "the type asked for.",
        .examples =
            "tinyprof params get amr.n_cell inputs\n"
            "tinyprof params get stop_time inputs --as double --parser-prefix my_constants\n",
    };
    return run(command, get, 1, argc, argv);
}
