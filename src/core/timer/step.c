#include "core/timer/step.h"

#include "core/hooks/hooks.h"
#include "core/timer/drawn.h"

/* The user's choice, or else NULL-terminated guesses. The first guess to end is `adopted`. */
static const tpi_name *chosen, *adopted;
static const char *const *guesses;
static bool calls_tp_step;
/* The life of the one thread whose ends are steps, so that a team's step counts once. */
static uint64_t stepper;
static const tpi_thread *stepper_record;

static const tpi_step_listener *listening;
int64_t tpi_step_alarm = TPI_NO_ALARM;

void tpi_step_listen(const tpi_step_listener *listener) {
    TPI_PUBLISH(listening, listener);
}

void tpi_step_ring(void) {
    const tpi_step_listener *listener = TPI_ACQUIRE(listening);
    if (listener)
        listener->alarm();
}

static void end_step(void) {
    const tpi_step_listener *listener = TPI_ACQUIRE(listening);
    tpi_step_note note = tpi_drawn_end_step();
    if (listener)
        listener->step(note);
    tpi_hooks_step();
}

/* Whether the path is `text`, or ends in a slash and `text`. */
static bool ends_in(const tp_path *path, const char *text, size_t length) {
    size_t own = path->depth ? path->name->length : SIZE_MAX;
    if (own > length || memcmp(text + length - own, path->name->text, own) != 0)
        return false;
    return own == length ||
           (text[length - own - 1] == '/' && ends_in(path->parent, text, length - own - 1));
}

static bool may_end_step(const tp_path *path) {
    const tpi_name *name = TPI_ACQUIRE(chosen);
    if (name)
        return ends_in(path, name->text, name->length);
    for (const char *const *guess = TPI_ACQUIRE(guesses); guess && *guess; guess++)
        if (strcmp(*guess, path->name->text) == 0)
            return true;
    return false;
}

void tpi_step_mark(tpi_node *node) {
    bool may = may_end_step(node->path);
    tpi_node_set_ends_step(node, may);
    if (may)
        tpi_node_pin(node);
}

static void mark_all(void) {
    tpi_hush hush;
    tpi_tree_enter(&hush);
    for (const tpi_thread *thread = tpi_threads; thread; thread = thread->next)
        for (tpi_node *node = TPI_ACQUIRE(thread->newest); node; node = node->older)
            if (!(node->key & TPI_GRAFT))
                tpi_step_mark(node);
    tpi_tree_leave(&hush);
}

void tpi_step_timer_set(const char *name) {
    TPI_PUBLISH(chosen, *name ? tpi_name_intern(name) : NULL);
    TPI_STORE(guesses, NULL);
    TPI_STORE(adopted, NULL);
    TPI_STORE(calls_tp_step, false);
    TPI_STORE(stepper, 0);
    mark_all();
}

bool tpi_step_timer_has_ended(void) {
    return TPI_LOAD(stepper) != 0;
}

void tp_private_guess_steps(const char *const *names) {
    if (!TPI_LOAD(tp_private_on))
        return;
    TPI_PUBLISH(guesses, names);
    mark_all();
}

static bool is_outermost(const tpi_node *node) {
    for (const tpi_node *outer = node->parent; outer; outer = outer->parent)
        if (tpi_node_ends_step(outer))
            return false;
    return true;
}

/* Another thread takes over when the stepper has ended. */
static bool is_stepper(const tpi_thread *thread) {
    if (TPI_LOAD(stepper) == thread->life)
        return true;
    tpi_hush hush;
    tpi_tree_enter(&hush);
    bool is_vacant = !stepper || !stepper_record->alive || stepper_record->life != stepper;
    if (is_vacant) {
        stepper_record = thread;
        TPI_STORE(stepper, thread->life);
    }
    tpi_tree_leave(&hush);
    return is_vacant;
}

static bool is_good_guess(const tpi_name *name) {
    if (TPI_LOAD(calls_tp_step))
        return false;
    if (!TPI_LOAD(adopted))
        TPI_STORE(adopted, name);
    return TPI_LOAD(adopted) == name;
}

void tpi_step_timer_ended(const tpi_thread *thread, const tpi_node *node) {
    if (TPI_LOAD(tp_private_on) && is_outermost(node) && is_stepper(thread) &&
        (TPI_LOAD(chosen) || is_good_guess(node->path->name)))
        end_step();
}

/* It ends the guessing. If a guess came first, that was this step's end. */
void tp_step(void) {
    if (!TPI_LOAD(tp_private_on))
        return;
    bool is_first = !__atomic_exchange_n(&calls_tp_step, true, __ATOMIC_RELAXED);
    if (!is_first || !TPI_LOAD(adopted))
        end_step();
}
