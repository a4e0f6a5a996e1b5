//! Says why two runs of a match differ.
//!
//! Each tool finds the first bad tick in its own way, and describes it as a [`Divergence`]. The
//! same experiments then give [`Evidence`](evidence::Evidence), and [`classify`] turns that into the report.

mod classify;
mod condition;
mod digests;
mod evidence;
mod experiments;
mod first_pass;
mod hash_seeds;
mod known;
mod lab;
mod open_causes;
mod playthrough;
mod repeats;
pub(crate) mod report;
mod results;
mod rollbacks;
mod script;
mod stages;

pub(crate) use self::classify::classify;
pub(crate) use self::condition::{Condition, Guess, When};
pub(crate) use self::digests::Digested;
pub(crate) use self::evidence::{Divergence, Probe, Seen, Side, Witness};
pub(crate) use self::first_pass::{FirstPass, Unchecked, first_pass};
pub(crate) use self::known::{Cause, KnownDifference};
pub(crate) use self::lab::Lab;
pub(crate) use self::playthrough::Playthrough;
pub(crate) use self::results::{
    Ended, compare_outcomes, ending_report, note_damage, note_desyncs, note_outcome_not_compared,
};
pub(crate) use self::script::{Script, Tracer};
