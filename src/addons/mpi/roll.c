#include "addons/mpi/roll.h"

#include "addons/mpi/board.h"
#include "addons/mpi/crew.h"
#include "addons/mpi/hosts.h"
#include "addons/mpi/launcher.h"
#include "base/memory.h"
#include "core/run/addon.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ALL_RANKS "TINYPROF_ALL_RANKS"
#define SHARED_FOLDER "TINYPROF_SHARED_DIR"
#define ADVICE "; if every rank is profiled, set " ALL_RANKS "=1"

static bool has_crew;
static tpi_pool pool;

static bool all_are_vouched_for(void) {
    const char *value = getenv(ALL_RANKS);
    return value && strcmp(value, "1") == 0;
}

void tpi_roll_open(void) {
    uint64_t key = all_are_vouched_for() ? 0 : tpi_launcher_host_key();
    has_crew = key && tpi_crew_open(key);
}

static tpi_roll alone(const char *why) {
    tpi_board_close();
    return (tpi_roll){.outcome = TPI_ROLL_ALONE, .why_alone = why};
}

static tpi_accord agree_at(uint64_t key, const char *folder, char *present, int ranks) {
    tpi_board_close();
    tpi_board_open(key, folder);
    return tpi_hosts_agree(present, ranks, !folder);
}

/* The crew is all that there is. The claim only guards against a launcher that misled us. */
static tpi_roll decide_for_one_host(uint64_t key) {
    if (!has_crew)
        return alone("it cannot reach the others on its host" ADVICE);
    if (key && tpi_launcher_serves_names()) {
        tpi_board_open(key, NULL);
        if (!tpi_hosts_claim())
            return alone("the others did not wait for it in MPI_Init" ADVICE);
    }
    return (tpi_roll){.outcome = TPI_ROLL_TEAM};
}

/* A folder that is not shared looks like hosts that are not profiled. So a linked program, which
 * must merge wherever it runs, uses only a folder that its user has named. */
static tpi_roll decide_for_hosts(uint64_t key, char *present, int ranks, bool all_linked) {
    const char *named = getenv(SHARED_FOLDER), *home = getenv("HOME");
    tpi_accord accord = TPI_ACCORD_NO_BOARD;
    named = named && *named ? named : NULL;
    if (key && !named && tpi_launcher_serves_names())
        accord = agree_at(key, NULL, present, ranks);
    if (accord == TPI_ACCORD_NONE)
        return alone("the other hosts did not wait for this one in MPI_Init" ADVICE);
    if (accord == TPI_ACCORD_NO_BOARD && all_linked && !named)
        return (tpi_roll){.outcome = TPI_ROLL_UNASKED};
    if (!key)
        return alone(has_crew || present[0] ? "the launcher does not name the job" ADVICE : NULL);
    if (accord == TPI_ACCORD_NO_BOARD)
        accord = agree_at(key, named ? named : ".", present, ranks);
    if (accord == TPI_ACCORD_NO_BOARD && !named && home)
        accord = agree_at(key, home, present, ranks);
    if (accord == TPI_ACCORD_TEAM)
        return (tpi_roll){.outcome = TPI_ROLL_TEAM};
    return alone(accord == TPI_ACCORD_NO_BOARD ? "no folder can be written; set " SHARED_FOLDER
                                                 " to one that all hosts share"
                                               : "some ranks are not profiled, or " SHARED_FOLDER
                                                 " must name a folder that all hosts share");
}

static tpi_roll decide(const tpi_hand *own, char *present) {
    bool all_linked = tpi_crew_muster(own, present);
    if (!memchr(present, 0, (size_t)own->ranks))
        return (tpi_roll){.outcome = TPI_ROLL_TEAM};
    uint64_t key = tpi_launcher_job_key();
    key += key ? TPI_CORE_VERSION : 0;
    if (own->ranks <= TPI_CREW_RANKS && tpi_launcher_uses_one_host(own->ranks))
        return decide_for_one_host(key);
    return decide_for_hosts(key, present, own->ranks, all_linked);
}

/* The head's news is a byte for each rank, and then the outcome. All memory is got first, since a
 * rank that has reported cannot back out. */
tpi_roll tpi_roll_call(int rank, int ranks, bool is_linked) {
    tpi_roll roll = {.outcome = TPI_ROLL_TEAM, .count = ranks};
    if (ranks == 1 || all_are_vouched_for())
        return roll;
    tpi_hand own = {rank, ranks, is_linked, TPI_CORE_VERSION};
    size_t bytes = (size_t)ranks + 1;
    char *news = TPI_NEW(&pool, char, bytes);
    int *members = TPI_NEW(&pool, int, (size_t)ranks);
    if (!news || !members)
        return alone("out of memory");
    if (tpi_crew_is_head()) {
        roll = decide(&own, news);
        news[ranks] = (char)roll.outcome;
        tpi_crew_tell(news, bytes);
    } else if (tpi_crew_report(&own, news, bytes)) {
        roll = (tpi_roll){.outcome = (tpi_roll_outcome)news[ranks]};
    } else {
        return alone("another rank of its host has another release of tinyprof, or did not wait");
    }
    if (roll.outcome != TPI_ROLL_TEAM)
        return roll;
    if (!news[rank])
        return alone("the other hosts did not wait for this one in MPI_Init" ADVICE);
    for (int i = 0; i < ranks; i++)
        if (news[i])
            members[roll.count++] = i;
    roll.members = roll.count < ranks ? members : NULL;
    return roll;
}

void tpi_roll_close(void) {
    tpi_crew_close();
    tpi_board_close();
    tpi_pool_release(&pool);
}
