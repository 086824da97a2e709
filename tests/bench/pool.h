/* A second thread, lent through a host's hook as a game's job system would lend it. */
#ifndef BENCH_POOL_H
#define BENCH_POOL_H

#include <truespin/host.h>

typedef struct pool pool;

/* Sets the host's `parallel_for` and `user`. */
pool *pool_create(tsp_host *host);
void pool_destroy(pool *threads);

#endif
