// reenact for C++11 and later, over `reenact.h`. `docs/c.md` is the guide.
//
// One function for each type both writes and reads it:
//
//     void visit(reenact::Io &io, Unit &unit) { io("id", unit.id)("health", unit.health); }
//
// An exception in a callback is caught here, and reported as that callback's failure.

#ifndef REENACT_HPP
#define REENACT_HPP

#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <initializer_list>
#include <map>
#include <new>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "reenact.h"

namespace reenact {

class Io;

namespace detail {

template <class Work> void guarded(Work work) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
        work();
    } catch (const std::exception &error) {
        reenact_fail(error.what());
    } catch (...) {
        reenact_fail("an exception that is not a std::exception");
    }
#else
    work();
#endif
}

// The function for a number of this size, which is signed (1), unsigned (0) or a float (2).
template <std::size_t Size, int Sort> struct Number;
#define REENACT_NUMBER(SORT, TYPE, FUNCTION, COLUMN)                                  \
    template <> struct Number<sizeof(TYPE), SORT> {                                   \
        enum : std::uint32_t { column = COLUMN };                                     \
        static void call(reenact_io *io, const char *name, void *value) {             \
            FUNCTION(io, name, static_cast<TYPE *>(value));                           \
        }                                                                             \
    };
REENACT_NUMBER(0, std::uint8_t, reenact_u8, REENACT_U8)
REENACT_NUMBER(0, std::uint16_t, reenact_u16, REENACT_U16)
REENACT_NUMBER(0, std::uint32_t, reenact_u32, REENACT_U32)
REENACT_NUMBER(0, std::uint64_t, reenact_u64, REENACT_U64)
REENACT_NUMBER(1, std::int8_t, reenact_i8, REENACT_I8)
REENACT_NUMBER(1, std::int16_t, reenact_i16, REENACT_I16)
REENACT_NUMBER(1, std::int32_t, reenact_i32, REENACT_I32)
REENACT_NUMBER(1, std::int64_t, reenact_i64, REENACT_I64)
REENACT_NUMBER(2, float, reenact_f32, REENACT_F32)
REENACT_NUMBER(2, double, reenact_f64, REENACT_F64)
#undef REENACT_NUMBER

// A plain `char` is signed on some processors and not on others, and must hash alike on both.
template <class T>
using NumberOf = Number<sizeof(T), std::is_floating_point<T>::value ? 2
                                   : std::is_signed<T>::value && !std::is_same<T, char>::value ? 1 : 0>;

template <class T>
using IsNumber = std::integral_constant<bool, std::is_arithmetic<T>::value && !std::is_same<T, bool>::value>;

template <class T> void visit_fields(Io &io, T &value) { visit(io, value); }

} // namespace detail

// Takes the fields of a value, or gives them.
class Io {
public:
    explicit Io(reenact_io *raw) : raw_(raw) {}

    reenact_io *raw() const { return raw_; }
    bool is_reading() const { return reenact_is_reading(raw_); }
    // False only if the field is being read and is not stored.
    bool has(const char *name) const { return reenact_has(raw_, name); }

    // Writes or reads a number, an enum, a `std::string`, an array, a `std::vector`, a `std::map`,
    // or a type that has a `visit` function.
    template <class T> Io &operator()(const char *name, T &value) {
        field(name, value);
        return *this;
    }

    // Writes a constant, or what a getter returns. It cannot be read into.
    template <class T> Io &operator()(const char *name, const T &value) {
        if (is_reading()) {
            reenact_fail((std::string("`") + (name ? name : "an item") + "` cannot be read into, as it is const or a copy").c_str());
        } else {
            field(name, const_cast<T &>(value));
        }
        return *this;
    }

    // An enum whose values count from 0, by their names. The fuzzer then tries each of them.
    template <class Enum> Io &choice(const char *name, Enum &value, std::initializer_list<const char *> names) {
        int index = static_cast<int>(value);
        reenact_choice(raw_, name, &index, names.begin(), names.size());
        if (is_reading()) value = static_cast<Enum>(index);
        return *this;
    }

    // A struct whose fields `fields()` visits.
    template <class Fields> Io &group(const char *name, Fields fields) {
        reenact_struct(raw_, name);
        fields();
        reenact_end(raw_);
        return *this;
    }

