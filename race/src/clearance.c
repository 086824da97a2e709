/* Keeps the parts of a track clear of each other: bridges where it crosses itself, and barriers and
 * embankments where two roads run close together. */
#include "stations.h"

#include <stdlib.h>

/* In road widths. */
#define BRIDGE_HEIGHT 0.55F
#define HEADROOM 0.4F /* a road this far above another passes over it */
#define RAMP_LENGTH 25
/* The least distance between the centres of two roads. Any nearer, their barriers would block them.
 */
#define MIN_SEPARATION 0.5F
#define MAX_EMBANKMENT_WIDTH 50

#define EMBANKMENT_SLOPE 0.35F
#define VERGE_SHARE 0.45F /* of the gap between two roads that goes to the verge of each */
#define MAX_BRIDGES 64
#define BARRIER_FLARE 0.12F /* m sideways for each m along, so that a car glances off */

/* Whether station `*other` is within `reach` of `station` on the map. If it is not, this advances
 * `*other` past the stations that cannot be either, which makes a search much quicker. */
static bool is_near(const track_store *store, size_t station, size_t *other, double reach) {
    dvec3 gap = dv_sub(store->points[*other].centre, store->points[station].centre);
    double spare = sqrt(gap.x * gap.x + gap.z * gap.z) - reach;
    *other += spare > 0 ? (size_t)dmin(0.9 * spare / store->track.spacing, 1e9) : 0;
    return spare <= 0;
}

/* The greatest difference in height between two neighbouring stations, or 1 mm. */
static double steepest_step(const track_store *store) {
    double most = 1e-3;
    for (size_t i = 1; i < store->track.station_count; i++) {
        most = dmax(most, fabs(store->points[i].centre.y - store->points[i - 1].centre.y));
    }
    return most;
}

/* The same as is_near() for heights, with a `step` from steepest_step(). Without it, each station
 * of a helix would meet every turn. */
static bool is_level(const track_store *store, size_t station, size_t *other, double reach,
                     double step) {
    double spare = fabs(store->points[*other].centre.y - store->points[station].centre.y) - reach;
    *other += spare > 0 ? (size_t)dmin(0.9 * spare / step, 1e9) : 0;
    return spare <= 0;
}

/* The number of stations between two, the short way round a circuit. */
static long stations_apart(const tsp_track *track, size_t a, size_t b) {
    long apart = labs((long)a - (long)b);
    long round = (long)track->station_count - apart;
    return track->closed && round < apart ? round : apart;
}

/* Whether the centre line after station `a` crosses that after station `b` on the map. */
static bool spans_cross(const track_store *store, size_t a, size_t b) {
    const tsp_track *track = &store->track;
    dvec3 from = store->points[a].centre;
    dvec3 along = dv_sub(store->points[station_index(track, (long)a + 1)].centre, from);
    dvec3 start = store->points[b].centre;
    dvec3 other = dv_sub(store->points[station_index(track, (long)b + 1)].centre, start);
    double area = dv_cross(along, other).y;
    double share = dv_cross(dv_sub(start, from), other).y / area;
    double other_share = dv_cross(dv_sub(start, from), along).y / area;
    return area != 0 && fabs(share - 0.5) < 0.501 && fabs(other_share - 0.5) < 0.501;
}

/* Raises the higher road of a crossing, with a ramp on each side. Returns false if it was high
 * enough already. */
static bool raise_bridge(track_store *store, size_t a, size_t b) {
    const tsp_track *track = &store->track;
    double gap = store->points[b].centre.y - store->points[a].centre.y;
    double lift = BRIDGE_HEIGHT * track->width - fabs(gap);
    if (lift < 0.05 * track->width) {
        return false;
    }
    long top = (long)(gap < 0 ? a : b);
    long ramp = (long)dmin(RAMP_LENGTH * track->width / track->spacing,
                           0.5 * (double)stations_apart(track, a, b));
    for (long i = 1 - ramp; i < ramp; i++) {
        if (track->closed || station_index(track, top + i) == (size_t)(top + i)) {
            store->points[station_index(track, top + i)].centre.y +=
                lift * (1 + det_cos(TSP_PI * (double)i / (double)ramp)) / 2;
        }
    }
    return true;
}

void tspi_raise_bridges(track_store *store) {
    const tsp_track *track = &store->track;
    int raised = 0;
    double step = steepest_step(store);
    /* One bridge's ramp may spoil another crossing, so look again until none moves. */
    for (int before = -1; before < raised && raised < MAX_BRIDGES;) {
        before = raised;
        for (size_t a = 0; a < span_count(track) && raised < MAX_BRIDGES; a++) {
            for (size_t b = a + 4; b < span_count(track); b++) {
                if (is_level(store, a, &b, BRIDGE_HEIGHT * track->width, step) &&
                    is_near(store, a, &b, 2.5 * track->spacing) &&
                    stations_apart(track, a, b) > 8 && spans_cross(store, a, b) &&
                    raise_bridge(store, a, b)) {
                    raised++;
                    step = steepest_step(store);
                }
            }
        }
    }
}

