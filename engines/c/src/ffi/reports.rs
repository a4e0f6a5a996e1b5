//! What a callback can tell the tools. Each of these does nothing in the game's own loop.

use std::ffi::c_char;

use reenact::{Canvas, Figure, Paint};

use super::memory::Name;
use crate::call::{self, report};

/// A null text is an empty one.
unsafe fn text(pointer: *const c_char) -> String {
    // SAFETY: C vouches for it.
    unsafe { Name::new(pointer) }.lossy().unwrap_or_default()
}

/// Says that the callback under way has failed; it should then return. In `create` and `restore` this
/// refuses the setup or the state. Anywhere else it is reported as a Rust game's panic is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_fail(message: *const c_char) {
    // SAFETY: C vouches for the text.
    let message = unsafe { text(message) };
    report(|call| call.failure = call.failure.take().or(Some(message)));
}

/// Marks the end of a stage of the step, so that a desync can be traced to it. Like the functions
/// below, it does nothing in the game's own loop, or on another thread than the step's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_stage(name: *const c_char) {
    // SAFETY: C vouches for the text.
    call::end_stage(|| unsafe { text(name) });
}

/// Says that the step has refused a command, which steers the fuzzer to ones that are obeyed.
#[unsafe(no_mangle)]
pub extern "C" fn reenact_refuse() {
    report(|call| call.refusals = call.refusals.saturating_add(1));
}

/// Says in a sentence what has happened in the step, for `view`, `watch` and `export`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_event(sentence: *const c_char) {
    // SAFETY: C vouches for the text.
    report(|call| call.events.push(unsafe { text(sentence) }));
}

/// In `check`: names an invariant that does not hold, and says what is wrong.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_broken(invariant: *const c_char, message: *const c_char) {
    // SAFETY: C vouches for the texts.
    let broken = unsafe { (text(invariant), text(message)) };
    report(|call| call.broken = call.broken.take().or(Some(broken)));
}

unsafe fn draw(team: i32, row: *const c_char, add: impl FnOnce(&mut Canvas, Paint) -> Figure<'_>) {
    let paint = u16::try_from(team).map_or(Paint::Neutral, Paint::Team);
    // SAFETY: C vouches for the text.
    let row = unsafe { Name::new(row) }.lossy();
    report(|call| {
        call.canvas
            .as_mut()
            .map(|canvas| add(canvas, paint))
            .zip(row)
            .map(|(it, row)| it.row(row))
            .is_some()
    });
}

/// In `draw`: the corners of the playing field, in any unit of length.
#[unsafe(no_mangle)]
pub extern "C" fn reenact_draw_field(min_x: i32, min_y: i32, max_x: i32, max_y: i32) {
    report(|call| call.canvas.as_mut().map(|canvas| canvas.field([min_x, min_y], [max_x, max_y])));
}

/// In `draw`: a circle in a team's colour, or in none if `team` is negative. `row` is null, or the
/// path of what it shows, such as `units[17]`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_draw_circle(
    x: i32,
    y: i32,
    radius: i32,
    team: i32,
    row: *const c_char,
) {
    // SAFETY: C vouches for the text.
    unsafe { draw(team, row, |canvas, paint| canvas.circle([x, y], radius, paint)) }
}

/// In `draw`: a rectangle, by its centre and half its width and height.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_draw_rect(
    x: i32,
    y: i32,
    half_x: i32,
    half_y: i32,
    team: i32,
    row: *const c_char,
) {
    // SAFETY: C vouches for the text.
    unsafe { draw(team, row, |canvas, paint| canvas.rect([x, y], [half_x, half_y], paint)) }
}

/// In `draw`: a line.
#[unsafe(no_mangle)]
pub extern "C" fn reenact_draw_line(from_x: i32, from_y: i32, to_x: i32, to_y: i32, team: i32) {
    // SAFETY: the row is null.
    unsafe {
        draw(team, std::ptr::null(), |canvas, paint| {
            canvas.line([from_x, from_y], [to_x, to_y], paint)
        })
    }
}
