#include "addons/mpi/crew.h"

#include "addons/mpi/board.h"
#include "base/text.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { MOST_CREWS = 64, TRIES = 2000, NAP_MILLISECONDS = 1, POLL_MILLISECONDS = 10 };

static int door = -1; /* the head listens at it, and the others have connected */
static bool is_head = true;
static int hands[TPI_CREW_RANKS];
static size_t hand_count;

/* Anyone on the host can reach a socket without a file. */
static bool is_same_user(int descriptor) {
    struct ucred peer;
    socklen_t bytes = sizeof peer;
    return getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &bytes) == 0 &&
           peer.uid == geteuid();
}

/* Gives 0 or an errno value. It must not block: the head is in MPI_Init, waiting for us. */
static int knock(uint64_t host_key, int number) {
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    tpi_format(name.sun_path + 1, sizeof name.sun_path - 1, "tinyprof-%u-%016llx-%d",
               (unsigned)geteuid(), (unsigned long long)host_key, number);
    socklen_t bytes = (socklen_t)(sizeof name.sun_family + 1 + strlen(name.sun_path + 1));
    door = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (door < 0)
        return errno;
    is_head = bind(door, (struct sockaddr *)&name, bytes) == 0;
    int error = !is_head && errno != EADDRINUSE ? errno : 0;
    if (!error && (is_head ? listen(door, TPI_CREW_RANKS - 1)
                           : connect(door, (struct sockaddr *)&name, bytes)))
        error = errno;
    if (!error && !is_head && !is_same_user(door))
        error = EAGAIN;
    if (error)
        tpi_crew_close();
    return error;
}

/* EAGAIN means that the crew is full, and ECONNREFUSED that its head is about to listen. */
bool tpi_crew_open(uint64_t host_key) {
    int error = EAGAIN;
    for (int number = 0, tries = 0; number < MOST_CREWS && tries < TRIES; tries++) {
        error = knock(host_key, number);
        if (error == EAGAIN)
            number++;
        else if (error == ECONNREFUSED)
            poll(NULL, 0, NAP_MILLISECONDS);
        else
            break;
    }
    return !error;
}

bool tpi_crew_is_head(void) {
    return is_head;
}

/* False only if the other end has closed. */
static bool carry(int descriptor, char *bytes, size_t count, bool sending) {
    while (count) {
        ssize_t moved = sending ? send(descriptor, bytes, count, MSG_NOSIGNAL)
                                : recv(descriptor, bytes, count, 0);
        if (moved > 0) {
            bytes += moved;
            count -= (size_t)moved;
        } else if (moved == 0 || (errno != EAGAIN && errno != EINTR)) {
            return false;
        } else if (!poll(&(struct pollfd){descriptor, sending ? POLLOUT : POLLIN, 0}, 1,
                         POLL_MILLISECONDS)) {
            tpi_board_idle(0);
        }
    }
    return true;
}

static bool belongs(const tpi_hand *hand, const tpi_hand *own, const char *present) {
    return hand->version == own->version && hand->ranks == own->ranks && hand->rank >= 0 &&
           hand->rank < own->ranks && !present[hand->rank];
}

bool tpi_crew_muster(const tpi_hand *own, char *present) {
    bool all_linked = own->is_linked;
    present[own->rank] = 1;
    for (int descriptor;
         hand_count < TPI_COUNT(hands) &&
         (descriptor = accept4(door, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC)) >= 0;) {
        tpi_hand hand;
        if (is_same_user(descriptor) && carry(descriptor, (char *)&hand, sizeof hand, false) &&
            belongs(&hand, own, present)) {
            hands[hand_count++] = descriptor;
            present[hand.rank] = 1;
            all_linked &= hand.is_linked != 0;
        } else {
            close(descriptor);
        }
    }
    /* A rank that comes later must not wait here, while we wait for it at the board. */
    if (door >= 0)
        close(door);
    door = -1;
    return all_linked;
}

void tpi_crew_tell(const void *news, size_t bytes) {
    for (size_t i = 0; i < hand_count; i++)
        carry(hands[i], (char *)news, bytes, true);
}

bool tpi_crew_report(const tpi_hand *own, void *news, size_t bytes) {
    return carry(door, (char *)own, sizeof *own, true) && carry(door, news, bytes, false);
}

void tpi_crew_close(void) {
    while (hand_count)
        close(hands[--hand_count]);
    if (door >= 0)
        close(door);
    door = -1;
    is_head = true;
}
