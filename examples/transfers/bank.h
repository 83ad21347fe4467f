/* What surrounds both versions: two accounts, and a teller for each direction. */
#pragma once

#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { TRANSFERS = 1000 };

struct account {
    pthread_mutex_t lock;
    int id;
    long cents;
};

static struct account checking = {PTHREAD_MUTEX_INITIALIZER, 1, 500000};
static struct account savings = {PTHREAD_MUTEX_INITIALIZER, 2, 500000};

/* Each version has its own. */
static void transfer(struct account *from, struct account *to, long cents);

/* Where the other teller gets its chance. */
static void check_limits(void)
{
    usleep(200);
}

static void *save(void *unused)
{
    pthread_setname_np(pthread_self(), "saver");
    for (int i = 0; i < TRANSFERS; i++)
        transfer(&checking, &savings, 100);
    return unused;
}

static void *spend(void *unused)
{
    pthread_setname_np(pthread_self(), "spender");
    for (int i = 0; i < TRANSFERS; i++)
        transfer(&savings, &checking, 100);
    return unused;
}

static int run_bank(int argc, char **argv)
{
    if (argc > 2 || (argc == 2 && strcmp(argv[1], "--in-turn") != 0))
        errx(2, "usage: %s [--in-turn]", argv[0]);
    pthread_t saver, spender;
    if (pthread_create(&saver, NULL, save, NULL))
        errx(1, "cannot start a teller");
    if (argc == 2)
        pthread_join(saver, NULL);
    if (pthread_create(&spender, NULL, spend, NULL))
        errx(1, "cannot start a teller");
    if (argc == 1)
        pthread_join(saver, NULL);
    pthread_join(spender, NULL);
    printf("checking %ld, savings %ld\n", checking.cents, savings.cents);
    return 0;
}