    // A list whose items `items(count)` visits. When reading, `count` is the stored number.
    template <class Items> Io &list(const char *name, std::size_t count, Items items, std::size_t most = SIZE_MAX) {
        if (reenact_list(raw_, name, &count, most) == REENACT_OK) items(count);
        reenact_end(raw_);
        return *this;
    }

    // A vector of structs by a table of their members, which is several times faster to write.
    template <class Row>
    Io &table(const char *name, std::vector<Row> &rows, std::initializer_list<reenact_column> columns) {
        return table(name, rows, columns.begin(), columns.size());
    }

    template <class Row>
    Io &table(const char *name, std::vector<Row> &rows, const reenact_column *columns, std::size_t column_count) {
        std::size_t count = reenact_stored_count(raw_, name, rows.size());
        rows.resize(count);
        reenact_table(raw_, name, rows.data(), &count, count, sizeof(Row), columns, column_count);
        return *this;
    }

private:
    void field(const char *name, bool &value) { reenact_bool(raw_, name, &value); }

    void field(const char *name, std::string &value) {
        const char *text = value.data();
        std::size_t size = value.size();
        if (reenact_text(raw_, name, &text, &size) == REENACT_OK && is_reading()) value.assign(text, size);
    }

    template <class T> typename std::enable_if<detail::IsNumber<T>::value>::type field(const char *name, T &value) {
        detail::NumberOf<T>::call(raw_, name, &value);
    }

    // Compilers differ in whether a plain enum is signed.
    template <class T> typename std::enable_if<std::is_enum<T>::value>::type field(const char *name, T &value) {
        detail::Number<sizeof(T), 1>::call(raw_, name, &value);
    }

    template <class T> typename std::enable_if<std::is_class<T>::value>::type field(const char *name, T &value) {
        group(name, [&] { detail::visit_fields(*this, value); });
    }

    template <class T, std::size_t Size> void field(const char *name, T (&items)[Size]) { array(name, items, Size); }

    template <class T, std::size_t Size> void field(const char *name, std::array<T, Size> &items) {
        array(name, items.data(), Size);
    }

    template <class T> void field(const char *name, std::vector<T> &items) {
        items.resize(reenact_stored_count(raw_, name, items.size()));
        array(name, items.data(), items.size());
    }

    void field(const char *name, std::vector<bool> &items) {
        list(name, items.size(), [&](std::size_t count) {
            items.resize(count);
            for (std::size_t index = 0; index < count; ++index) {
                bool item = items[index];
                field(nullptr, item);
                items[index] = item;
            }
        });
    }

    // Its keys are the rows' ids, as in `units[17].value.health`.
    template <class Key, class T> void field(const char *name, std::map<Key, T> &entries) {
        list(name, entries.size(), [&](std::size_t count) {
            if (!is_reading()) {
                for (auto &entry : entries) group(nullptr, [&] { (*this)("id", entry.first)("value", entry.second); });
                return;
            }
            entries.clear();
            for (Key key{}; count > 0; --count) {
                group(nullptr, [&] {
                    field("id", key);
                    field("value", entries[key]);
                });
            }
        });
    }

    template <class T>
    typename std::enable_if<detail::IsNumber<T>::value>::type array(const char *name, T *items, std::size_t count) {
        const reenact_column column = {nullptr, detail::NumberOf<T>::column, 0};
        reenact_table(raw_, name, items, &count, count, sizeof(T), &column, 1);
    }

    template <class T>
    typename std::enable_if<!detail::IsNumber<T>::value>::type array(const char *name, T *items, std::size_t size) {
        list(name, size, [&](std::size_t count) {
            for (std::size_t index = 0; index < count; ++index) field(nullptr, items[index]);
        }, size);
    }

    reenact_io *raw_;
};

namespace detail {

template <class T> void visit_value(void *, reenact_io *raw, void *value) {
    Io io(raw);
    guarded([&] { visit_fields(io, *static_cast<T *>(value)); });
}

template <class T> reenact_type type_of() {
    static_assert(alignof(T) <= 16, "a setup or a command may need an alignment of at most 16");
    return {sizeof(T), visit_value<T>, [](void *value) { guarded([&] { new (value) T(); }); },
            [](void *value) { static_cast<T *>(value)->~T(); }};
}

} // namespace detail

