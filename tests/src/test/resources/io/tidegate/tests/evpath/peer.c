/*
 * The C end of the tests, on the real EVPath.
 *
 *   peer send STONE:CONTACT     one event of each struct, and then two CM messages
 *   peer bulk STONE:CONTACT N   N events, each with 64 MiB of doubles
 *   peer receive N              prints its stone:contact line, and then the next N events
 */
#define _GNU_SOURCE
#include <netinet/in.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "evpath.h"

#define FIELD(in, name, type, element) {#name, type, sizeof(element), offsetof(in, name)}
#define STRUCT(name) {#name, name##_fields, sizeof(name), NULL}

enum { BULK_CELLS = 8 << 20, PATIENCE_SECONDS = 120 };

typedef struct { int16_t row; double weight; } Spot;
static FMField Spot_fields[] = {FIELD(Spot, row, "integer", int16_t), FIELD(Spot, weight, "double", double), {0}};

typedef struct { int32_t rank; char *host; } owner;
static FMField owner_fields[] = {FIELD(owner, rank, "integer", int32_t), FIELD(owner, host, "string", char *), {0}};

/* Every kind of field. */
typedef struct {
    int8_t tiny;
    uint16_t port;
    int64_t ticks;
    uint32_t mask;
    uint64_t hash;
    float ratio;
    char grade;
    int ready;
    int phase;
    char unit[4];
    int32_t corners[2][2];
    char *title;
    char *absent;
    owner boss;
    int32_t n;
    owner *crew;
    char **tags;
    uint8_t *pixels;
    int32_t none;
    double *empty;
    Spot *peak;
    Spot *trough;
    int32_t *limit;
} survey;
static FMField survey_fields[] = {
    FIELD(survey, tiny, "integer", int8_t),
    FIELD(survey, port, "unsigned integer", uint16_t),
    FIELD(survey, ticks, "integer", int64_t),
    FIELD(survey, mask, "unsigned", uint32_t),
    FIELD(survey, hash, "unsigned integer", uint64_t),
    FIELD(survey, ratio, "float", float),
    FIELD(survey, grade, "char", char),
    FIELD(survey, ready, "boolean", int),
    FIELD(survey, phase, "enumeration", int),
    FIELD(survey, unit, "char[4]", char),
    FIELD(survey, corners, "integer[2][2]", int32_t),
    FIELD(survey, title, "string", char *),
    FIELD(survey, absent, "string", char *),
    FIELD(survey, boss, "owner", owner),
    FIELD(survey, n, "integer", int32_t),
    FIELD(survey, crew, "owner[n]", owner),
    FIELD(survey, tags, "string[n]", char *),
    FIELD(survey, pixels, "unsigned integer[n][2]", uint8_t),
    FIELD(survey, none, "integer", int32_t),
    FIELD(survey, empty, "double[none]", double),
    FIELD(survey, peak, "*Spot", Spot),
    FIELD(survey, trough, "*Spot", Spot),
    FIELD(survey, limit, "*integer", int32_t),
    {0},
};
static FMStructDescRec survey_structs[] = {STRUCT(survey), STRUCT(owner), STRUCT(Spot), {0}};

typedef struct chain { int32_t value; struct chain *next; } chain;
static FMField chain_fields[] = {FIELD(chain, value, "integer", int32_t), FIELD(chain, next, "*chain", chain), {0}};
static FMStructDescRec chain_structs[] = {STRUCT(chain), {0}};
static FMStructDescRec Spot_structs[] = {STRUCT(Spot), {0}};

/* As Tidegate lays out record Field(long step, String name, Spot peak, double[] cells). */
typedef struct { int64_t step; char *name; Spot peak; int32_t cells_count; double *cells; } field;
static FMField field_fields[] = {
    FIELD(field, step, "integer", int64_t),
    FIELD(field, name, "string", char *),
    FIELD(field, peak, "Spot", Spot),
    FIELD(field, cells_count, "integer", int32_t),
    FIELD(field, cells, "double[cells_count]", double),
    {0},
};
static FMStructDescRec field_structs[] = {STRUCT(field), STRUCT(Spot), {0}};

static int received;

/* EVPath listens on every interface. This takes the place of the C library's bind, and keeps it to loopback. */
int bind(int socket, __CONST_SOCKADDR_ARG given, socklen_t length) {
    struct sockaddr_in address = *given.__sockaddr_in__;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return (int) syscall(SYS_bind, socket, &address, length);
}

static EVstone bridge_to(CManager cm, char *target) {
    EVstone stone = EValloc_stone(cm);
    if (EVassoc_bridge_action(cm, stone, attr_list_from_string(strchr(target, ':') + 1), atoi(target)) < 0) {
        exit(1);
    }
    return stone;
}

