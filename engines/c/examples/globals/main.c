// A tiny game in plain C that lives in globals: hunters walk along a line and shoot.
//
// `hunt FILE [SEED]` plays a match and records it, and `hunt verify FILE` is one of reenact's commands.
// The variable HUNT_BUG switches a bug on: `cache`, `overkill`, `crash` or `hang`.

#include <reenact.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_HUNTERS = 8, TICKS = 120 };
enum { WALK, SHOOT, FEAST };

typedef struct { uint32_t id; int32_t x, health; } Hunter;
typedef struct { uint32_t hunters; } Setup;
typedef struct { int kind; uint32_t hunter; int8_t way; } Command;

static Hunter hunters[MOST_HUNTERS];
static size_t hunter_count;
static uint32_t shots;
// Nothing ever sets these two back, so a process can play only one match.
static uint32_t tick;
static uint32_t shots_cache;

static int has_bug(const char *name) {
    const char *bug = getenv("HUNT_BUG");
    return bug && strcmp(bug, name) == 0;
}

static void *create(void *user, const void *setup) {
    hunter_count = ((const Setup *)setup)->hunters;
    if (hunter_count > MOST_HUNTERS) {
        hunter_count = 0;
        reenact_fail("there are too many hunters");
    }
    for (uint32_t index = 0; index < hunter_count; index++) {
        hunters[index] = (Hunter){10 + index, 3 * (int32_t)index, 35};
    }
    return user;
}

static void shoot(const Hunter *shooter) {
    shots++;
    shots_cache++;
    int32_t harm = 1 + (has_bug("cache") ? shots_cache : shots) % 3;
    for (Hunter *other = hunters; other < hunters + hunter_count; other++) {
        if (other != shooter && abs(other->x - shooter->x) < 5) {
            other->health -= harm > other->health && !has_bug("overkill") ? other->health : harm;
        }
    }
}

static void feast(Hunter *hunter) {
    if (has_bug("crash") && shots > 0) abort();
    for (volatile int is_stuck = has_bug("hang") && shots > 0; is_stuck;) {}
    hunter->health += hunter->health < 35;
}

static void step(void *user, void *match, const void *first, size_t count) {
    for (const Command *command = first; count > 0; command++, count--) {
        Hunter *hunter = command->hunter - 10 < hunter_count ? &hunters[command->hunter - 10] : NULL;
        if (!hunter || hunter->health <= 0) reenact_refuse();
        else if (command->kind == WALK) hunter->x += command->way > 0 ? 1 : -1;
        else if (command->kind == SHOOT) shoot(hunter);
        else feast(hunter);
    }
    reenact_stage("commands");
    if (++tick % 10 == 0) {
        for (size_t index = 0; index < hunter_count; index++) hunters[index].x -= hunters[index].x / 4;
    }
    reenact_stage("gathering");
}

static void check(void *user, void *match) {
    for (size_t index = 0; index < hunter_count; index++) {
        if (hunters[index].health < 0) reenact_broken("no-negative-health", "a hunter has less than none");
    }
}

static void visit_setup(void *user, reenact_io *io, void *setup) {
    reenact_u32(io, "hunters", &((Setup *)setup)->hunters);
}

static void visit_command(void *user, reenact_io *io, void *value) {
    static const char *const kinds[] = {"walk", "shoot", "feast"};
    Command *command = value;
    reenact_choice(io, "kind", &command->kind, kinds, 3);
    reenact_u32(io, "hunter", &command->hunter);
    if (command->kind == WALK) reenact_i8(io, "way", &command->way);
}

static void visit_state(void *user, reenact_io *io, void *match) {
    static const reenact_column columns[] = {
        REENACT_COLUMN(Hunter, id, REENACT_U32),
        REENACT_COLUMN(Hunter, x, REENACT_I32),
        REENACT_COLUMN(Hunter, health, REENACT_I32),
    };
    reenact_u32(io, "tick", &tick);
    reenact_table(io, "hunters", hunters, &hunter_count, MOST_HUNTERS, sizeof(Hunter), columns, 3);
    reenact_u32(io, "shots", &shots);
}

static const reenact_game game = {
    .name = "hunt",
    .ticks_per_second = 30,
    .setup = {.size = sizeof(Setup), .visit = visit_setup},
    .command = {.size = sizeof(Command), .visit = visit_command},
    .state = visit_state,
    .create = create,
    .step = step,
    .restore = visit_state,
    .snapshot = visit_state,
    .check = check,
};

int main(int argc, char **argv) {
    if (argc < 2 || reenact_is_command()) return reenact_main(&game);

    uint32_t dice = argc > 2 ? (uint32_t)atoi(argv[2]) : 1;
    Setup setup = {4};
    create(NULL, &setup);
    reenact_recorder *recorder;
    if (reenact_record(&game, argv[1], &setup, NULL, NULL, &recorder) != REENACT_OK) {
        fprintf(stderr, "error: %s\n", reenact_error());
        return 2;
    }
    while (tick < TICKS) {
        dice = dice * 1664525 + 1013904223;
        Command command = {dice >> 29 == 0 ? SHOOT : WALK, 10 + (dice >> 8) % 4, dice >> 16 & 1};
        reenact_before_step(recorder, &command, 1);
        step(NULL, NULL, &command, 1);
        reenact_after_step(recorder, NULL);
    }
    if (reenact_finish(recorder, NULL) == REENACT_OK) return 0;
    fprintf(stderr, "error: %s\n", reenact_error());
    return 2;
}
