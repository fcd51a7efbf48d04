/* The client's thread and its queue. A request is either queued, under the mutex, or active, and
 * then touched by that thread alone. */
#include <stdlib.h>

#include "base/hash_table.h"
#include "os/clock.h"
#include "os/thread.h"
#include "store/net/transfer.h"
#include "store/net/url.h"

enum {
    MILLISECOND = 1000000,
    CANCEL_CHECK_MILLISECONDS = 10, /* a signal handler cannot wake a waiting thread */
    STALL_CHECK_MILLISECONDS = 50,
    IDLE_MILLISECONDS = 3600 * 1000,
    LONGEST_PAUSE_MILLISECONDS = 15000,
    KEPT_CONNECTIONS = 256
};

struct ls_http {
    ls_mutex mutex;         /* guards the members down to `stopping`, and requests' states */
    ls_condition finished;  /* broadcast when an urgent or abandoned request is done */
    ls_http_request *queue; /* the urgent first, then the oldest */
    CURLM *multi;           /* NULL until the thread has started */
    ls_thread thread;
    bool stopping;
    ls_transfer *active; /* these are the thread's own */
    ls_transfer *spare;
    size_t active_count;
    uint64_t random;
    ls_hash_table answered; /* the hashes of the hosts that have; a collision costs only retries */
};

/* The functions down to `run` are called, and return, with the mutex held. */

static void enqueue(ls_http *http, ls_http_request *request) {
    ls_http_request **link = &http->queue;
    while (*link && (!request->urgent || (*link)->urgent)) {
        link = &(*link)->next;
    }
    request->state = LS_HTTP_QUEUED;
    request->next = *link;
    *link = request;
}

static void dequeue(ls_http *http, ls_http_request *request) {
    ls_http_request **link = &http->queue;
    while (*link != request) {
        link = &(*link)->next;
    }
    *link = request->next;
    request->state = LS_HTTP_IDLE;
}

static void hurry(ls_http *http, ls_http_request *request) {
    request->urgent = true;
    if (request->state == LS_HTTP_QUEUED) {
        dequeue(http, request);
        enqueue(http, request);
    }
}

/* Doubles with each failure. Half of it is random, so that clients do not come back together. */
static int64_t pause_after(ls_http *http, const ls_transfer *transfer) {
    const ls_http_request *request = transfer->request;
    const int64_t full =
        LS_MIN(request->policy->retry_milliseconds << LS_MIN(request->failures, 20),
               LONGEST_PAUSE_MILLISECONDS) *
        MILLISECOND;
    const int64_t asked = LS_MIN(transfer->head.retry_after, LONGEST_PAUSE_MILLISECONDS / 1000);
    http->random = http->random * 6364136223846793005U + 1442695040888963407U;
    return LS_MAX(full / 2, asked * 1000 * MILLISECOND) +
           (int64_t)(http->random >> 16) % (full / 2 + 1);
}

static bool may_retry(ls_http_request *request) {
    const int64_t now = ls_clock_nanoseconds();
    const int64_t limit = request->policy->retry_limit_milliseconds * MILLISECOND;
    if (request->failures == 0) {
        request->first_failure = now;
    }
    return !request->abandoned && request->failures < request->policy->retries &&
           (limit == 0 || now - request->first_failure < limit);
}

static void retire(ls_http *http, ls_transfer *transfer, bool retry) {
    ls_http_request *request = transfer->request;
    ls_transfer **link = &http->active;
    while (*link != transfer) {
        link = &(*link)->next;
    }
    *link = transfer->next;
    http->active_count--;
    transfer->next = http->spare;
    http->spare = transfer;
    request->state = LS_HTTP_IDLE;
    if (retry && may_retry(request)) {
        request->not_before = ls_clock_nanoseconds() + pause_after(http, transfer);
        request->failures++;
        enqueue(http, request);
    } else if (request->urgent || request->abandoned) {
        ls_condition_wake_all(&http->finished);
    }
    ls_transfer_clear(transfer);
}

