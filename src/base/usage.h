/* What a thread, or the whole process, has used so far, as the kernel counts it. A figure that
 * cannot be read is negative. All of it is safe in a signal handler, leaves errno alone, keeps no
 * descriptor open and is no cancellation point. */
#ifndef TPI_BASE_USAGE_H
#define TPI_BASE_USAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct tpi_kernel_work {
    int64_t nanoseconds, page_faults;
} tpi_kernel_work;

tpi_kernel_work tpi_usage_in_kernel(bool of_process);
/* All that went through read, write and their kin, but for our own reading of /proc. */
int64_t tpi_usage_io_bytes(bool of_process);
/* Of the process. Several times cheaper than tpi_process_resident. */
int64_t tpi_usage_resident_bytes(void);
/* The time that a thread was ready, but had no CPU. Thread 0 is the caller. */
int64_t tpi_usage_queued_nanoseconds(long thread);

/* Reads the start of one of the kernel's files, and terminates it. False if that gives nothing. */
bool tpi_kernel_file(const char *path, char *text, size_t bytes);
/* For whoever reads such a file in another way. */
void tpi_usage_count_own_read(size_t bytes);
/* The next number from `*text` on, which is moved past it. */
int64_t tpi_next_number(const char **text);

#endif
