/* Reads a .tir file into the coefficients of a left tyre, in ISO axes and SI units. */
#include <truespin/tyre_file.h>
#include <truespin/vehicle_def.h>

#include "base/memory.h"
#include "text/settings.h"
#include "text/words.h"

#include <string.h>

enum {
    COEFFICIENTS = sizeof(tsp_magic_formula) / sizeof(float)
};

/* Values of FITTYP. */
enum {
    MOTORCYCLE_1_0 = 51,
    MOTORCYCLE_1_1 = 52,
    MF_6_0 = 60,
    MF_6_1 = 61,
    MF_6_2 = 62
};

typedef struct tyre_reader {
    tsp_tyre_file tyre;
    size_t lines[COEFFICIENTS]; /* where each was given, by its place in the formula; or 0 */
    double metres;              /* in the file's unit of length */
    double newtons;             /* in its unit of force */
    bool right_side;            /* TYRESIDE is RIGHT */
    bool mirrored;              /* USE_MODE is negative, which asks for the mirror image */
} tyre_reader;

static const struct {
    const char *quantity;
    const char *name;
    double size;
} UNITS[] = {
    {"length", "meter", 1},
    {"length", "metre", 1},
    {"length", "m", 1},
    {"length", "mm", 0.001},
    {"length", "millimeter", 0.001},
    {"length", "cm", 0.01},
    {"length", "inch", 0.0254},
    {"force", "newton", 1},
    {"force", "N", 1},
    {"force", "kN", 1000},
    {"force", "knewton", 1000},
    {"force", "pound_force", 4.44822},
    {"angle", "radian", 1},
    {"angle", "rad", 1},
};

/* Takes a line of the [UNITS] section. Units that no coefficient depends on are ignored. */
static tsp_result take_unit(tyre_reader *file, const setting *entry, tsp_error *error) {
    bool is_used = false;
    for (size_t i = 0; i < COUNT_OF(UNITS); i++) {
        if (!tsp_same_word(entry->key, UNITS[i].quantity)) {
            continue;
        }
        is_used = true;
        char plural[24];
        snprintf(plural, sizeof plural, "%ss", UNITS[i].name);
        if (tsp_same_word(entry->value, UNITS[i].name) || tsp_same_word(entry->value, plural)) {
            file->metres = tsp_same_word(entry->key, "length") ? UNITS[i].size : file->metres;
            file->newtons = tsp_same_word(entry->key, "force") ? UNITS[i].size : file->newtons;
            return TSP_OK;
        }
    }
    return !is_used ? TSP_OK
                    : FAIL(error, TSP_BAD_FORMAT,
                           "%s is in \"%.40s\"; export the file in meter, newton and radian",
                           entry->key, entry->value);
}

/* Refuses a file of another tyre model. Those use the same keys in other formulas, so their forces
 * would come out wrong. */
static tsp_result check_model(const setting *entry, tsp_error *error) {
    static const char *const formats[] = {"PAC2002", "MF_05", "MF-TYRE", "MF-SWIFT", "USER"};
    bool known = true;
    if (tsp_same_word(entry->key, "fittyp")) {
        double type;
        TRY(tspi_read_setting_number(entry->key, entry->value, &type, error));
        if (type == MOTORCYCLE_1_0 || type == MOTORCYCLE_1_1) {
            return FAIL(error, TSP_BAD_FORMAT,
                        "%s is %g, a motorcycle tyre (MF-MCTyre), whose formulas are not "
                        "supported; a car's MF-Tyre 5.2 has %s = 6",
                        entry->key, type, entry->key);
        }
        known = type < MF_6_0 || type == MF_6_1 || type == MF_6_2;
    } else if (tsp_same_word(entry->key, "property_file_format")) {
        known = false;
        for (size_t i = 0; i < COUNT_OF(formats); i++) {
            known |= tsp_same_word(entry->value, formats[i]);
        }
    }
    return known ? TSP_OK
                 : FAIL(error, TSP_BAD_FORMAT,
                        "%s is %.40s; only PAC2002 and MF-Tyre 5, 6.1 and 6.2 are read", entry->key,
                        entry->value);
}

static bool find_coefficient(const char *key, tsp_field *field) {
    for (size_t i = 0; tsp_magic_formula_field(i, field); i++) {
        if (tsp_same_word(key, field->key)) {
            return true;
        }
    }
    return false;
}

static tsp_result read_float(const setting *entry, double low, double high, float *value,
                             tsp_error *error) {
    double number;
    TRY(tspi_read_setting_number(entry->key, entry->value, &number, error));
    TRY(tsp_require_range(error, entry->key, number, low, high));
    *value = (float)number;
    return TSP_OK;
}

static tsp_result take_setting(void *user, const setting *entry, tsp_error *error) {
    tyre_reader *file = user;
    if (tsp_same_word(entry->section, "units")) {
        return take_unit(file, entry, error);
    }
    /* Fitting programs leave blank the values that they have not fitted or measured. */
    if (!*entry->value) {
        return TSP_OK;
    }
    if (tsp_same_word(entry->key, "tyreside")) {
        file->right_side = tsp_same_word(entry->value, "right");
    }
    if (tsp_same_word(entry->key, "use_mode")) {
        file->mirrored = entry->value[0] == '-';
    }
    if (tsp_same_word(entry->key, "width")) {
        return read_float(entry, 0, 1e6, &file->tyre.width, error);
    }
    TRY(check_model(entry, error));
    tsp_field field;
    if (!find_coefficient(entry->key, &field)) {
        return TSP_OK;
    }
    float *value = (float *)((char *)&file->tyre.formula + field.offset);
    float before = *value;
    size_t *line = &file->lines[field.offset / sizeof(float)];
    TRY(read_float(entry, field.low, field.high, value, error));
    if (*line && *value != before) {
        return FAIL(error, TSP_BAD_FORMAT, "%s has another value on line %zu", entry->key, *line);
    }
    *line = entry->line;
    return TSP_OK;
}

