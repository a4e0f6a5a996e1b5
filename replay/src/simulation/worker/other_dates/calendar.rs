//! A library that is preloaded into one worker, and gives it a later date each time that it asks.
//! `build.rs` compiles it by itself. Clocks that only measure durations are left alone.
#![no_std]

use core::ffi::{c_char, c_int, c_void};
use core::ptr::null_mut;
use core::sync::atomic::{AtomicI64, AtomicPtr, Ordering::Relaxed};

/// The first reading differs from the true time in its year, month, weekday, hour and minute.
const FIRST_JUMP_SECONDS: i64 = ((400 * 24 + 13) * 60 + 37) * 60;
const JUMP_SECONDS: i64 = (25 * 60 + 1) * 60;
/// About 57 years, after which the date stands.
const MOST_JUMPS: i64 = 20_000;

const CLOCK_REALTIME: c_int = 0;
const CLOCK_REALTIME_COARSE: c_int = 5;
const RTLD_NEXT: isize = -1;

/// Seconds, and nanoseconds or microseconds: a `timespec` or a `timeval`.
type Time = [i64; 2];
type ReadClock = extern "C" fn(c_int, &mut Time) -> c_int;

#[link(name = "c")]
#[link(name = "dl")]
unsafe extern "C" {
    fn dlsym(handle: isize, name: *const c_char) -> *mut c_void;
    safe fn abort() -> !;
}

fn true_clock() -> ReadClock {
    static FOUND: AtomicPtr<c_void> = AtomicPtr::new(null_mut());
    if FOUND.load(Relaxed).is_null() {
        // SAFETY: the name ends in a zero.
        FOUND.store(unsafe { dlsym(RTLD_NEXT, c"clock_gettime".as_ptr()) }, Relaxed);
    }
    // SAFETY: the C library has this function, with this signature.
    unsafe { core::mem::transmute::<*mut c_void, ReadClock>(FOUND.load(Relaxed)) }
}

fn now() -> Time {
    let mut time = [0; 2];
    clock_gettime(CLOCK_REALTIME, &mut time);
    time
}

// SAFETY: each of these has the signature of the C library's function whose place it takes.
#[unsafe(no_mangle)]
extern "C" fn clock_gettime(clock: c_int, time: &mut Time) -> c_int {
    static JUMPS: AtomicI64 = AtomicI64::new(0);
    let status = true_clock()(clock, time);
    if status == 0 && matches!(clock, CLOCK_REALTIME | CLOCK_REALTIME_COARSE) {
        time[0] += FIRST_JUMP_SECONDS + JUMPS.fetch_add(1, Relaxed).min(MOST_JUMPS) * JUMP_SECONDS;
    }
    status
}

#[unsafe(no_mangle)]
extern "C" fn gettimeofday(time: Option<&mut Time>, _zone: *mut c_void) -> c_int {
    let [seconds, nanoseconds] = now();
    if let Some(time) = time {
        *time = [seconds, nanoseconds / 1000];
    }
    0
}

#[unsafe(no_mangle)]
extern "C" fn time(copy: Option<&mut i64>) -> i64 {
    let [seconds, _] = now();
    if let Some(copy) = copy {
        *copy = seconds;
    }
    seconds
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    abort()
}
