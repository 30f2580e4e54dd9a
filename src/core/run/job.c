/* The steps that a job's ranks take together. Every rank takes the same ones in the same order,
 * whatever its own settings and failures. */
#include "core/run/job.h"

#include "core/params/params.h"
#include "core/run/run.h"

#include <string.h>

/* In a bundle of files, this is followed by the path with its terminator, then by the contents or
 * the cause of the failure. */
typedef struct file_header {
    size_t bytes;
    size_t status;
} file_header;

static const tpi_job *attached;
static tpi_verdict verdict;

void tpi_job_attach(const tpi_job *job) {
    attached = job;
}

static void join(void) {
    tpi_run.together = attached && attached->join(&tpi_run.rank, &tpi_run.ranks);
    TPI_PUBLISH(tpi_run.job, tpi_run.together || tpi_run.ranks > 1 ? attached : NULL);
    if (!tpi_run.together)
        return;
    char id[sizeof tpi_who.run_id];
    tpi_text text = tpi_text_in(id, sizeof id);
    tpi_put(&text, tpi_run.rank == 0 ? tpi_who.run_id : "");
    attached->broadcast(&text);
    memcpy(tpi_who.run_id, id, text.length + 1);
}

static tp_status read_into_bundle(void *bundle, const char *path, tpi_text *contents) {
    tp_status status = tpi_params_read_file(path, contents);
    const char *bytes = status == TP_OK ? contents->data : tp_last_error();
    file_header header = {status == TP_OK ? contents->length : strlen(bytes), status};
    tpi_put_bytes(bundle, (const char *)&header, sizeof header);
    tpi_put_bytes(bundle, path, strlen(path) + 1);
    tpi_put_bytes(bundle, bytes, header.bytes);
    return status;
}

/* A rank reads for itself a file that rank 0 did not name, or that memory was too short for. */
static tp_status read_from_bundle(void *user, const char *path, tpi_text *contents) {
    const tpi_text *bundle = user;
    file_header header;
    for (size_t at = 0; !bundle->failed && at < bundle->length; at += header.bytes) {
        memcpy(&header, bundle->data + at, sizeof header);
        const char *name = bundle->data + at + sizeof header;
        at += sizeof header + strlen(name) + 1;
        if (strcmp(name, path) != 0)
            continue;
        if (header.status != TP_OK)
            return TPI_FAIL((tp_status)header.status, "%.*s", (int)header.bytes, bundle->data + at);
        tpi_put_bytes(contents, bundle->data + at, header.bytes);
        return contents->failed ? TPI_FAIL(TP_NO_MEMORY, "out of memory") : TP_OK;
    }
    return tpi_params_read_file(path, contents);
}

static tp_status load(tp_params *params, int argc, char **argv) {
    return tpi_run.params_are_loaded ? TP_OK : tpi_params_start_run(params, argc, argv);
}

tp_status tpi_job_load(tp_params *params, int argc, char **argv) {
    join();
    if (!tpi_run.together)
        return load(params, argc, argv);
    tpi_text bundle = {0};
    if (tpi_run.rank != 0)
        attached->broadcast(&bundle);
    tpi_params_set_reader(params, tpi_run.rank == 0 ? read_into_bundle : read_from_bundle, &bundle);
    tp_status status = load(params, argc, argv);
    tpi_params_set_reader(params, NULL, NULL);
    if (bundle.failed)
        tpi_text_cut(&bundle, 0);
    if (tpi_run.rank == 0)
        attached->broadcast(&bundle);
    tpi_text_release(&bundle);
    return status;
}

tp_status tpi_job_status(void) {
    return verdict.status == TP_OK ? TP_OK : TPI_FAIL(verdict.status, "%s", verdict.message);
}

static void keep(tp_status status) {
    verdict.status = status;
    tpi_format(verdict.message, sizeof verdict.message, "%s", status ? tp_last_error() : "");
}

static void settle(bool goes_on) {
    verdict.rank = tpi_run.rank;
    verdict.measuring = goes_on && tpi_run.measuring;
    if (tpi_run.together)
        attached->agree(&verdict);
    tpi_run.together &= verdict.measuring;
}

tp_status tpi_job_agree(tp_status status, bool goes_on) {
    keep(status);
    settle(goes_on);
    return tpi_job_status();
}

/* Only rank 0 prints what is wrong with the inputs, so it speaks for the others too. */
static void settle_start(void) {
    settle(true);
    if (verdict.status != TP_OK && tpi_run.rank == 0 && verdict.rank != 0)
        tpi_warn("rank %d: %s", verdict.rank, verdict.message);
    if (attached)
        attached->start(tpi_run.measuring && tpi_run.settings.comm_enabled);
}

tp_status tpi_job_started(tp_status status) {
    keep(status);
    settle_start();
    return tpi_job_status();
}

void tpi_job_rejoin(void) {
    join();
    /* Other ranks may be in tp_initialize, where rank 0's files are sent. */
    tpi_text bundle = {0};
    if (tpi_run.together)
        attached->broadcast(&bundle);
    tpi_text_release(&bundle);
    settle_start();
}

void tpi_job_stand_by(void) {
    tpi_profile nothing;
    tpi_profile_init(&nothing);
    nothing.meta.ranks = 0;
    if (tpi_run.together)
        attached->merge(&nothing);
    tpi_profile_release(&nothing);
}

void tpi_job_stop(void) {
    if (attached)
        attached->stop();
}

void tpi_job_enter_child(void) {
    tpi_job_stop();
    if (tpi_run.job)
        attached = NULL;
    tpi_run.job = NULL;
    tpi_run.together = false;
    tpi_run.rank = 0;
    tpi_run.ranks = 1;
}
