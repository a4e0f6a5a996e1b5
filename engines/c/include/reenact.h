// reenact for C and C++. `docs/c.md` is the guide.
//
// Texts are UTF-8 and end in a zero. A function that returns a `reenact_status` may be given a null
// pointer or be called out of order: it then returns an error, and `reenact_error` says what is wrong.
// Pointers that are not null must be valid. No recorder or `reenact_io` may be used by two threads at once.

#ifndef REENACT_H
#define REENACT_H

// cbindgen writes this file: `UPDATE_HEADER=1 cargo test -p reenact-c header`.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A `reenact_column` for a member of a struct, as in `REENACT_COLUMN(Unit, health, REENACT_I32)`.
#define REENACT_COLUMN(type, member, number) {#member, number, offsetof(type, member)}

// The most bytes that a checksum takes.
#define REENACT_CHECKSUM_SIZE 36

// A column of `bool`.
#define REENACT_BOOL 1

// A column of `int8_t`.
#define REENACT_I8 2

// A column of `int16_t`.
#define REENACT_I16 3

// A column of `int32_t`.
#define REENACT_I32 4

// A column of `int64_t`.
#define REENACT_I64 5

// A column of `uint8_t`.
#define REENACT_U8 6

// A column of `uint16_t`.
#define REENACT_U16 7

// A column of `uint32_t`.
#define REENACT_U32 8

// A column of `uint64_t`.
#define REENACT_U64 9

// A column of `float`.
#define REENACT_F32 10

// A column of `double`.
#define REENACT_F64 11

// How a call went. `reenact_error` has the message of anything but `REENACT_OK`.
typedef enum reenact_status {
  // It worked.
  REENACT_OK,
  // A null pointer, a call out of order, a struct or a list that is not ended, or the like.
  REENACT_MISUSE,
  // What is stored does not fit the field that it is read into.
  REENACT_UNREADABLE,
  // The file could not be written.
  REENACT_IO,
  // Anything else, such as a callback that called `reenact_fail`.
  REENACT_FAILED,
} reenact_status;

// Takes the fields of one value, or gives them. It is valid only in the callback that it is passed to.
typedef struct reenact_io reenact_io;

// Writes one match to a file.
typedef struct reenact_recorder reenact_recorder;

// Calls `reenact_i32` and the like for each field of `value`.
typedef void (*reenact_visit)(void *user, struct reenact_io *io, void *value);

// The type of a setup or of a command. It may need an alignment of up to 16 bytes.
typedef struct reenact_type {
  // Its `sizeof`.
  size_t size;
  // Writes and reads its fields. If this is null, it is stored as its bytes, so it must have no
  // pointers and no padding.
  reenact_visit visit;
  // Optional: readies the zeroed memory of a value that is about to be read.
  void (*construct)(void *value);
  // Optional: frees what such a value holds.
  void (*destruct)(void *value);
} reenact_type;

// A game. Start from one that is all zeros. Recording needs `name`, `state` and the two types, and
// `reenact_main` also needs `create` and `step`. Any callback may call `reenact_fail`.
typedef struct reenact_game {
  // Names the game in its replays.
  const char *name;
  // Raise it when the same setup and commands start to give other states. 0 counts as 1.
  uint32_t rules_version;
  // 0 for a game of turns.
  uint32_t ticks_per_second;
  // Is passed to every callback.
  void *user;
  // All that a match starts from.
  struct reenact_type setup;
  // The only way to influence a match.
  struct reenact_type command;
  // Writes all of a match that peers must agree on. Write a pointer as an id.
  reenact_visit state;
  // Makes tick 0, and returns what the other callbacks get as the match. That may be null, as for
  // a game that lives in globals. The setup outlasts the match.
  void *(*create)(void *user, const void *setup);
  // Plays one tick, with an array of commands.
  void (*step)(void *user, void *match, const void *commands, size_t count);
  // Optional: frees a match.
  void (*destroy)(void *user, void *match);
  // Whether several matches may exist in one process, and be played on several threads at once.
  // If not, each match is played in a process of its own.
  bool many_matches;
  // Optional: reads what `state` wrote into a match that has just been created. It may be the
  // same function. It lets late joins be played, and `audit` checks that it loses nothing.
  reenact_visit restore;
  // Optional: the game's own rollback. It writes a snapshot, which may be one blob, and later
  // reads that into the same match. `audit` checks that nothing outlives it.
  reenact_visit snapshot;
  // Optional: calls `reenact_broken` if a rule does not hold after a tick.
  void (*check)(void *user, void *match);
  // Optional: calls the `reenact_draw_` functions, for `view`.
  void (*draw)(void *user, void *match);
  // Optional: the name of the side that has won, or null while the match goes on.
  const char *(*winner)(void *user, void *match);
} reenact_game;

