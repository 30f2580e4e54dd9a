/* The further functions of an allocator such as jemalloc, whose operator new does not call malloc.
 * We cannot export those names: they would hide a module's own operator new, and a program that
 * finds mallocx takes it that it has jemalloc. So the callers' references are changed instead. */
#ifndef TPI_HEAP_EXTRAS_H
#define TPI_HEAP_EXTRAS_H

/* In the objects that are loaded now. One caller at a time. */
void tpi_extras_wrap(void);

#endif
