/* Usage: tinyprof FILE [KEY]. Prints the keys loaded, the CPU seconds to load them and read KEY,
 * and the KiB by which peak memory grew. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <tinyprof.h>

/* getrusage's peak starts from that of the parent process, so it would hide a small one. */
static long peak_kib(void) {
    char line[200];
    long peak = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            peak = strtol(line + 6, NULL, 10);
    if (status)
        fclose(status);
    return peak;
}

int main(int argc, char **argv) {
    long before = peak_kib();
    double value = 0;
    clock_t start = clock();
    tp_params *params = tp_params_create();
    if (argc < 2 || tp_params_load_file(params, argv[1]) != TP_OK ||
        (argc > 2 && tp_params_double(params, argv[2], &value) != TP_OK)) {
        fprintf(stderr, "%s\n", tp_last_error());
        return 1;
    }
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    printf("%zu %f %ld\n", tp_params_keys(params, NULL, 0), seconds, peak_kib() - before);
    tp_params_destroy(params);
    return 0;
}
