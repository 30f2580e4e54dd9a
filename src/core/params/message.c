#include "core/params/message.h"

#include "base/hash.h"
#include "core/params/characters.h"

enum { SHOWN_BYTES = 100, MOST_WARNINGS = 50, MOST_LINES = 200 };

int tpi_shown_bytes(const char *text, size_t length) {
    if (length <= SHOWN_BYTES)
        return (int)length;
    int shown = SHOWN_BYTES;
    while (shown > SHOWN_BYTES - 3 && (text[shown] & 0xc0) == 0x80)
        shown--;
    return shown;
}

void tpi_put_origin(tpi_text *text, tpi_place place) {
    tpi_put(text, place.source->name);
    if (place.source->numbered && place.line)
        tpi_printf(text, ":%u", (unsigned)place.line);
}

tpi_text tpi_message_at(char message[TPI_MESSAGE_BYTES], tpi_place place) {
    tpi_text text = tpi_text_in(message, TPI_MESSAGE_BYTES);
    if (place.source) {
        tpi_put_origin(&text, place);
        tpi_put(&text, ": ");
    }
    return text;
}

static void put_shortened(tpi_text *text, const char *string) {
    size_t length = strnlen(string, SHOWN_BYTES + 1);
    tpi_printf(text, "%.*s%s", tpi_shown_bytes(string, length), string,
               length > SHOWN_BYTES ? "..." : "");
}

void tpi_put_definition(tpi_text *text, const tpi_key *entry) {
    const tpi_definition *definition = entry->last;
    put_shortened(text, entry->key);
    tpi_put(text, " = \"");
    size_t start = text->length, count = definition->array ? 0 : definition->shown.count;
    if (definition->array)
        put_shortened(text, definition->array->text);
    for (size_t i = 0; i < count; i++) {
        if (text->length - start > SHOWN_BYTES) {
            tpi_put(text, " ...");
            break;
        }
        tpi_put(text, i > (size_t)definition->split ? " " : "");
        put_shortened(text, definition->values[i]);
    }
    tpi_put(text, "\"");
}

static void tell_listener(tpi_keyset *table, tpi_place place, bool is_error, const char *message) {
    const char *line = place.source && place.line ? place.source->text : NULL;
    for (uint32_t number = 1; line && number < place.line; number++)
        if ((line = strchr(line, '\n')))
            line++;
    table->listen(table->listener_user, is_error, message, line,
                  line ? TPI_MIN((size_t)place.column, strcspn(line, "\r\n")) : 0);
}

/* False if it was there. */
static bool add_hash(tpi_text *hashes, const char *message) {
    uint64_t hash = tpi_hash_text(message, strlen(message));
    for (size_t at = 0; at < hashes->length; at += sizeof hash)
        if (memcmp(hashes->data + at, &hash, sizeof hash) == 0)
            return false;
    if (hashes->length <= MOST_LINES * sizeof hash)
        tpi_put_bytes(hashes, (const char *)&hash, sizeof hash);
    return true;
}

static void say(tpi_keyset *table, const char *start, const char *message) {
    size_t lines = table->said.length / sizeof(uint64_t);
    if (lines > MOST_LINES || !add_hash(&table->said, message))
        return;
    if (lines < MOST_LINES)
        tpi_warn("%s%s", start, message);
    else
        tpi_warn("further messages about parameters are left out");
}

bool tpi_params_is_news(tp_params *params, const char *message) {
    tpi_lock_take(&params->table->lock);
    bool is_news = add_hash(&params->table->met, message);
    tpi_lock_drop(&params->table->lock);
    return is_news;
}

void tpi_params_say(tp_params *params, const char *start, const char *message) {
    tpi_lock_take(&params->table->lock);
    say(params->table, start, message);
    tpi_lock_drop(&params->table->lock);
}

void tpi_deliver(tpi_keyset *table, tpi_place place, bool is_error, const char *message) {
    if (!is_error) {
        if (table->warnings > MOST_WARNINGS ||
            (table->is_global && !table->listen && !add_hash(&table->met, message)))
            return;
        if (table->warnings++ == MOST_WARNINGS) {
            message = "further warnings about parameters are left out";
            place = (tpi_place){0};
        }
    }
    if (table->listen)
        tell_listener(table, place, is_error, message);
    else if (!is_error && table->quiet)
        tpi_put_bytes(&table->held, message, strlen(message) + 1);
    else if (!is_error)
        say(table, "", message);
}

