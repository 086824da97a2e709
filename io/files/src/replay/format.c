/* Converts block headers, node samples and controls to and from the integers of a replay file. */
#include "format.h"

#include <zlib.h>

/* Fixed-point steps in one unit. The rounding errors add up to under 1 mm at the back of a trailer.
 */
#define POSITION_STEPS 0x1p13
#define DIRECTION_STEPS 0x1p16
#define RATE_STEPS 0x1p9
#define TURN_STEPS 0x1p11
#define CONTROL_STEPS 0x1p12F

/* The switches of the controls share a cell. */
#define MANUAL_BIT 1U
#define HOP_BIT 2U

#define HIDDEN 0x100U /* a bit of a sample's first cell, above its tsp_known flags */
#define KNOWN 0xfU

/* The CRC-32 of all of a block after the checksum's own four bytes. */
static uint32_t checksum_of(const uint8_t *block, uint32_t size) {
    return (uint32_t)crc32(0, block + 4, BLOCK_HEADER_BYTES - 4 + size);
}

void tspi_write_block_header(uint8_t *block, block_header header) {
    put_u32(block + 4, header.size);
    put_u32(block + 8, header.count);
    memcpy(block + 12, &header.end, sizeof header.end);
    put_u32(block, checksum_of(block, header.size));
}

block_header tspi_read_block_header(const uint8_t *block) {
    block_header header = {get_u32(block + 4), get_u32(block + 8), 0, get_u32(block)};
    memcpy(&header.end, block + 12, sizeof header.end);
    return header;
}

bool tspi_checksum_matches(const uint8_t *block) {
    block_header header = tspi_read_block_header(block);
    return header.checksum == checksum_of(block, header.size);
}

static uint64_t to_fixed(double value, double steps) {
    return (uint64_t)llrint(value * steps);
}

static float from_fixed(uint64_t cell, double steps) {
    return (float)((double)(int64_t)cell / steps);
}

static void put_vector(uint64_t *cells, double x, double y, double z, double steps) {
    cells[0] = to_fixed(x, steps);
    cells[1] = to_fixed(y, steps);
    cells[2] = to_fixed(z, steps);
}

static tsp_vec3 get_vector(const uint64_t *cells, double steps) {
    return tsp_v3(from_fixed(cells[0], steps), from_fixed(cells[1], steps),
                  from_fixed(cells[2], steps));
}

void tspi_put_sample(uint64_t *cells, const tsp_sample *sample, tsp_dvec3 origin, bool visible) {
    const tsp_vec3 none = {0, 0, 0};
    tsp_vec3 p = sample->pose.position;
    tsp_quat q = sample->pose.rotation;
    tsp_vec3 s = sample->pose.scale;
    tsp_vec3 v = sample->known & TSP_KNOWN_VELOCITY ? sample->velocity : none;
    tsp_vec3 w = sample->known & TSP_KNOWN_ANGULAR_VELOCITY ? sample->angular_velocity : none;
    tsp_vec3 axle = sample->known & TSP_KNOWN_AXLE ? sample->axle : none;
    cells[0] = (sample->known & KNOWN) | (visible ? 0 : HIDDEN);
    put_vector(cells + 1, p.x + origin.x, p.y + origin.y, p.z + origin.z, POSITION_STEPS);
    put_vector(cells + 4, q.x, q.y, q.z, DIRECTION_STEPS);
    cells[7] = to_fixed(q.w - 1.0, DIRECTION_STEPS);
    put_vector(cells + 8, s.x - 1.0, s.y - 1.0, s.z - 1.0, DIRECTION_STEPS);
    put_vector(cells + 11, v.x, v.y, v.z, RATE_STEPS);
    put_vector(cells + 14, w.x, w.y, w.z, TURN_STEPS);
    put_vector(cells + 17, axle.x, axle.y, axle.z, DIRECTION_STEPS);
    cells[20] = sample->known & TSP_KNOWN_TURNED ? to_fixed(sample->turned, TURN_STEPS) : 0;
}

tsp_sample tspi_get_sample(const uint64_t *cells, bool *visible) {
    tsp_vec3 q = get_vector(cells + 4, DIRECTION_STEPS);
    *visible = !(cells[0] & HIDDEN);
    return (tsp_sample){{get_vector(cells + 1, POSITION_STEPS),
                         {q.x, q.y, q.z, 1 + from_fixed(cells[7], DIRECTION_STEPS)},
                         tsp_vec3_add(get_vector(cells + 8, DIRECTION_STEPS), tsp_v3(1, 1, 1))},
                        get_vector(cells + 11, RATE_STEPS),
                        get_vector(cells + 14, TURN_STEPS),
                        get_vector(cells + 17, DIRECTION_STEPS),
                        from_fixed(cells[20], TURN_STEPS),
                        (uint32_t)cells[0] & KNOWN};
}

/* Stores any float exactly. A whole number of steps becomes a small even number, and any other
 * value an odd number that holds its bits. */
static uint64_t put_control(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint64_t steps = to_fixed(value, CONTROL_STEPS);
    bool round = bits_of(from_fixed(steps, CONTROL_STEPS)) == bits_of(value);
    return round ? 2 * steps : 2 * (uint64_t)bits + 1;
}

static float get_control(uint64_t cell) {
    uint32_t bits = (uint32_t)(cell >> 1);
    float value;
    memcpy(&value, &bits, sizeof value);
    return cell & 1 ? value : from_fixed(cell, 2 * CONTROL_STEPS);
}

void tspi_put_controls(uint64_t *cells, tsp_controls controls) {
    const float analogue[] = {controls.throttle, controls.brake,  controls.handbrake,
                              controls.steer,    controls.clutch, controls.boost};
    for (size_t i = 0; i < COUNT_OF(analogue); i++) {
        cells[i] = put_control(analogue[i]);
    }
    cells[6] = (uint64_t)(int64_t)controls.gear;
    cells[7] = (controls.manual ? MANUAL_BIT : 0) | (controls.hop ? HOP_BIT : 0);
}

tsp_controls tspi_get_controls(const uint64_t *cells) {
    return (tsp_controls){get_control(cells[0]), get_control(cells[1]), get_control(cells[2]),
                          get_control(cells[3]), get_control(cells[4]), get_control(cells[5]),
                          (int8_t)cells[6],      cells[7] & MANUAL_BIT, cells[7] & HOP_BIT};
}
