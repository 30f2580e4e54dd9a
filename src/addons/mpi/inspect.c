/* tp_mpi_list, tp_mpi_find and tp_mpi_dump. */
#include "addons/mpi/capture.h"
#include "addons/mpi/registry.h"
#include "base/sized.h"

#include <fenv.h>
#include <string.h>

size_t tp_mpi_private_list(tp_mpi_record *records, size_t capacity, size_t record_bytes) {
    tpi_pool scratch = {0};
    const tpi_comm **all = NULL;
    size_t count = 0;
    tpi_lock_take(&tpi_comms_lock);
    for (size_t i = 0, known = tpi_comms_list(&scratch, &all); i < known; i++)
        if (all[i]->about.listed.size && count++ < capacity && records)
            tpi_sized_copy((char *)records + (count - 1) * record_bytes, record_bytes,
                           &all[i]->about.listed, sizeof *records);
    tpi_lock_drop(&tpi_comms_lock);
    tpi_pool_release(&scratch);
    return count;
}

tp_status tp_mpi_private_find(MPI_Comm comm, tp_mpi_record *record, size_t record_bytes) {
    if (!record)
        return tpi_mpi_fail(TP_BAD_CALL, "tp_mpi_find needs a place for the record");
    const tpi_comm *found = tpi_comm_find(comm);
    if (!found)
        return tpi_mpi_fail(TP_NOT_FOUND, "the monitor knows no such live communicator");
    tpi_lock_take(&tpi_comms_lock);
    tpi_sized_copy(record, record_bytes, &found->about.listed, sizeof *record);
    tpi_lock_drop(&tpi_comms_lock);
    return TP_OK;
}

/* The caller's traps must not fire in here, nor its flags change. False: out of memory. */
static bool put_records(tpi_text *text, const char *id) {
    fenv_t environment;
    tpi_profile profile;
    feholdexcept(&environment);
    tpi_profile_init(&profile);
    if (tpi_mpi_core)
        tpi_comms_capture(&profile, false);
    tpi_put(text, id ? "" : "[");
    for (size_t i = 0; i < profile.communicator_count && !(id && text->length); i++) {
        if (id && strcmp(id, profile.communicators[i].id) != 0)
            continue;
        tpi_put(text, i && !id ? ",\n" : "");
        tpi_mpi_core->save_communicator(&profile.communicators[i], text);
    }
    tpi_put(text, id ? "" : "]");
    bool whole = !profile.pool.failed && !text->failed;
    tpi_profile_release(&profile);
    fesetenv(&environment);
    return whole;
}

tp_status tp_mpi_dump(const char *id, char **json) {
    if (!json)
        return tpi_mpi_fail(TP_BAD_CALL, "tp_mpi_dump needs a place for the text");
    tpi_text text = {0};
    bool whole = put_records(&text, id);
    bool absent = whole && !text.length;
    *json = whole && !absent ? tpi_malloc(text.length + 1) : NULL;
    if (*json)
        memcpy(*json, text.data, text.length + 1);
    tpi_text_release(&text);
    if (absent)
        return tpi_mpi_fail(TP_NOT_FOUND, "no communicator has this id; tp_mpi_list gives them");
    return *json ? TP_OK : tpi_mpi_fail(TP_NO_MEMORY, "out of memory for the communicators' JSON");
}
