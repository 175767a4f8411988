#include "results/export/protobuf.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    WIRE_VARINT = 0,
    WIRE_BYTES = 2
};

static void append(Message *message, const void *bytes, size_t size) {
    if (size == 0)
        return;
    if (!message->bytes || message->size + size > message->room) {
        message->room = 2 * (message->size + size);
        message->bytes = pdec_reallocate(message->bytes, message->room, 1);
    }
    memcpy(message->bytes + message->size, bytes, size);
    message->size += size;
}

static void append_varint(Message *message, uint64_t value) {
    do {
        append(message, &(unsigned char){(unsigned char)((value & 0x7f) | (value > 0x7f ? 0x80 : 0))}, 1);
    } while (value >>= 7);
}

void message_integer(Message *message, unsigned field, uint64_t value) {
    append_varint(message, field << 3 | WIRE_VARINT);
    append_varint(message, value);
}

void message_bytes(Message *message, unsigned field, const void *bytes, size_t size) {
    append_varint(message, field << 3 | WIRE_BYTES);
    append_varint(message, size);
    append(message, bytes, size);
}

void message_text(Message *message, unsigned field, const char *text) {
    message_bytes(message, field, text, strlen(text));
}

void message_nest(Message *message, unsigned field, Message part) {
    message_bytes(message, field, part.bytes, part.size);
    free(part.bytes);
}
