/* Opening a replay, and finding and unpacking its blocks. */
#include "reader.h"

#include "base/system.h"

#include <errno.h>
#include <inttypes.h>

#define FAIL_REPLAY(error, replay, result, ...)                                                    \
    FAIL_AT(error, (replay)->path, 0, result, __VA_ARGS__)

static bool read_at(const tsp_replay *replay, uint64_t offset, uint8_t *bytes, size_t size) {
    return fseeko(replay->stream, (off_t)offset, SEEK_SET) == 0 &&
           fread(bytes, 1, size, replay->stream) == size;
}

/* Reads a block into `bytes`. If it is incomplete or damaged, this returns TSP_BAD_FORMAT and
 * leaves the message to the caller. */
static tsp_result read_block(tsp_replay *replay, uint64_t offset, block_header *header) {
    uint8_t first[BLOCK_HEADER_BYTES];
    if (!read_at(replay, offset, first, BLOCK_HEADER_BYTES)) {
        return TSP_BAD_FORMAT;
    }
    *header = tspi_read_block_header(first);
    size_t size = (size_t)BLOCK_HEADER_BYTES + header->size;
    if (header->size > MAX_BLOCK_BYTES || offset + size > replay->info.bytes) {
        return TSP_BAD_FORMAT;
    }
    if (!RESERVE(&replay->host, replay->bytes, replay->byte_capacity, size)) {
        return TSP_NO_MEMORY;
    }
    memcpy(replay->bytes, first, BLOCK_HEADER_BYTES);
    bool whole =
        fread(replay->bytes + BLOCK_HEADER_BYTES, 1, header->size, replay->stream) == header->size;
    return whole && tspi_checksum_matches(replay->bytes) ? TSP_OK : TSP_BAD_FORMAT;
}

/* Unpacks a table from the block last read, starting at byte `*done`, and advances that. */
static tsp_result unpack(const tsp_replay *replay, cell_table *table, size_t *done) {
    size_t size = BLOCK_HEADER_BYTES + tspi_read_block_header(replay->bytes).size;
    /* A column takes two bits at least, so a small file cannot ask for much memory. */
    if (table->rows > 0 && table->columns > 4 * (size - *done)) {
        return TSP_BAD_FORMAT;
    }
    if (!RESERVE(&replay->host, table->cells, table->capacity, table->rows * table->columns)) {
        return TSP_NO_MEMORY;
    }
    size_t used = tspi_unpack(table, replay->bytes + *done, size - *done);
    *done += used;
    return used > 0 || table->rows == 0 ? TSP_OK : TSP_BAD_FORMAT;
}

static tsp_result unpack_keys(const tsp_replay *replay, cell_table *keys, size_t *done) {
    keys->rows = 0;
    keys->columns = KEY_COLUMNS;
    if (replay->info.format == 1) {
        return TSP_OK;
    }
    *done += KEY_COUNT_BYTES;
    if (*done > BLOCK_HEADER_BYTES + tspi_read_block_header(replay->bytes).size) {
        return TSP_BAD_FORMAT;
    }
    keys->rows = get_u32(replay->bytes + *done - KEY_COUNT_BYTES);
    return keys->rows > MAX_BLOCK_KEYS ? TSP_BAD_FORMAT : unpack(replay, keys, done);
}

/* Reads and checks a block's ticks, and its controls too unless `steps` is NULL. */
static tsp_result unpack_block(tsp_replay *replay, size_t index, unpacked_block *block,
                               cell_table *steps) {
    block_header header;
    TRY(read_block(replay, replay->blocks[index].offset, &header));
    uint64_t next =
        index + 1 < replay->block_count ? replay->blocks[index + 1].tick : replay->info.ticks + 1;
    if (header.count != next - replay->blocks[index].tick) {
        return TSP_BAD_FORMAT;
    }
    size_t done = BLOCK_HEADER_BYTES;
    block->ticks.rows = header.count;
    block->ticks.columns =
        node_column(replay->blocks[index].car_count, replay->blocks[index].node_count);
    TRY(unpack(replay, &block->ticks, &done));
    TRY(unpack_keys(replay, &block->keys, &done));
    double time = index ? replay->blocks[index - 1].end : 0;
    size_t step_count = 0;
    for (size_t i = 0; i < header.count; i++) {
        const uint64_t *row = table_row(&block->ticks, i);
        double seconds = double_of(row[TICK_SECONDS]);
        bool valid_length = index + i
                                ? seconds >= TSP_MIN_TICK_SECONDS && seconds <= TSP_MAX_REPLAY_TICK
                                : seconds == 0;
        if (!valid_length || row[TICK_STEPS] > MAX_BLOCK_STEPS - step_count) {
            return TSP_BAD_FORMAT;
        }
        step_count += row[TICK_STEPS];
        block->ends[i] = time += seconds;
    }
    if (time != replay->blocks[index].end) {
        return TSP_BAD_FORMAT;
    }
    if (!steps) {
        return TSP_OK;
    }
    steps->rows = step_count;
    steps->columns = (size_t)replay->blocks[index].car_count * CONTROL_COLUMNS;
    TRY(unpack(replay, steps, &done));
    replay->changes_at = done;
    replay->changes_size = BLOCK_HEADER_BYTES + header.size - done;
    return TSP_OK;
}

