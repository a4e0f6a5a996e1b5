//! Heartbeat combat in a MUD.
