//! The one owner of the speed of time.

use reenact_math::{Ratio, Ticks};

/// Slows a machine's clock for hit stop and slow motion. Effects only ask it to: if each saved
/// and restored the speed itself, the second of two would take the first's for the normal one.
#[derive(Clone, Debug)]
pub struct Clock {
    baseline: Ratio,
    slowed: Option<(Ticks, Ratio)>,
    shared: bool,
}

impl Clock {
    /// A clock at normal speed. One that is `shared` with clients refuses to be slowed.
    pub fn new(shared: bool) -> Self {
        Self { baseline: Ratio::ONE, slowed: None, shared }
    }

    /// Sets the speed that hit stop scales and returns to.
    pub fn set_baseline(&mut self, speed: Ratio) {
        self.baseline = speed;
    }

    /// Asks for `scale` during `frames` of real time, and says whether it is granted. Of requests
    /// that overlap, the longest time left and the strongest scale hold.
    pub fn request(&mut self, frames: Ticks, scale: Ratio) -> bool {
        if self.shared || frames.is_zero() {
            return false;
        }
        let (left, current) = self.slowed.unwrap_or((frames, scale));
        self.slowed = Some((left.max(frames), current.min(scale)));
        true
    }

    /// The speed for this frame of real time.
    pub fn frame(&mut self) -> Ratio {
        let Some((left, scale)) = self.slowed else { return self.baseline };
        self.slowed = (left > Ticks(1)).then_some((left - Ticks(1), scale));
        self.baseline * scale
    }
}
