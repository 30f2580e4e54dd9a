/* Each key's result is remembered, failures too, so a chain or web of references takes linear time.
 * The keys still to do are on a stack of our own, not the thread's. An expression is read twice:
 * once to learn which keys it needs, and again when they have values. */
#include "core/params/evaluate.h"

#include "base/error.h"
#include "core/params/characters.h"
#include "core/params/expression.h"
#include "core/params/fortran.h"

#include <math.h>
#include <string.h>

enum { LONGEST_CYCLE_SHOWN = 8 };

typedef enum memo_state { WAITING, OPEN, DONE } memo_state;

/* One key's value, in one arithmetic and dialect, and under one parser prefix. */
typedef struct tpi_memo {
    struct tpi_memo *next;
    tpi_key *entry;
    bool integer, joined;
    tpi_dialect dialect;
    const char *prefix;
    const tpi_definition *definition; /* the one that `text` is from */
    const char *text;
    uint64_t generation; /* the rest counts only while this is the set's */
    memo_state state;
    tpi_number value;
    tpi_fault fault;
    const struct tpi_memo *culprit; /* whose text has the fault */
    const struct tpi_memo *needs;   /* the next key on the way to the fault, or round a cycle */
} memo;

typedef struct evaluation {
    const tpi_question *question;
    tpi_keyset *table;
    memo *current;
    bool pending;    /* `current` names a key that has no value yet */
    bool contextual; /* a result depends on where this read began, so none may be kept */
} evaluation;

static const tpi_fault no_memory = {.status = TP_NO_MEMORY};
static const char in_cycle[] = "is part of a reference cycle";

/* The text to evaluate, in the grammar's own spelling; NULL if memory ran out. */
static const char *text_of(const tp_params *view, const tpi_key *entry, size_t index,
                           tpi_text *scratch) {
    const char *text = tpi_expression_text(view->table, entry, index, scratch);
    return text ? tpi_from_fortran(view->table, view->dialect, text, &view->table->respelt) : NULL;
}

static memo *memo_of(const evaluation *e, tpi_key *entry) {
    bool integer = e->question->integer, joined = e->question->index == TPI_JOINED;
    const char *prefix = e->question->view->parser_prefix;
    memo *m = entry->memos;
    tpi_dialect dialect = e->question->view->dialect;
    while (m && (m->integer != integer || m->joined != joined || m->dialect != dialect ||
                 strcmp(m->prefix, prefix) != 0))
        m = m->next;
    if (!m && (m = TPI_NEW(&e->table->pool, memo, 1))) {
        *m = (memo){.next = entry->memos,
                    .entry = entry,
                    .integer = integer,
                    .joined = joined,
                    .dialect = dialect,
                    .prefix = prefix};
        entry->memos = m;
    }
    if (m && (m->generation != e->table->generation || m->definition != entry->last)) {
        m->generation = e->table->generation;
        m->state = WAITING;
    }
    if (!m || m->definition == entry->last)
        return m;
    tpi_text *scratch = &e->table->name;
    m->text = text_of(e->question->view, entry, joined ? TPI_JOINED : TPI_SCALAR, scratch);
    if (m->text && (m->text == scratch->data || m->text == e->table->respelt.data))
        m->text = tpi_pool_string(&e->table->pool, m->text);
    m->definition = m->text ? entry->last : NULL;
    return m->text ? m : NULL;
}

/* The key that a name stands for, passing over those being evaluated. If it finds none, `*open` is
 * one that it passed over. False if memory ran out. */
static bool look_up(evaluation *e, const char *name, size_t length, memo **found, memo **open) {
    const char *prefixes[] = {"", e->question->view->parser_prefix, e->table->top.parser_prefix};
    *found = *open = NULL;
    for (size_t i = 0; i < TPI_COUNT(prefixes) && !*found; i++) {
        if (i && !prefixes[i][0])
            continue;
        tpi_text *key = tpi_emptied(&e->table->name);
        tpi_put(key, prefixes[i]);
        tpi_put_bytes(key, name, length);
        tpi_key *entry = key->failed ? NULL : tpi_key_get(e->table, key->data);
        if (!entry)
            return false;
        entry->named = true;
        if (!entry->last)
            continue;
        memo *m = entry == e->current->entry ? e->current : memo_of(e, entry);
        if (!m)
            return false;
        *(m->state == OPEN ? open : found) = m;
        e->contextual |= m->state == OPEN && m != e->current && (prefixes[1][0] || prefixes[2][0]);
    }
    return true;
}

