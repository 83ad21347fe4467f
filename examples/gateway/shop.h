/* What surrounds both gateways: a slow audit service on loopback, and workers that send orders. */
#pragma once

#include <err.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { WORKERS = 8, ACCOUNTS = 16, AUDIT_US = 5000 };

struct order {
    int account;
    int cents;
};

struct worker {
    pthread_t thread;
    int auditor; /* its own connection */
    long orders;
};

/* Each gateway has its own. */
static void handle_order(int auditor, const struct order *order);

static void *audit_connection(void *connection)
{
    int fd = (int)(intptr_t)connection;
    pthread_setname_np(pthread_self(), "auditor");
    struct order order;
    while (recv(fd, &order, sizeof order, MSG_WAITALL) == sizeof order) {
        usleep(AUDIT_US);
        bool approved = order.cents < 100000;
        send(fd, &approved, sizeof approved, MSG_NOSIGNAL);
    }
    close(fd);
    return NULL;
}

/* The service has a thread for each connection, so it is never what holds orders up. */
static void connect_to_auditor(struct worker *workers)
{
    struct sockaddr_in loopback = {.sin_family = AF_INET,
                                   .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr *address = (struct sockaddr *)&loopback;
    socklen_t size = sizeof loopback;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(listener, address, size) || listen(listener, WORKERS) ||
        getsockname(listener, address, &size))
        err(1, "cannot listen on loopback");

    for (int i = 0; i < WORKERS; i++) {
        workers[i].auditor = socket(AF_INET, SOCK_STREAM, 0);
        if (connect(workers[i].auditor, address, size))
            err(1, "cannot reach the auditor");
        pthread_t thread;
        intptr_t connection = accept(listener, NULL, NULL);
        if (connection < 0 || pthread_create(&thread, NULL, audit_connection, (void *)connection))
            errx(1, "cannot start the auditor");
        pthread_detach(thread);
    }
    close(listener);
}

static void *serve_orders(void *argument)
{
    const struct worker *worker = argument;
    pthread_setname_np(pthread_self(), "worker");
    for (long i = 0; i < worker->orders; i++)
        handle_order(worker->auditor, &(struct order){.account = i % ACCOUNTS, .cents = 1999});
    return NULL;
}

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

static int run_shop(int argc, char **argv)
{
    char *rest = "";
    long orders = argc > 1 ? strtol(argv[1], &rest, 10) : 25;
    if (argc > 2 || *rest || orders < 1 || orders > 1000000)
        errx(2, "usage: %s [orders for each worker, 1 to 1000000]", argv[0]);

    struct worker workers[WORKERS];
    connect_to_auditor(workers);
    double start_s = seconds(CLOCK_MONOTONIC), start_cpu_s = seconds(CLOCK_PROCESS_CPUTIME_ID);
    for (int i = 0; i < WORKERS; i++) {
        workers[i].orders = orders;
        if (pthread_create(&workers[i].thread, NULL, serve_orders, &workers[i]))
            errx(1, "cannot start a worker");
    }
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i].thread, NULL);

    double took_s = seconds(CLOCK_MONOTONIC) - start_s;
    printf("%ld orders in %.2f s: %.0f a second, using %.0f%% of one CPU\n", orders * WORKERS,
           took_s, orders * WORKERS / took_s,
           100 * (seconds(CLOCK_PROCESS_CPUTIME_ID) - start_cpu_s) / took_s);
    return 0;
}
