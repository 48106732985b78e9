#include "runtime/message.h"

#include <string.h>

#define SETTINGS_FORMAT "(ii^aay^aay^aay^aay^aybbbbut(bbbuubbtbb)u^ay^ay)"
#define SETTINGS_TYPE "(iiaayaayaayaayaybbbbut(bbbuubbtbb)uayay)"
#define PLACE_TYPE "(ayii)"
#define MESSAGE_TYPE "(uay" PLACE_TYPE "ayit(uuu)(uuu)dbba" FINDING_VARIANT_TYPE "ay)"

#define EXPERIMENT_FIELDS(of)                                                                \
    of.record, of.profile, of.skip_launches, of.failing_call, of.failing_launch, of.history, \
        of.is_call, of.schedule, of.timeline, of.rough_times

char *settings_encode(const RuntimeSettings *settings)
{
    g_autoptr(GVariant) packed = g_variant_ref_sink(g_variant_new(
        SETTINGS_FORMAT, settings->socket, settings->reply_file, settings->sources,
        settings->headers, settings->flags, settings->unset_uses, settings->real_runtime,
        settings->checks, settings->in_step, settings->per_thread_streams, settings->is_rehearsal,
        settings->threads, settings->budget, EXPERIMENT_FIELDS(settings->experiment),
        settings->n_devices, settings->model, settings->model_name));
    return g_variant_print(packed, FALSE);
}

gboolean settings_decode(const char *text, RuntimeSettings *settings)
{
    g_autoptr(GVariant) packed =
        text != NULL ? g_variant_parse(G_VARIANT_TYPE(SETTINGS_TYPE), text, NULL, NULL, NULL)
                     : NULL;
    if (packed == NULL)
        return FALSE;
    g_variant_get(packed, SETTINGS_FORMAT, &settings->socket, &settings->reply_file,
                  &settings->sources, &settings->headers, &settings->flags, &settings->unset_uses,
                  &settings->real_runtime, &settings->checks, &settings->in_step,
                  &settings->per_thread_streams, &settings->is_rehearsal, &settings->threads,
                  &settings->budget, EXPERIMENT_FIELDS(&settings->experiment), &settings->n_devices,
                  &settings->model, &settings->model_name);
    return TRUE;
}

/* Any bytes may be in a name. NULL is no bytes at all, where "" has its terminator. */
static GVariant *pack_text(const char *text)
{
    return text != NULL ? g_variant_new_bytestring(text) : variant_from_bytes("", 0);
}

static char *unpack_text(GVariant *tuple, gsize index)
{
    g_autoptr(GVariant) text = g_variant_get_child_value(tuple, index);
    return g_variant_get_size(text) > 0 ? g_variant_dup_bytestring(text, NULL) : NULL;
}

static const char *unpack_name(GVariant *tuple, gsize index)
{
    g_autofree char *name = unpack_text(tuple, index);
    return g_intern_string(name);
}

static GVariant *pack_place(Place place)
{
    return g_variant_new("(@ayii)", pack_text(place.file), place.line, place.column);
}

static Place unpack_place(GVariant *tuple, gsize index)
{
    g_autoptr(GVariant) packed = g_variant_get_child_value(tuple, index);
    Place place = {.file = unpack_name(packed, 0)};
    g_variant_get(packed, "(*ii)", NULL, &place.line, &place.column);
    return place;
}

#define AXES(size) (size).x, (size).y, (size).z
#define TO_AXES(size) &(size).x, &(size).y, &(size).z

gboolean message_send(Channel *channel, const Message *message, GError **error)
{
    GVariantBuilder findings;
    g_variant_builder_init(&findings, G_VARIANT_TYPE("a" FINDING_VARIANT_TYPE));
    for (guint i = 0; message->findings != NULL && i < message->findings->len; i++)
        g_variant_builder_add_value(&findings, finding_pack(message->findings->pdata[i]));
    return channel_send(
        channel,
        g_variant_new("(u***it(uuu)(uuu)dbb**)", message->kind, pack_text(message->name),
                      pack_place(message->place), pack_text(message->text), message->code,
                      message->bytes, AXES(message->grid), AXES(message->block), message->seconds,
                      message->cut_short, message->awaits_answer, g_variant_builder_end(&findings),
                      message->data != NULL
                          ? g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, message->data, TRUE)
                          : pack_text(NULL)),
        error);
}

Message *message_receive(Channel *channel, GError **error)
{
    g_autoptr(GVariant) packed = channel_receive(channel, MESSAGE_TYPE, error);
    if (packed == NULL)
        return NULL;
    Message *message = g_new(Message, 1);
    *message = (Message){.name = unpack_name(packed, 1),
                         .place = unpack_place(packed, 2),
                         .text = unpack_text(packed, 3),
                         .findings = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GVariant) findings = NULL, data = NULL;
    g_variant_get(packed, "(u***it(uuu)(uuu)dbb**)", &message->kind, NULL, NULL, NULL,
                  &message->code, &message->bytes, TO_AXES(message->grid), TO_AXES(message->block),
                  &message->seconds, &message->cut_short, &message->awaits_answer, &findings,
                  &data);
    message->data = g_variant_get_data_as_bytes(data);
    for (gsize i = 0; i < g_variant_n_children(findings); i++) {
        g_autoptr(GVariant) finding = g_variant_get_child_value(findings, i);
        g_ptr_array_add(message->findings, finding_unpack(finding));
    }
    return message;
}

gboolean message_read_data(const Message *message, void *to, gsize bytes)
{
    if (g_bytes_get_size(message->data) != bytes)
        return FALSE;
    memcpy(to, g_bytes_get_data(message->data, NULL), bytes);
    return TRUE;
}

void message_free(Message *message)
{
    g_bytes_unref(message->data);
    g_free(message->text);
    g_ptr_array_unref(message->findings);
    g_free(message);
}
