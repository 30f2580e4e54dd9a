#include "addons/mpi/sweep.h"

#include <stdlib.h>
#include <string.h>

bool tpi_sweeps;

typedef struct swept_request {
    MPI_Request handle;
    tpi_handle *entry;
} swept_request;

#ifdef OPEN_MPI
static bool may_ask(const tpi_comm *record) {
    (void)record;
    return true;
}
#else
static bool has_handler(MPI_Comm comm, MPI_Errhandler wanted) {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    bool is_known = PMPI_Comm_get_errhandler(comm, &handler) == MPI_SUCCESS;
    bool is_wanted = is_known && handler == wanted;
    if (is_known)
        PMPI_Errhandler_free(&handler);
    return is_wanted;
}

/* MPICH raises a request's error when it is asked, and some versions do so on the world. That must
 * neither call a handler of the program's twice, nor end a job that would have gone on. */
static bool may_ask(const tpi_comm *record) {
    MPI_Comm comm = TPI_LOAD(record->handle);
    MPI_Errhandler quiet = MPI_ERRORS_RETURN, fatal = MPI_ERRORS_ARE_FATAL;
    return comm != MPI_COMM_NULL &&
           ((has_handler(comm, fatal) && has_handler(MPI_COMM_WORLD, fatal)) ||
            (has_handler(comm, quiet) && has_handler(MPI_COMM_WORLD, quiet)));
}
#endif

static bool is_of_file(const tpi_handle *entry) {
    return strncmp(tpi_operation_names[entry->operation], "MPI_File", strlen("MPI_File")) == 0;
}

/* A generalized request, as a file's may be, runs callbacks when it is asked. The entries stay
 * ours until the real call. Gives 0 if it would have to leave a request out. */
static int choose(const tpi_call *call, const tpi_wait *wait, swept_request *list) {
    const tpi_comm *checked = NULL;
    int count = 0;
    for (int i = 0; i < wait->requests.count; i++) {
        if (wait->before[i] == MPI_REQUEST_NULL)
            continue;
        tpi_handles_take();
        tpi_handle *entry =
            tpi_handle_find(TPI_REQUEST, (tpi_ticket){(uintptr_t)wait->before[i], wait->time});
        bool is_pending = entry && entry->awaited == call->operation;
        const tpi_comm *record = is_pending ? entry->maker.record : NULL;
        tpi_handles_drop();
        if (!entry || is_of_file(entry) ||
            (is_pending && record != checked && !may_ask(checked = record)))
            return 0;
        if (is_pending)
            list[count++] = (swept_request){wait->before[i], entry};
    }
    return count;
}

/* Gives how many are left; 0 after an error, which is the real call's to report. */
static int sweep_once(int operation, swept_request *list, int count) {
    int left = 0;
    for (int i = 0; i < count; i++) {
        MPI_Status status = {.MPI_ERROR = MPI_SUCCESS};
        int done = 0;
        if (PMPI_Request_get_status(list[i].handle, &done, &status) != MPI_SUCCESS ||
            (done && status.MPI_ERROR != MPI_SUCCESS))
            return 0;
        tpi_handles_take();
        if (list[i].entry->awaited != TPI_NOT_PENDING)
            TPI_PUBLISH(list[i].entry->awaited,
                        done ? TPI_NOT_AWAITED : operation | TPI_SEEN_PENDING);
        tpi_handles_drop();
        if (!done)
            list[left++] = list[i];
    }
    return left;
}

void tpi_sweep(const tpi_call *call, const tpi_wait *wait) {
    swept_request few[TPI_FEW_REQUESTS], *list = few;
    int count = wait->requests.count;
    if (count < 2 || !call->counted ||
        (count > TPI_FEW_REQUESTS && !(list = tpi_malloc((size_t)count * sizeof *list))))
        return;
    for (count = choose(call, wait, list); count > 1;) {
        int before = count;
        count = sweep_once(call->operation, list, count);
        if (count < before)
            TPI_STORE(call->record->moved_at, tpi_mpi_core->moment().now);
    }
    if (list != few)
        free(list);
}
