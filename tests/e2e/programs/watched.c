/* Takes steps until there is a file called "stop". They are spent in the timer "early", and once
 * there is one called "switch", in "late". It holds 3 MiB of the arena "fields". */
#include <tinyprof.h>
#include <unistd.h>

int main(int argc, char **argv) {
    alarm(120);
    tp_initialize(argc, argv);
    tp_arena_alloc(tp_arena_create("fields"), 3 << 20);
    while (access("stop", F_OK) != 0) {
        const char *name = access("switch", F_OK) == 0 ? "late" : "early";
        tp_begin(name);
        usleep(5000);
        tp_end(name);
        tp_step();
    }
    return tp_finalize();
}
