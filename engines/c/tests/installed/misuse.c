// Each misuse gives its code and its message.

#include <reenact.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int32_t number;
static int fault;

static void expect(reenact_status got, reenact_status wanted, const char *message) {
    if (got == wanted && (wanted == REENACT_OK || strstr(reenact_error(), message))) return;
    fprintf(stderr, "wanted %d, `%s`; got %d, `%s`\n", wanted, message, got, reenact_error());
    exit(1);
}

static void state(void *user, reenact_io *io, void *match) {
    static const reenact_column outside = {"x", REENACT_I64, 0}, unknown = {"x", 99, 0};
    size_t count = 1;
    reenact_list(io, "rows", &count, fault == 1 ? 0 : 1);
    reenact_struct(io, NULL);
    reenact_i32(io, fault == 2 ? NULL : "hp", fault == 3 ? NULL : &number);
    if (fault == 4) reenact_i32(io, "hp", &number);
    if (fault == 5) reenact_i32(io, "\xff", &number);
    if (fault == 6) reenact_table(io, "t", &number, &count, 1, sizeof number, &outside, 1);
    if (fault == 7) reenact_table(io, "t", &number, &count, 1, sizeof number, &unknown, 1);
    if (fault == 8) reenact_table(io, "t", NULL, &count, 1, sizeof number, &unknown, 1);
    if (fault == 9) reenact_chars(io, "name", NULL, 4);
    if (fault == 10) for (int depth = 0; depth < 100; depth++) reenact_struct(io, "deep");
    reenact_end(io);
    if (fault != 11) reenact_end(io);
    if (fault == 12) reenact_end(io);
    if (fault == 13) reenact_fail("out of memory");
}

static const char *const messages[] = {
    "",
    "`state.rows` cannot be stored: it has 1 items, and room for 0",
    "`state.rows[]` cannot be stored: the name of a field is null",
    "a pointer for `hp` is null",
    "it has two fields named `hp`",
    "the name of a field is not UTF-8",
    "a column reaches past the end of its row",
    "a column's type is none of",
    "a pointer for `t` is null",
    "a pointer for `name` is null",
    "it nests more than 64",
    "`state.rows` cannot be stored: it is not ended",
    "`reenact_end` was called with nothing to end",
    "out of memory",
};

int main(void) {
    const reenact_game game = {.name = "misuse", .command = {.size = 1}, .state = state};
    const reenact_game nameless = {.state = state}, stateless = {.name = "misuse"};
    reenact_recorder *recorder;
    expect(reenact_record(NULL, "a", NULL, NULL, NULL, &recorder), REENACT_MISUSE, "`game` is null");
    expect(reenact_record(&nameless, "a", NULL, NULL, NULL, &recorder), REENACT_MISUSE, "`game->name`");
    expect(reenact_record(&stateless, "a", NULL, NULL, NULL, &recorder), REENACT_MISUSE, "`game->state`");
    expect(reenact_record(&game, NULL, NULL, NULL, NULL, &recorder), REENACT_MISUSE, "`path` is null");
    expect(reenact_record(&game, "a", NULL, NULL, NULL, NULL), REENACT_MISUSE, "`recorder` is null");
    expect(reenact_record(&game, "no/such", NULL, NULL, NULL, &recorder), REENACT_IO, "no/such");
    expect(reenact_after_step(recorder, NULL), REENACT_MISUSE, "`recorder` is null");
    expect(reenact_finish(recorder, NULL), REENACT_MISUSE, "`recorder` is null");
    expect(reenact_i32(NULL, "hp", &number), REENACT_MISUSE, "`io` is null");
    if (reenact_main(&game) != 2) return 1;
    reenact_stage(NULL);
    reenact_fail(NULL);

    for (int nth = 1; nth <= 13; nth++) {
        expect(reenact_record(&game, "stopped.replay", NULL, NULL, NULL, &recorder), REENACT_OK, "");
        for (int tick = 1; tick <= 4; tick++) {
            const int is_wrong = tick == 3;
            fault = is_wrong ? nth : 0;
            expect(reenact_before_step(recorder, "x", 1), REENACT_OK, "");
            expect(reenact_after_step(recorder, NULL), !is_wrong ? REENACT_OK : nth == 13 ? REENACT_FAILED : REENACT_MISUSE,
                   messages[fault]);
        }
        expect(reenact_finish(recorder, NULL), REENACT_IO, messages[nth]);
    }

    expect(reenact_record(&game, "a", NULL, NULL, NULL, &recorder), REENACT_OK, "");
    expect(reenact_receive(recorder, "peer", (const uint8_t *)"?", 1), REENACT_MISUSE, "`checksum` is not one");
    expect(reenact_checksum(recorder, NULL, NULL), REENACT_MISUSE, "is null");
    expect(reenact_before_prediction(recorder, 5, NULL, 0), REENACT_MISUSE, "tick 5 cannot be played now");
    expect(reenact_after_step(recorder, NULL), REENACT_MISUSE, "with no `before_step`");
    expect(reenact_before_step(recorder, NULL, 1), REENACT_MISUSE, "`commands` is null");
    expect(reenact_before_step(recorder, NULL, 0), REENACT_MISUSE, "called twice");
    expect(reenact_finish(recorder, NULL), REENACT_IO, "stopped early");
    return 0;
}
