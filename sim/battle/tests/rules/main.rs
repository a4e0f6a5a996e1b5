//! The rules, each as: this scenario, these orders, this result.

mod alerts;
mod boundary;
mod chasing;
mod damage;
mod independence;
mod matches;
mod mazes;
mod melee;
mod movement;
mod play;
mod specials;
mod stances;
mod targets;