/* The records are static, so that their padding is zero and their bytes are the same in every run. */
static void send_all(CManager cm, char *target) {
    static owner crew[] = {{1, "n1"}, {2, "node2"}};
    static char *tags[] = {"", "h\xc3\xa9t"};
    static uint8_t pixels[] = {0, 127, 128, 255};
    static Spot peak = {-3, 0.125};
    static int32_t limit = 9;
    static survey all = {-128, 65535, INT64_MIN, UINT32_MAX, UINT64_MAX, 1.5f, 'A', 1, 2, "kPa", {{1, 2}, {3, -4}},
                         "tides", NULL, {0, "head"}, 2, crew, tags, pixels, 0, NULL, &peak, NULL, &limit};
    static chain third = {30, NULL}, second = {20, &third}, first = {10, &second};

    attr_list attributes = create_attr_list();
    add_int_attr(attributes, attr_atom_from_string("rank"), -7);
    add_long_attr(attributes, attr_atom_from_string("bytes"), 1L << 40);
    add_double_attr(attributes, attr_atom_from_string("dt"), 0.5);
    add_string_attr(attributes, attr_atom_from_string("site"), strdup("pier"));

    EVstone stone = bridge_to(cm, target);
    EVsubmit(EVcreate_submit_handle(cm, stone, survey_structs), &all, attributes);
    EVsubmit(EVcreate_submit_handle(cm, stone, chain_structs), &first, NULL);
    CMConnection connection = CMget_conn(cm, attr_list_from_string(strchr(target, ':') + 1));
    CMFormat format = CMregister_format(cm, Spot_structs);
    CMwrite(connection, format, &peak);
    CMwrite_attr(connection, format, &peak, attributes);
}

static void send_bulk(CManager cm, char *target, int events) {
    field bulk = {0, "bulk", {1, 2}, BULK_CELLS, malloc(BULK_CELLS * sizeof(double))};
    EVsource source = EVcreate_submit_handle(cm, bridge_to(cm, target), field_structs);
    for (bulk.step = 1; bulk.step <= events; bulk.step++) {
        for (int i = 0; i < BULK_CELLS; i++) {
            bulk.cells[i] = i + bulk.step;
        }
        EVsubmit(source, &bulk, NULL);
        printf("sent %ld\n", (long) bulk.step);
    }
}

static int print_survey(CManager cm, void *record, void *user, attr_list attributes) {
    survey *s = record;
    printf("survey %d %u %ld %u %lu %g %c %d %d %s %d,%d,%d,%d %s %s %d@%s", s->tiny, s->port, s->ticks, s->mask, s->hash,
           s->ratio, s->grade, s->ready, s->phase, s->unit, s->corners[0][0], s->corners[0][1], s->corners[1][0],
           s->corners[1][1], s->title, s->absent ? s->absent : "null", s->boss.rank, s->boss.host);
    for (int i = 0; i < s->n; i++) {
        printf(" [%d@%s '%s' %d,%d]", s->crew[i].rank, s->crew[i].host, s->tags[i], s->pixels[2 * i], s->pixels[2 * i + 1]);
    }
    printf(" %d %d:%g %s %d\n", s->none, s->peak->row, s->peak->weight, s->trough ? "trough" : "null", *s->limit);
    return ++received;
}

static int print_chain(CManager cm, void *record, void *user, attr_list attributes) {
    printf("chain");
    for (chain *link = record; link != NULL; link = link->next) {
        printf(" %d", link->value);
    }
    printf("\n");
    return ++received;
}

static int print_field(CManager cm, void *record, void *user, attr_list attributes) {
    field *f = record;
    int wrong = 0, rank = 0;
    long bytes = 0;
    double dt = 0;
    char *site = "none";
    for (int i = 0; i < f->cells_count; i++) {
        wrong += f->cells[i] != i + f->step;
    }
    get_int_attr(attributes, attr_atom_from_string("rank"), &rank);
    get_long_attr(attributes, attr_atom_from_string("bytes"), &bytes);
    get_double_attr(attributes, attr_atom_from_string("dt"), &dt);
    get_string_attr(attributes, attr_atom_from_string("site"), &site);
    printf("field %ld %s %d:%g, %d cells, %d wrong, %d %ld %g %s\n", f->step, f->name, f->peak.row, f->peak.weight,
           f->cells_count, wrong, rank, bytes, dt, site);
    return ++received;
}

static void receive(CManager cm, int events) {
    CMlisten(cm);
    EValloc_stone(cm); /* so that the stone's number is not the default */
    EVstone stone = EValloc_stone(cm);
    EVassoc_terminal_action(cm, stone, survey_structs, print_survey, NULL);
    EVassoc_terminal_action(cm, stone, chain_structs, print_chain, NULL);
    EVassoc_terminal_action(cm, stone, field_structs, print_field, NULL);
    printf("%d:%s\n", stone, attr_list_to_string(CMget_contact_list(cm)));
    while (received < events) {
        CMusleep(cm, 10000);
    }
}

int main(int argc, char **argv) {
    alarm(PATIENCE_SECONDS);
    setvbuf(stdout, NULL, _IOLBF, 0);
    CManager cm = CManager_create();
    if (argc == 3 && strcmp(argv[1], "send") == 0) {
        send_all(cm, argv[2]);
    } else if (argc == 4 && strcmp(argv[1], "bulk") == 0) {
        send_bulk(cm, argv[2], atoi(argv[3]));
    } else if (argc == 3 && strcmp(argv[1], "receive") == 0) {
        receive(cm, atoi(argv[2]));
    } else {
        return 2;
    }
    CManager_close(cm);
    return 0;
}
