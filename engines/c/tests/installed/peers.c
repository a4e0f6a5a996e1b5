// Four peers of one match: the host, one that predicts, one that joins late and one that cheats.
// Its commands have no `visit` function, and its snapshot is a blob.

#include <reenact.h>
#include <stdlib.h>
#include <string.h>

typedef struct { int64_t sum, tick; } Match;
typedef struct { Match match; reenact_recorder *recorder; } Peer;

static void must(reenact_status status) { if (status != REENACT_OK) abort(); }
static void *create(void *user, const void *setup) { return calloc(1, sizeof(Match)); }
static void destroy(void *user, void *match) { free(match); }
static const char *winner(void *user, void *match) { return ((Match *)match)->tick >= 50 ? "host" : NULL; }

static void step(void *user, void *match, const void *commands, size_t count) {
    ((Match *)match)->tick++;
    while (count--) ((Match *)match)->sum += ((const int16_t *)commands)[count];
}

static void state(void *user, reenact_io *io, void *match) {
    reenact_i64(io, "sum", &((Match *)match)->sum);
    reenact_i64(io, "tick", &((Match *)match)->tick);
}

static void snapshot(void *user, reenact_io *io, void *match) {
    const void *blob = match;
    size_t size = sizeof(Match);
    if (reenact_bytes(io, "blob", &blob, &size) == REENACT_OK && reenact_is_reading(io)) memcpy(match, blob, sizeof(Match));
}

static const reenact_game game = {
    .name = "sums", .ticks_per_second = 60, .command = {.size = sizeof(int16_t)}, .state = state,
    .create = create, .step = step, .destroy = destroy, .many_matches = true, .restore = state,
    .snapshot = snapshot, .winner = winner,
};

static void play(Peer *peer, int16_t command, uint32_t predicted_tick) {
    must(predicted_tick ? reenact_before_prediction(peer->recorder, predicted_tick, &command, 1)
                        : reenact_before_step(peer->recorder, &command, 1));
    step(NULL, &peer->match, &command, 1);
    must(reenact_after_step(peer->recorder, &peer->match));
}

static void tell(Peer *from, const char *name, Peer *to) {
    uint8_t checksum[REENACT_CHECKSUM_SIZE];
    size_t size;
    must(reenact_checksum(from->recorder, checksum, &size));
    must(reenact_receive(to->recorder, name, checksum, size));
}

int main(void) {
    if (reenact_is_command()) return reenact_main(&game);
    Peer host = {0}, guesser = {0}, joiner = {0}, cheater = {0};
    must(reenact_record(&game, "host.replay", NULL, &host.match, NULL, &host.recorder));
    must(reenact_record(&game, "guesser.replay", NULL, &guesser.match, NULL, &guesser.recorder));
    must(reenact_record(&game, "cheater.replay", NULL, &cheater.match, NULL, &cheater.recorder));
    for (int16_t tick = 1; tick <= 50; tick++) {
        play(&host, tick, 0);
        cheater.match.sum += tick == 33;
        play(&cheater, tick, 0);
        if (tick % 5 == 0) {
            const Match saved = guesser.match;
            play(&guesser, -1, (uint32_t)tick);
            guesser.match = saved;
        }
        play(&guesser, tick, (uint32_t)tick);
        must(reenact_confirm(guesser.recorder, (uint32_t)tick));
        if (tick == 20) {
            const reenact_options late = {.match_id = "lobby 7", .starting_at = 20};
            joiner.match = host.match;
            must(reenact_record(&game, "joiner.replay", NULL, &joiner.match, &late, &joiner.recorder));
        } else if (tick > 20) {
            play(&joiner, tick, 0);
        }
        if (tick % 10 == 0 && tick > 20) {
            tell(&guesser, "guesser", &host);
            tell(&joiner, "joiner", &host);
            tell(&cheater, "cheater", &host);
            tell(&host, "host", &cheater);
            if (reenact_desyncs(host.recorder) != (tick > 33)) return 1;
        }
    }
    const Peer *all[] = {&host, &guesser, &joiner, &cheater};
    for (size_t index = 0; index < 4; index++) must(reenact_finish(all[index]->recorder, "host"));
    return 0;
}
