"""The private jemalloc, beside a host that configures its own."""
from support import Case, build

# Its second block lies where the first did, and shows whether freed memory was filled with junk.
PROGRAM = r"""
#include <stdio.h>
#include <string.h>
#include <tinyprof.h>
int main(void) {
    tp_arena *arena = tp_arena_default();
    void *first = tp_arena_alloc_aligned(arena, 64, 640);
    tp_arena_free(arena, memset(first, 7, 640));
    volatile char *second = tp_arena_alloc_aligned(arena, 64, 640);
    printf("%d\n", second[320]);
}
"""


class Options(Case):
    def test_malloc_conf_does_not_reach_our_copy(self):
        program = build(self.folder / self.write("reuse.c", PROGRAM))
        plain = self.call(program)
        for options in ("abort_conf:true,of_another_build:1", "junk:true", "stats_print:true",
                        "prof:true,prof_final:true", "confirm_conf:true"):
            with self.subTest(options):
                done = self.call(program, env={"MALLOC_CONF": options})
                self.assertEqual((done.stdout, done.stderr), (plain.stdout, ""))
                self.assertEqual(self.files(), ["reuse.c"])