// One number in each row of a table.
typedef struct reenact_column {
  // Its name as a field.
  const char *name;
  // Its type, such as `REENACT_I32`.
  uint32_t number;
  // Where it is in the row.
  size_t offset;
} reenact_column;

// Settings for a recording. Zeros are the defaults.
typedef struct reenact_options {
  // What all peers know the match by, such as the lobby's id. `triage` pairs files by it.
  const char *match_id;
  // For a late join or a loaded game: the tick whose state the match has now.
  uint32_t starting_at;
} reenact_options;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Whether the program's first argument is one of reenact's commands, such as `verify`.
bool reenact_is_command(void);

// Runs the command in the program's arguments, and returns the exit code. Some commands start the
// program again, so call it before anything else in `main`.
int reenact_main(const struct reenact_game *game);

// Whether the fields are being read into the game, rather than written from it.
bool reenact_is_reading(const struct reenact_io *io);

// Whether a field can be visited: false only if it is being read and is not stored. It lets a new
// field keep its default in old files.
bool reenact_has(const struct reenact_io *io, const char *name);

// How many items the list of this name has if it is about to be read, so that room can be made for
// them. When writing, this returns `own`.
size_t reenact_stored_count(struct reenact_io *io, const char *name, size_t own);

// Writes or reads a `bool`. In a list, this and every other name is not looked at and may be null.
// A name is known by its address until the callback returns, so its text must not change until then.
// After an error every call gives that error again, so only the last need be checked.
enum reenact_status reenact_bool(struct reenact_io *io,
                                 const char *name,
                                 bool *value);

// Writes or reads an `int8_t`.
enum reenact_status reenact_i8(struct reenact_io *io, const char *name, int8_t *value);

// Writes or reads an `int16_t`.
enum reenact_status reenact_i16(struct reenact_io *io, const char *name, int16_t *value);

// Writes or reads an `int32_t`.
enum reenact_status reenact_i32(struct reenact_io *io, const char *name, int32_t *value);

// Writes or reads an `int64_t`.
enum reenact_status reenact_i64(struct reenact_io *io, const char *name, int64_t *value);

// Writes or reads a `uint8_t`.
enum reenact_status reenact_u8(struct reenact_io *io, const char *name, uint8_t *value);

// Writes or reads a `uint16_t`.
enum reenact_status reenact_u16(struct reenact_io *io, const char *name, uint16_t *value);

// Writes or reads a `uint32_t`.
enum reenact_status reenact_u32(struct reenact_io *io, const char *name, uint32_t *value);

// Writes or reads a `uint64_t`.
enum reenact_status reenact_u64(struct reenact_io *io, const char *name, uint64_t *value);

// Writes or reads a `float`, bit for bit.
enum reenact_status reenact_f32(struct reenact_io *io, const char *name, float *value);

// Writes or reads a `double`, bit for bit.
enum reenact_status reenact_f64(struct reenact_io *io, const char *name, double *value);

// Writes or reads an enum, as the one of `count` names at its index.
enum reenact_status reenact_choice(struct reenact_io *io,
                                   const char *name,
                                   int *value,
                                   const char *const *names,
                                   size_t count);

// Writes or reads a text in a buffer of `size` bytes, up to its first zero. One that is read always
// ends in a zero.
enum reenact_status reenact_chars(struct reenact_io *io,
                                  const char *name,
                                  char *buffer,
                                  size_t size);

// Writes the `*size` bytes of text at `*text`, or points both at the text that is read. That has a
// zero after it. In a setup it lasts for the match, in a command for the step, and in a state for
// the callback.
enum reenact_status reenact_text(struct reenact_io *io,
                                 const char *name,
                                 const char **text,
                                 size_t *size);

// The same for bytes, such as the game's own saved blob.
enum reenact_status reenact_bytes(struct reenact_io *io,
                                  const char *name,
                                  const void **data,
                                  size_t *size);

// Begins a struct. The rows of a list go by their field `id` in paths, if they have one.
enum reenact_status reenact_struct(struct reenact_io *io, const char *name);

// Begins a list of `*count` items, and at most `capacity`. Reading sets `*count`, to 0 on an error.
enum reenact_status reenact_list(struct reenact_io *io,
                                 const char *name,
                                 size_t *count,
                                 size_t capacity);

