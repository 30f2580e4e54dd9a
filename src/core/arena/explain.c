/* Saying why an allocation was refused, or a free was wrong. */
#include "base/error.h"
#include "core/arena/reckon.h"
#include "core/arena/source.h"

enum { MAX_WARNINGS_PER_ARENA = 10 };

static void put_supplied(tpi_text *text, const tpi_spans *spans) {
    tpi_put(text, " in use, of ");
    tpi_put_amount(text, TPI_LOAD(spans->held));
    tpi_put(text, " from its supplier, which were at most ");
    tpi_put_amount(text, TPI_LOAD(spans->most_held));
}

static void put_holders(tpi_text *text, tp_arena *arena) {
    tpi_ledger *ledger = &arena->ledger;
    tpi_holders holders = {0};
    tpi_lock_take(&ledger->lock);
    for (const tpi_site_account *site = ledger->oldest_site; site; site = site->next)
        tpi_holders_offer(&holders, site->path, tpi_site_balance(site).bytes.level);
    tpi_put(text, "; it holds ");
    tpi_put_amount(text, (size_t)tpi_ledger_bytes(ledger, NULL).level);
    if (arena->user)
        put_supplied(text, &arena->user->placement.spans);
    tpi_put_holders(text, &holders);
    tpi_lock_drop(&ledger->lock);
}

void *tpi_refuse(tp_arena *arena, size_t bytes, const char *why) {
    if (!arena) {
        tpi_set_error("cannot allocate %zu bytes: the arena is NULL", bytes);
        return NULL;
    }
    char message[TPI_MESSAGE_BYTES], rank[TPI_RANK_LABEL_BYTES];
    tpi_text text = tpi_text_in(message, sizeof message);
    __atomic_add_fetch(&arena->failed, 1, __ATOMIC_RELAXED);
    tpi_printf(&text, "%sarena \"%.300s\" refused ", tpi_rank_label(rank), arena->name);
    tpi_put_amount(&text, bytes);
    tpi_printf(&text, ": %s", why);
    put_holders(&text, arena);
    tpi_put_asker(&text, tpi_site_now());
    tpi_set_error("%s", message);
    return NULL;
}

static void *refuse_over(tp_arena *arena, size_t bytes, const char *name, tp_option option) {
    char why[128];
    tpi_text text = tpi_text_in(why, sizeof why);
    tpi_printf(&text, "that would pass its %s of ", name);
    tpi_put_amount(&text, TPI_LOAD(arena->option[option]));
    return tpi_refuse(arena, bytes, why);
}

void *tpi_refuse_over_limit(tp_arena *arena, size_t bytes) {
    return refuse_over(arena, bytes, "limit", TP_OPTION_LIMIT);
}

void *tpi_refuse_for_memory(tp_arena *arena, size_t bytes) {
    if (!arena->user)
        return tpi_refuse(arena, bytes, "the system is out of memory");
    return TPI_LOAD(arena->user->is_capped)
               ? refuse_over(arena, bytes, "held_limit", TP_OPTION_HELD_LIMIT)
               : tpi_refuse(arena, bytes, "its acquire callback gave no memory");
}

static const tp_arena *find_owner(const void *address, const tpi_header *header) {
    for (tp_arena *arena = TPI_ACQUIRE(tpi_arenas); arena; arena = TPI_ACQUIRE(arena->next))
        if (tpi_table_find(&arena->table, address, &(tpi_block){0}, false) ||
            (header && tpi_header_is_live(header, TPI_LOAD(arena->secret))))
            return arena;
    return NULL;
}

static void describe_bad_free(const tp_arena *arena, const void *address) {
    bool readable = tpi_known_to_follow_header(address);
    const tpi_header *header = readable ? (const tpi_header *)address - 1 : NULL;
    const tp_arena *owner = find_owner(address, header);
    const char *name = arena ? arena->name : "(null)";
    if (owner)
        tpi_set_error("block %p was freed into the wrong arena, \"%s\": it belongs to \"%s\", "
                      "where it stays live",
                      address, name, owner->name);
    else if (arena && header && tpi_header_is_closed(header))
        tpi_set_error("double free of block %p in arena \"%s\"; ignored", address, name);
    else
        tpi_set_error(
            "%p is not a live block of arena \"%s\": a double free, a foreign pointer, or "
            "a block from before a reset; ignored",
            address, name);
}

void tpi_report_bad_free(tp_arena *arena, const void *address) {
    static size_t without_arena;
    size_t earlier =
        __atomic_fetch_add(arena ? &arena->bad_frees : &without_arena, 1, __ATOMIC_RELAXED);
    describe_bad_free(arena, address);
    if (earlier < MAX_WARNINGS_PER_ARENA && !TPI_LOAD(tpi_arenas_quiet))
        tpi_warn("%s%s%s", tpi_rank_label((char[TPI_RANK_LABEL_BYTES]){0}), tp_last_error(),
                 earlier + 1 == MAX_WARNINGS_PER_ARENA ? " (further ones are only counted)" : "");
}
