#include "core/run/huddle.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/launchers.h"
#include "base/variable.h"
#include "core/run/identity.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* The speaker cannot know who else will come, so it waits only so long. On another host than rank
 * 0's it waits that long again, by when the launcher has usually ended the job. */
enum { PATIENCE_MILLISECONDS = 3000, MOST_GUESTS = 512, MOST_BYTES = 32 << 10, TRIES = 100 };

int tpi_ranks_on_host(int ranks) {
    const tpi_launcher *found = tpi_find_launcher();
    long here = found ? tpi_number_in(found->host_ranks) : -1;
    return here > 0 ? (int)TPI_MIN(here, ranks) : ranks;
}

static struct ucred peer_of(int descriptor) {
    struct ucred peer = {.uid = (uid_t)-1};
    getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return peer;
}

static bool is_readable(int descriptor, int64_t milliseconds) {
    return poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1,
                (int)TPI_MAX(milliseconds, 0)) > 0;
}

void tpi_greet_hydra(void) {
    static const char greeting[] = "cmd=init pmi_version=1 pmi_subversion=1\n";
    /* Version 5 can miss a rank that only leaves. */
    static const char farewell[] = "cmd=abort exitcode=1\n";
    char answer[256];
    tpi_hydra hydra = tpi_find_hydra();
    if (hydra.proxy && tpi_write_all(hydra.socket, greeting, strlen(greeting)) == 0 &&
        is_readable(hydra.socket, PATIENCE_MILLISECONDS) &&
        recv(hydra.socket, answer, sizeof answer, 0) > 0)
        tpi_write_all(hydra.socket, farewell, strlen(farewell));
}

static int64_t milliseconds_now(void) {
    return tpi_monotonic_nanoseconds() / 1000000;
}

/* Gives the rank of the guest, having added its lines to the chorus; -1 if it is none of ours. */
static int hear(int guest, tpi_text *chorus) {
    static char bytes[MOST_BYTES];
    int its_rank = -1;
    ssize_t count = peer_of(guest).uid == geteuid() && is_readable(guest, PATIENCE_MILLISECONDS)
                        ? recv(guest, bytes, sizeof bytes, 0)
                        : 0;
    if (count < (ssize_t)sizeof its_rank)
        return -1;
    memcpy(&its_rank, bytes, sizeof its_rank);
    tpi_put_bytes(chorus, bytes + sizeof its_rank, (size_t)count - sizeof its_rank);
    return its_rank;
}

/* Gives the number of ranks that it spoke for. */
static int speak_for_host(int door, tpi_text *chorus, int rank, int ranks, tpi_chorus_visitor say) {
    int guests[MOST_GUESTS], count = 0,
                             expected = TPI_MIN(tpi_ranks_on_host(ranks) - 1, MOST_GUESTS);
    bool has_first = rank == 0;
    int64_t deadline = milliseconds_now() + PATIENCE_MILLISECONDS;
    while (count < expected && is_readable(door, deadline - milliseconds_now())) {
        if ((guests[count] = accept4(door, NULL, NULL, SOCK_CLOEXEC)) < 0)
            break;
        has_first |= hear(guests[count++], chorus) == 0;
    }
    if (tpi_ranks_on_host(ranks) < ranks && !has_first)
        is_readable(-1, deadline + PATIENCE_MILLISECONDS - milliseconds_now());
    tpi_chorus_visit(chorus, ranks, say, NULL);
    for (int i = 0; i < count; i++) {
        send(guests[i], "", 1, MSG_NOSIGNAL);
        close(guests[i]);
    }
    return count + 1;
}

/* Whether the speaker has told of this rank's mistakes. */
static bool is_spoken_for(int door, const tpi_text *chorus, int rank) {
    tpi_text packet = {0};
    char done = 0;
    tpi_put_bytes(&packet, (const char *)&rank, sizeof rank);
    tpi_put_bytes(&packet, chorus->data, chorus->length);
    bool told = !packet.failed && packet.length <= MOST_BYTES && peer_of(door).uid == geteuid() &&
                send(door, packet.data, packet.length, MSG_NOSIGNAL) > 0 &&
                is_readable(door, 4 * (int64_t)PATIENCE_MILLISECONDS) &&
                recv(door, &done, 1, 0) == 1;
    tpi_text_release(&packet);
    return told;
}

/* Where no variable names the launch, a process does: Hydra's proxy, or else the ranks' parent. */
static struct sockaddr_un meeting_place(int ranks) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    uint64_t launch = tpi_launch_hash();
    bool is_named = launch != tpi_hash_text(tpi_who->job_id, strlen(tpi_who->job_id));
    pid_t proxy = tpi_find_hydra().proxy, process = proxy ? proxy : is_named ? 0 : getppid();
    tpi_format(address.sun_path + 1, sizeof address.sun_path - 1,
               "tinyprof-huddle-%u-%d-%d-%016llx", (unsigned)geteuid(), (int)process, ranks,
               is_named ? (unsigned long long)launch : 0);
    return address;
}

bool tpi_huddle(tpi_text *chorus, int rank, int ranks, tpi_chorus_visitor say) {
    struct sockaddr_un address = meeting_place(ranks);
    const struct sockaddr *name = (const struct sockaddr *)&address;
    int door = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0), spoken_for = 0;
    bool is_told = false;
    for (int tries = 0; door >= 0 && tries < TRIES && !is_told; tries++) {
        if (bind(door, name, sizeof address) == 0 && listen(door, MOST_GUESTS) == 0) {
            spoken_for = speak_for_host(door, chorus, rank, ranks, say);
            is_told = true;
        } else if (connect(door, name, sizeof address) == 0) {
            is_told = is_spoken_for(door, chorus, rank);
            break;
        } else {
            is_readable(-1, 10); /* the speaker does not listen yet */
        }
    }
    if (door >= 0)
        close(door);
    if (!is_told)
        tpi_chorus_visit(chorus, ranks, say, NULL);
    return !is_told || (spoken_for && spoken_for < ranks);
}
