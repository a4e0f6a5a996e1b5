//! Replaces the end of a file so that the end of the process, at any byte, loses neither version.
//!
//! The new end is first copied to beyond both, with a trailer. Then it is written in its place, and
//! the copy is cut off. A reader that finds a trailer takes the copy.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use super::block::check;

/// The offset at which the copy belongs, its length, and a check of those two.
const TRAILER_BYTES: usize = 24;
/// A signal can stop a write only between two pages of memory, and none is smaller than this.
const PAGE_BYTES: u64 = 4096;

/// Writes `bytes` at `start`, and leaves the file behind them. Some of the old end may follow.
pub(super) fn overwrite(file: &mut File, start: u64, bytes: &[u8]) -> io::Result<()> {
    let length = bytes.len() as u64;
    if start % PAGE_BYTES + length <= PAGE_BYTES {
        return file.seek(SeekFrom::Start(start)).and_then(|_| file.write_all(bytes));
    }
    write_twice(file, start, bytes)?;
    file.set_len(start + length)
}

fn write_twice(file: &mut (impl Write + Seek), start: u64, bytes: &[u8]) -> io::Result<()> {
    let place = [start, bytes.len() as u64].map(u64::to_le_bytes).concat();
    let beyond = file.seek(SeekFrom::End(0))?.max(start + bytes.len() as u64);
    file.seek(SeekFrom::Start(beyond))?;
    file.write_all(&[bytes, &place, &check(&place)].concat())?;
    file.seek(SeekFrom::Start(start))?;
    file.write_all(bytes)
}

/// The whole file as it was to be, if it was left in the middle of [`overwrite`].
pub(super) fn completed(file: &mut (impl Read + Seek), size: u64) -> io::Result<Option<Vec<u8>>> {
    let Some(copy_end) = size.checked_sub(TRAILER_BYTES as u64) else { return Ok(None) };
    let mut trailer = [[0; 8]; 3];
    file.seek(SeekFrom::Start(copy_end))?;
    match file.read_exact(trailer.as_flattened_mut()) {
        // The recorder is still running, and has just cut the file.
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
        read => read?,
    }
    let [start, length, _] = trailer.map(u64::from_le_bytes);
    let is_trailer = check(trailer[..2].as_flattened()) == trailer[2];
    let copy = copy_end.checked_sub(length).filter(|&copy| is_trailer && start <= copy);
    let Some(copy) = copy else { return Ok(None) };
    let mut whole = Vec::new();
    for (from, count) in [(0, start), (copy, length)] {
        file.seek(SeekFrom::Start(from))?;
        file.take(count).read_to_end(&mut whole)?;
    }
    Ok(Some(whole).filter(|whole| whole.len() as u64 == start + length))
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;

    /// A file whose process ends after so many bytes.
    struct Dying(Cursor<Vec<u8>>, usize);

    impl Write for Dying {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            let count = bytes.len().min(self.1);
            self.1 -= count;
            self.0.write(&bytes[..count])
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    impl Seek for Dying {
        fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
            self.0.seek(to)
        }
    }

    #[test]
    fn an_end_at_any_byte_leaves_the_old_file_or_the_new() {
        let old = b"blocks, a journal";
        for end in [&b"more"[..], b"many more blocks than there was journal"] {
            let (new, mut is_done) = ([b"blocks, ", end].concat(), false);
            for life in 0..200 {
                let mut file = Dying(Cursor::new(old.to_vec()), life);
                is_done = write_twice(&mut file, 8, end).is_ok();
                let size = file.0.get_ref().len() as u64;
                match completed(&mut file.0, size).unwrap() {
                    Some(whole) => assert_eq!(whole, new),
                    None => assert!(file.0.get_ref().starts_with(old) && !is_done, "{life}"),
                }
            }
            assert!(is_done);
        }
    }
}
