//! Turns the addresses on a stack into the game's source lines.

use std::path::Path;

use crate::diagnosis::report::SourceLine;

/// The frames of a write, innermost first.
pub(super) struct Stack {
    /// Those of the game, up to its step.
    pub(super) lines: Vec<SourceLine>,
    /// Whether the write only copied memory, as a growing or a shifting `Vec` does.
    pub(super) is_copy: bool,
}

/// Each address is that after an instruction: the write, or a call.
pub(super) fn resolve(addresses: &[usize]) -> Stack {
    let mut frames = Vec::new();
    for &address in addresses {
        let known = frames.len();
        backtrace::resolve(std::ptr::without_provenance_mut(address), |symbol| {
            let mut function = symbol.name().map(|name| format!("{name:#}")).unwrap_or_default();
            let generics =
                function.find('<').filter(|&at| at > 0 && !function[..at].ends_with(':'));
            function.truncate(generics.unwrap_or(function.len()));
            frames.push((
                function,
                symbol.filename().map(Path::to_owned),
                symbol.lineno().filter(|&line| line > 0),
            ));
        });
        frames.resize(frames.len().max(known + 1), Default::default());
    }
    let own_folder = Path::new(file!()).ancestors().nth(3).unwrap_or(Path::new(file!()));
    let engines = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("engines");
    let is_adapter = |it: &Path| it.ends_with("src") && it.ancestors().nth(2) == Some(&engines);
    let is_ours =
        |file: &Path| file.ancestors().any(|it| it.ends_with(own_folder) || is_adapter(it));
    let is_tool = |name: &str| name.trim_start_matches('<').starts_with("reenact::");
    let tools = frames.iter().position(|it| is_tool(&it.0) || it.1.as_deref().is_some_and(is_ours));
    frames.truncate(tools.unwrap_or(frames.len()));

    let in_game = frames
        .iter()
        .position(|it| it.1.as_deref().is_some_and(|file| !is_library(file)))
        .unwrap_or(frames.len());
    let copies = |name: &str| {
        name.is_empty()
            || ["mem", "copy", "alloc", "free", "swap", "write"]
                .iter()
                .any(|it| name.rsplit("::").next().is_some_and(|last| last.contains(it)))
    };
    let is_copy = frames[..in_game].iter().any(|it| copies(&it.0));
    let here = std::env::current_dir().unwrap_or_default();
    let lines = frames.into_iter().filter_map(|(function, file, line)| {
        let file = file.filter(|file| !is_library(file))?;
        let source = std::fs::read_to_string(&file).unwrap_or_default();
        let text = line
            .and_then(|line| source.lines().nth(line as usize - 1))
            .map(|it| it.trim().to_owned());
        Some(SourceLine {
            file: file.strip_prefix(&here).unwrap_or(&file).display().to_string(),
            line,
            function,
            text,
        })
    });
    Stack { lines: lines.collect(), is_copy }
}

/// Whether a file is of the language's own library or of a dependency, rather than of the game.
fn is_library(file: &Path) -> bool {
    const C_FAMILY: [&str; 9] = ["c", "cc", "cpp", "cxx", "h", "hh", "hpp", "hxx", "inl"];
    let is_source = file.extension().is_some_and(|extension| {
        // The C library's debug symbols have paths such as `../sysdeps/memcpy.c`.
        extension == "rs" || (C_FAMILY.iter().any(|it| extension == *it) && file.is_absolute())
    });
    !is_source
        || ["/rustc", "/usr/include", "/usr/lib"].iter().any(|it| file.starts_with(it))
        || file.iter().any(|it| ["rustlib", ".cargo", "reenact.hpp"].iter().any(|name| it == *name))
}
