/* Any bytes as an INI file. iniparser must accept whatever is handed to it. */
#include "params_target.h"

static void check_ini_finding(void *user, bool is_error, const char *message, const char *line,
                              size_t column) {
    check_finding(user, is_error, message, line, column);
    const input *in = user;
    if (strstr(message, "iniparser could not") && !memmem(in->data, in->size, "iniparser", 9))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    input in = {data, size};
    tp_params *params = new_set(&in);
    tpi_params_set_listener(params, check_ini_finding, &in);
    tp_params_load_file(params, "inputs.ini");
    const char *key = NULL;
    if (tp_params_keys(params, &key, 1))
        read_every_way(params, key);
    tp_params_destroy(params);
    return 0;
}