static bool push(evaluation *e, memo *m) {
    tpi_put_bytes(&e->table->stack, (const char *)&m, sizeof m);
    return !e->table->stack.failed;
}

static void resolve(tpi_expression *expression, const char *name, size_t length,
                    tpi_number *value) {
    evaluation *e = expression->user;
    memo *found = NULL, *open = NULL;
    if (!look_up(e, name, length, &found, &open) ||
        (found && found->state == WAITING && !push(e, found))) {
        expression->fault = no_memory;
    } else if (!found) {
        e->current->needs = open;
        expression->fault =
            (tpi_fault){TP_BAD_VALUE, open ? in_cycle : "is not a defined key", name, length};
    } else if (found->state == DONE && found->fault.status != TP_OK) {
        e->current->needs = found;
        e->current->culprit = found->culprit;
        expression->fault = found->fault;
    } else {
        e->pending |= found->state == WAITING;
        *value = found->value;
    }
    if (found)
        found->entry->used = true;
}

static bool is_letter_for_truth(const char *text) {
    return text[0] && !text[1] && tpi_truth(text, 1) >= 0;
}

/* AMReX reads t and f as truth values, even where the file defines a key of that name. */
static bool letter_is_key(evaluation *e, const memo *m) {
    memo *found = NULL, *open = NULL;
    if (!is_letter_for_truth(m->text))
        return false;
    if (!look_up(e, m->text, 1, &found, &open))
        return true; /* reading it as a name reports the lack of memory */
    if (found)
        tpi_warn_about(e->table, m->entry, TPI_ODD_LETTER,
                       "is read as the key %s; AMReX reads it as %d", found->entry->key,
                       tpi_truth(m->text, 1));
    return found;
}

static tpi_fault read_element(const tpi_question *question, const tpi_key *entry, size_t index,
                              tpi_number *value) {
    const tp_params *view = question->view;
    const tpi_definition *definition = entry->last;
    const char *why = NULL, *text = NULL;
    index = index < definition->shown.count ? index : 0;
    if (!definition->shown.count)
        why = "it is empty";
    else if (!(text = tpi_from_fortran(view->table, view->dialect, definition->values[index],
                                       &view->table->name)))
        return no_memory;
    else if (definition->array->quoted[index] || !tpi_read_literal(text, question->integer, value))
        why = "an array in [ ] holds only plain numbers, without quotes or expressions";
    else
        why = value->fault;
    return (tpi_fault){.status = why ? TP_BAD_VALUE : TP_OK, .why = why};
}

/* Reads `m` once. It is DONE afterwards, unless it has pushed keys that must come first. */
static void attempt(evaluation *e, memo *m) {
    tpi_expression expression = {.integer = m->integer, .resolve = resolve, .user = e};
    bool first_time = m->state == WAITING;
    e->current = m;
    e->pending = false;
    m->state = OPEN;
    m->culprit = m;
    m->needs = NULL;
    if (m->entry->last->array && m->definition) {
        expression.fault = read_element(e->question, m->entry, 0, &m->value);
    } else if (!letter_is_key(e, m) && tpi_read_literal(m->text, m->integer, &m->value)) {
        if (m->value.fault)
            expression.fault = (tpi_fault){.status = TP_BAD_VALUE, .why = m->value.fault};
    } else {
        m->value = tpi_evaluate_text(&expression, m->text);
    }
    m->fault = expression.fault;
    if (first_time && e->pending && m->fault.status != TP_NO_MEMORY)
        return;
    m->state = DONE;
    if (m->fault.status == TP_OK && expression.indeterminate && isnan(m->value.real))
        tpi_warn_about(e->table, m->entry, TPI_ODD_NAN,
                       "is nan; AMReX may simplify it to a number");
}

/* False if memory ran out. */
static bool settle(evaluation *e, memo *root) {
    tpi_text *stack = tpi_emptied(&e->table->stack);
    if (!push(e, root))
        return false;
    while (stack->length) {
        memo *m = NULL;
        memcpy(&m, stack->data + stack->length - sizeof m, sizeof m);
        if (m->state == DONE) {
            tpi_text_cut(stack, stack->length - sizeof m);
            continue;
        }
        attempt(e, m);
        if (m->fault.status == TP_NO_MEMORY)
            return false;
    }
    return true;
}

static void put_cycle(tpi_text *text, const memo *last) {
    const memo *start = last->needs, *m = start;
    tpi_put(text, TPI_CYCLE_WORDS);
    for (int shown = 0; m && m != last && shown < LONGEST_CYCLE_SHOWN; shown++, m = m->needs)
        tpi_printf(text, "%.100s -> ", m->entry->key);
    tpi_printf(text, "%s%.100s -> %.100s", m == last ? "" : "... -> ", last->entry->key,
               start->entry->key);
}

