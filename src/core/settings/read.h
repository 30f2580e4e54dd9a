/* The one place where tiny_profiler.* parameters become settings. */
#ifndef TPI_SETTINGS_READ_H
#define TPI_SETTINGS_READ_H

#include "core/settings/settings.h"

typedef enum tpi_trouble {
    TPI_BAD_SETTING, /* its value; the rest are about its key */
    TPI_MISSPELT,
    TPI_UNKNOWN, /* and near no setting */
    TPI_DOUBTFUL /* it looks like ours, but may be the program's */
} tpi_trouble;

typedef void (*tpi_settings_listener)(void *user, tpi_trouble trouble, const char *key,
                                      const char *message);

/* Fills `settings`; one with a bad value keeps its default. Bad values and unknown keys go to
 * `report`. Both give the number of errors. The caller releases the settings' pool. */
size_t tpi_settings_read(tp_params *params, tpi_settings *settings, tpi_settings_listener report,
                         void *user);
size_t tpi_settings_check(tp_params *params, tpi_settings_listener report, void *user);

#endif