void tpi_describe(char message[TPI_MESSAGE_BYTES], tpi_place place, const tpi_key *about,
                  const char *format, va_list arguments) {
    tpi_text text = tpi_message_at(message, place);
    if (about)
        tpi_put_definition(&text, about);
    tpi_put(&text, about ? " " : "");
    tpi_vprintf(&text, format, arguments);
}

void tpi_warn_at(tpi_keyset *table, tpi_place place, const char *format, ...) {
    char message[TPI_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    tpi_describe(message, place, NULL, format, arguments);
    va_end(arguments);
    tpi_deliver(table, place, false, message);
}

void tpi_warn_of_unread_arguments(tpi_keyset *table, const tpi_key *asked) {
    if (tpi_key_is_excused(table, asked->key))
        return;
    tpi_deliver(table, (tpi_place){0}, false, table->unread_arguments);
    TPI_STORE(table->unread_arguments, NULL);
    table->told_of_arguments = true;
}

bool tpi_warn_if_pasted(tpi_keyset *table, tpi_place place, const char *text, size_t length) {
    for (const char *at = text; at < text + length; at++) {
        if (tpi_plain(at) != *at) {
            tpi_warn_at(table, place, "these quotes hold %s, which is kept as it is",
                        tpi_lookalike_name(tpi_plain(at)));
            return true;
        }
    }
    return false;
}

void tpi_warn_about(tpi_keyset *table, const tpi_key *entry, tpi_oddity oddity, const char *format,
                    ...) {
    if (entry->last->warned & oddity)
        return;
    entry->last->warned |= (uint8_t)oddity;
    char message[TPI_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    tpi_describe(message, entry->last->place, entry, format, arguments);
    va_end(arguments);
    tpi_deliver(table, entry->last->place, false, message);
}

void tpi_reject(const tpi_key *entry, const char *format, ...) {
    char message[TPI_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    tpi_describe(message, entry->last->place, entry, format, arguments);
    va_end(arguments);
    tpi_set_error("%s", message);
}

tp_status tpi_params_reject(tp_params *params, const char *key, const char *why) {
    tpi_lock_take(&params->table->lock);
    const tpi_key *entry = tpi_key_defined(params, key);
    if (entry)
        tpi_reject(entry, "%s", why);
    else
        tpi_set_error("%s%s %s", params->prefix, key, why);
    return tpi_keyset_leave(params, TP_BAD_VALUE);
}

const char *tpi_params_origin(tp_params *params, const char *key, char *buffer, size_t bytes) {
    tpi_text text = tpi_text_in(buffer, bytes);
    tpi_lock_take(&params->table->lock);
    const tpi_key *entry = tpi_key_defined(params, key);
    if (entry)
        tpi_put_origin(&text, entry->last->place);
    tpi_lock_drop(&params->table->lock);
    return buffer;
}

void tpi_params_point_at(tp_params *params, const char *key, bool is_error, const char *message) {
    tpi_lock_take(&params->table->lock);
    const tpi_key *entry = key ? tpi_key_defined(params, key) : NULL;
    tpi_deliver(params->table, entry ? entry->last->place : (tpi_place){0}, is_error, message);
    tpi_lock_drop(&params->table->lock);
}

void tpi_params_warn(tp_params *params, const char *message) {
    tpi_params_point_at(params, NULL, false, message);
}

void tpi_params_set_listener(tp_params *params, tpi_params_listener listen, void *user) {
    tpi_lock_take(&params->table->lock);
    params->table->listen = listen;
    params->table->listener_user = user;
    tpi_lock_drop(&params->table->lock);
}

void tpi_params_set_quiet(tp_params *params, bool quiet) {
    tpi_lock_take(&params->table->lock);
    params->table->quiet = quiet;
    tpi_text *held = &params->table->held;
    for (size_t at = 0; !quiet && at < held->length; at += strlen(held->data + at) + 1)
        say(params->table, "", held->data + at);
    if (!quiet)
        tpi_emptied(held);
    tpi_lock_drop(&params->table->lock);
}

tpi_text tpi_params_take_held(tp_params *params) {
    tpi_lock_take(&params->table->lock);
    tpi_text held = params->table->held;
    params->table->held = (tpi_text){0};
    tpi_lock_drop(&params->table->lock);
    return held;
}
