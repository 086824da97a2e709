#include "support/check.h"
#include "support/files.h"

#include <truespin/tyre_file.h>

static tsp_tyre_file tyre;
static tsp_error error;

static const char COEFFICIENTS[] = "[COEFFICIENTS]\nPCX1 = 1.6\nPDX1 = 1.1\nPKX1 = 20\nPCY1 = 1.3\n"
                                   "PDY1 = 1\nPKY1 = -20\nPKY2 = 2\n";

static tsp_result load_text(const char *text) {
    return tsp_tyre_file_load(scratch_file("a.tir", text_of("%s%s", text, COEFFICIENTS)), NULL,
                              &tyre, &error);
}

static tsp_tyre_force force_of(float ratio, float angle, float camber, float load) {
    tsp_tyre_def simulated = {.model = TSP_TYRE_MAGIC_FORMULA, .magic_formula = tyre.formula};
    return tsp_tyre_steady_force(&simulated, load, (tsp_tyre_slip){ratio, angle, camber, load, 1});
}

TEST(real_tyres_give_their_published_forces) {
    static const struct {
        const char *file;
        float radius, load, fx, fy;
    } tyres[] = {{"Sedan_Pac02Tire", 0.344F, 3928.5F, 3451.2F, -2768.7F},
                 {"mf_185_80R14", 0.376F, 3800, 2911.7F, -1983.2F},
                 {"335_65R22_5_G275MSA_60psi", 0.4987F, 21674, 8886.0F, -8856.6F}};
    for (size_t i = 0; i < COUNT_OF(tyres); i++) {
        const char *path = data_file(text_of("%s/tyres/%s.tir", TEST_DATA, tyres[i].file));
        assert_ok(tsp_tyre_file_load(path, NULL, &tyre, &error));
        assert_near(tyre.radius, tyres[i].radius, 1e-6);
        assert_near(force_of(0.05F, 0, 0, tyres[i].load).forward / tyres[i].fx, 1, 0.005);
        assert_near(force_of(0, 0.05F, 0, tyres[i].load).left / tyres[i].fy, 1, 0.005);
    }
}

TEST(comments_tables_long_lines_and_other_units_are_taken) {
    assert_ok(load_text(text_of("$%0400d\r\n! : COMMENT = x\r\n[units]\r\nLENGTH='mm'\r\n"
                                "Force = 'kN'\r\nANGLE = 'radians'\r\n[SHAPE]\r\n{radial width}\r\n"
                                " 1.0 0.0\r\n[DIMENSION]\r\n  unloaded_radius = 300$%0400d\r\n"
                                "WIDTH =\r\nFITTYP =\r\nFNOMIN = 4,5e+000 ! nominal\r\n",
                                0, 0)));
    assert_near(tyre.radius, 0.3, 1e-6);
    assert_near(tyre.formula.fnomin, 4500, 0);
    assert_near(tyre.formula.lmux, 1, 0);
}

TEST(a_right_tyre_is_read_as_its_mirror_image) {
    static const char lopsided[] =
        "FNOMIN=4000\nPHY1=0.01\nPHY2=0.02\nPHY3=0.03\nPVY1=0.04\nPVY2=0.05\nPVY3=-0.3\nPEY1=-1\n"
        "PEY3=0.2\nPEY4=-3\nRBX1=12\nRBX2=-10\nRCX1=1\nRHX1=0.02\nRBY1=7\nRBY2=9\nRBY3=0.03\n"
        "RCY1=1\nRHY1=0.01\nRVY1=0.03\nRVY2=0.05\nRVY3=-0.3\nRVY4=12\nRVY5=1.9\nRVY6=-10\n";
    assert_ok(load_text(lopsided));
    tsp_tyre_force measured = force_of(0.04F, 0.06F, 0.05F, 5000);
    assert_ok(load_text(text_of("TYRESIDE = 'RIGHT'\n%s", lopsided)));
    tsp_tyre_force mirrored = force_of(0.04F, -0.06F, -0.05F, 5000);
    assert_near(mirrored.forward, measured.forward, 0.01);
    assert_near(mirrored.left, -measured.left, 0.01);
}

/* One tyre in several conventions. Each number is the sign of the terms that follow it. */
static tsp_tyre_force force_with_signs(const char *header, int pky1, int pky2, int shifts,
                                       int lifts) {
    const char *text = text_of(
        "%s\nFNOMIN=4000\nPCX1=1.6\nPDX1=1.1\nPKX1=20\nPCY1=1.3\nPDY1=1\nPEY1=-1\n"
        "PKY1=%d\nPKY2=%d\nPHY1=%de-3\nPHY3=%de-2\nPEY3=%de-1\nPEY4=%d\nPVY1=%de-2\nPVY3=%de-1\n",
        header, 20 * pky1, 2 * pky2, 4 * shifts, 3 * shifts, 2 * shifts, -3 * shifts, 4 * lifts,
        -3 * lifts);
    assert_ok(tsp_tyre_file_load(scratch_file("signs.tir", text), NULL, &tyre, &error));
    /* A wheel that leans to the right is pushed to the right. */
    assert_below(force_of(0, 0, 0.05F, 4000).left - force_of(0, 0, 0, 4000).left, -100);
    return force_of(0, 0.06F, 0.05F, 5000);
}

