/* Lists communicators as a program of the first release does, with that header's declarations. */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct record {
    char id[64], parent[64], name[128];
    const char *made_by;
    int size, rank;
    bool freed;
    long long folded;
} record;

size_t tp_mpi_list(record *records, size_t capacity);
int tp_mpi_find(MPI_Comm comm, record *found);

/* The two records end at a page that cannot be written. */
int main(void) {
    size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    record *two = (record *)(pages + page) - 2;
    mprotect(pages + page, page, PROT_NONE);
    MPI_Init(NULL, NULL);
    two[1].folded = -1;
    size_t count = tp_mpi_list(two, 2);
    printf("%zu %s %s %lld\n", count, two[0].id, two[1].id, two[1].folded);
    two[1].folded = -1;
    int status = tp_mpi_find(MPI_COMM_WORLD, &two[1]);
    printf("%d %s %lld\n", status, two[1].id, two[1].folded);
    return MPI_Finalize();
}
