/* An ordinary EVPath program: it cools a rod, and sends each time step to the stone that its argument names. */
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "evpath.h"

enum { STEPS = 20, CELLS = 4 };

typedef struct {
    int number;
    double time;
    int count;
    double *celsius;
} step;

static FMField step_fields[] = {
    {"number", "integer", sizeof(int), offsetof(step, number)},
    {"time", "double", sizeof(double), offsetof(step, time)},
    {"count", "integer", sizeof(int), offsetof(step, count)},
    {"celsius", "double[count]", sizeof(double), offsetof(step, celsius)},
    {0},
};
static FMStructDescRec step_structs[] = {{"step", step_fields, sizeof(step), NULL}, {0}};

int main(int argc, char **argv) {
    char *colon = argc == 2 ? strchr(argv[1], ':') : NULL;
    if (colon == NULL) {
        fprintf(stderr, "usage: simulation STONE:CONTACT\n");
        return 2;
    }
    CManager cm = CManager_create();
    EVstone bridge = EValloc_stone(cm);
    if (EVassoc_bridge_action(cm, bridge, attr_list_from_string(colon + 1), atoi(argv[1])) < 0) {
        fprintf(stderr, "simulation: cannot reach %s\n", argv[1]);
        return 1;
    }
    EVsource source = EVcreate_submit_handle(cm, bridge, step_structs);

    double celsius[CELLS] = {100, 80, 60, 40};
    for (int number = 1; number <= STEPS; number++) {
        for (int cell = 0; cell < CELLS; cell++) {
            celsius[cell] -= 0.5 * (CELLS - cell);
        }
        step now = {number, 0.25 * number, CELLS, celsius};
        EVsubmit(source, &now, NULL);
    }
    CManager_close(cm);
    return 0;
}
