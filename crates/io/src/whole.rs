//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::TempPath;

use crate::lock;

static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Removes the draft of every unfinished [`WholeFile`] and ends the process, as Ctrl-C should.
pub fn discard_drafts_and_exit(code: i32) -> ! {
    // The lock is held to the end, so that no other thread starts a draft or reports a failure.
    let drafts = lock(&DRAFTS);
    drafts.iter().for_each(|draft| drop(fs::remove_file(draft)));
    std::process::exit(code)
}

/// A file that is written beside its destination and takes its place on [`WholeFile::commit`].
/// Dropping it leaves any earlier file as it was.
#[derive(Debug)]
pub struct WholeFile {
    file: File,
    /// The draft and its destination. A device or a pipe is written directly.
    draft: Option<(TempPath, PathBuf)>,
}

impl WholeFile {
    /// Starts a file, failing now if `path` cannot be written.
    pub fn create(path: &Path) -> io::Result<Self> {
        let earlier = fs::metadata(path).ok();
        if earlier.as_ref().is_some_and(|it| !it.is_file()) {
            return Ok(Self { file: File::options().write(true).open(path)?, draft: None });
        }
        // Renaming onto a link would replace the link, not the file that it names.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
        let mut drafts = lock(&DRAFTS);
        drafts.retain(|draft| draft.exists());
        // Asked first, because a failure to make the draft would name the draft.
        fs::metadata(folder)?;
        let (file, draft) = tempfile::Builder::new()
            .prefix(".featsmith-")
            .make_in(folder, |draft| File::create_new(draft))?
            .into_parts();
        drafts.push(draft.to_path_buf());
        if let Some(earlier) = earlier {
            if earlier.permissions().readonly() {
                return Err(io::ErrorKind::PermissionDenied.into());
            }
            file.set_permissions(earlier.permissions())?;
        }
        Ok(Self { file, draft: Some((draft, path)) })
    }

    /// Puts the file in its place.
    pub fn commit(self) -> io::Result<()> {
        drop(self.file);
        let _not_exiting = lock(&DRAFTS);
        self.draft.map_or(Ok(()), |(draft, path)| Ok(draft.persist(path)?))
    }
}

impl Write for WholeFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
