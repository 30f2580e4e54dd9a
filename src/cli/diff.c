/* tinyprof diff. */
#include "cli/cli.h"

int tpi_cli_diff(int argc, char **argv) {
    (void)argc;
    return tpi_cli_fail("%s is not written yet", argv[0]);
}
