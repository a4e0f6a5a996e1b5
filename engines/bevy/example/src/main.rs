//! With no arguments, plays one match and saves each peer's replay. With a command such as `verify`,
//! runs that. `SHIPS_BUG` switches a bug on, such as `query-order`.

use std::path::Path;

use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};
use ships::network::Peers;
use ships::rules::Bug;

fn main() -> Result<(), Error> {
    let name = std::env::var("SHIPS_BUG").ok();
    let bug =
        name.map(|name| Bug::deserialize(StrDeserializer::<Error>::new(&name))).transpose()?;
    ships::reenact(bug, "replays").run_command_if_asked();

    let mut peers = Peers::new(1, bug, Path::new("replays"));
    peers.play_until(600);
    peers.finish().iter().for_each(|path| println!("{}", path.display()));
    Ok(())
}
