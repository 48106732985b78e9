#include "runtime/fatbin.h"

#include <string.h>

/* Images follow this header, each with one of its own. */
typedef struct {
    guint32 magic;
    guint16 version, header_bytes;
    guint64 bytes;
} Fatbin;

typedef struct {
    guint16 kind, version;
    guint32 header_bytes;
    guint64 bytes;
} FatbinImage;

const char *fatbin_find(const void *fatbin, FatbinKind kind, gsize *bytes)
{
    /* One that comes from the cache may not be aligned. */
    Fatbin header;
    memcpy(&header, fatbin, sizeof header);
    const char *at = (const char *)fatbin + header.header_bytes;
    for (const char *end = at + header.bytes; at < end;) {
        FatbinImage image;
        memcpy(&image, at, sizeof image);
        *bytes = image.bytes;
        if (image.kind == kind)
            return at + image.header_bytes;
        at += image.header_bytes + image.bytes;
    }
    return NULL;
}

const char *fatbin_ptx(const void *fatbin)
{
    const char *text = fatbin_find(fatbin, FATBIN_PTX, &(gsize){0});
    return text != NULL ? text : "";
}
