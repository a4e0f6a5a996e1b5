//! Real-time action combat.