TEST(other_sign_conventions_give_the_same_tyre) {
    float iso = force_with_signs("", -1, 1, 1, 1).left;
    assert_near(force_with_signs("", 1, 1, 1, -1).left, iso, 0.01); /* Fy is to the right */
    assert_near(force_with_signs("", 1, 1, -1, 1).left, iso, 0.01); /* the slip angle is */
    assert_near(force_with_signs("", 1, -1, 1, 1).left, iso, 0.01); /* a fit with PKY2 < 0 */
}

TEST(a_negative_use_mode_mirrors_the_tyre) {
    float left = force_with_signs("USE_MODE = 14", -1, 1, 1, 1).left;
    float right = force_with_signs("TYRESIDE = 'RIGHT'", -1, 1, 1, 1).left;
    assert_above(fabsf(left - right), 100);
    assert_near(force_with_signs("USE_MODE = -14", -1, 1, 1, 1).left, right, 0.01);
    assert_near(force_with_signs("USE_MODE = -4\nTYRESIDE = 'RIGHT'", -1, 1, 1, 1).left, left,
                0.01);
}

TEST(versions_6_1_and_6_2_are_read_with_their_pressure_and_camber_terms) {
    for (int version = 61; version <= 62; version++) {
        assert_ok(load_text(text_of("FITTYP = %d\nFNOMIN = 4000\nINFLPRES = 250000\n"
                                    "NOMPRES = 200000\nPPY1 = -0.4\nPKY4 = 1.5\nPKY6 = -0.9\n",
                                    version)));
        double stiffness = -20 * 4000 * (1 - 0.4 * 0.25) * sin(1.5 * atan(1 / 2.0));
        assert_near(force_of(0, 1e-3F, 0, 4000).left / 1e-3 / stiffness, 1, 1e-3);
        assert_near(force_of(0, 0, 0.01F, 4000).left, -0.9 * 4000 * 0.01, 0.05);
    }
}

TEST(a_right_tyre_mirrors_the_aligning_moment_too) {
    static const char lopsided[] =
        "FNOMIN=4000\nUNLOADED_RADIUS=0.3\nQBZ1=10\nQBZ4=0.5\nQBZ9=12\nQCZ1=1.2\nQDZ1=0.1\n"
        "QDZ3=0.4\nQDZ6=0.002\nQDZ7=0.003\nQDZ8=-0.2\nQEZ1=-2\nQEZ4=0.3\nQEZ5=-2\nQHZ1=0.004\n"
        "QHZ2=0.003\nQHZ3=0.1\nSSZ1=0.03\nSSZ2=0.04\nSSZ3=0.6\n";
    float moments[2];
    for (int right = 0; right < 2; right++) {
        assert_ok(load_text(text_of("%s%s", right ? "TYRESIDE = 'RIGHT'\n" : "", lopsided)));
        tsp_tyre_def read = {.model = TSP_TYRE_MAGIC_FORMULA, .magic_formula = tyre.formula};
        float side = right ? -1 : 1;
        tsp_tyre_slip slip = {0.02F, side * 0.03F, side * 0.05F, 5000, 1};
        moments[right] = side * tsp_tyre_steady_moment(&read, 0, slip);
    }
    assert_above(moments[0], 20); /* it turns the wheel towards its path */
    assert_near(moments[1], moments[0], 0.01);
}

TEST(a_file_whose_forces_would_be_wrong_is_refused) {
    static const char *const cases[][2] = {
        {"", "a.tir: FNOMIN is missing"},
        {"FNOMIN = -1\n", "a.tir:1: FNOMIN is -1"},
        {"FNOMIN = heavy\n", "a.tir:1: FNOMIN is \"heavy\""},
        {"FNOMIN = 1\nFNOMIN = 2\n", "a.tir:2: FNOMIN has another value on line 1"},
        {"FITTYP = 70\n", "a.tir:1: FITTYP is 70; only PAC2002"},
        {"FITTYP = 51\n", "a.tir:1: FITTYP is 51, a motorcycle tyre"},
        {"FITTYP = 52\n", "a.tir:1: FITTYP is 52, a motorcycle tyre"},
        {"PROPERTY_FILE_FORMAT = 'FIALA'\n", "is FIALA; only PAC2002"},
        {"[UNITS]\nANGLE = 'degrees'\n", "a.tir:2: ANGLE is in \"degrees\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_not_equal(load_text(cases[i][0]), TSP_OK);
        assert_contains(error.message, cases[i][1]);
    }
}

RUN_TESTS(cmocka_unit_test(real_tyres_give_their_published_forces),
          cmocka_unit_test(comments_tables_long_lines_and_other_units_are_taken),
          cmocka_unit_test(a_right_tyre_is_read_as_its_mirror_image),
          cmocka_unit_test(other_sign_conventions_give_the_same_tyre),
          cmocka_unit_test(a_negative_use_mode_mirrors_the_tyre),
          cmocka_unit_test(versions_6_1_and_6_2_are_read_with_their_pressure_and_camber_terms),
          cmocka_unit_test(a_right_tyre_mirrors_the_aligning_moment_too),
          cmocka_unit_test(a_file_whose_forces_would_be_wrong_is_refused))
