#include "sets.h"

tp_params *empty_set(void) {
    static tp_params *params;
    tp_params_destroy(params);
    params = tp_params_create();
    ck_assert(params);
    capture_stderr();
    return params;
}

tp_params *try_file(const char *path, const char *text, tp_status *status) {
    tp_params *params = empty_set();
    write_file(path, text);
    *status = tp_params_load_file(params, path);
    return params;
}

tp_params *set_of(const char *text) {
    tp_status status = TP_OK;
    tp_params *params = try_file("inputs", text, &status);
    ck_assert_msg(status == TP_OK, "%s", tp_last_error());
    return params;
}

static void put_key(void *user, const char *key, const char *const *values, size_t count,
                    const char *origin, bool used) {
    (void)origin, (void)used;
    tpi_printf(user, "%s=", key);
    for (size_t i = 0; i < count; i++)
        tpi_printf(user, "%s%s", i ? "|" : "", values[i]);
    tpi_put(user, ";");
}

const char *contents(tp_params *params) {
    static tpi_text text;
    tpi_text_cut(&text, 0);
    tpi_params_visit(params, false, put_key, &text);
    return tpi_text_string(&text);
}

double real_of(tp_params *params, const char *key) {
    double value = 0;
    ck_assert_msg(tp_params_double(params, key, &value) == TP_OK, "%s", tp_last_error());
    return value;
}

long integer_of(tp_params *params, const char *key) {
    long value = 0;
    ck_assert_msg(tp_params_long(params, key, &value) == TP_OK, "%s", tp_last_error());
    return value;
}

void check_file(const char *path, const file_case *expected) {
    tp_status status = TP_OK;
    tp_params *params = try_file(path, expected->text, &status);
    ck_assert_msg((status == TP_OK) == (expected->defined != NULL), "%s\ngave %s\n%s",
                  expected->text, contents(params), tp_last_error());
    if (!expected->defined) {
        assert_contains(tp_last_error(), expected->message);
        return;
    }
    ck_assert_str_eq(contents(params), expected->defined);
    if (expected->message)
        assert_contains(captured_stderr(), expected->message);
    else
        ck_assert_str_eq(captured_stderr(), "");
}
