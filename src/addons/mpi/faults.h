/* MPI and Fortran libraries install handlers that print a backtrace. Ours go in front of those, and
 * of no others: the program's own handler still wins. */
#ifndef TPI_MPI_FAULTS_H
#define TPI_MPI_FAULTS_H

/* Whatever has a handler before main got it from a library. */
void tpi_faults_at_load(void);
void tpi_faults_before_init(void);
void tpi_faults_after_init(void);
/* Does nothing outside a run. */
void tpi_faults_chain(void);

#endif
