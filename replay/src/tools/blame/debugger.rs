//! Starts this program under gdb, and from within it tells gdb what to do.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use super::{Request, Traced, cannot};
use crate::encoding::Located;
use crate::error::Result;

/// Names the folder that the two processes and gdb share. It is also where gdb runs.
pub(crate) const FOLDER_VARIABLE: &str = "REENACT_BLAME";
/// Each write stops the process for a millisecond or so.
pub(super) const MOST_WRITES: usize = 1000;

/// gdb obeys the file `orders` each time that the process stops itself, and `hit` at a watchpoint,
/// whose signal is 5.
const SCRIPT: &str = "\
set confirm off
set language c
set startup-with-shell off
set backtrace past-main on
handle all nostop noprint pass
handle SIGUSR2 stop print nopass
set $copies = 0
run
while 1
if $_siginfo.si_signo == 5
source hit
else
source orders
end
continue
end
";

pub(super) fn run(request: &Request) -> Result<Vec<Traced>> {
    let folder = tempfile::tempdir()?;
    let request =
        serde_json::to_vec(&(request, std::env::current_dir()?)).map_err(io::Error::other)?;
    fs::write(folder.path().join("request"), request)?;
    fs::write(folder.path().join("script"), SCRIPT)?;
    let mut gdb = Command::new("gdb");
    gdb.args(["-nx", "-batch", "-iex", "set auto-load off", "-x", "script", "--args"]);
    // The arguments make a `main` that looks at them go on to the command line.
    gdb.arg(std::env::current_exe()?)
        .arg("blame")
        .current_dir(&folder)
        .env(FOLDER_VARIABLE, folder.path());
    let (said, answer) = (folder.path().join("said"), folder.path().join("answer"));
    let mut gdb = gdb
        .env_remove("DEBUGINFOD_URLS")
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(fs::File::create(&said)?)
        .spawn()
        .map_err(|error| match error.kind() {
            ErrorKind::NotFound => cannot(
                "gdb is not installed, or not on the PATH; install it, as with `apt install gdb`",
            ),
            _ => error.into(),
        })?;
    while !answer.exists() && gdb.try_wait()?.is_none() {
        std::thread::sleep(Duration::from_millis(5));
    }
    // gdb's own `kill` never returns if the process has started a thread since it was copied. The
    // kernel ends both with gdb.
    gdb.kill().and_then(|()| gdb.wait())?;
    let Ok(answer) = fs::read(answer) else {
        let said = String::from_utf8_lossy(&fs::read(said)?).into_owned();
        let last = Vec::from_iter(said.lines().rev().filter(|it| !it.trim().is_empty()).take(3));
        let said = Vec::from_iter(last.into_iter().rev()).join(" ");
        return Err(cannot(format!(
            "gdb could not watch the game; it needs ptrace and hardware watchpoints, which some containers and emulators lack ({said})"
        )));
    };
    serde_json::from_slice::<Result<Vec<Traced>, String>>(&answer)
        .map_err(io::Error::other)?
        .map_err(cannot)
}

/// The gdb that this process runs under.
pub(super) struct Debugger(PathBuf);

/// A field, and the places at which to watch for it.
pub(super) type Errand = (String, Vec<Located>);

/// A write to one of the watched places.
pub(super) struct Hit {
    pub(super) place: usize,
    /// What it holds afterwards.
    pub(super) bytes: Vec<u8>,
    /// The addresses of the code on the stack.
    pub(super) stack: Vec<usize>,
}

impl Debugger {
    pub(super) fn of_this_process() -> Option<(Self, Request)> {
        let folder = PathBuf::from(std::env::var_os(FOLDER_VARIABLE)?);
        let (request, directory): (Request, PathBuf) =
            serde_json::from_slice(&fs::read(folder.join("request")).ok()?).ok()?;
        std::env::set_current_dir(directory).ok()?;
        Some((Self(folder), request))
    }

