#include "text/number.h"

#include "base/scalar.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOG10_OF_2 0.30103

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

/* The nearest double. */
static double decimal_value(decimal number) {
    /* With both operands exact, the one operation rounds correctly. */
    if (number.digits < (1ULL << 53) && number.exponent >= -MOST_EXACT_POWER &&
        number.exponent <= MOST_EXACT_POWER) {
        double digits = (double)number.digits;
        return number.exponent < 0 ? digits / POWERS[-number.exponent]
                                   : digits * POWERS[number.exponent];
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

/* Appends a run of digits to `number`, and returns whether there were any. Digits past the 18th are
 * beyond a double's precision, and are dropped. */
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

bool tsp_may_be_thousands(const char *text) {
    read_minus(&text);
    size_t whole = 0;
    while (is_digit(text[whole])) {
        whole++;
    }
    const char *mark = text + whole;
    return whole >= 1 && whole <= 3 && *text != '0' && (*mark == ',' || *mark == '.') &&
           is_digit(mark[1]) && is_digit(mark[2]) && is_digit(mark[3]) && !mark[4];
}

/* printf's %g, with a point whatever the locale's decimal mark is. */
static tsp_number_text print_number(double number, int digits) {
    tsp_number_text out = {""};
    if (isfinite(number)) {
        snprintf(out.text, sizeof out.text, "%.*g", digits, number + 0.0); /* never "-0" */
        char *mark = out.text + strspn(out.text, "-0123456789");
        if (*mark && *mark != 'e') {
            const char *fraction = mark + strcspn(mark, "0123456789");
            *mark = '.';
            memmove(mark + 1, fraction, strlen(fraction) + 1);
        }
    }
    return out;
}

tsp_number_text tsp_format_number(double number, int digits) {
    tsp_number_text out = print_number(number, digits);
    /* %g writes 35000 to three digits as 3.5e+04, so write the rounded number again. */
    bool shortened = strstr(out.text, "e+") && tsp_parse_number(out.text, &number, NULL);
    return shortened ? print_number(number, DBL_DIG) : out;
}

/* Writes digits ÷ 10^decimals, with no zeros at the end of the fraction. A trace has millions of
 * numbers, and printf would take most of the time of writing it. */
static tsp_number_text print_fixed(bool negative, uint64_t digits, int decimals) {
    for (; decimals > 0 && digits % 10 == 0; decimals--) {
        digits /= 10;
    }
    char text[2 * sizeof(tsp_number_text)] = "";
    char *start = text + sizeof(tsp_number_text);
    for (int place = 0; digits > 0 || place <= decimals; place++, digits /= 10) {
        if (place == decimals && place > 0) {
            *--start = '.';
        }
        *--start = (char)('0' + digits % 10);
    }
    start[-1] = '-';
    tsp_number_text out;
    memcpy(out.text, start - negative, sizeof out.text);
    return out;
}

tsp_number_text tsp_format_float(float number) {
    if (number == 0 || number == 1) {
        return (tsp_number_text){{number == 0 ? '0' : '1'}}; /* half the cells of a trace */
    }
    /* Nine digits always read back, but would write 0.1 as 0.100000001. So use the fewest decimals
     * that do. The search starts at five or six digits, which keep any shorter number as it is. */
    float size = fabsf(number);
    int first = (int)dclamp(FLT_DIG - (ilogbf(size) + 1.0) * LOG10_OF_2, 0, MOST_EXACT_POWER);
    for (int decimals = first; decimals <= MOST_EXACT_POWER && size < 1e15F; decimals++) {
        long long digits = llrint(size * POWERS[decimals]);
        double rounded = (double)digits / POWERS[decimals];
        if ((float)rounded == size) {
            return size < 1e-5F ? print_number(copysign(rounded, number), FLT_DECIMAL_DIG)
                                : print_fixed(number < 0, (uint64_t)digits, decimals);
        }
    }
    return print_number(number, FLT_DECIMAL_DIG);
}
