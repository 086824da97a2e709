#define _DEFAULT_SOURCE /* madvise */

#include <truespin/host.h>

#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <malloc.h>
#define aligned_alloc(alignment, size) _aligned_malloc(size, alignment)
#define aligned_free _aligned_free
#else
#define aligned_free free
#endif

#ifdef __linux__
#include <sys/mman.h>
#endif

static void *allocate(void *user, size_t size) {
    (void)user;

#ifdef __linux__
    /* On huge pages a large array takes far fewer page faults, and misses the TLB less. */
    const size_t huge = (size_t)2 << 20;
    if (size >= huge) {
        size_t whole = (size + huge - 1) / huge * huge;
        void *memory = aligned_alloc(huge, whole);
        if (memory) {
            madvise(memory, whole, MADV_HUGEPAGE);
        }
        return memory;
    }
#endif
    return aligned_alloc(TSP_ALIGNMENT, size);
}

static void release(void *user, void *memory) {
    (void)user;
    aligned_free(memory);
}

tsp_host tsp_default_host(void) {
    tsp_host host = {.allocate = allocate, .release = release, .simd = TSP_SIMD_BEST};
    const char *forced = getenv("TRUESPIN_SIMD");
    for (tsp_simd simd = TSP_SIMD_BASELINE; forced && simd <= TSP_SIMD_AVX512; simd++) {
        if (strcmp(forced, tsp_simd_name(simd)) == 0) {
            host.simd = simd;
        }
    }
    return host;
}

tsp_simd tsp_simd_resolve(tsp_simd wanted) {
#if defined(__x86_64__)
    bool widest = wanted == TSP_SIMD_BEST || wanted == TSP_SIMD_AVX512;
    if (widest && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw")) {
        return TSP_SIMD_AVX512;
    }
    if (wanted != TSP_SIMD_BASELINE && __builtin_cpu_supports("avx2")) {
        return TSP_SIMD_AVX2;
    }
#else
    (void)wanted;
#endif
    return TSP_SIMD_BASELINE;
}

const char *tsp_simd_name(tsp_simd simd) {
    static const char *const names[] = {"best", "baseline", "avx2", "avx512"};
    return (unsigned)simd <= TSP_SIMD_AVX512 ? names[simd] : "unknown";
}
