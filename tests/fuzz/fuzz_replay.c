/* A replay that is accepted draws finite poses. */
#include "fuzz.h"

#include <truespin/node.h>
#include <truespin/replay.h>

#include "../../io/files/src/replay/format.h"

#include <zlib.h>

/* The set-up of some seeds is a zlib stream of one stored block, so that changes reach its JSON.
 * Such a stream has 7 bytes before its text, and an Adler-32 after it. */
static void seal_stored_stream(uint8_t *stream, uint32_t size) {
    if (size > 11 && memcmp(stream, "\x78\x01\x01", 3) == 0) {
        put_u32(stream + size - 4, __builtin_bswap32((uint32_t)adler32(1, stream + 7, size - 11)));
    }
}

/* Mends the checksums, or no change would get past them. */
static const char *sealed_file(const uint8_t *bytes, size_t size) {
    uint8_t *copy = malloc(size + 1);
    require(copy != NULL);
    memcpy(copy, bytes, size);
    for (size_t at = FILE_HEADER_BYTES; at + BLOCK_HEADER_BYTES <= size;) {
        block_header header = tspi_read_block_header(copy + at);
        if (header.size <= size - at - BLOCK_HEADER_BYTES) {
            seal_stored_stream(copy + at + BLOCK_HEADER_BYTES, header.size);
            tspi_write_block_header(copy + at, header);
        }
        at += (size_t)BLOCK_HEADER_BYTES + header.size;
    }
    const char *path = input_file(copy, size);
    free(copy);
    return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    tsp_error error;
    tsp_replay *replay;
    if (!accepted(tsp_replay_open(sealed_file(bytes, size), NULL, &replay, &error), &error)) {
        return 0;
    }
    double seconds = tsp_replay_get_info(replay)->seconds;
    for (int i = 7; i >= 0; i--) {
        if (accepted(tsp_replay_seek(replay, seconds * i / 7, &error), &error)) {
            tsp_node_id chassis = tsp_replay_node(replay, 0, "chassis");
            require(tsp_pose_is_finite(tsp_node_drawn_pose(tsp_replay_scene(replay), chassis)));
        }
    }
    tsp_replay_verdict verdict;
    if (seconds < 5) {
        accepted(tsp_replay_verify(replay, &verdict, &error), &error);
    }
    tsp_replay_destroy(replay);
    return 0;
}
