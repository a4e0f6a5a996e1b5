use std::ops::Range;

use reenact::arbitrary::{Result, Unstructured};
use reenact::{Case, Generate, Plan};

use crate::game::{Brawl, Command, Setup};

impl Generate for Brawl {
    fn generate(bytes: &mut Unstructured<'_>) -> Result<Plan<Self>> {
        // A small field, so that fighters meet; and one id too many, to be refused.
        let count = bytes.int_in_range(1..=5)?;
        let places = (0..count).map(|_| bytes.int_in_range(0..=6)).collect::<Result<_>>()?;
        let mut commands = Vec::new();
        for _ in 0..100 {
            let (id, by) = (bytes.int_in_range(0..=count)?, bytes.int_in_range(-2..=2)?);
            commands.push(if by % 2 == 0 {
                Command::Swing { id }
            } else {
                Command::Walk { id, by }
            });
        }
        Ok(Plan::new(Setup { places }, 100, move |_, _| commands.pop().into_iter().collect()))
    }

    fn part_count(setup: &Setup) -> usize {
        setup.places.len()
    }

    fn remove_parts(case: &mut Case<Self>, parts: Range<usize>) {
        let gone = parts.start as u32..parts.end as u32;
        case.setup.places.drain(parts);
        // Ids are positions in the list, so the later ones move down.
        case.commands.retain_mut(|(_, Command::Walk { id, .. } | Command::Swing { id })| {
            let stays = !gone.contains(id);
            if *id >= gone.end {
                *id -= gone.len() as u32;
            }
            stays
        });
    }
}
