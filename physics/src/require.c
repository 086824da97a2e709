#include "require.h"

#include "base/report.h"

#include <float.h>

tsp_result tspi_require_each(tsp_error *error, const char *field, dvec3 v, double low,
                             double high) {
    TRY(tsp_require_range(error, field, v.x, low, high));
    TRY(tsp_require_range(error, field, v.y, low, high));
    return tsp_require_range(error, field, v.z, low, high);
}

tsp_result tspi_require_within(tsp_error *error, const char *field, dvec3 v, double limit) {
    return within(v, limit) ? TSP_OK : tspi_require_each(error, field, v, -limit, limit);
}

tsp_result tspi_require_direction(tsp_error *error, const char *field, tsp_vec3 v) {
    TRY(tspi_require_within(error, field, dv_from(v), FLT_MAX));
    return within(dv_from(v), 1e-25)
               ? FAIL(error, TSP_INVALID, "%s is zero; it must give a direction", field)
               : TSP_OK;
}

tsp_result tspi_require_pose(tsp_error *error, dvec3 position, double limit, tsp_quat rotation) {
    TRY(tspi_require_within(error, "position", position, limit));
    dvec3 axis = dv3(rotation.x, rotation.y, rotation.z);
    TRY(tspi_require_within(error, "rotation", axis, FLT_MAX));
    TRY(tsp_require_range(error, "rotation", rotation.w, -FLT_MAX, FLT_MAX));
    if (within(axis, 0) && rotation.w == 0) {
        return FAIL(error, TSP_INVALID, "rotation is all zeros; tsp_quat_identity() turns nothing");
    }
    return TSP_OK;
}

tsp_result tspi_require_surface(tsp_error *error, const tsp_surface *surface) {
    TRY(tsp_require_range(error, "grip", surface->grip, 0, 100));
    TRY(tsp_require_range(error, "rolling_resistance", surface->rolling_resistance, 0, 10));
    TRY(tsp_require_range(error, "friction", surface->friction, 0, 100));
    return tsp_require_range(error, "restitution", surface->restitution, 0, 1);
}

tsp_result tspi_prefix_error(tsp_error *error, const char *array, size_t index, tsp_result result) {
    if (result == TSP_OK) {
        return result;
    }
    const char *message = tsp_last_error()->message;
    return FAIL(error, result, "%s[%zu]%s%s", array, index, message[0] == ' ' ? "" : ".", message);
}
