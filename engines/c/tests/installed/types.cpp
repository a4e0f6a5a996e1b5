// A state with one of each type that `reenact.hpp` knows.

#include <cstdlib>
#include <reenact.hpp>

namespace game {

enum class Side { Red, Blue };

struct Unit {
    std::uint16_t id;
    std::string name;
    Side side;
    bool alive;
};

struct Cell {
    std::int8_t id;
    double heat;
    bool wet;
};

struct World {
    struct Setup {
        std::string first;
    };
    struct Command {
        std::string key;
        std::vector<std::int32_t> numbers;
    };

    explicit World(const Setup &setup) : units{{7, setup.first, Side::Red, true}, {8, "\xff", Side(5), false}} {}

    void step(const std::vector<Command> &commands) {
        for (const Command &command : commands) {
            std::vector<std::int32_t> &score = scores[command.key];
            score.insert(score.end(), command.numbers.begin(), command.numbers.end());
        }
    }

    std::vector<Unit> units;
    std::vector<Cell> cells{{1, 0.5, false}, {2, 1.5, true}, {3, 2.5, true}};
    std::map<std::string, std::vector<std::int32_t>> scores;
    std::array<std::uint8_t[2], 2> grid{{{1, 2}, {3, 4}}};
    std::vector<bool> flags{true, false};
    char letter = char(200);
};

void visit(reenact::Io &io, Unit &unit) {
    io("id", unit.id)("name", unit.name).choice("side", unit.side, {"red", "blue"})("alive", unit.alive);
}

void visit(reenact::Io &io, World::Setup &setup) { io("first", setup.first); }

void visit(reenact::Io &io, World::Command &command) {
    std::int32_t narrow[1] = {0};
    io("key", command.key);
    if (std::getenv("NARROW")) io("numbers", narrow);
    else io("numbers", command.numbers);
}

void visit(reenact::Io &io, World &world) {
    io("units", world.units).table("cells", world.cells, {
        REENACT_COLUMN(Cell, id, REENACT_I8), REENACT_COLUMN(Cell, heat, REENACT_F64), REENACT_COLUMN(Cell, wet, REENACT_BOOL)});
    io("scores", world.scores)("grid", world.grid)("flags", world.flags)("letter", world.letter);
}

} // namespace game

int main() {
    reenact::Game<game::World> table("types");
    table.many_matches = true;
    table.restore = [](reenact::Io &io, game::World &world) {
        // Nothing may come from the constructor.
        world.units.clear(), world.cells.clear(), world.flags.clear(), world.grid = {}, world.letter = 0;
        visit(io, world);
    };
    if (reenact_is_command()) return table.main();

    const game::World::Setup setup = {"Zoë"};
    const std::vector<game::World::Command> commands = {{"a", {1, 2}}};
    game::World world(setup);
    reenact::Recorder<game::World> recorder(table, "a.replay", setup, world);
    for (int tick = 0; tick < 3; ++tick) {
        recorder.before_step(commands);
        world.step(commands);
        recorder.after_step();
    }
    return recorder.finish();
}