    pub(super) fn answer(&self, answer: &Result<Vec<Traced>, String>) -> ! {
        let (draft, bytes) = (self.0.join("draft"), serde_json::to_vec(answer).unwrap_or_default());
        let written =
            fs::write(&draft, bytes).and_then(|()| fs::rename(draft, self.0.join("answer")));
        let _ = written.and_then(|()| self.order("kill\nquit\n"));
        std::process::exit(2)
    }

    /// Starts to watch `places`, having kept a copy of this process to [go back](Self::go_back) to.
    /// Both must then allocate alike until the step ends, so neither may ask which it is.
    pub(super) fn watch(&self, places: &[Located]) -> Result<()> {
        let _ = fs::remove_file(self.0.join("again"));
        // gdb cannot copy a process that has threads.
        let has_threads = fs::read_dir("/proc/self/task")?.count() > 1;
        let copy = if has_threads { "set $copy = 0" } else { "checkpoint\nset $copy = ++$copies" };
        Ok(self.order(&format!("delete\n{copy}\n{}", self.watching(places)?))?)
    }

    /// In the copy, what it was sent back with.
    pub(super) fn errand(&self) -> Result<Option<Errand>> {
        let sent =
            self.0.join("again").exists().then(|| fs::read(self.0.join("errand"))).transpose()?;
        Ok(sent.and_then(|it| serde_json::from_slice(&it).ok()))
    }

    /// Returns only if there is no copy to go back to.
    pub(super) fn go_back(&self, errand: &Errand) -> Result<()> {
        let (_, places) = errand;
        fs::write(self.0.join("errand"), serde_json::to_vec(errand).unwrap_or_default())?;
        fs::write(self.0.join("again"), self.watching(places)?)?;
        Ok(self.order("delete\nif $copy\neval \"restart %d\", $copy\nsource again\nend\n")?)
    }

    pub(super) fn stop_watching(&self) -> Result<()> {
        Ok(self.order("delete\n")?)
    }

    /// Each write that changed a place.
    pub(super) fn hits(&self, places: &[Located]) -> Result<Vec<Hit>> {
        let log = fs::read(self.0.join("hits"))?;
        let (mut rest, mut hits, mut last) = (&log[..], Vec::new(), Vec::<&[u8]>::new());
        while !rest.is_empty() {
            let now: Vec<&[u8]> =
                places.iter().filter_map(|it| rest.split_off(..it.size)).collect();
            let word = || Some(u64::from_ne_bytes(rest.split_off(..8)?.try_into().ok()?) as usize);
            let mut stack: Vec<usize> =
                std::iter::from_fn(word).take_while(|&address| address != usize::MAX).collect();
            // gdb gives an address once for each function that is inlined there.
            stack.dedup();
            let changed = last.iter().zip(&now).enumerate().filter(|(_, (old, new))| old != new);
            hits.extend(changed.map(|(place, (_, new))| Hit {
                place,
                bytes: new.to_vec(),
                stack: stack.clone(),
            }));
            last = now;
        }
        Ok(hits)
    }

    /// The orders that start to watch. The log has the places' bytes and a stack, at first and after
    /// each write.
    fn watching(&self, places: &[Located]) -> io::Result<String> {
        let (mut watch, mut bytes) = (String::new(), String::new());
        for Located { address, size, .. } in places {
            watch += &format!("watch *(char(*)[{size}]){address}\n");
            bytes += &format!("append binary memory hits {address} {}\n", address + size);
        }
        let log = "append binary value hits (unsigned long long)";
        let stop = format!("if ++$writes == {MOST_WRITES}\ndelete\nend\n");
        fs::write(
            self.0.join("hit"),
            format!("{bytes}frame apply 128 -q -s {log}$pc\n{log}-1\n{stop}"),
        )?;
        fs::write(self.0.join("hits"), "")?;
        Ok(format!("set $writes = 0\n{bytes}{log}-1\n{watch}"))
    }

    fn order(&self, orders: &str) -> io::Result<()> {
        fs::write(self.0.join("orders"), orders)?;
        #[cfg(unix)]
        return signal_hook::low_level::raise(signal_hook::consts::SIGUSR2);
        #[cfg(not(unix))]
        Err(io::Error::other("`blame` needs Linux"))
    }
}
