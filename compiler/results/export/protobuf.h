/* Just enough of the wire format of Protocol Buffers to write ONNX. */
#ifndef PDEC_RESULTS_EXPORT_PROTOBUF_H
#define PDEC_RESULTS_EXPORT_PROTOBUF_H

#include <stddef.h>
#include <stdint.h>

/* Starts out zeroed. The bytes are released with free(). */
typedef struct {
    unsigned char *bytes;
    size_t size, room;
} Message;

void message_integer(Message *message, unsigned field, uint64_t value);
void message_bytes(Message *message, unsigned field, const void *bytes, size_t size);
void message_text(Message *message, unsigned field, const char *text);

/* Releases the part. */
void message_nest(Message *message, unsigned field, Message part);

#endif
