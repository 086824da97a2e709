/* Names the builds that the benchmark compares. */
#include "bench.h"

#include <truespin/host.h>

#include <cglm/version.h>
#include <stdio.h>

#ifdef __GLIBC__
#include <gnu/libc-version.h>
#endif
#ifdef WITH_ASSIMP
#include <assimp/version.h>
#endif
#if defined(WITH_BULLET) || defined(WITH_JOLT)
#include "peers/simulator.h"
#endif

#ifdef __clang__
#define COMPILER __VERSION__
#else
#define COMPILER "gcc " __VERSION__
#endif

void bench_print_builds(FILE *file) {
    fprintf(file, "truespin %s, %s, %s\n", tsp_version(),
            tsp_simd_name(tsp_simd_resolve(tsp_default_host().simd)), COMPILER);
    fprintf(file, "cglm %d.%d.%d, at -O2\n", CGLM_VERSION_MAJOR, CGLM_VERSION_MINOR,
            CGLM_VERSION_PATCH);
#ifdef __GLIBC__
    fprintf(file, "glibc %s\n", gnu_get_libc_version());
#endif
#ifdef WITH_ASSIMP
    fprintf(file, "Assimp %u.%u.%u, %s\n", aiGetVersionMajor(), aiGetVersionMinor(),
            aiGetVersionPatch(),
            aiGetCompileFlags() & ASSIMP_CFLAGS_DEBUG ? "with assertions" : "without assertions");
#endif
#ifdef WITH_BULLET
    fprintf(file, "%s\n", bullet_build());
#endif
#ifdef WITH_JOLT
    fprintf(file, "%s\n", jolt_build());
#endif
}
