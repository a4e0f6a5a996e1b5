//! Integer geometry and random numbers that the games share.
