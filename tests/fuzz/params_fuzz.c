/* Any bytes as an inputs file. What it defines must read back the same from its dump. */
#include "command/params/dump.h"
#include "params_target.h"

static void check_dump(tp_params *trial, const char *key, const tp_definition *definition) {
    tpi_text text = {0};
    tpi_put(&text, "\n");
    if (tpi_dump_definition(&text, key, definition)) {
        tp_params_unset(trial, key);
        const tp_definition *again = tp_params_load_text(trial, text.data) == TP_OK
                                         ? tp_params_definition(trial, key)
                                         : NULL;
        if (!again || again->count != definition->count)
            abort();
        for (size_t i = 0; i < again->count; i++)
            if (strcmp(again->values[i], definition->values[i]) != 0)
                abort();
    }
    tpi_text_release(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    input in = {data, size};
    tp_params *params = new_set(&in), *trial = new_set(&in);
    tp_params_set_parser_prefix(params, "c");
    tp_params_define(params, "X", 1);
    tp_params_load_file(params, "inputs");
    const char *keys[MOST_KEYS];
    size_t count = tp_params_keys(params, keys, MOST_KEYS);
    for (size_t i = 0; i < TPI_MIN(count, (size_t)MOST_KEYS); i++) {
        if (i % 4 != 3)
            read_every_way(params, keys[i]);
        check_dump(trial, keys[i], tp_params_definition(params, keys[i]));
    }
    tpi_text unused = {0};
    tp_params_require(params, "amr.n_cell");
    tpi_params_describe_unused(params, true, &unused);
    tpi_text_release(&unused);
    tp_params_destroy(params);
    tp_params_destroy(trial);
    return 0;
}
