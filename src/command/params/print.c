/* tinyprof params dump and get: values as inputs-file text, JSON or plain words. */
#include "base/error.h"
#include "base/escape.h"
#include "command/params/dump.h"
#include "command/params/subcommands.h"
#include "core/params/number.h"

#include <math.h>
#include <stdlib.h>

#define SCALAR ((size_t)-1)
#define READ(type, out)                                                                            \
    (index == SCALAR ? tp_params_##type(params, key, out)                                          \
                     : tp_params_##type##_at(params, key, index, out))

/* On failure it writes a value that the caller must discard. */
static tp_status put_value(const tpi_printer *p, const char *key, size_t index) {
    tp_params *params = tp_params_global();
    tp_status status = TP_OK;
    if (p->type == TPI_AS_STRING) {
        const char *text = "";
        status = READ(string, &text);
        (p->json ? tpi_put_json : tpi_put)(p->out, text);
    } else if (p->type == TPI_AS_DOUBLE) {
        double real = 0;
        char text[TPI_REAL_BYTES];
        status = READ(double, &real);
        (p->json && !isfinite(real) ? tpi_put_json : tpi_put)(p->out, tpi_real_text(text, real));
    } else if (p->type == TPI_AS_BOOL) {
        bool truth = false;
        status = READ(bool, &truth);
        tpi_put(p->out, truth ? "true" : "false");
    } else {
        int narrow = 0;
        long wide = 0;
        status = p->type == TPI_AS_INT ? READ(int, &narrow) : READ(long, &wide);
        tpi_printf(p->out, "%ld", p->type == TPI_AS_INT ? narrow : wide);
    }
    return status;
}

static tp_status put_values(const tpi_printer *p, const char *key, size_t count, bool as_scalar) {
    as_scalar = (as_scalar || !count) && p->type != TPI_AS_STRING;
    tpi_put(p->out, p->json ? "[" : "");
    tp_status status = as_scalar ? put_value(p, key, SCALAR) : TP_OK;
    for (size_t i = 0; i < count && !as_scalar && status == TP_OK; i++) {
        tpi_put(p->out, !i ? "" : p->json ? ", " : " ");
        status = put_value(p, key, i);
    }
    tpi_put(p->out, p->json ? "]" : "");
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
static tp_status dump_key(const tpi_printer *p, const char *key) {
    const tp_definition *definition = tp_params_definition(tp_params_global(), key);
    size_t start = p->out->length;
    bool verbatim = !p->json && p->type == TPI_AS_STRING;
    if (p->json) {
        tpi_put(p->out, start > 1 ? ",\n  " : "\n  ");
        tpi_put_json(p->out, key);
        tpi_put(p->out, ":");
    } else if (verbatim ? !tpi_dump_definition(p->out, key, definition)
                        : !tpi_dump_key(p->out, key)) {
        return TPI_FAIL(TP_BAD_VALUE, "%s holds text that an inputs file cannot quote; use --json",
                        key);
    }
    tpi_put(p->out, verbatim ? "" : " ");
    tp_status status = verbatim ? TP_OK : put_values(p, key, definition->count, false);
    if (p->origins)
        put_origins(p->out, definition);
    tpi_put(p->out, p->json ? "" : "\n");
    if (status != TP_OK)
        tpi_text_cut(p->out, start);
    return status == TP_BAD_VALUE && p->type != TPI_AS_STRING ? TP_OK : status;
}

tp_status tpi_params_dump(const tpi_printer *p) {
    const char **keys = tpi_all_keys(tp_params_global());
    tp_status status = TP_OK;
    tpi_put(p->out, p->json ? "{" : "");
    for (size_t i = 0; keys && keys[i] && status == TP_OK; i++)
        status = dump_key(p, keys[i]);
    tpi_put(p->out, !p->json ? "" : p->out->length > 1 ? "\n}\n" : "}\n");
    p->out->failed |= !keys;
    free(keys);
    return status;
}

tp_status tpi_params_get(const tpi_printer *p, const char *key) {
    tp_status status = tp_params_require(tp_params_global(), key);
    if (status != TP_OK)
        return status;
    const tp_definition *definition = tp_params_definition(tp_params_global(), key);
    status = put_values(p, key, definition->count, tpi_definition_is_split(definition));
    if (p->origins)
        put_origins(p->out, definition);
    tpi_put(p->out, "\n");
    return status;
}
