/* tp_mpi_list, tp_mpi_find and tp_mpi_dump. */
#include "addons/mpi/capture.h"
#include "addons/mpi/life.h"
#include "addons/mpi/registry.h"

#include <fenv.h>
#include <string.h>

/* The caller's traps must not fire in here, nor its flags change. */
static bool take_snapshot(tpi_profile *profile) {
    fenv_t environment;
    feholdexcept(&environment);
    tpi_profile_init(profile);
    if (tpi_mpi_core)
        tpi_comms_capture(profile, false);
    fesetenv(&environment);
    return !profile->pool.failed;
}

static tp_mpi_record listed(const tpi_communicator *c) {
    tp_mpi_record record = {.made_by = c->made_by,
                            .size = (int)c->size,
                            .rank = c->rank,
                            .freed = c->freed,
                            .folded = (long long)c->folded};
    tpi_format(record.id, sizeof record.id, "%s", c->id);
    tpi_format(record.parent, sizeof record.parent, "%s", c->parent);
    tpi_format(record.name, sizeof record.name, "%s", c->name);
    return record;
}

size_t tp_mpi_list(tp_mpi_record *records, size_t capacity) {
    tpi_profile profile;
    size_t count = 0;
    bool whole = take_snapshot(&profile);
    for (size_t i = 0; whole && i < profile.communicator_count; i++) {
        const tpi_communicator *c = &profile.communicators[i];
        if (c->size && count++ < capacity && records)
            records[count - 1] = listed(c);
    }
    tpi_profile_release(&profile);
    return count;
}

tp_status tp_mpi_find(MPI_Comm comm, tp_mpi_record *record) {
    if (!record)
        return tpi_mpi_fail(TP_BAD_CALL, "tp_mpi_find needs a place for the record");
    const tpi_comm *found = tpi_comm_find(comm);
    if (!found)
        return tpi_mpi_fail(TP_NOT_FOUND, "the monitor knows no such live communicator");
    tpi_lock_take(&tpi_comms_lock);
    *record = found->about.listed;
    tpi_lock_drop(&tpi_comms_lock);
    return TP_OK;
}

static void put_records(tpi_text *text, const tpi_profile *profile, const char *id) {
    fenv_t environment;
    feholdexcept(&environment);
    tpi_put(text, id ? "" : "[");
    for (size_t i = 0; i < profile->communicator_count && !(id && text->length); i++) {
        if (id && strcmp(id, profile->communicators[i].id) != 0)
            continue;
        tpi_put(text, i && !id ? ",\n" : "");
        tpi_mpi_core->save_communicator(&profile->communicators[i], text);
    }
    tpi_put(text, id ? "" : "]");
    fesetenv(&environment);
}

tp_status tp_mpi_dump(const char *id, char **json) {
    if (!json)
        return tpi_mpi_fail(TP_BAD_CALL, "tp_mpi_dump needs a place for the text");
    tpi_profile profile;
    tpi_text text = {0};
    bool whole = take_snapshot(&profile);
    put_records(&text, &profile, id);
    whole &= !text.failed;
    bool absent = whole && !text.length;
    *json = whole && !absent ? tpi_malloc(text.length + 1) : NULL;
    if (*json)
        memcpy(*json, text.data, text.length + 1);
    tpi_text_release(&text);
    tpi_profile_release(&profile);
    if (absent)
        return tpi_mpi_fail(TP_NOT_FOUND, "no communicator has this id; tp_mpi_list gives them");
    return *json ? TP_OK : tpi_mpi_fail(TP_NO_MEMORY, "out of memory for the communicators' JSON");
}