/* What to say of a value that only the Fortran module reads; otherwise `why`. */
static const char *with_fortran_hint(const tpi_question *question, const char *why, char *hint,
                                     size_t bytes) {
    tpi_keyset *table = question->view->table;
    const tp_definition *shown = &question->entry->last->shown;
    if (!shown->count || question->view->dialect == TPI_WITH_FORTRAN || strstr(why, "Fortran"))
        return why;
    const char *value = shown->values[question->index < shown->count ? question->index : 0];
    const char *plain = tpi_from_fortran(table, TPI_WITH_FORTRAN, value, &table->respelt);
    return plain && plain != value
               ? tpi_format(hint, bytes, "that is Fortran's spelling; write %.100s", plain)
               : why;
}

tp_status tpi_wrong_type(const tpi_question *question, const char *why) {
    const tp_definition *shown = &question->entry->last->shown;
    char hint[160];
    why = with_fortran_hint(question, why, hint, sizeof hint);
    if (question->index >= shown->count || shown->count == 1)
        return TPI_REJECT(question->entry, "is not %s%s%s", question->type, why[0] ? ": " : "",
                          why);
    const char *value = shown->values[question->index];
    return TPI_REJECT(question->entry, "has \"%.*s\" as value %zu, which is not %s%s%s",
                      tpi_shown_bytes(value, strlen(value)), value, question->index + 1,
                      question->type, why[0] ? ": " : "", why);
}

static tp_status report(const tpi_question *question, const memo *root) {
    const tpi_fault *fault = &root->fault;
    char why[TPI_MESSAGE_BYTES];
    tpi_text text = tpi_text_in(why, sizeof why);
    if (fault->why == in_cycle && root->culprit->needs) {
        put_cycle(&text, root->culprit);
    } else if (root->culprit != root) {
        tpi_put(&text, "it depends on ");
        tpi_put_definition(&text, root->culprit->entry);
        tpi_put(&text, " (");
        tpi_put_origin(&text, root->culprit->entry->last->place);
        tpi_put(&text, "), where ");
    }
    /* A lone word was hardly meant as the name of a key. */
    bool lone_word = fault->subject == root->text && fault->subject_bytes &&
                     !root->text[fault->subject_bytes] && tpi_name_length(root->text);
    if (fault->why != in_cycle && !lone_word) {
        if (fault->subject_bytes)
            tpi_printf(&text, "\"%.*s\" ", tpi_shown_bytes(fault->subject, fault->subject_bytes),
                       fault->subject);
        tpi_put(&text, fault->why);
    }
    tpi_wrong_type(question, why);
    return fault->status;
}

/* Whether the question is about the value that the key's name stands for, which has a memo. */
static bool is_remembered(const tpi_question *question) {
    return !question->text && (question->index >= TPI_JOINED ||
                               (question->index == 0 && !question->entry->last->split));
}

tp_status tpi_evaluate(const tpi_question *question, tpi_number *value) {
    tpi_keyset *table = question->view->table;
    tpi_key *entry = question->entry;
    if (entry->last->array && !question->text) {
        tpi_fault fault = read_element(question, entry, question->index, value);
        if (fault.status == TP_NO_MEMORY)
            return tpi_no_memory();
        return fault.status == TP_OK ? TP_OK : tpi_wrong_type(question, fault.why);
    }
    memo own = {.entry = entry, .integer = question->integer, .text = question->text};
    if (!own.text &&
        !(own.text = text_of(question->view, entry, question->index, &table->expression)))
        return tpi_no_memory();
    /* The keys that it names are respelt in the same place. */
    if (own.text == table->respelt.data) {
        tpi_put(tpi_emptied(&table->expression), own.text);
        if (table->expression.failed)
            return tpi_no_memory();
        own.text = table->expression.data;
    }
    if (!is_letter_for_truth(own.text) && tpi_read_literal(own.text, own.integer, value))
        return value->fault ? tpi_wrong_type(question, value->fault) : TP_OK;

    evaluation e = {.question = question, .table = table};
    memo *root = is_remembered(question) ? memo_of(&e, entry) : &own;
    bool settled = root && settle(&e, root);
    table->generation += !settled || e.contextual;
    if (!settled)
        return tpi_no_memory();
    *value = root->value;
    return root->fault.status == TP_OK ? TP_OK : report(question, root);
}
