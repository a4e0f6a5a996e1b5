// `boxes FILE` plays a match and records it, and `boxes audit FILE` is one of reenact's commands.

#include <cstdio>

#include "yard.hpp"

void visit(reenact::Io &io, b2Vec2 &vector) { io("x", vector.x)("y", vector.y); }

void visit(reenact::Io &io, Yard::Setup &setup) { io("boxes", setup.boxes); }

void visit(reenact::Io &io, Yard::Command &command) {
    io.choice("kind", command.kind, {"push", "drop", "blast", "smash"})("box", command.box)("at", command.at);
}

// Box2D keeps its state behind getters, and a box's id stands for its pointer.
void visit(reenact::Io &io, Yard &yard) {
    io.list("boxes", yard.boxes.size(), [&](std::size_t) {
        for (const auto &box : yard.boxes) {
            const b2Body &body = *box.second;
            io.group(nullptr, [&] {
                io("id", box.first)("position", body.GetPosition())("angle", body.GetAngle());
                io("velocity", body.GetLinearVelocity())("spin", body.GetAngularVelocity());
            });
        }
    });
    io("next_id", yard.next_id)("score", yard.score);
}

// The obvious way to load a world. It loses Box2D's contacts, as `audit` finds.
static void restore(reenact::Io &io, Yard &yard) {
    for (const auto &box : yard.boxes) yard.world.DestroyBody(box.second);
    yard.boxes.clear();
    io.list("boxes", 0, [&](std::size_t count) {
        for (; count > 0; --count) {
            std::uint32_t id = 0;
            b2Vec2 position(0, 0), velocity(0, 0);
            float angle = 0, spin = 0;
            io.group(nullptr, [&] { io("id", id)("position", position)("angle", angle)("velocity", velocity)("spin", spin); });
            b2Body *box = yard.add(id, position);
            box->SetTransform(position, angle);
            box->SetLinearVelocity(velocity);
            box->SetAngularVelocity(spin);
        }
    });
    io("next_id", yard.next_id)("score", yard.score);
}

static void draw(Yard &yard) {
    reenact_draw_field(-900, -900, 900, 300);
    reenact_draw_rect(0, 0, 600, 50, -1, nullptr);
    for (const auto &box : yard.boxes) {
        const b2Vec2 at = 100 * box.second->GetPosition();
        const std::string row = "boxes[" + std::to_string(box.first) + "]";
        reenact_draw_rect(int(at.x), int(-at.y), 50, 50, 0, row.c_str());
    }
}

static std::vector<Yard::Command> players(std::uint32_t tick) {
    if (tick == 40) return {{Yard::Command::Blast, 0, b2Vec2(0.3f, 0.7f)}};
    if (tick % 25 == 0) return {{Yard::Command::Push, 1 + tick / 25 % 8, b2Vec2(9, 2)}};
    if (tick % 70 == 0) return {{Yard::Command::Drop, 0, b2Vec2(0.2f, 5)}};
    return {};
}

int main(int argc, char **argv) {
    reenact::Game<Yard> game("boxes");
    game.many_matches = true;
    game.draw = draw;
    if (std::getenv("BOXES_RESTORE")) game.restore = restore;
    if (argc < 2 || reenact_is_command()) return game.main();

    const Yard::Setup setup = {8};
    Yard yard(setup);
    reenact::Recorder<Yard> recorder(game, argv[1], setup, yard);
    for (std::uint32_t tick = 1; recorder && tick <= 240; ++tick) {
        const std::vector<Yard::Command> commands = players(tick);
        recorder.before_step(commands);
        yard.step(commands);
        recorder.after_step();
    }
    if (recorder && recorder.finish() == REENACT_OK) return 0;
    std::fprintf(stderr, "error: %s\n", reenact_error());
    return 2;
}
