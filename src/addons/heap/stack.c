/* The compiler's unwinder needs no frame pointers, but takes microseconds. So what it finds is
 * remembered as links: "when this word of a stack holds this return address, the next one is so
 * many words further up". A stack that has been seen is then read in a few nanoseconds a frame.
 *
 * A frame whose size varies can lead to a wrong word. That lies in the same stack, and has no link,
 * so the unwinder is asked again. */
#include "addons/heap/stack.h"

#include "addons/loader/objects.h"

#include <string.h>
#include <unwind.h>

/* A link is one word, so that threads share them with no lock: a hash, and then the distance. */
enum { BUCKET_BITS = 12, WAYS = 2, DISTANCE_BITS = 20, LONGEST = (1 << DISTANCE_BITS) - 1 };
enum { MOST_OWN = 16, MOST_FRAMES_OF_OURS = 16 };

typedef const void *const *stack_word;

static uint64_t links[1 << BUCKET_BITS][WAYS];

static struct own_code { uintptr_t start, bytes; } own[MOST_OWN];
static size_t own_count;

static uint64_t hash_of(stack_word word, const void *address) {
    return (((uintptr_t)word << 29 | (uintptr_t)word >> 35) ^ (uintptr_t)address) *
           0x9e3779b97f4a7c15U;
}

static uint64_t *bucket_of(uint64_t hash) {
    return links[hash >> (64 - BUCKET_BITS)];
}

/* Gives more than LONGEST if there is no link, and 0 at the outermost frame. */
static uint64_t distance_from(stack_word word, const void *address) {
    uint64_t hash = hash_of(word, address), tag = hash & ~(uint64_t)LONGEST;
    const uint64_t *bucket = bucket_of(hash);
    uint64_t distance = TPI_LOAD(bucket[0]) ^ tag;
    return distance <= LONGEST ? distance : TPI_LOAD(bucket[1]) ^ tag;
}

static void add_link(stack_word word, const void *address, uint64_t distance) {
    uint64_t hash = hash_of(word, address), *bucket = bucket_of(hash);
    if (distance_from(word, address) == distance)
        return;
    TPI_STORE(bucket[1], TPI_LOAD(bucket[0]));
    TPI_STORE(bucket[0], (hash & ~(uint64_t)LONGEST) | distance);
}

/* 0: a link is missing. */
static size_t follow_links(stack_word word, const void *address, const void **stack) {
    for (size_t depth = 0;;) {
        uint64_t distance = distance_from(word, address);
        if (TPI_UNLIKELY(distance > LONGEST))
            return 0;
        stack[depth++] = address;
        if (!distance || depth == TPI_HEAP_DEPTH)
            return depth;
        word += distance;
        address = *word;
    }
}

typedef struct unwinding {
    const void *caller;
    const void **stack;
    size_t depth, skipped;
    stack_word word;  /* that holds the latest address; NULL if that was not found */
    stack_word frame; /* the lowest word of the latest frame */
    bool is_at_end;
} unwinding;

/* x86 pushes a return address. AArch64 mostly saves it as the second word of the callee's frame. */
static stack_word find_word(const void *address, stack_word callee, stack_word frame) {
    if (frame <= callee || frame - callee > LONGEST)
        return NULL;
    return frame[-1] == address ? frame - 1 : callee[1] == address ? callee + 1 : NULL;
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *user) {
    unwinding *u = user;
    const void *address = (const void *)_Unwind_GetIP(context);
    stack_word callee = u->frame;
    u->frame = (stack_word)_Unwind_GetCFA(context);
    if (!address)
        return _URC_NO_REASON;
    if (!u->depth && address != u->caller)
        return ++u->skipped < MOST_FRAMES_OF_OURS ? _URC_NO_REASON : _URC_NORMAL_STOP;
    if (u->depth) {
        stack_word word = find_word(address, callee, u->frame);
        if (u->word && word > u->word && word - u->word <= LONGEST)
            add_link(u->word, u->stack[u->depth - 1], (uint64_t)(word - u->word));
        u->word = word;
    }
    if (u->depth == TPI_HEAP_DEPTH)
        return _URC_NORMAL_STOP;
    u->stack[u->depth++] = address;
    return _URC_NO_REASON;
}

/* A function that starts at 0 is code without a table: see tables.c. */
static _Unwind_Reason_Code visit_or_end(struct _Unwind_Context *context, void *user) {
    unwinding *u = user;
    if (visit_frame(context, u) != _URC_NO_REASON)
        return _URC_NORMAL_STOP;
    u->is_at_end = !_Unwind_GetRegionStart(context);
    return u->is_at_end ? _URC_NORMAL_STOP : _URC_NO_REASON;
}

TPI_NOINLINE static size_t unwind(stack_word first, const void *caller, const void **stack) {
    unwinding u = {caller, stack, .word = first, .frame = first};
    u.is_at_end = _Unwind_Backtrace(visit_or_end, &u) == _URC_END_OF_STACK || u.is_at_end;
    if (u.is_at_end && u.depth && u.word)
        add_link(u.word, stack[u.depth - 1], 0);
    stack[0] = caller;
    return TPI_MAX(u.depth, 1);
}

/* The first link starts from this frame, and so leads past all of ours. */
size_t tpi_stack_trace(const void *caller, const void *stack[TPI_HEAP_DEPTH]) {
    for (size_t i = TPI_ACQUIRE(own_count); i-- > 0;)
        if ((uintptr_t)caller - own[i].start < own[i].bytes)
            return 0;
    stack_word first = __builtin_frame_address(0);
    size_t depth = follow_links(first, caller, stack);
    return TPI_LIKELY(depth) ? depth : unwind(first, caller, stack);
}

static void add_own(struct own_code code) {
    for (size_t i = 0; i < own_count; i++)
        if (own[i].start == code.start)
            return;
    if (own_count == MOST_OWN)
        return;
    own[own_count] = code;
    TPI_PUBLISH(own_count, own_count + 1);
}

/* The monitors for each MPI are in a folder of ours. None is ever unloaded. */
static bool note_if_own(const tpi_object *object, const void *unused) {
    (void)unused;
    if (strncmp(basename(object->path), "libtinyprof", strlen("libtinyprof")) != 0 &&
        !strstr(object->path, "/tinyprof/mpi-"))
        return false;
    for (const ElfW(Phdr) *s = object->segments; s < object->segments + object->segment_count; s++)
        if (s->p_type == PT_LOAD && s->p_flags & PF_X)
            add_own((struct own_code){object->base + s->p_vaddr, s->p_memsz});
    return false;
}

void tpi_stack_find_own_code(void) {
    tpi_object none;
    tpi_object_find(note_if_own, NULL, &none);
}
