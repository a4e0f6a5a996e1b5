//! Finds a scenario and its game, and lists the built-in ones.

use std::path::Path;

use super::console::{Console, Exit};
use super::problem::{About, CliResult, Problem};
use super::{Cli, args, files};
use crate::error::Error;
use crate::scenario::{Source, same_name, unknown_name};
use crate::simulation::AnyGame;

impl Cli {
    /// A file, or else a built-in scenario of that name.
    pub(super) fn scenario(&self, path: &Path) -> CliResult<(&dyn AnyGame, Source)> {
        let name = path.to_string_lossy();
        let is_bare_name = path.extension().is_none() && path.components().count() == 1;
        let source = match self.stock(&name) {
            Ok(text) if !path.is_file() => Source::new(name, text),
            Err(problem) if is_bare_name && !path.exists() && !self.stock.is_empty() => {
                return Err(problem);
            }
            _ => files::read_scenario(path)?,
        };
        Ok((self.game_for(&source).about(path)?, source))
    }

    fn stock(&self, name: &str) -> CliResult<&'static str> {
        let found = self.stock.iter().find(|(known, _)| same_name(known, name));
        let names: Vec<&str> = self.stock.iter().map(|(name, _)| *name).collect();
        found
            .map(|(_, text)| *text)
            .ok_or_else(|| Problem::new(unknown_name("scenario", name, &names)))
    }

    fn game_for(&self, source: &Source) -> Result<&dyn AnyGame, Error> {
        let index = match (source.game()?, self.games.len()) {
            (Some(game), _) => source.choose("game", &game, self.game_names())?,
            (None, 1) => 0,
            (None, _) => {
                let games = self.game_names().join(", ");
                return Err(source
                    .error(0..0, format!("missing key `game`, which is one of: {games}"))
                    .into());
            }
        };
        Ok(self.games[index].as_ref())
    }
}

pub(super) fn run(cli: &Cli, console: &mut Console, args: &args::Scenarios) -> CliResult {
    if let Some(name) = &args.name {
        let text = cli.stock(name)?;
        if console.json {
            console.json_line(&serde_json::json!({ "name": name, "text": text }));
        } else {
            console.verbatim(text);
        }
        return Ok(Exit::Fine);
    }
    if cli.stock.is_empty() {
        return Err(Problem::new(
            "this program has no built-in scenarios; add them with `Cli::stock_scenarios`",
        ));
    }
    let width = cli.stock.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    for (name, text) in &cli.stock {
        let game = cli.game_for(&Source::new(*name, text))?.name();
        let comment: Vec<&str> =
            text.lines().map_while(|line| line.strip_prefix('#')).map(str::trim).collect();
        let comment = comment.join(" ");
        let about = comment.split_inclusive(". ").next().unwrap_or_default().trim();
        if console.json {
            console.json_line(&serde_json::json!({ "name": name, "game": game, "about": about }));
        } else {
            console.line(format!("{name:<width$}  {game:<8} {about}"));
        }
    }
    Ok(Exit::Fine)
}
