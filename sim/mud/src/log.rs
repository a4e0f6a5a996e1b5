//! The combat log: events in words.

use crate::{BeingId, Event, Means, Miss, Mud, ToolId};

/// The line of the log for an event of `mud`.
pub fn describe(mud: &Mud, event: &Event) -> String {
    let setup = mud.setup();
    let name = |id: BeingId| setup.beings.get(id.index()).map_or("nobody", |spawn| &spawn.name);
    let tool_name = |id: ToolId| &setup.tools.0[id.index()].name;
    let (who, deed) = match *event {
        Event::Refused { command, reason } => (command.who, format!("is refused: {reason:?}")),
        Event::Attacked { who, enemy } => (who, format!("attacks {}", name(enemy))),
        Event::FoughtBack { who, enemy } => (who, format!("fights back against {}", name(enemy))),
        Event::AttackedOnSight { who, enemy } => (who, format!("attacks {} on sight", name(enemy))),
        Event::Switched { who, enemy } => (who, format!("turns to {}", name(enemy))),
        Event::EnemyGone { who, enemy } => (who, format!("can no longer fight {}", name(enemy))),
        Event::YouKilled { who, victim } => (who, format!("has finished {}", name(victim))),
        Event::Moved { who, to, fled } => {
            let verb = if fled { "flees" } else { "goes" };
            (who, format!("{verb} to the {}", setup.rooms[to.index()].name))
        }
        Event::Equipped { who, tool } => (who, format!("takes up the {}", tool_name(tool))),
        Event::Removed { who, tool } => (who, format!("puts away the {}", tool_name(tool))),
        Event::BeganCasting { who } => (who, "begins a spell".into()),
        Event::Disconnected { who } => (who, "goes link-dead".into()),
        Event::Reconnected { who } => (who, "is back".into()),
        Event::Revived { who, .. } => (who, "returns to life".into()),
        Event::Delayed { who } => (who, "loses a round".into()),
        Event::Exhausted { who } => (who, "is hurt by exhaustion".into()),
        Event::Died { who } => (who, if mud.is_object(who) { "breaks" } else { "dies" }.into()),
        Event::Missed { who, victim, means, cause } => {
            let verb = match cause {
                Miss::Fumbled => "fumbles at",
                Miss::Failed => "fails to strike",
                Miss::Evaded => "misses",
            };
            (who, format!("{verb} {} with the {}", name(victim), means_name(mud, who, means)))
        }
        Event::Hit { who, victim, means, location, hurt_percent, .. } => {
            let part = &mud.anatomy(victim).locations[usize::from(location)].name;
            let how = match hurt_percent {
                0 => " harmlessly",
                1..=10 => "",
                11..=20 => " hard",
                _ => " very hard",
            };
            let means = means_name(mud, who, means);
            (who, format!("hits {}'s {part}{how} with the {means}", name(victim)))
        }
    };
    format!("{} {deed}.", name(who))
}

fn means_name(mud: &Mud, who: BeingId, means: Means) -> &str {
    let power = match means {
        Means::Attack { weapon: Some(tool), .. } => return &mud.setup.tools.0[tool.index()].name,
        Means::Attack { index, .. } => return &mud.anatomy(who).attacks[usize::from(index)].name,
        Means::Special => &mud.setup.kind(who).special,
        Means::Spell => &mud.setup.kind(who).spell,
    };
    power.as_ref().map_or("power", |power| &power.name)
}
