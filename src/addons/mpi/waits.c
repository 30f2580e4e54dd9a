#include "addons/mpi/waits.h"

#include <stdlib.h>

bool tpi_wait_make_room(tpi_wait *wait, int status_count) {
    size_t statuses = wait->ignores ? (size_t)status_count * sizeof(tpi_status_room) : 0;
    statuses = tpi_round_up(statuses, sizeof(MPI_Request));
    wait->heap = tpi_malloc(statuses + (size_t)wait->requests.count * sizeof(MPI_Request));
    if (!wait->heap) {
        wait->requests.count = 0;
        return false;
    }
    wait->before = (void *)((char *)wait->heap + statuses);
    wait->statuses = wait->ignores ? wait->heap : wait->statuses;
    return true;
}

bool tpi_wait_has_answered(const tpi_wait *wait, int result) {
    int class = MPI_SUCCESS;
    PMPI_Error_class(result, &class);
    return class == MPI_ERR_IN_STATUS && (!wait->requests.fortran || TPI_FORTRAN_ANSWERS_IN_ERROR);
}

TPI_INLINE bool finish(const tpi_wait *wait, int i, const MPI_Status *status) {
    return wait->before[i] != MPI_REQUEST_NULL &&
           tpi_request_finished((tpi_ticket){(uintptr_t)wait->before[i], wait->time},
                                tpi_request_place(wait->requests, i), status);
}

/* After an error, the others are still pending. */
static void finish_if_erased(const tpi_wait *wait, int i) {
    if (tpi_request_at(wait->requests, i) == MPI_REQUEST_NULL)
        finish(wait, i, NULL);
}

bool tpi_wait_end(tpi_wait *wait, int result, int done, tpi_counts which, int first_index) {
    int count = wait->requests.count;
    bool has_finished = false;
    for (int n = 0; n < done && n < count; n++) {
        MPI_Count i = which.items ? tpi_count_at(which, n) - first_index : n;
        if (i < 0 || i >= count || wait->before[i] == MPI_REQUEST_NULL)
            continue;
        MPI_Status copy;
        const MPI_Status *status = tpi_status_at(wait->statuses, n, wait->requests.fortran, &copy);
        if (TPI_LIKELY(result == MPI_SUCCESS) || status->MPI_ERROR == MPI_SUCCESS)
            has_finished |= finish(wait, (int)i, status);
        else
            finish_if_erased(wait, (int)i);
    }
    for (int i = 0; TPI_UNLIKELY(result != MPI_SUCCESS) && done < 0 && i < count; i++)
        finish_if_erased(wait, i);
    if (wait->heap)
        free(wait->heap);
    return has_finished;
}

#ifdef OPEN_MPI
/* With statuses, Open MPI only notes a persistent request's failure in its status. With none, it
 * frees the request, and raises the error. Its Fortran always asks for statuses. */
int tpi_waitall_result(tpi_wait *wait, int result) {
    const MPI_Status *statuses = wait->statuses;
    MPI_Request *requests = wait->requests.items;
    if (result != MPI_SUCCESS || !wait->ignores || wait->requests.fortran)
        return result;
    int error = MPI_SUCCESS;
    MPI_Comm comm = MPI_COMM_NULL;
    for (int i = wait->requests.count - 1; i >= 0; i--) {
        if (TPI_LIKELY(requests[i] == MPI_REQUEST_NULL || statuses[i].MPI_ERROR == MPI_SUCCESS))
            continue;
        tpi_call owner;
        tpi_call_init(&owner, TPI_MPI_Waitall);
        tpi_ticket ticket = tpi_handle_use(TPI_REQUEST, (uintptr_t)requests[i], &owner);
        comm = TPI_LOAD(owner.record->handle);
        error = statuses[i].MPI_ERROR;
        tpi_handle_forget(TPI_REQUEST, ticket);
        PMPI_Request_free(&requests[i]);
    }
    if (error == MPI_SUCCESS)
        return result;
    PMPI_Comm_call_errhandler(comm && comm != MPI_COMM_NULL ? comm : MPI_COMM_WORLD, error);
    return MPI_ERR_IN_STATUS;
}
#else
int tpi_waitall_result(tpi_wait *wait, int result) {
    (void)wait;
    return result;
}
#endif
