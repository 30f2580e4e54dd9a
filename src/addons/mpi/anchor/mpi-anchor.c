/* The object that pkg-config names before libtinyprof-mpi. A program may call none of that
 * library's functions itself, and the linker must keep it even so. Linker options would do, but
 * nvcc takes only -Xlinker, which pkg-config drops where it comes twice. */
void MPI_Init(void);
void tp_mpi_dump(void);

/* A constructor, because no linker discards those. */
__attribute__((constructor)) static void refer_to_the_library(void) {
    __asm__ __volatile__("" : : "r"(MPI_Init), "r"(tp_mpi_dump));
}