/* Whether the transfer's host has ever answered, which it notes. */
static bool has_answered(ls_http *http, const ls_transfer *transfer) {
    ls_url url;
    size_t item = 0;
    ls_url_parse(transfer->request->message.url.data, &url);
    const uint64_t hash = ls_hash(url.root);
    ls_probe probe = ls_hash_table_probe(&http->answered, hash);
    return ls_probe_next(&probe, &item) ||
           (transfer->head.code > 0 && ls_hash_table_add(&http->answered, hash, 0));
}

static void end(ls_http *http, ls_transfer *transfer, CURLcode result) {
    transfer->host_answered = has_answered(http, transfer);
    ls_curl.curl_multi_remove_handle_(http->multi, transfer->easy);
    retire(http, transfer, ls_transfer_end(transfer, result));
}

static void begin(ls_http *http, ls_http_request *request) {
    ls_transfer *transfer = http->spare ? http->spare : calloc(1, sizeof *transfer);
    dequeue(http, request);
    if (!transfer) {
        request->status = LAKESCAN_OUT_OF_MEMORY;
        strcpy(request->failure, "out of memory");
        ls_condition_wake_all(&http->finished);
        return;
    }
    http->spare = transfer->next;
    transfer->next = http->active;
    http->active = transfer;
    http->active_count++;
    request->state = LS_HTTP_ACTIVE;
    ls_mutex_unlock(&http->mutex);
    transfer->easy = transfer->easy ? transfer->easy : ls_curl.curl_easy_init_();
    const bool begun = ls_transfer_begin(transfer, request);
    const bool added =
        begun && ls_curl.curl_multi_add_handle_(http->multi, transfer->easy) == CURLM_OK;
    ls_mutex_lock(&http->mutex);
    if (!added) {
        retire(http, transfer, begun && ls_transfer_end(transfer, CURLE_OUT_OF_MEMORY));
    }
}

static bool is_held_up(const ls_http_request *request) {
    return request->prerequisite && request->prerequisite->state != LS_HTTP_IDLE;
}

/* Begins what may begin. Returns the milliseconds until there is need to look again. */
static int64_t begin_due(ls_http *http) {
    const int64_t now = ls_clock_nanoseconds();
    int64_t patience = IDLE_MILLISECONDS;
    for (ls_http_request *request = http->queue; request;) {
        if (request->not_before > now) {
            patience = LS_MIN(patience, (request->not_before - now) / MILLISECOND + 1);
        } else if (http->active_count < request->policy->most_active && !is_held_up(request)) {
            begin(http, request);
            request = http->queue; /* it may have changed meanwhile */
            continue;
        }
        request = request->next;
    }
    return http->active ? LS_MIN(patience, STALL_CHECK_MILLISECONDS) : patience;
}

static void end_due(ls_http *http) {
    int left = 0;
    for (CURLMsg *news; (news = ls_curl.curl_multi_info_read_(http->multi, &left));) {
        ls_transfer *transfer = NULL;
        ls_curl.curl_easy_getinfo_(news->easy_handle, CURLINFO_PRIVATE, &transfer);
        end(http, transfer, news->data.result);
    }
    const int64_t now = ls_clock_nanoseconds();
    for (ls_transfer *transfer = http->active, *next; transfer; transfer = next) {
        const ls_http_request *request = transfer->request;
        next = transfer->next;
        if (request->abandoned ||
            now - transfer->last_progress > request->policy->stall_milliseconds * MILLISECOND) {
            end(http, transfer, CURLE_ABORTED_BY_CALLBACK);
        }
    }
}