static void negate(float *terms, size_t count) {
    for (size_t i = 0; i < count; i++) {
        terms[i] = -terms[i];
    }
}

/* Each of the next three changes the sign of one quantity, so that with α for the slip angle and γ
 * for camber, the new Fy(α, γ) is the old −Fy(α, γ), Fy(−α, γ) or Fy(α, −γ). Mz goes with Fy. */
static void flip_lateral_force(tsp_magic_formula *formula) {
    negate(formula->pky, 1);
    negate(formula->pvy, 4);
    negate(formula->rvy, 3);
    negate(&formula->pky6, 1);
    negate(&formula->pky7, 1);
    negate(&formula->qbz[9], 1);
    negate(&formula->qdz[5], 6);
    negate(formula->ssz, 1);
    negate(&formula->ssz[2], 2);
}

static void flip_slip_angle(tsp_magic_formula *formula) {
    negate(formula->pky, 1);
    negate(formula->phy, 3);
    negate(&formula->pey[2], 2);
    negate(formula->rhx, 1);
    negate(&formula->rby[2], 1);
    negate(&formula->qbz[9], 1);
    negate(&formula->qez[3], 2);
    negate(formula->qhz, 4);
}

static void flip_camber(tsp_magic_formula *formula) {
    negate(&formula->phy[2], 1);
    negate(&formula->pvy[2], 2);
    negate(&formula->pey[3], 1);
    negate(&formula->rvy[2], 1);
    negate(&formula->pky6, 1);
    negate(&formula->pky7, 1);
    negate(&formula->qbz[3], 1);
    negate(&formula->qdz[2], 1);
    negate(&formula->qdz[7], 4);
    negate(&formula->qez[4], 1);
    negate(&formula->qhz[2], 2);
    negate(&formula->ssz[2], 2);
}

/* The change in Fy from a little camber, at the nominal load. */
static float camber_thrust(const tsp_magic_formula *formula) {
    tsp_tyre_slip slip = {.camber = 0.01F, .load = formula->fnomin * formula->lfzo, .grip = 1};
    float leaning = tsp_magic_formula_force(formula, slip).left;
    slip.camber = -slip.camber;
    return leaning - tsp_magic_formula_force(formula, slip).left;
}

/* In ISO axes, a positive slip angle and a positive camber each give a negative Fy. A file does not
 * name its axes, but a positive cornering stiffness shows that they are others, and the camber
 * thrust shows which. It is positive in the adapted SAE axes of Pacejka's Tyre and Vehicle Dynamics
 * (appendix 1), which differ from ISO in the sign of Fy. Otherwise only the slip angle differs. */
static void convert_to_iso(tsp_magic_formula *formula) {
    /* The stiffness is odd in both PKY1 and PKY2, so its sign is that of their product. */
    if (formula->pky[1] < 0) {
        negate(formula->pky, 2);
        negate(&formula->pky5, 1);
    }
    if (formula->pky[0] > 0) {
        (camber_thrust(formula) > 0 ? flip_lateral_force : flip_slip_angle)(formula);
    }
}

/* Turns a right tyre into a left one, or a left one into a right one. */
static void mirror(tsp_magic_formula *formula) {
    flip_lateral_force(formula);
    flip_slip_angle(formula);
    flip_camber(formula);
}

tsp_result tsp_tyre_file_load(const char *path, const tsp_host *host, tsp_tyre_file *tyre,
                              tsp_error *error) {
    static const settings_form form = {"a .tir tyre file", "$!#;", true, take_setting};
    static const char *const needed[] = {"FNOMIN", "PCX1", "PDX1", "PKX1",
                                         "PCY1",   "PDY1", "PKY1", "PKY2"};
    tsp_host chosen = host ? *host : tsp_default_host();
    tyre_reader file = {.tyre.formula = tsp_default_magic_formula(), .metres = 1, .newtons = 1};
    TRY(tspi_read_settings(path, &chosen, &form, &file, error));
    for (size_t i = 0; i < COUNT_OF(needed); i++) {
        tsp_field field;
        size_t line =
            find_coefficient(needed[i], &field) ? file.lines[field.offset / sizeof(float)] : 0;
        if (!line || *(const float *)((const char *)&file.tyre.formula + field.offset) == 0) {
            return FAIL_AT(error, path, line, TSP_BAD_FORMAT,
                           "%s is %s; the Magic Formula needs it", needed[i],
                           line ? "0" : "missing");
        }
    }
    file.tyre.formula.fnomin *= (float)file.newtons;
    file.tyre.formula.lateral_stiffness *= (float)(file.newtons / file.metres);
    file.tyre.formula.unloaded_radius *= (float)file.metres;
    file.tyre.radius = file.tyre.formula.unloaded_radius;
    file.tyre.width *= (float)file.metres;
    convert_to_iso(&file.tyre.formula);
    if (file.right_side != file.mirrored) {
        mirror(&file.tyre.formula);
    }
    *tyre = file.tyre;
    return TSP_OK;
}
