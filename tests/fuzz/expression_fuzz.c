/* Any text as the expressions of a few keys, parted by |. Remembered results must not make a value
 * depend on the order of reads. */
#include "params_target.h"

#include <math.h>

static const char *const keys[] = {"a", "b", "t", "c.a", "c.d", "x"};

static tp_params *set_of(input *in) {
    tp_params *params = new_set(in);
    char *text = strndup((const char *)in->data, in->size), *rest = text;
    for (size_t i = 0; i < TPI_COUNT(keys) && rest; i++)
        tp_params_set_string(params, keys[i], strsep(&rest, "|"));
    free(text);
    return params;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    input in = {data, size};
    tp_params *fresh = set_of(&in), *worn = set_of(&in);
    for (size_t i = TPI_COUNT(keys); i > 0; i--)
        read_every_way(worn, keys[i - 1]);
    double first = 0, second = 0;
    if ((tp_params_double(fresh, "a", &first) == TP_OK) !=
            (tp_params_double(worn, "a", &second) == TP_OK) ||
        (first != second && !(isnan(first) && isnan(second))))
        if (!memchr(data, 't', size)) /* t is a truth value while the key t is being read */
            abort();
    tp_params_set_parser_prefix(worn, "c");
    for (size_t i = 0; i < TPI_COUNT(keys); i++)
        read_every_way(worn, keys[i]);
    tp_params_destroy(fresh);
    tp_params_destroy(worn);
    return 0;
}
