/* Reads any bytes as a log. What is read must go through the analysis and every format. */
#include "command/amrex_log/log.h"
#include "core/analysis/conclude.h"
#include "fuzz/formats.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tpi_profile profile, copy;
    FILE *file = fmemopen((void *)data, size, "r");
    tp_status status = tpi_log_read(file, "log", &profile);
    fclose(file);
    if (status != TP_OK)
        return 0;
    REQUIRE(tpi_conclude(&profile));
    save_and_load(&profile, size, &copy);
    write_formats(&profile, size);
    write_diffs(&profile, &profile, size);
    tpi_profile_release(&profile);
    tpi_profile_release(&copy);
    return 0;
}
