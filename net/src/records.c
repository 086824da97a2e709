/* Writes and reads the fields of records: text, inputs and tracks. */
#include "records.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/utf8.h"
#include "race/ground_bytes.h"

#define PEDAL_STEPS 255.0F
#define STEER_STEPS 127.0F

/* A point without its padding. */
#define POINT_BYTES (offsetof(tsp_track_point, banking) + sizeof(float))

_Static_assert(sizeof(packed_input) == 16, "it has no padding");

void tspi_copy_printable(char *to, size_t capacity, const char *text) {
    while (*text) {
        uint32_t code;
        size_t length = read_character(text, &code);
        bool printable = length > 0 && code >= ' ' && (code < 0x7f || code >= 0xa0);
        size_t size = printable ? length : 1;
        if (size >= capacity) {
            break;
        }
        memcpy(to, printable ? text : "?", size);
        to += size;
        capacity -= size;
        text += length > 0 ? length : 1;
    }
    *to = '\0';
}

bool tspi_take_text(byte_reader *reader, char *to, size_t capacity) {
    char text[SMALL_RECORD] = {0};
    uint64_t size;
    bool sound = take_varint(reader, sizeof text - 1, &size) && take_bytes(reader, text, size);
    tspi_copy_printable(to, capacity, text);
    return sound;
}

static uint8_t pack_pedal(float value) {
    return (uint8_t)lrintf(clamp(value, 0, 1) * PEDAL_STEPS);
}

packed_input tspi_pack_input(tsp_player_input input) {
    tsp_controls controls = input.autopilot ? (tsp_controls){0} : input.controls;
    return (packed_input){.steer = (int8_t)lrintf(clamp(controls.steer, -1, 1) * STEER_STEPS),
                          .throttle = pack_pedal(controls.throttle),
                          .brake = pack_pedal(controls.brake),
                          .handbrake = pack_pedal(controls.handbrake),
                          .flags = (input.autopilot ? 0 : INPUT_PLAYER) |
                                   (controls.manual ? INPUT_MANUAL : 0) |
                                   (controls.hop ? INPUT_HOP : 0) | (input.reset ? INPUT_RESET : 0),
                          .gear = (int8_t)dclamp(controls.gear, -1, INT8_MAX),
                          .clutch = pack_pedal(controls.clutch),
                          .boost = pack_pedal(controls.boost),
                          .buttons = input.buttons,
                          .value = input.value};
}

tsp_player_input tspi_unpack_input(packed_input input) {
    return (tsp_player_input){{.throttle = input.throttle / PEDAL_STEPS,
                               .brake = input.brake / PEDAL_STEPS,
                               .handbrake = input.handbrake / PEDAL_STEPS,
                               .steer = at_least(input.steer / STEER_STEPS, -1),
                               .clutch = input.clutch / PEDAL_STEPS,
                               .boost = input.boost / PEDAL_STEPS,
                               .gear = input.gear,
                               .manual = input.flags & INPUT_MANUAL,
                               .hop = input.flags & INPUT_HOP},
                              input.buttons,
                              input.value,
                              input.flags & INPUT_RESET,
                              !(input.flags & INPUT_PLAYER)};
}

void tspi_put_input(byte_writer *writer, packed_input before, packed_input input) {
    const uint8_t *old = (const uint8_t *)&before;
    const uint8_t *now = (const uint8_t *)&input;
    uint8_t changed[sizeof input];
    size_t count = 0;
    unsigned mask = 0;
    for (size_t i = 0; i < sizeof input; i++) {
        if (now[i] != old[i]) {
            mask |= 1U << i;
            changed[count++] = now[i];
        }
    }
    put_varint(writer, mask);
    put_bytes(writer, changed, count);
}

bool tspi_take_input(byte_reader *reader, packed_input *input) {
    uint64_t mask;
    bool sound = take_varint(reader, (1U << sizeof *input) - 1, &mask);
    for (size_t i = 0; sound && i < sizeof *input; i++) {
        sound = !(mask >> i & 1) || take_bytes(reader, (uint8_t *)input + i, 1);
    }
    return sound;
}

/* It is followed by the points, and by the arrays of the user's own ground. */
typedef struct track_header {
    uint32_t closed, points, surfaces, vertices, triangles;
    float verge;
    tsp_surface parts[TSP_TRACK_PART_COUNT];
} track_header;

void tspi_put_track(byte_writer *writer, const tsp_track *track) {
    const tsp_track_def *def = &track->def;
    const tsp_track_ground *ground = &def->ground;
    track_header head = {.closed = track->closed,
                         .points = (uint32_t)def->point_count,
                         .surfaces = (uint32_t)ground->surface_count,
                         .vertices = (uint32_t)ground->mesh.vertex_count,
                         .triangles = (uint32_t)ground->mesh.triangle_count,
                         .verge = def->verge};
    memcpy(head.parts, def->surfaces, sizeof head.parts);
    put_bytes(writer, &head, sizeof head);
    for (size_t i = 0; i < def->point_count; i++) {
        put_bytes(writer, &def->points[i], POINT_BYTES);
    }
    put_ground(writer, ground);
}

tsp_result tspi_take_track(byte_reader *reader, const tsp_host *host, tsp_track **track,
                           tsp_error *error) {
    track_header head = {0};
    const uint8_t *from = take_bytes(reader, &head, sizeof head)
                              ? take_items(reader, head.points, POINT_BYTES)
                              : NULL;
    size_t ground_size = bytes_left(reader);
    tsp_track_ground ground = {
        {NULL, head.vertices, NULL, head.triangles}, NULL, head.surfaces, NULL};
    if (!from || ground_size != ground_bytes(&ground)) {
        return FAIL_PROTOCOL(error, "track");
    }
    /* The arrays are copied so that they are aligned. */
    tsp_track_point *points = tsp_allocate(host, head.points * sizeof *points + ground_size + 1, 1);
    if (!points) {
        return FAIL_NO_MEMORY(error);
    }
    for (size_t i = 0; i < head.points; i++) {
        memcpy(&points[i], from + i * POINT_BYTES, POINT_BYTES);
    }
    tsp_track_def def = tsp_default_track_def();
    def.host = *host;
    def.points = points;
    def.point_count = head.points;
    def.shape = head.closed ? TSP_TRACK_CLOSED : TSP_TRACK_OPEN;
    def.verge = head.verge;
    def.laid = true;
    memcpy(def.surfaces, head.parts, sizeof head.parts);
    if (head.triangles > 0) {
        find_ground_arrays(&ground, memcpy(points + head.points, reader->next, ground_size));
        def.ground = ground;
    }
    tsp_result result = tsp_track_create(&def, track, error);
    tsp_release(host, points);
    return result;
}
