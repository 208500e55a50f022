/* Tasks wait for edges and levels of one pin, and print what woke them. */
#include <pawl/pawl.h>

#include <stdio.h>

PAWL_TASK_POOL(edge_watcher, 3, {
    pawl_input input;
    pawl_edges edges;
    const char *word;
})
{
    for (;;) {
        PAWL_AWAIT(pawl_gpio_wait_edge(self->input, self->edges));
        printf("%s ", self->word);
    }
}
PAWL_END

PAWL_TASK(level_watcher, { pawl_input input; })
{
    PAWL_AWAIT(pawl_gpio_wait_level(self->input, true));
    printf("high ");
    PAWL_AWAIT(pawl_gpio_wait_level(self->input, false));
    printf("low ");
    PAWL_AWAIT(pawl_sleep(pawl_ms(25)));
    PAWL_AWAIT(pawl_gpio_wait_edge(self->input, PAWL_ANY_EDGE));
    printf("fresh ");
}
PAWL_END

int main(void)
{
    const pawl_input input = pawl_gpio_input(2, PAWL_PULL_UP);
    pawl_spawn(edge_watcher, 1, .input = input, .edges = PAWL_ANY_EDGE, .word = "any;");
    pawl_spawn(edge_watcher, 3, .input = input, .edges = PAWL_FALLING, .word = "fall");
    pawl_spawn(edge_watcher, 3, .input = input, .edges = PAWL_RISING, .word = "rise");
    pawl_spawn(level_watcher, 2, .input = input);
    pawl_run();
}
