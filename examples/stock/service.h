/* What surrounds both versions: a lock in Redis, clerks who sell, and a restocking job that stands
 * for another service. Start a redis-server on loopback first. */
#pragma once

#include <err.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { CLERKS = 4, SALES = 10, RETRY_US = 5000, RESTOCK_US = 400 * 1000, CUSTOMER_US = 2000 };

static int redis_port;

/* Each version has its own. */
static void sell(int redis, int item);

static int redis_connect(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons(redis_port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int redis = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(redis, (struct sockaddr *)&address, sizeof address))
        err(1, "no redis-server on 127.0.0.1:%d", redis_port);
    return redis;
}

/* Sends "<verb> <the item's key> <rest>", and returns the first byte of the one-line reply. */
static char redis_ask(int redis, const char *verb, int item, const char *rest)
{
    char text[256];
    int size = snprintf(text, sizeof text, "%s lockprof-example:item:%d %s\r\n", verb, item, rest);
    if (send(redis, text, size, MSG_NOSIGNAL) != size)
        err(1, "cannot write to Redis");
    for (size = 0; size == 0 || text[size - 1] != '\n';) {
        ssize_t received = recv(redis, text + size, sizeof text - size, 0);
        if (received <= 0)
            errx(1, "Redis did not answer");
        size += (int)received;
    }
    if (text[0] == '-')
        errx(1, "Redis said: %.*s", size - 3, text + 1);
    return text[0];
}

static void claim_item(int redis, int item)
{
    while (redis_ask(redis, "SET", item, "taken NX PX 5000") != '+')
        usleep(RETRY_US);
}

/* A real service would delete the key only if it still holds its own token. */
static void return_item(int redis, int item)
{
    redis_ask(redis, "DEL", item, "");
}

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

struct clerk {
    pthread_t thread;
    int item; /* each sells its own */
    double took_s;
};

static void *serve_customers(void *argument)
{
    struct clerk *clerk = argument;
    pthread_setname_np(pthread_self(), "clerk");
    int redis = redis_connect();
    double start_s = now_s();
    for (int i = 0; i < SALES; i++) {
        sell(redis, clerk->item);
        usleep(CUSTOMER_US);
    }
    clerk->took_s = now_s() - start_s;
    close(redis);
    return NULL;
}

static int run_service(int argc, char **argv)
{
    char *rest = "";
    long port = argc == 2 ? strtol(argv[1], &rest, 10) : 0;
    if (*rest || port < 1 || port > 65535)
        errx(2, "usage: %s PORT   (of a redis-server on 127.0.0.1)", argv[0]);
    redis_port = (int)port;

    int restocker = redis_connect();
    claim_item(restocker, 0);
    struct clerk clerks[CLERKS];
    for (int i = 0; i < CLERKS; i++) {
        clerks[i].item = i;
        if (pthread_create(&clerks[i].thread, NULL, serve_customers, &clerks[i]))
            errx(1, "cannot start a clerk");
    }
    usleep(RESTOCK_US);
    return_item(restocker, 0);
    for (int i = 0; i < CLERKS; i++) {
        pthread_join(clerks[i].thread, NULL);
        printf("item %d%s: %d sales in %.0f ms\n", i, i ? "" : " (being restocked)", SALES,
               clerks[i].took_s * 1000);
    }
    return 0;
}
