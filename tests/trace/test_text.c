/* Numbers, words, markup and plots. */
#include "support/check.h"
#include "support/files.h"

#include "text/number.h"
#include "text/plot.h"
#include "text/words.h"

#include <stdlib.h>
#include <string.h>

TEST(every_float_reads_back_the_same_here_and_through_strtof) {
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        uint32_t bits = (uint32_t)random_bits(&seed);
        float value;
        memcpy(&value, &bits, sizeof value);
        value = i % 2 ? value : random_between(&seed, -1000, 1000);
        if (isfinite(value)) {
            tsp_number_text spelt = tsp_format_float(value);
            double back;

            assert_true(tsp_parse_number(spelt.text, &back, NULL));
            assert_true((float)back == value && strtof(spelt.text, NULL) == value);
        }
    }
}

TEST(numbers_are_spelt_as_people_write_them) {
    assert_string_equal(tsp_format_float(0.1F).text, "0.1");
    assert_string_equal(tsp_format_float(-35000).text, "-35000");
    assert_string_equal(tsp_format_float(-0.0F).text, "0");
    assert_string_equal(tsp_format_float(0.00025F).text, "0.00025");
    assert_string_equal(tsp_format_float(1.5e-12F).text, "1.5e-12");
    assert_string_equal(tsp_format_float(NAN).text, "");
    assert_string_equal(tsp_format_number(0.1 + 0.2, 15).text, "0.3");
    assert_string_equal(tsp_format_number(35012, 3).text, "35000");
    assert_string_equal(tsp_format_number(999.96, 4).text, "1000");
    assert_string_equal(tsp_format_number(1.25e105, 15).text, "1.25e+105");
    assert_string_equal(tsp_format_number(1700000000.125, 15).text, "1700000000.125");
}

TEST(doubles_are_read_as_strtod_reads_them) {
    uint64_t seed = 2;
    for (int i = 0; i < 20000; i++) {
        double value = ldexp((double)random_bits(&seed), (int)random_below(&seed, 200) - 164);
        char text[40];
        snprintf(text, sizeof text, "%.*g", 1 + i % 17, value);
        double read;
        assert_true(tsp_parse_number(text, &read, NULL));
        assert_true(read == strtod(text, NULL));
    }
}

TEST(what_is_not_a_finite_number_is_refused) {
    static const char *const texts[] = {
        "",    "-",  ".",    "1e",  "e5",    "1.2.3", "1,234.5", "nan",
        "inf", "5-", "0x10", "1 2", "1e999", "(5)",   "--1",     "1e99999999999999999999"};
    double number;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_false(tsp_parse_number(texts[i], &number, NULL));
    }
    char mark;
    assert_true(tsp_parse_number("−1,5E+2", &number, &mark));
    assert_true(number == -150 && mark == ',');
}

TEST(a_hint_names_the_nearest_word_and_only_a_near_one) {
    tsp_hint near = {.wrong = "suspension.stifness"};
    tsp_hint far = {.wrong = "colour"};
    static const char *const known[] = {"suspension.softness", "suspension.stiffness", "mass"};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        tsp_hint_offer(&near, known[i]);
        tsp_hint_offer(&far, known[i]);
    }
    assert_string_equal(near.text, "; did you mean suspension.stiffness?");
    assert_string_equal(far.text, "");
}

TEST(only_well_formed_utf8_passes) {
    assert_true(tsp_is_utf8("roue é 車 👨"));
    static const char *const bad[] = {"\xe9",  "\xc0\x80", "\xed\xa0\x80", "\xf5\x80\x80\x80",
                                      "a\x80", "\xff"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(tsp_is_utf8(bad[i]));
    }
}

static const char *svg_of(const tsp_plot *plot) {
    FILE *file = fopen(scratch_path("plot.svg"), "w");
    tsp_write_plots(file, plot, 1);
    assert_int_equal(fclose(file), 0);
    return read_file(scratch_path("plot.svg"));
}

TEST(no_control_code_reaches_a_terminal) {
    FILE *file = fopen(scratch_path("plain.txt"), "wb");
    tsp_write_plain_text(file, "é\x1b[2J\xc2\x9b"
                               "2J\xff");
    fclose(file);
    assert_string_equal(read_file(scratch_path("plain.txt")), "é?[2J?2J?");
}

TEST(names_stay_text_in_a_plot) {
    const double values[] = {0, 1};
    tsp_series series = {.name = "<script>&\"\x01\xff", .x = values, .y = values, .count = 2};
    const char *svg = svg_of(&(tsp_plot){.title = "</svg>", .series = &series, .series_count = 1});
    assert_contains(svg, ">&#60;script&#62;&#38;&#34;\xef\xbf\xbd\xef\xbf\xbd</text>");
    assert_contains(svg, ">&#60;/svg&#62;</text>");
}

TEST(a_long_line_is_thinned_and_keeps_its_peak_and_its_gap) {
    enum {
        COUNT = 100001
    };
    static double points[COUNT][2];
    for (size_t i = 0; i < COUNT; i++) {
        points[i][0] = (double)i;
        points[i][1] = i == 50000 ? 1 : i == 75000 ? NAN : 0;
    }
    tsp_series series = {.x = &points[0][0], .y = &points[0][1], .count = COUNT, .stride = 2};
    const char *svg = svg_of(&(tsp_plot){.series = &series, .series_count = 1});
    assert_below(strlen(svg), 40000);
    /* The frame runs from 70 to 740 and from 216 up to 32, with a margin of 5% in height. */
    assert_contains(svg, "L405 40.36");
    assert_contains(svg, "M572.5 207.6");
    assert_null(strstr(svg, "nan"));
}

RUN_TESTS(cmocka_unit_test(every_float_reads_back_the_same_here_and_through_strtof),
          cmocka_unit_test(numbers_are_spelt_as_people_write_them),
          cmocka_unit_test(doubles_are_read_as_strtod_reads_them),
          cmocka_unit_test(what_is_not_a_finite_number_is_refused),
          cmocka_unit_test(a_hint_names_the_nearest_word_and_only_a_near_one),
          cmocka_unit_test(only_well_formed_utf8_passes),
          cmocka_unit_test(no_control_code_reaches_a_terminal),
          cmocka_unit_test(names_stay_text_in_a_plot),
          cmocka_unit_test(a_long_line_is_thinned_and_keeps_its_peak_and_its_gap))
