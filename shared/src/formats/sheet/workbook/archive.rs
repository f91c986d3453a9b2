//! The ZIP archive that holds an XLSX, XLSB or ODS workbook.

use std::collections::HashMap;
use std::io::{self, Cursor, Read, Seek, SeekFrom};

use memchr::memmem;
use zip::ZipArchive;

use super::budget::{Budget, MAX_UNPACKED_BYTES, too_much};
use super::unreadable;
use crate::Result;
use crate::base::error::Kind;

const MAX_PARTS: usize = 10_000;
/// The ZIP reader tries each mark that might end a directory, and reads that directory.
const MAX_DIRECTORIES: usize = 20;

pub struct Archive<'a> {
    bytes: &'a [u8],
    pub zip: ZipArchive<Cursor<&'a [u8]>>,
    pub budget: &'a Budget,
}

/// Charges the budget for what calamine will do with a part, given its name and contents.
pub type Inspect = fn(&str, &mut dyn Read, &Budget) -> Result<()>;

impl<'a> Archive<'a> {
    pub fn open(bytes: &'a [u8], budget: &'a Budget) -> Result<Self> {
        let marks = [(b"PK\x01\x02", MAX_PARTS), (b"PK\x05\x06", MAX_DIRECTORIES), (b"PK\x06\x06", MAX_DIRECTORIES)];
        if marks.iter().any(|(mark, most)| memmem::find_iter(bytes, mark).nth(*most).is_some()) {
            return Err(too_much());
        }
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
        if zip.decompressed_size().is_some_and(|size| size > MAX_UNPACKED_BYTES as u128) {
            return Err(too_much());
        }
        Ok(Self { bytes, zip, budget })
    }

    pub fn has(&self, name: &str) -> bool {
        self.zip.index_for_name(name).is_some()
    }

    /// Does nothing if there is no such part.
    pub fn unpack(&mut self, name: &str, read: impl FnOnce(&mut dyn Read) -> Result<()>) -> Result<()> {
        self.zip.index_for_name(name).map_or(Ok(()), |index| self.unpack_at(index, |_, part| read(part)))
    }

    fn unpack_at(&mut self, index: usize, read: impl FnOnce(&str, &mut dyn Read) -> Result<()>) -> Result<()> {
        let mut part = self.zip.by_index(index).map_err(unreadable)?;
        let name = part.name().map_err(unreadable)?.into_owned();
        let declared = part.size();
        self.budget.unpacked.spend(declared as usize)?;
        let outcome = read(&name, &mut part.by_ref().take(declared));
        outcome.map_err(|error| if error.kind == Kind::TooLarge { too_much() } else { unreadable(()) })?;
        // A part that is longer than it says, or fails its checksum, shows that now.
        if part.read(&mut [0]).map_err(unreadable)? > 0 { Err(unreadable(())) } else { Ok(()) }
    }

    pub fn guarded(mut self, inspect: Inspect) -> Result<Guarded<'a>> {
        let mut parts = HashMap::new();
        for index in 0..self.zip.len() {
            let part = self.zip.by_index_raw(index).map_err(unreadable)?;
            let start = part.data_start().ok_or_else(|| unreadable(()))?;
            let packed = part.compressed_size();
            if packed > 0 && parts.insert(start, Part { index, packed }).is_some() {
                return Err(unreadable(()));
            }
        }
        Ok(Guarded { file: Cursor::new(self.bytes), archive: self, parts, inspect })
    }
}

/// The archive's bytes, for calamine. A part is inspected each time calamine begins to read it. So it does not matter
/// what the part is called or how many sheets point at it, and pictures and caches cost nothing.
pub struct Guarded<'a> {
    file: Cursor<&'a [u8]>,
    archive: Archive<'a>,
    /// By where their data starts.
    parts: HashMap<u64, Part>,
    inspect: Inspect,
}

struct Part {
    index: usize,
    packed: u64,
}

impl Read for Guarded<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let budget = self.archive.budget;
        let inspect = self.inspect;
        // A read that runs past the part is the search for the archive's directory.
        if let Some(part) = self.parts.get(&self.file.position()).filter(|part| buffer.len() as u64 <= part.packed)
            && let Err(refusal) = self.archive.unpack_at(part.index, |name, contents| inspect(name, contents, budget))
        {
            budget.refuse(refusal);
        }
        budget.check().map_err(io::Error::other)?;
        self.file.read(buffer)
    }
}

impl Seek for Guarded<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}
