//! A network in memory that delays and loses packets.

use std::cell::RefCell;
use std::rc::Rc;

use ggrs::{Message, NonBlockingSocket};

struct Packet {
    from: usize,
    to: usize,
    due: u64,
    message: Message,
}

#[derive(Default)]
struct Wires {
    now: u64,
    random: u64,
    in_flight: Vec<Packet>,
}

#[derive(Clone, Default)]
pub struct Link(Rc<RefCell<Wires>>);

impl Link {
    pub fn socket(&self, address: usize) -> Socket {
        Socket { link: self.clone(), address }
    }

    pub fn advance_one_frame(&self) {
        self.0.borrow_mut().now += 1;
    }
}

pub struct Socket {
    link: Link,
    address: usize,
}

impl NonBlockingSocket<usize> for Socket {
    /// Loses one packet in eleven, and takes two to five frames over the rest.
    fn send_to(&mut self, message: &Message, to: &usize) {
        let mut wires = self.link.0.borrow_mut();
        // Not every eleventh: that can fall in step with the retries, and lose them all.
        wires.random = wires.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let roll = wires.random >> 33;
        if !roll.is_multiple_of(11) {
            let due = wires.now + 2 + roll % 4;
            wires.in_flight.push(Packet {
                from: self.address,
                to: *to,
                due,
                message: message.clone(),
            });
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let Wires { now, in_flight, .. } = &mut *self.link.0.borrow_mut();
        let arrived =
            in_flight.extract_if(.., |packet| packet.to == self.address && packet.due <= *now);
        arrived.map(|packet| (packet.from, packet.message)).collect()
    }
}