/* Gives a failure to read a block its message, and returns the result. */
static tsp_result report_block(const tsp_replay *replay, tsp_result result, uint64_t offset,
                               tsp_error *error) {
    return result == TSP_OK ? TSP_OK
           : result == TSP_NO_MEMORY
               ? FAIL_NO_MEMORY(error)
               : FAIL_REPLAY(error, replay, result,
                             "the block at byte %" PRIu64 " is damaged or cut short", offset);
}

tsp_result tspi_load_block(tsp_replay *replay, size_t index, const unpacked_block **block,
                           cell_table *steps, tsp_error *error) {
    unpacked_block *slot = &replay->open[index % 2];
    *block = slot;
    if (slot->number == index + 1 && !steps) {
        return TSP_OK;
    }
    tsp_result result = unpack_block(replay, index, slot, steps);
    slot->number = result == TSP_OK ? index + 1 : 0;
    return report_block(replay, result, replay->blocks[index].offset, error);
}

/* Describes a bad block. If the file still ends in its empty last block, it was finished and
 * damaged later. Otherwise it was cut short. */
static void describe_ending(tsp_replay *replay, uint64_t offset) {
    tsp_replay_info *info = &replay->info;
    block_header last;
    bool finished = read_block(replay, info->bytes - BLOCK_HEADER_BYTES, &last) == TSP_OK;
    info->ending = finished ? TSP_REPLAY_DAMAGED : TSP_REPLAY_CUT_SHORT;
    (void)FAIL_REPLAY(&info->damage, replay, TSP_BAD_FORMAT,
                      "is %s in the block at byte %" PRIu64 ", %.1f s into the race",
                      finished ? "damaged" : "cut short", offset, info->seconds);
}

/* Takes in the block last read, which is the set-up or an addition to it. */
static tsp_result read_setup(tsp_replay *replay, tsp_error *error) {
    return tsp_blame_line(
        replay->path, 0,
        tspi_read_setup(replay->bytes, replay->path, replay->scene, &replay->setup, error), error);
}

/* Checks each block of ticks, and notes where it is. */
static tsp_result index_blocks(tsp_replay *replay, uint64_t offset, tsp_error *error) {
    tsp_replay_info *info = &replay->info;
    for (uint64_t tick = 0;;) {
        block_header header;
        tsp_result result = read_block(replay, offset, &header);
        if (result == TSP_OK && header.count == 0 && tick > 0) {
            return TSP_OK;
        }
        if (result == TSP_OK && header.count & ADDITION && tick > 0) {
            TRY(read_setup(replay, error));
            offset += BLOCK_HEADER_BYTES + header.size;
            continue;
        }
        if (result == TSP_OK &&
            (header.count - 1 >= MAX_BLOCK_TICKS || !(header.end >= info->seconds) ||
             header.end > info->seconds + MAX_BLOCK_TICKS * TSP_MAX_REPLAY_TICK)) {
            result = TSP_BAD_FORMAT;
        }
        if (result == TSP_BAD_FORMAT && tick > 0) {
            describe_ending(replay, offset);
            return TSP_OK;
        }
        TRY(report_block(replay, result, offset, error));
        if (!RESERVE(&replay->host, replay->blocks, replay->block_capacity,
                     replay->block_count + 1)) {
            return FAIL_NO_MEMORY(error);
        }
        replay->blocks[replay->block_count++] = (block_entry){
            offset, tick, header.end, replay->setup.car_count, replay->setup.node_count};
        tick += header.count;
        info->ticks = tick - 1;
        info->seconds = header.end;
        offset += BLOCK_HEADER_BYTES + header.size;
    }
}

