/* What surrounds both versions: 200 request threads, and a burst of requests for a page. */
#pragma once

#include <stdio.h>
#include <unistd.h>

#include "pool.h"

enum { REQUEST_THREADS = 200, PAGE_WORKERS = 8, WIDGETS = 3, WIDGET_US = 200 };

static struct pool requests, pages;
static _Atomic int served;

/* Each version has its own. */
static void render_page(void);

static void render_widget(void)
{
    usleep(WIDGET_US);
}

/* Makes the bad luck certain: the first pages all begin before any of them gets further. */
static void load_template(void)
{
    static _Atomic int begun;
    for (begun++; begun < PAGE_WORKERS;)
        usleep(1000);
}

static void handle_request(void)
{
    struct task *page = pool_submit(&pages, render_page);
    task_join(page);
    served++;
}

static int serve_burst(void)
{
    pool_start(&pages, "pages", PAGE_WORKERS);
    pool_start(&requests, "requests", REQUEST_THREADS);
    usleep(50 * 1000); /* a quiet moment before the burst */
    struct task *burst[REQUEST_THREADS];
    for (int i = 0; i < REQUEST_THREADS; i++)
        burst[i] = pool_submit(&requests, handle_request);
    for (int i = 0; i < REQUEST_THREADS; i++)
        task_join(burst[i]);
    printf("served %d pages\n", served);
    return 0;
}
