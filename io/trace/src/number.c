#include "trace/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The powers of ten that a double holds exactly. */
enum {
    MOST_EXACT_POWER = 22
};
static const double POWERS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* digits · 10^exponent */
typedef struct decimal {
    uint64_t digits;
    int exponent;
} decimal;

static double times_power_of_ten(double number, int exponent) {
    for (; exponent > MOST_EXACT_POWER; exponent -= MOST_EXACT_POWER) {
        number *= POWERS[MOST_EXACT_POWER];
    }
    for (; exponent < -MOST_EXACT_POWER; exponent += MOST_EXACT_POWER) {
        number /= POWERS[MOST_EXACT_POWER];
    }
    return exponent < 0 ? number / POWERS[-exponent] : number * POWERS[exponent];
}

static double decimal_value(decimal number) {
    /* With both operands exact, the one operation rounds correctly. */
    if (number.digits < (1ULL << 53) && abs(number.exponent) <= MOST_EXACT_POWER) {
        return times_power_of_ten((double)number.digits, number.exponent);
    }
    char text[48]; /* It has no decimal mark, so every locale reads it alike. */
    snprintf(text, sizeof text, "%" PRIu64 "e%d", number.digits, number.exponent);
    return strtod(text, NULL);
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Steps over a sign, and says whether it was a minus, typed or typeset. */
static bool read_minus(const char **text) {
    size_t length = **text == '-' ? 1 : strncmp(*text, "−", 3) == 0 ? 3 : 0;
    *text += length ? length : **text == '+';
    return length > 0;
}

/* Digits past the 18th are beyond a double's precision, and are dropped. */
static bool read_digits(const char **text, decimal *number, bool fraction) {
    const char *start = *text;
    const char *at = start;
    for (; is_digit(*at); at++) {
        if (number->digits < 1000000000000000000U) {
            number->digits = 10 * number->digits + (uint64_t)(*at - '0');
            number->exponent -= fraction;
        } else {
            number->exponent += !fraction;
        }
    }
    *text = at;
    return at != start;
}

bool tsp_parse_number(const char *text, double *number, char *mark) {
    bool negative = read_minus(&text);
    decimal read = {0, 0};
    bool any = read_digits(&text, &read, false);
    char found = 0;
    if (*text == '.' || *text == ',') {
        found = *text++;
        any |= read_digits(&text, &read, true);
    }
    if (any && (*text == 'e' || *text == 'E')) {
        text++;
        int sign = read_minus(&text) ? -1 : 1;
        decimal power = {0, 0};
        any = read_digits(&text, &power, false);
        read.exponent += sign * (int)(power.digits < 1000000 ? power.digits : 1000000);
    }
    double size = any && !*text ? decimal_value(read) : NAN;
    if (!isfinite(size)) {
        return false;
    }
    *number = negative ? -size : size;
    if (mark) {
        *mark = found;
    }
    return true;
}

/* The power of ten of the first digit, or one less. */
static int magnitude(double size) {
    return (int)floor(ilogb(size) * 0.30102999566398120);
}

static decimal rounded(double size, int exponent) {
    return (decimal){(uint64_t)(int64_t)(times_power_of_ten(size, -exponent) + 0.5), exponent};
}

static tsp_number_text spell(bool negative, decimal number) {
    for (; number.digits % 10 == 0; number.digits /= 10) {
        number.exponent++;
    }
    char digits[20];
    int count = 0;
    for (; number.digits; number.digits /= 10) {
        digits[count++] = (char)('0' + number.digits % 10);
    }
    int whole = count + number.exponent; /* digits before the point */
    int power = whole < -4 || whole > 15 ? whole - 1 : 0;
    whole -= power;

    tsp_number_text out = {"-", 0};
    char *at = out.text + negative;
    for (int place = whole > 0 ? 0 : whole - 1; place < count || place < whole; place++) {
        if (place == whole) {
            *at++ = '.';
        }
        *at++ = place >= 0 && place < count ? digits[count - 1 - place] : '0';
    }
    if (power) {
        *at++ = 'e';
        if (power < 0) {
            *at++ = '-';
        }
        for (int unit = 100; unit > 0; unit /= 10) {
            if (abs(power) >= unit) {
                *at++ = (char)('0' + abs(power) / unit % 10);
            }
        }
    }
    out.length = (size_t)(at - out.text);
    return out;
}

static tsp_number_text spell_special(double number) {
    return number == 0 ? (tsp_number_text){"0", 1} : (tsp_number_text){"", 0};
}

tsp_number_text tsp_format_number(double number, int digits) {
    if (number == 0 || !isfinite(number)) {
        return spell_special(number);
    }
    int exponent = magnitude(fabs(number)) + 1 - digits;
    decimal near = rounded(fabs(number), exponent);
    if ((double)near.digits > POWERS[digits]) {
        near = rounded(fabs(number), exponent + 1);
    }
    return spell(number < 0, near);
}

tsp_number_text tsp_format_float(float number) {
    if (number == 0 || !isfinite(number)) {
        return spell_special(number);
    }
    float size = fabsf(number);
    int first = magnitude(size);
    /* Whatever has 6 digits or fewer shows in the first try; 9 are always enough. */
    decimal near = rounded(size, first - 5);
    while (near.exponent > first - 8 &&
           (float)times_power_of_ten((double)near.digits, near.exponent) != size) {
        near = rounded(size, near.exponent - 1);
    }
    return spell(number < 0, near);
}