// Ends the innermost struct or list.
enum reenact_status reenact_end(struct reenact_io *io);

// Writes or reads a whole list of structs that are `stride` bytes apart. It gives what a call for
// each number would, several times faster. One column with a null name makes a list of plain numbers.
enum reenact_status reenact_table(struct reenact_io *io,
                                  const char *name,
                                  void *rows,
                                  size_t *count,
                                  size_t capacity,
                                  size_t stride,
                                  const struct reenact_column *columns,
                                  size_t column_count);

// The message of this thread's last error. It lasts until the next.
const char *reenact_error(void);

// Starts recording a match that was made from `setup`, and replaces any file at `path`. A crash or
// a kill keeps every finished tick and the fatal commands. `options` may be null. On an error,
// `*recorder` is null, which the other functions take: no error needs to stop the game.
enum reenact_status reenact_record(const struct reenact_game *game,
                                   const char *path,
                                   const void *setup,
                                   void *match,
                                   const struct reenact_options *options,
                                   struct reenact_recorder **recorder);

// Takes an array of commands, just before the step that they are for.
enum reenact_status reenact_before_step(struct reenact_recorder *recorder,
                                        const void *commands,
                                        size_t count);

// The same for a rollback game, whose step makes `tick` and may be taken back. Playing a tick again
// discards the old try and all after it. The first step makes tick 1.
enum reenact_status reenact_before_prediction(struct reenact_recorder *recorder,
                                              uint32_t tick,
                                              const void *commands,
                                              size_t count);

// Writes and hashes the state, just after the step.
enum reenact_status reenact_after_step(struct reenact_recorder *recorder, void *match);

// Records the predictions up to `tick`. Call it after any rollback that their commands cause.
enum reenact_status reenact_confirm(struct reenact_recorder *recorder, uint32_t tick);

// Puts the message to send to peers, every few ticks, in a buffer of `REENACT_CHECKSUM_SIZE` bytes.
// It covers every tick so far, and may arrive late, twice, out of order or never.
enum reenact_status reenact_checksum(struct reenact_recorder *recorder,
                                     uint8_t *buffer,
                                     size_t *size);

// Takes a peer's checksum. If it shows a desync, now or once this side reaches its tick, the recent
// states go into the file.
enum reenact_status reenact_receive(struct reenact_recorder *recorder,
                                    const char *peer,
                                    const uint8_t *checksum,
                                    size_t size);

// Saves the recent states for a desync that the game's own netcode found, once `tick` is recorded.
enum reenact_status reenact_report_desync(struct reenact_recorder *recorder,
                                          const char *peer,
                                          uint32_t tick);

// How many peers are known to have other states.
size_t reenact_desyncs(const struct reenact_recorder *recorder);

// Ends the file and frees the recorder, even on an error. `winner` is null unless a side has won.
enum reenact_status reenact_finish(struct reenact_recorder *recorder, const char *winner);

// Says that the callback under way has failed; it should then return. In `create` and `restore` this
// refuses the setup or the state. Anywhere else it is reported as a Rust game's panic is.
void reenact_fail(const char *message);

// Marks the end of a stage of the step, so that a desync can be traced to it. Like the functions
// below, it does nothing in the game's own loop, or on another thread than the step's.
void reenact_stage(const char *name);

// Says that the step has refused a command, which steers the fuzzer to ones that are obeyed.
void reenact_refuse(void);

// Says in a sentence what has happened in the step, for `view`, `watch` and `export`.
void reenact_event(const char *sentence);

// In `check`: names an invariant that does not hold, and says what is wrong.
void reenact_broken(const char *invariant, const char *message);

// In `draw`: the corners of the playing field, in any unit of length.
void reenact_draw_field(int32_t min_x, int32_t min_y, int32_t max_x, int32_t max_y);

// In `draw`: a circle in a team's colour, or in none if `team` is negative. `row` is null, or the
// path of what it shows, such as `units[17]`.
void reenact_draw_circle(int32_t x, int32_t y, int32_t radius, int32_t team, const char *row);

// In `draw`: a rectangle, by its centre and half its width and height.
void reenact_draw_rect(int32_t x,
                       int32_t y,
                       int32_t half_x,
                       int32_t half_y,
                       int32_t team,
                       const char *row);

// In `draw`: a line.
void reenact_draw_line(int32_t from_x, int32_t from_y, int32_t to_x, int32_t to_y, int32_t team);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* REENACT_H */
