#include "pool.h"

#include "bench.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

/* The helper stays up for about a step, then sleeps, so that it cannot slow the baseline. */
enum {
    POLLS_BEFORE_SLEEP = 2000
};

struct pool {
    pthread_t helper;
    sem_t posted;
    atomic_bool busy;
    tsp_job *job; /* NULL tells the helper to end */
    void *context;
    size_t first, end;
};

static void *help(void *argument) {
    pool *threads = argument;
    for (;;) {
        int polls = 0;
        while (polls < POLLS_BEFORE_SLEEP ? sem_trywait(&threads->posted)
                                          : sem_wait(&threads->posted)) {
            polls++;
            sched_yield();
        }
        if (!threads->job) {
            return NULL;
        }
        threads->job(threads->context, threads->first, threads->end);
        threads->busy = false;
    }
}

/* Each thread always takes the same half, which stays in its cache. */
static void split_in_two(void *user, size_t count, tsp_job *job, void *context) {
    pool *threads = user;
    threads->job = job;
    threads->context = context;
    threads->first = count / 2;
    threads->end = count;
    threads->busy = true;
    sem_post(&threads->posted);
    job(context, 0, count / 2);
    while (threads->busy) {
        sched_yield();
    }
}

pool *pool_create(tsp_host *host) {
    pool *threads = bench_allocate(1, sizeof *threads);
    bench_require(sem_init(&threads->posted, 0, 0) == 0 &&
                      pthread_create(&threads->helper, NULL, help, threads) == 0,
                  "a second thread starts");
    host->parallel_for = split_in_two;
    host->user = threads;
    return threads;
}

void pool_destroy(pool *threads) {
    threads->job = NULL;
    sem_post(&threads->posted);
    pthread_join(threads->helper, NULL);
    sem_destroy(&threads->posted);
    free(threads);
}
