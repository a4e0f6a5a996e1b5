//! The real binary, run as a user would.

mod bad_input;
mod balance;
mod corpus;
mod docs;
mod folder;
mod main_job;
mod manners;
