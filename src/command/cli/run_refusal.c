/* Under mpirun every rank has a `tinyprof run` of its own. Their refusal to run is told once. */
#include "command/cli/cli.h"
#include "core/run/huddle.h"
#include "core/run/identity.h"

#include <stdio.h>
#include <string.h>

#define OUR_NAME "tinyprof: "

static int rank, ranks = 1;
static tpi_text held;

static int hold(const char *text, size_t bytes) {
    tpi_put_bytes(&held, text, bytes);
    return 0;
}

static void print(void *unused, const char *who, const char *line) {
    (void)unused;
    if (strncmp(line, OUR_NAME, strlen(OUR_NAME)) == 0)
        fprintf(stderr, OUR_NAME "%s%s\n", who, line + strlen(OUR_NAME));
    else
        fprintf(stderr, "%s\n", line);
}

static void refuse_together(void) {
    tpi_text chorus = {0};
    char *rest = NULL;
    if (!held.length)
        return;
    for (char *line = strtok_r(held.data, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        tpi_chorus_add(&chorus, rank, line);
    if (tpi_huddle(&chorus, rank, ranks, print))
        tpi_greet_hydra();
    tpi_text_release(&chorus);
}

void tpi_cli_hold_refusals(void) {
    static bool is_registered;
    tpi_ask_launcher(&rank, &ranks);
    is_registered = is_registered || (ranks > 1 && atexit(refuse_together) == 0);
    if (is_registered)
        tpi_errors_divert(hold);
}

void tpi_cli_release_refusals(void) {
    tpi_errors_divert(NULL);
    tpi_error_write(held.data, held.length);
    tpi_text_release(&held);
}
