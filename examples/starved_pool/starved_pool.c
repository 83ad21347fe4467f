/* Pages and their widgets run on one pool. When as many pages arrive as it has workers, each waits
 * for widgets that nobody is left to render. starved_pool_fixed.c is the fix. */
#include "service.h"

static void render_page(void)
{
    struct task *widgets[WIDGETS];
    load_template();
    for (int i = 0; i < WIDGETS; i++)
        widgets[i] = pool_submit(&pages, render_widget);
    for (int i = 0; i < WIDGETS; i++)
        task_join(widgets[i]);
}

int main(void)
{
    return serve_burst();
}
