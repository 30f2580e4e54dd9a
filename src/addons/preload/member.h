/* This process's part in the command's one report. If no process has a run that reports by itself,
 * each offers its plain run, and the top one publishes that with the most CPU time. Apart from the
 * start, all of it is safe in a signal handler and after vfork. */
#ifndef TPI_PRELOAD_MEMBER_H
#define TPI_PRELOAD_MEMBER_H

#include "base/family.h"

/* NULL if `tinyprof run` did not start this process's command. */
const tpi_family *tpi_member_family(void);
bool tpi_member_is_top(void);
/* This process is about to become a program that has no plain run of this family: one that reports
 * by itself, or else one that `line` is about. */
void tpi_member_depart(const char *line);
/* The same of a child that it is about to spawn. */
void tpi_member_tell_of_child(const char *line);

#endif
