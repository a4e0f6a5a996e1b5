//! A real-time strategy battle.
