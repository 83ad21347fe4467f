/* starved_pool.c, with a pool of their own for the widgets. They wait for nothing, so pages always
 * get their results. */
#include "service.h"

static struct pool widget_pool;

static void render_page(void)
{
    struct task *widgets[WIDGETS];
    load_template();
    for (int i = 0; i < WIDGETS; i++)
        widgets[i] = pool_submit(&widget_pool, render_widget);
    for (int i = 0; i < WIDGETS; i++)
        task_join(widgets[i]);
}

int main(void)
{
    pool_start(&widget_pool, "widgets", PAGE_WORKERS);
    return serve_burst();
}
