#include "addons/mpi/launcher.h"

#include "base/compiler.h"
#include "base/hash.h"
#include "base/launchers.h"
#include "base/variable.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static uint64_t add_variable(uint64_t key, const char *variable) {
    const char *value = variable ? getenv(variable) : NULL;
    return value ? tpi_hash_word(key + tpi_hash_text(value, strlen(value))) : key;
}

static uint64_t add_job_names(uint64_t key, const tpi_launcher *l) {
    for (size_t i = 0; i < TPI_COUNT(l->job_names); i++)
        key = add_variable(key, l->job_names[i]);
    return key;
}

/* The proxy's answer has the job's name. This is PMI's protocol, and the question changes nothing.
 */
static uint64_t ask_hydra(void) {
    static const char question[] = "cmd=get_my_kvsname\n";
    int descriptor = tpi_find_hydra().socket;
    if (send(descriptor, question, strlen(question), MSG_NOSIGNAL) < 0)
        return 0;
    uint64_t key = 0;
    for (char byte = 0; byte != '\n';) {
        ssize_t count = read(descriptor, &byte, 1);
        if (count == 1)
            key = tpi_hash_word(key + (unsigned char)byte);
        else if (count == 0 || (errno != EINTR && errno != EAGAIN))
            return 0;
    }
    return key;
}

/* Of every launcher, since jobs that run side by side may have inherited the same variables. */
uint64_t tpi_launcher_host_key(void) {
    const tpi_launcher *found = tpi_find_launcher();
    uint64_t key = tpi_hash_word((uint64_t)tpi_find_hydra().proxy);
    if (!found || !add_job_names(key, found))
        return 0;
    for (const tpi_launcher *l = tpi_launchers; l < tpi_launchers + TPI_LAUNCHERS; l++)
        key = add_job_names(key, l);
    return add_variable(key, found->host_name);
}

uint64_t tpi_launcher_job_key(void) {
    const tpi_launcher *found = tpi_find_launcher();
    if (found == &tpi_launchers[TPI_HYDRA])
        return tpi_find_hydra().proxy ? ask_hydra() : 0;
    return found ? add_job_names(0, found) : 0;
}

bool tpi_launcher_uses_one_host(int ranks) {
    const tpi_launcher *found = tpi_find_launcher();
    return found && tpi_number_in(found->host_ranks) == ranks && !getenv("OMPI_MCA_async_mpi_init");
}

bool tpi_launcher_serves_names(void) {
    const tpi_launcher *found = tpi_find_launcher();
    return found && found->serves_names;
}
