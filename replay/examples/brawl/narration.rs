use reenact::{Entity, EventContext, Log, Narrate, Topic};

use crate::game::{Brawl, Event};

impl Narrate for Brawl {
    fn narrate(&self, event: &Event, _: &EventContext<'_, Self>, log: &mut Log) {
        let Event::Hit { by, on } = *event else { return };
        let is_fatal = self.fighters[on as usize].health == 0;
        let (topic, verb) = if is_fatal { (Topic::Death, "fells") } else { (Topic::Blow, "hits") };
        log.say(topic, format_args!("Fighter {by} {verb} fighter {on}."))
            .by([Entity::new("fighters", by)])
            .on([Entity::new("fighters", on)]);
    }
}
