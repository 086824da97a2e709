/* The minimum-curvature line. It minimises the sum of curvature² · length over the offsets at all
 * stations, each between two bounds. This is a primal-dual interior-point method (Nocedal and
 * Wright, Numerical Optimization, chapter 16), and each of its iterations solves one banded system.
 */
#include "line.h"

#define ITERATIONS 22
/* The barrier parameter halves in each iteration but these last ones. */
#define FINAL_ITERATIONS 4
#define FIRST_BARRIER 0.02 /* the barrier parameter at the start, times the road's width */
#define BOUNDARY_SHARE 0.9 /* of the way to a bound that one iteration may go */
#define BAND 5             /* entries of a row: the diagonal, and four to its right */

/* One station's variables, and its row of the linear system. */
typedef struct variable {
    double offset;
    double slacks[2];      /* m to the left bound and to the right one, above 0 */
    double multipliers[2]; /* the Lagrange multipliers of those bounds, above 0 */
    double row[BAND];      /* of the matrix, from the diagonal to the right */
    double move;           /* the right-hand side, and then the solution */
} variable;

/* A station's row in the system. The order is first, last, second, second last and so on, which
 * keeps the matrix banded even where a circuit closes. */
static size_t slot_of(const tsp_track *track, long number) {
    size_t index = station_index(track, number);
    size_t from_end = track->station_count - 1 - index;
    return index <= from_end ? 2 * index : 2 * from_end + 1;
}

/* Adds one station's curvature² · length to the system, linearised in its own offset and those of
 * its two neighbours (Gauss-Newton). */
static void add_curvature_term(const tsp_line *line, variable *all, long number) {
    const tsp_track *track = line->track;
    tsp_vec3 a = line->points[station_index(track, number - 1)].position;
    tsp_vec3 b = line->points[number].position;
    tsp_vec3 c = line->points[station_index(track, number + 1)].position;
    double in = dmax(tsp_vec3_distance(a, b), 0.05 * track->spacing);
    double out = dmax(tsp_vec3_distance(b, c), 0.05 * track->spacing);
    double length = (in + out) / 2;
    double curvature = curvature_through(a, b, c);
    const double jacobian[3] = {1 / (in * length), -2 / (in * out), 1 / (out * length)};
    const size_t slots[3] = {slot_of(track, number - 1), slot_of(track, number),
                             slot_of(track, number + 1)};
    for (int i = 0; i < 3; i++) {
        all[slots[i]].move -= length * jacobian[i] * curvature;
        for (int k = 0; k < 3; k++) {
            if (slots[k] >= slots[i]) {
                all[slots[i]].row[slots[k] - slots[i]] += length * jacobian[i] * jacobian[k];
            }
        }
    }
}

/* Solves the system by Gaussian elimination. The array has BAND spare rows of zeros at its end. */
static void solve_banded(variable *all, size_t count) {
    for (variable *at = all; at < all + count; at++) {
        at->row[0] = 1 / at->row[0];
        for (int i = 1; i < BAND; i++) {
            double factor = at->row[i] * at->row[0];
            for (int k = i; k < BAND; k++) {
                at[i].row[k - i] -= factor * at->row[k];
            }
            at[i].move -= factor * at->move;
        }
    }
    for (size_t slot = count; slot-- > 0;) {
        variable *at = &all[slot];
        for (int i = BAND - 1; i > 0; i--) {
            at->move -= at->row[i] * at[i].move;
        }
        at->move *= at->row[0];
    }
}

/* Takes one Newton step towards slack · multiplier = `barrier` at each bound. The optimum is where
 * that is 0. */
static void iterate(const tsp_line *line, variable *all, double barrier) {
    const tsp_track *track = line->track;
    size_t count = track->station_count;
    for (variable *at = all; at < all + count; at++) {
        double inverse[2] = {1 / at->slacks[0], 1 / at->slacks[1]};
        at->row[0] = at->multipliers[0] * inverse[0] + at->multipliers[1] * inverse[1];
        at->row[1] = at->row[2] = at->row[3] = at->row[4] = 0;
        at->move = barrier * (inverse[1] - inverse[0]);
    }
    for (size_t i = !track->closed; i < span_count(track); i++) {
        add_curvature_term(line, all, (long)i);
    }
    solve_banded(all, count);
    for (variable *at = all; at < all + count; at++) {
        double move =
            dclamp(at->move, -BOUNDARY_SHARE * at->slacks[1], BOUNDARY_SHARE * at->slacks[0]);
        at->offset += move;
        for (int side = 0; side < 2; side++) {
            double multiplier =
                (barrier + at->multipliers[side] * sign_of(side) * at->move) / at->slacks[side];
            at->multipliers[side] = dmax(multiplier, 0.1 * at->multipliers[side]);
            at->slacks[side] -= sign_of(side) * move;
        }
    }
}

static void place_points(tsp_line *line, const variable *all) {
    for (size_t i = 0; i < line->track->station_count; i++) {
        line->points[i].offset = (float)all[slot_of(line->track, (long)i)].offset;
        line->points[i].position = across(&line->track->stations[i], line->points[i].offset);
    }
}

bool tspi_minimise_curvature(tsp_line *line, const corridor *room) {
    const tsp_track *track = line->track;
    variable *all = tsp_allocate(&track->def.host, track->station_count + BAND, sizeof *all);
    if (!all) {
        return false;
    }
    double barrier = FIRST_BARRIER / track->width;
    for (size_t i = 0; i < track->station_count; i++) {
        double slack = dmax((room[i].left - room[i].right) / 2, 1e-4);
        all[slot_of(track, (long)i)] =
            (variable){.offset = (room[i].left + room[i].right) / 2,
                       .slacks = {slack, slack},
                       .multipliers = {barrier / slack, barrier / slack}};
    }
    place_points(line, all);
    for (int i = 0; i < ITERATIONS; i++) {
        barrier *= i < ITERATIONS - FINAL_ITERATIONS ? 0.5 : 1;
        iterate(line, all, barrier);
        place_points(line, all);
    }
    tsp_release(&track->def.host, all);
    return true;
}