static void *run(void *state) {
    ls_http *http = state;
    ls_mutex_lock(&http->mutex);
    while (!http->stopping) {
        int running = 0;
        const int64_t patience = begin_due(http);
        ls_mutex_unlock(&http->mutex);
        /* A handle that was just added ends the wait at once. */
        ls_curl.curl_multi_poll_(http->multi, NULL, 0, (int)patience, NULL);
        ls_curl.curl_multi_perform_(http->multi, &running);
        ls_mutex_lock(&http->mutex);
        end_due(http);
    }
    ls_mutex_unlock(&http->mutex);
    while (http->spare) {
        ls_transfer *transfer = http->spare;
        http->spare = transfer->next;
        ls_curl.curl_easy_cleanup_(transfer->easy);
        free(transfer);
    }
    /* Closing a TLS connection writes to it, and this thread has SIGPIPE blocked. */
    ls_curl.curl_multi_cleanup_(http->multi);
    return NULL;
}

static ls_status start(ls_http *http, ls_error *error) {
    LS_TRY(ls_curl_load(error));
    http->multi = ls_curl.curl_multi_init_();
    LS_TRY_ALLOCATE(http->multi, error);
    ls_curl.curl_multi_setopt_(http->multi, CURLMOPT_MAXCONNECTS, (long)KEPT_CONNECTIONS);
    http->random = (uint64_t)ls_clock_nanoseconds();
    if (!ls_thread_start(&http->thread, run, http)) {
        ls_curl.curl_multi_cleanup_(http->multi);
        http->multi = NULL;
        return LS_FAIL(error, LAKESCAN_IO, "cannot start a thread");
    }
    return LAKESCAN_OK;
}

ls_http *ls_http_create(void) {
    ls_http *http = calloc(1, sizeof *http);
    if (http) {
        ls_mutex_start(&http->mutex);
        ls_condition_start(&http->finished);
    }
    return http;
}

void ls_http_free(ls_http *http) {
    if (!http) {
        return;
    }
    if (http->multi) {
        ls_mutex_lock(&http->mutex);
        http->stopping = true;
        ls_curl.curl_multi_wakeup_(http->multi);
        ls_mutex_unlock(&http->mutex);
        ls_thread_join(http->thread);
    }
    ls_hash_table_free(&http->answered);
    ls_condition_free(&http->finished);
    ls_mutex_free(&http->mutex);
    free(http);
}

ls_status ls_http_submit(ls_http *http, ls_http_request *request, ls_error *error) {
    ls_mutex_lock(&http->mutex);
    const ls_status status = http->multi ? LAKESCAN_OK : start(http, error);
    for (ls_http_request *part = request; part && status == LAKESCAN_OK;
         part = part->prerequisite) {
        part->abandoned = false;
        part->failures = part->not_before = 0;
        enqueue(http, part);
    }
    ls_mutex_unlock(&http->mutex);
    if (status == LAKESCAN_OK) {
        ls_curl.curl_multi_wakeup_(http->multi);
    }
    return status;
}

ls_status ls_http_wait(ls_http *http, ls_http_request *request, const ls_runtime *runtime,
                       ls_error *error) {
    ls_status status = LAKESCAN_OK;
    ls_mutex_lock(&http->mutex);
    hurry(http, request);
    if (request->prerequisite) {
        hurry(http, request->prerequisite);
    }
    while (request->state != LS_HTTP_IDLE &&
           (status = ls_runtime_check(runtime, error)) == LAKESCAN_OK) {
        ls_condition_wait_for(&http->finished, &http->mutex,
                              CANCEL_CHECK_MILLISECONDS * MILLISECOND);
    }
    ls_mutex_unlock(&http->mutex);
    return status;
}

void ls_http_abandon(ls_http *http, ls_http_request *request) {
    ls_mutex_lock(&http->mutex);
    for (ls_http_request *part = request; part; part = part->prerequisite) {
        part->abandoned = true;
        if (part->state == LS_HTTP_QUEUED) {
            dequeue(http, part);
        } else if (part->state == LS_HTTP_ACTIVE) {
            ls_curl.curl_multi_wakeup_(http->multi);
        }
        while (part->state != LS_HTTP_IDLE) {
            ls_condition_wait(&http->finished, &http->mutex);
        }
    }
    ls_mutex_unlock(&http->mutex);
}
