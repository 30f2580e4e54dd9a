/* The sampler's part in a run, and what it does with each sample. */
#ifndef TPI_SAMPLE_SAMPLER_H
#define TPI_SAMPLE_SAMPLER_H

#include "core/run/addon.h"

/* Call it as the library loads. `sees_new_threads`: every call of pthread_create comes past us. */
void tpi_sampler_join(bool sees_new_threads);

/* Before a thread is made, and around a dlclose. */
void tpi_sampler_look_around(void);
void tpi_sampler_before_unload(void);
void tpi_sampler_after_unload(void);

/* It does nothing: see sample-anchor.c. */
TP_API void tp_private_sample(void);

#endif
