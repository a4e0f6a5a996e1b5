//! Turn-based formations on a grid.
