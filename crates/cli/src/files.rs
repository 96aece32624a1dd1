//! Loading recipes, and saving files without harming others.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use featsmith::Recipe;
use featsmith::recipe::MAX_RECIPE_BYTES;
use featsmith_io::WholeFile;

/// Reads a saved recipe.
pub fn load_recipe(path: &Path) -> Result<Recipe> {
    let load = || {
        let (file, limit) = (File::open(path)?, MAX_RECIPE_BYTES as u64);
        let too_large = || format!("it is larger than the limit of {} MiB", limit >> 20);
        ensure!(file.metadata()?.len() <= limit, too_large());
        let mut bytes = Vec::new();
        ensure!(file.take(limit + 1).read_to_end(&mut bytes)? as u64 <= limit, too_large());
        let text = String::from_utf8(bytes).context("this is not a featsmith recipe")?;
        anyhow::Ok(Recipe::from_json(&text)?)
    };
    load().with_context(|| format!("cannot read the recipe {}", path.display()))
}

/// Writes a file whole or not at all.
pub fn save(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let save = || {
        let mut file = WholeFile::create(path)?;
        file.write_all(contents.as_ref())?;
        file.commit()
    };
    save().with_context(|| format!("cannot write {}", path.display()))
}

/// The files that a command reads and writes, kept so that no output replaces another of them.
#[derive(Debug, Default)]
pub struct Claims(Vec<(PathBuf, &'static str)>);

impl Claims {
    /// Records an input; `role` names it in messages.
    pub fn read(&mut self, path: &Path, role: &'static str) {
        // Standard input may be a file, redirected by the shell.
        let path = if path == Path::new("-") { Path::new("/dev/stdin") } else { path };
        self.0.push((resolved(path), role));
    }

    /// Checks, before any long work, that the output of `flag` can be written and harms nothing.
    pub fn write(&mut self, path: &Path, flag: &'static str) -> Result<()> {
        let (place, shown) = (resolved(path), path.display());
        if path == Path::new("-") {
            ensure!(flag == "-o", "{flag} needs the name of a file");
            return Ok(());
        }
        if place.exists() && !place.is_file() && !place.is_dir() {
            return Ok(());
        }
        if let Some((_, role)) = self.0.iter().find(|(other, _)| *other == place) {
            bail!("{flag} {shown} is the same file as {role}; choose another name");
        }
        WholeFile::create(path).with_context(|| format!("cannot write {shown}"))?;
        self.0.push((place, flag));
        Ok(())
    }
}

/// One spelling for each file, whether or not it exists yet.
fn resolved(path: &Path) -> PathBuf {
    let in_folder = || {
        let path = std::path::absolute(path).ok()?;
        Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?))
    };
    fs::canonicalize(path).ok().or_else(in_folder).unwrap_or_else(|| path.into())
}
