#include "addons/heap/extras.h"

#include "addons/heap/family.h"
#include "addons/heap/watch.h"
#include "addons/loader/objects.h"

#include <string.h>

/* Each takes up to three words, of which a TAKE's first is the size and a GIVE's the block. */
#define OPERATOR_NEW(ROW, name)                                                                    \
    ROW(TAKE, name)                                                                                \
    ROW(TAKE, name##RKSt9nothrow_t)                                                                \
    ROW(TAKE, name##St11align_val_t)                                                               \
    ROW(TAKE, name##St11align_val_tRKSt9nothrow_t)
#define OPERATOR_DELETE(ROW, name)                                                                 \
    ROW(GIVE, name)                                                                                \
    ROW(GIVE, name##m)                                                                             \
    ROW(GIVE, name##RKSt9nothrow_t)                                                                \
    ROW(GIVE, name##St11align_val_t)                                                               \
    ROW(GIVE, name##mSt11align_val_t)                                                              \
    ROW(GIVE, name##St11align_val_tRKSt9nothrow_t)
#define EXTRAS(ROW)                                                                                \
    OPERATOR_NEW(ROW, _Znwm)                                                                       \
    OPERATOR_NEW(ROW, _Znam)                                                                       \
    OPERATOR_DELETE(ROW, _ZdlPv)                                                                   \
    OPERATOR_DELETE(ROW, _ZdaPv)                                                                   \
    ROW(GIVE, free_sized)                                                                          \
    ROW(GIVE, free_aligned_sized)                                                                  \
    ROW(TAKE, mallocx)                                                                             \
    ROW(RESIZE, rallocx)                                                                           \
    ROW(GIVE, dallocx)                                                                             \
    ROW(GIVE, sdallocx)                                                                            \
    ROW(TAKE, tc_malloc)                                                                           \
    ROW(RESIZE, tc_realloc)                                                                        \
    ROW(GIVE, tc_free)                                                                             \
    ROW(GIVE, tc_free_sized)                                                                       \
    ROW(TAKE, mi_malloc)                                                                           \
    ROW(RESIZE, mi_realloc)                                                                        \
    ROW(GIVE, mi_free)                                                                             \
    ROW(GIVE, mi_free_size)

#define NUMBER(shape, name) EXTRA_##name,
enum { EXTRAS(NUMBER) EXTRA_COUNT };

static void *real[EXTRA_COUNT];
#define REAL(name, result, ...) ((result(*)(__VA_ARGS__))(uintptr_t)real[EXTRA_##name])

#define TAKE(name)                                                                                 \
    static void *wrap_##name(size_t bytes, uintptr_t second, uintptr_t third) {                    \
        int64_t before = tpi_watch_reading();                                                      \
        void *block = REAL(name, void *, size_t, uintptr_t, uintptr_t)(bytes, second, third);      \
        return tpi_watch_new(block, bytes, before, TPI_CALLER);                                    \
    }
#define GIVE(name)                                                                                 \
    static void wrap_##name(void *block, uintptr_t second, uintptr_t third) {                      \
        if (tpi_watch_may_know(block))                                                             \
            tpi_heap_core->forget(block);                                                          \
        REAL(name, void, void *, uintptr_t, uintptr_t)(block, second, third);                      \
    }
#define RESIZE(name)                                                                               \
    static void *wrap_##name(void *block, size_t bytes, uintptr_t third) {                         \
        return tpi_watch_resize(REAL(name, void *, void *, size_t, uintptr_t), block, bytes,       \
                                third, TPI_CALLER);                                                \
    }
#define DEFINE(shape, name) shape(name)
EXTRAS(DEFINE)

#define ENTRY(shape, name) {#name, (void (*)(void))wrap_##name},
static const struct {
    const char *name;
    void (*wrapper)(void);
} extras[] = {EXTRAS(ENTRY)};

static bool defines(const tpi_object *object, const void *name) {
    return tpi_object_symbol(object, name);
}

/* Only those that the program gets from the allocator: it may have an operator new of its own. */
static bool find_real(const tpi_object *allocator) {
    bool any = false;
    tpi_object first;
    for (size_t i = 0; i < EXTRA_COUNT; i++) {
        void *own = tpi_object_symbol(allocator, extras[i].name);
        if (own && tpi_object_find(defines, extras[i].name, &first) &&
            first.place == allocator->place)
            TPI_STORE(real[i], own);
        any |= real[i] != NULL;
    }
    return any;
}

/* A word that the loader has not bound yet points into its own object. */
static bool redirect(const tpi_reference *reference, void *object) {
    void *now = TPI_LOAD(*reference->word);
    for (size_t i = 0; i < EXTRA_COUNT; i++)
        if (real[i] && strcmp(reference->name, extras[i].name) == 0 &&
            (now == real[i] ||
             (tpi_object_holds(object, now) && now != tpi_object_symbol(object, reference->name))))
            tpi_reference_set(object, reference, (void *)(uintptr_t)extras[i].wrapper);
    return false;
}

static bool redirect_all(const tpi_object *object, const void *allocator) {
    if (object->place != ((const tpi_object *)allocator)->place)
        tpi_references_any(object, redirect, (void *)object);
    return false;
}

void tpi_extras_wrap(void) {
    tpi_object allocator, none;
    if (tpi_object_at(tpi_family_allocator(), &allocator) && find_real(&allocator))
        tpi_object_find(redirect_all, &allocator, &none);
}
