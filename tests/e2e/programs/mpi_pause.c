/* Each letter of the last argument is a call; a digit is that many barriers. */
#include <mpi.h>
#include <tinyprof.h>

int main(int argc, char **argv) {
    for (const char *letter = argv[argc - 1]; *letter; letter++) {
        for (int i = 0; *letter <= '9' && i < *letter - '0'; i++)
            MPI_Barrier(MPI_COMM_WORLD);
        if (*letter == 'I')
            MPI_Init(NULL, NULL);
        else if (*letter == 'O' || *letter == 'N')
            MPI_Pcontrol(*letter == 'N');
        else if (*letter == 'i')
            tp_initialize(0, NULL);
        else if (*letter == 'f')
            tp_finalize();
        else if (*letter == 'p')
            tp_pause();
        else if (*letter == 'r')
            tp_resume();
        else if (*letter == 'z')
            tp_reset();
    }
    return MPI_Finalize();
}