/* Ends a station's verges before they get nearer to another station's edges than to their own. This
 * handles both the inside of a hairpin and two straights side by side. */
static void narrow_verges(tsp_station *station, const tsp_station *other, float verge[2]) {
    for (int side = 0; side < 2; side++) {
        tsp_vec3 edge = across(station, sign_of(side) * station->width[side]);
        for (int far = 0; far < 2; far++) {
            tsp_vec3 gap = tsp_vec3_sub(across(other, sign_of(far) * other->width[far]), edge);
            float outwards = sign_of(side) * level_dot(gap, station->left);
            if (outwards > 0) {
                verge[side] = at_most(verge[side], VERGE_SHARE * level_dot(gap, gap) / outwards);
            }
        }
    }
}

/* Fails if two stations that are far apart along the track are almost in the same place. */
static tsp_result check_overlap(const tsp_track *track, size_t a, size_t b, tsp_error *error) {
    if (tsp_vec3_distance(track->stations[a].centre, track->stations[b].centre) >
            MIN_SEPARATION * track->width ||
        (double)stations_apart(track, a, b) * track->spacing < 3 * track->width) {
        return TSP_OK;
    }
    return FAIL(error, TSP_INVALID,
                "the road at %.0f m lies on the road at %.0f m; does the track hold more than one "
                "lap, or is it too wide?",
                ((double)a - (double)track->start) * track->spacing,
                ((double)b - (double)track->start) * track->spacing);
}

/* Sets one station's `barrier` and `bridge` from the stations near it. */
static tsp_result fit_barrier(track_store *store, size_t index, double step, tsp_error *error) {
    const tsp_track *track = &store->track;
    tsp_station *station = &store->stations[index];
    float wanted = track->def.verge * track->width;
    float reach = 2 * wanted + 1.2F * (station->width[TSP_LEFT] + station->width[TSP_RIGHT]);
    float verge[2] = {wanted, wanted};
    for (size_t k = 0; k < track->station_count; k++) {
        /* A road far below matters only until the station is known to be a bridge. */
        bool below = !station->bridge && track->stations[k].centre.y < station->centre.y;
        if ((below || is_level(store, index, &k, BRIDGE_HEIGHT * track->width, step)) &&
            is_near(store, index, &k, reach) && k != index) {
            float over = station->centre.y - track->stations[k].centre.y;
            if (fabsf(over) < HEADROOM * track->width) {
                TRY(check_overlap(track, index, k, error));
                narrow_verges(station, &track->stations[k], verge);
            } else if (over > 0 &&
                       (double)stations_apart(track, index, k) * track->spacing > 3 * reach) {
                station->bridge = true;
            }
        }
    }
    for (int side = 0; side < 2; side++) {
        station->barrier[side] = station->width[side] + verge[side];
    }
    return TSP_OK;
}

tsp_result tspi_fit_barriers(track_store *store, tsp_error *error) {
    const tsp_track *track = &store->track;
    long count = (long)track->station_count;
    double step = steepest_step(store);
    for (long i = 0; i < count; i++) {
        TRY(fit_barrier(store, (size_t)i, step, error));
    }
    /* Let the verges widen only gradually, in either direction. */
    float flare = BARRIER_FLARE * (float)track->spacing;
    for (long way = -1; way <= 1; way += 2) {
        for (long i = -count; i <= count; i++) {
            const tsp_station *from = station_at(track, way * i);
            tsp_station *to = &store->stations[station_index(track, way * (i + 1))];
            for (int side = 0; side < 2; side++) {
                float verge = from->barrier[side] - from->width[side];
                to->barrier[side] = at_most(to->barrier[side], to->width[side] + verge + flare);
            }
        }
    }
    return TSP_OK;
}

float tspi_embankment_width(const tsp_track *track, size_t index, int side, float drop) {
    const tsp_station *at = &track->stations[index];
    tsp_vec3 foot = barrier_foot(at, side);
    float width = at_most(drop / EMBANKMENT_SLOPE, MAX_EMBANKMENT_WIDTH * track->width);
    float spacing = (float)track->spacing;
    float margin = 2 * (at->barrier[TSP_LEFT] + at->barrier[TSP_RIGHT]);
    for (size_t k = 0; k < track->station_count; k++) {
        if (!is_near((const track_store *)track, index, &k, 1.2F * width + margin) ||
            stations_apart(track, index, k) < 3) {
            continue;
        }
        for (int far = 0; far < 2; far++) {
            tsp_vec3 gap = tsp_vec3_sub(barrier_foot(&track->stations[k], far), foot);
            float outwards = sign_of(side) * level_dot(gap, at->left);
            if (gap.y < 0 && outwards > 0 &&
                fabsf(level_dot(gap, at->forward)) < 1.5F * spacing + 0.5F * outwards) {
                width = at_most(width, outwards * drop / -gap.y);
            }
        }
    }
    return width;
}
