// Records units of 20 fields, and prints the nanoseconds of a tick. Usage: units table|calls UNITS TICKS FILE

#include <reenact.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// The same as `Unit` in `main.rs`.
#define FIELDS(X)                                                                                        \
    X(id, uint32_t, u32, U32) X(owner, uint8_t, u8, U8) X(kind, uint8_t, u8, U8) X(alive, bool, bool, BOOL) \
    X(x, int32_t, i32, I32) X(y, int32_t, i32, I32) X(speed_x, float, f32, F32) X(speed_y, float, f32, F32) \
    X(facing, uint16_t, u16, U16) X(health, int32_t, i32, I32) X(armour, int16_t, i16, I16)              \
    X(morale, int16_t, i16, I16) X(target, uint32_t, u32, U32) X(goal_x, int32_t, i32, I32)              \
    X(goal_y, int32_t, i32, I32) X(cooldown, uint16_t, u16, U16) X(ammunition, uint16_t, u16, U16)       \
    X(kills, uint32_t, u32, U32) X(flags, uint64_t, u64, U64) X(born, uint32_t, u32, U32)
#define MEMBER(name, type, call, number) type name;
#define CALL(name, type, call, number) reenact_##call(io, #name, &unit->name);
#define COLUMN(name, type, call, number) REENACT_COLUMN(Unit, name, REENACT_##number),

typedef struct { FIELDS(MEMBER) } Unit;
static size_t count;

static void by_table(void *user, reenact_io *io, void *units) {
    static const reenact_column columns[] = {FIELDS(COLUMN)};
    reenact_table(io, "units", units, &count, count, sizeof(Unit), columns, 20);
}

static void by_calls(void *user, reenact_io *io, void *units) {
    reenact_list(io, "units", &count, count);
    for (Unit *unit = units; unit < (Unit *)units + count; unit++) {
        reenact_struct(io, NULL);
        FIELDS(CALL)
        reenact_end(io);
    }
    reenact_end(io);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

int main(int argc, char **argv) {
    const reenact_game game = {.name = "units", .ticks_per_second = 60, .state = strcmp(argv[1], "table") ? by_calls : by_table};
    const int ticks = atoi(argv[3]);
    Unit *units = calloc(count = (size_t)atoi(argv[2]), sizeof(Unit));
    for (size_t index = 0; index < count; index++) units[index].id = (uint32_t)index;
    reenact_recorder *recorder;
    reenact_record(&game, argv[4], NULL, units, NULL, &recorder);
    const double began = now();
    for (int tick = 0; tick < ticks; tick++) {
        reenact_before_step(recorder, NULL, 0);
        units[(size_t)tick % count].x += tick;
        reenact_after_step(recorder, units);
    }
    printf("%.0f\n", (now() - began) / ticks);
    return reenact_finish(recorder, NULL);
}
