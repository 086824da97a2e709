/* Threads to lend the libraries. They last until the program ends. */
#include "app.h"

#include <pthread.h>
#include <stdatomic.h>

static struct {
    pthread_barrier_t start, done;
    size_t count;
    tsp_job *job;
    void *context;
    size_t items;
    atomic_size_t next;
} crew;

static void take_a_share(void) {
    size_t share = atomic_fetch_add(&crew.next, 1);
    size_t first = crew.items * share / crew.count;
    size_t end = crew.items * (share + 1) / crew.count;
    if (first < end) {
        crew.job(crew.context, first, end);
    }
    pthread_barrier_wait(&crew.done);
}

static void *work(void *unused) {
    for (;;) {
        pthread_barrier_wait(&crew.start);
        take_a_share();
    }
    return unused;
}

static void share_out(void *user, size_t count, tsp_job *job, void *context) {
    (void)user;
    if (count < 2) {
        job(context, 0, count);
        return;
    }
    crew.job = job;
    crew.context = context;
    crew.items = count;
    crew.next = 0;
    pthread_barrier_wait(&crew.start);
    take_a_share();
}

tsp_host app_threaded_host(int threads) {
    tsp_host host = app_host();
    if (threads < 2) {
        return host;
    }
    crew.count = (size_t)threads;
    bool started = pthread_barrier_init(&crew.start, NULL, (unsigned)threads) == 0 &&
                   pthread_barrier_init(&crew.done, NULL, (unsigned)threads) == 0;
    for (int i = 1; i < threads && started; i++) {
        pthread_t thread;
        started = pthread_create(&thread, NULL, work, NULL) == 0 && pthread_detach(thread) == 0;
    }
    if (!started) {
        app_fail("--threads: cannot start %d threads", threads);
    }
    host.parallel_for = share_out;
    return host;
}
