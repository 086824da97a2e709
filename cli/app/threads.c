/* A thread pool for the libraries' parallel_for hook. The threads last until the program ends. */
#include <truespin/app/app.h>

#include <pthread.h>
#include <stdatomic.h>

static struct {
    pthread_mutex_t mutex;
    pthread_cond_t all_arrived;
    size_t arrived;
    size_t round; /* how often all have arrived */
    size_t count;
    tsp_job *job;
    void *context;
    size_t items;
    atomic_size_t next;
} pool = {.mutex = PTHREAD_MUTEX_INITIALIZER, .all_arrived = PTHREAD_COND_INITIALIZER};

/* Waits until every thread has called this. macOS has no pthread_barrier. */
static void wait_for_all(void) {
    pthread_mutex_lock(&pool.mutex);
    size_t round = pool.round;
    if (++pool.arrived == pool.count) {
        pool.arrived = 0;
        pool.round++;
        pthread_cond_broadcast(&pool.all_arrived);
    }
    while (round == pool.round) {
        pthread_cond_wait(&pool.all_arrived, &pool.mutex);
    }
    pthread_mutex_unlock(&pool.mutex);
}

/* Runs this thread's slice of the job, and waits for the other threads to finish theirs. */
static void run_next_slice(void) {
    size_t share = atomic_fetch_add(&pool.next, 1);
    size_t first = pool.items * share / pool.count;
    size_t end = pool.items * (share + 1) / pool.count;
    if (first < end) {
        pool.job(pool.context, first, end);
    }
    wait_for_all();
}

static void *worker_main(void *unused) {
    for (;;) {
        wait_for_all();
        run_next_slice();
    }
    return unused;
}

static void parallel_for(void *user, size_t count, tsp_job *job, void *context) {
    (void)user;
    if (count < 2) {
        job(context, 0, count);
        return;
    }
    pool.job = job;
    pool.context = context;
    pool.items = count;
    pool.next = 0;
    wait_for_all();
    run_next_slice();
}

tsp_host app_threaded_host(int threads) {
    tsp_host host = app_host();
    if (threads < 2) {
        return host;
    }
    pool.count = (size_t)threads;
    bool started = true;
    for (int i = 1; i < threads && started; i++) {
        pthread_t thread;
        started =
            pthread_create(&thread, NULL, worker_main, NULL) == 0 && pthread_detach(thread) == 0;
    }
    if (!started) {
        app_fail("--threads: cannot start %d threads", threads);
    }
    host.parallel_for = parallel_for;
    return host;
}