// A game whose matches are of the class `Match`. That names the types `Setup` and `Command`, and each
// of the three has a `visit` function. For `main`, it also has a constructor that takes a
// `const Setup &`, and `step(const std::vector<Command> &)`. The members are those of `reenact_game`.
template <class Match> struct Game {
    using Setup = typename Match::Setup;
    using Command = typename Match::Command;

    explicit Game(const char *game_name, std::uint32_t tick_rate = 60) : name(game_name), ticks_per_second(tick_rate) {}

    const char *name;
    std::uint32_t ticks_per_second;
    std::uint32_t rules_version = 1;
    bool many_matches = false;
    std::function<void(Io &, Match &)> restore, snapshot;
    std::function<void(Match &)> check, draw;
    std::function<const char *(Match &)> winner;

    // What a recorder needs.
    reenact_game table() const {
        reenact_game game = reenact_game();
        game.name = name;
        game.rules_version = rules_version;
        game.ticks_per_second = ticks_per_second;
        game.setup = detail::type_of<Setup>();
        game.command = detail::type_of<Command>();
        game.state = detail::visit_value<Match>;
        return game;
    }

    // As `reenact_main`.
    int main() {
        reenact_game game = table();
        game.user = this;
        game.many_matches = many_matches;
        game.create = [](void *, const void *setup) {
            void *match = nullptr;
            detail::guarded([&] { match = new Match(*static_cast<const Setup *>(setup)); });
            return match;
        };
        game.step = [](void *, void *match, const void *first, std::size_t count) {
            const Command *commands = static_cast<const Command *>(first);
            detail::guarded([&] { of(match).step(std::vector<Command>(commands, commands + count)); });
        };
        game.destroy = [](void *, void *match) { delete &of(match); };
        if (restore) game.restore = visiting<&Game::restore>;
        if (snapshot) game.snapshot = visiting<&Game::snapshot>;
        if (check) game.check = calling<&Game::check>;
        if (draw) game.draw = calling<&Game::draw>;
        if (winner) game.winner = winning;
        return reenact_main(&game);
    }

private:
    static Match &of(void *match) { return *static_cast<Match *>(match); }

    template <std::function<void(Io &, Match &)> Game::*Callback>
    static void visiting(void *self, reenact_io *raw, void *match) {
        Io io(raw);
        detail::guarded([&] { (static_cast<Game *>(self)->*Callback)(io, of(match)); });
    }

    template <std::function<void(Match &)> Game::*Callback> static void calling(void *self, void *match) {
        detail::guarded([&] { (static_cast<Game *>(self)->*Callback)(of(match)); });
    }

    static const char *winning(void *self, void *match) {
        const char *side = nullptr;
        detail::guarded([&] { side = static_cast<Game *>(self)->winner(of(match)); });
        return side;
    }
};

// Records one match, and ends the file when it is destroyed. Each method is the C function of its name.
template <class Match> class Recorder {
public:
    using Commands = std::vector<typename Match::Command>;

    Recorder(const Game<Match> &game, const char *path, const typename Match::Setup &setup, Match &match,
             const reenact_options *options = nullptr)
        : match_(&match) {
        const reenact_game table = game.table();
        reenact_record(&table, path, &setup, match_, options, &raw_);
    }
    Recorder(const Recorder &) = delete;
    Recorder &operator=(const Recorder &) = delete;
    ~Recorder() {
        if (raw_) finish();
    }

    // Whether it could start. If not, `reenact_error` says why.
    explicit operator bool() const { return raw_ != nullptr; }
    // For `reenact_confirm`, `reenact_checksum`, `reenact_receive` and the like.
    reenact_recorder *raw() const { return raw_; }

    reenact_status before_step(const Commands &commands) {
        return reenact_before_step(raw_, commands.data(), commands.size());
    }
    reenact_status before_prediction(std::uint32_t tick, const Commands &commands) {
        return reenact_before_prediction(raw_, tick, commands.data(), commands.size());
    }
    reenact_status after_step() { return reenact_after_step(raw_, match_); }
    reenact_status finish(const char *winner = nullptr) {
        reenact_recorder *finished = raw_;
        raw_ = nullptr;
        return reenact_finish(finished, winner);
    }

private:
    Match *match_;
    reenact_recorder *raw_ = nullptr;
};

} // namespace reenact

#endif