static tsp_result read_file_header(tsp_replay *replay, tsp_error *error) {
    replay->stream = tsp_open_file(replay->path, OPEN_READ);
    if (!replay->stream || fseeko(replay->stream, 0, SEEK_END) != 0) {
        return FAIL_REPLAY(error, replay, TSP_FILE_ERROR, "cannot read: %s", strerror(errno));
    }
    replay->info.bytes = (uint64_t)ftello(replay->stream);
    uint8_t file_header[FILE_HEADER_BYTES];
    if (!read_at(replay, 0, file_header, sizeof file_header) ||
        memcmp(file_header, REPLAY_MAGIC, MAGIC_BYTES) != 0) {
        tsp_file_format format = tsp_identify_file(replay->path);
        return format.kind == FORMAT_TEXT || format.kind == FORMAT_BINARY ||
                       format.kind == FORMAT_REPLAY
                   ? FAIL_REPLAY(error, replay, TSP_BAD_FORMAT, "is not a replay")
                   : tsp_refuse_format(replay->path, format, "a replay", error);
    }
    uint64_t format = get_u32(file_header + MAGIC_BYTES);
    if (format < 1 || format > TSP_REPLAY_FORMAT) {
        return FAIL_REPLAY(error, replay, TSP_BAD_FORMAT,
                           "has format %" PRIu64 ", but this release reads up to %d; is it from a "
                           "later one?",
                           format, TSP_REPLAY_FORMAT);
    }
    replay->info.format = (int)format;
    return TSP_OK;
}

static tsp_result open_file(tsp_replay *replay, const tsp_scene_def *def, tsp_error *error) {
    TRY(tsp_scene_create(def, &replay->scene, error));
    TRY(read_file_header(replay, error));
    block_header header;
    TRY(report_block(replay, read_block(replay, FILE_HEADER_BYTES, &header), FILE_HEADER_BYTES,
                     error));
    TRY(read_setup(replay, error));
    TRY(index_blocks(replay, (uint64_t)FILE_HEADER_BYTES + BLOCK_HEADER_BYTES + header.size,
                     error));
    const unpacked_block *last;
    TRY(tspi_load_block(replay, replay->block_count - 1, &last, NULL, error));
    const uint64_t *row = table_row(&last->ticks, last->ticks.rows - 1);
    for (int i = 0; i < replay->blocks[replay->block_count - 1].car_count; i++) {
        replay->setup.cars[i].best_lap = double_of(row[car_column(i) + CAR_BEST_LAP]);
        replay->setup.cars[i].best_lap_began = double_of(row[car_column(i) + CAR_BEST_LAP_BEGAN]);
    }
    replay->info.hash = row[TICK_HASH];
    replay->info.simulation = replay->setup.simulation;
    replay->info.variant = replay->setup.variant;
    replay->info.track = replay->setup.track;
    replay->info.cars = replay->setup.cars;
    replay->info.car_count = replay->setup.car_count;
    return tsp_replay_seek(replay, 0, error);
}

tsp_result tsp_replay_open(const char *path, const tsp_scene_def *def, tsp_replay **replay,
                           tsp_error *error) {
    tsp_host host = def ? def->host : tsp_default_host();
    TRY(tsp_require_host(error, &host));
    tsp_replay *made = tsp_allocate(&host, 1, sizeof *made);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    made->host = host;
    made->path = tsp_copy_text(&host, path);
    tsp_result result = made->path ? open_file(made, def, error) : FAIL_NO_MEMORY(error);
    if (result != TSP_OK) {
        tsp_replay_destroy(made);
        return result;
    }
    *replay = made;
    return TSP_OK;
}

void tsp_replay_destroy(tsp_replay *replay) {
    if (replay) {
        tsp_host host = replay->host;
        if (replay->stream) {
            fclose(replay->stream);
        }
        tsp_scene_destroy(replay->scene);
        tspi_release_setup(&host, &replay->setup);
        for (size_t i = 0; i < COUNT_OF(replay->open); i++) {
            tsp_release(&host, replay->open[i].ticks.cells);
            tsp_release(&host, replay->open[i].keys.cells);
        }
        tsp_release(&host, replay->blocks);
        tsp_release(&host, replay->bytes);
        tsp_release(&host, replay->path);
        tsp_release(&host, replay);
    }
}

const tsp_replay_info *tsp_replay_get_info(const tsp_replay *replay) {
    return &replay->info;
}
