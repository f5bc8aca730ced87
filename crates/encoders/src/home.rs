//! Where things are kept between runs.

use etcetera::BaseStrategy;
use std::fs::DirBuilder;
use std::io;
use std::path::{Path, PathBuf};

/// The value of an environment variable, unless it is empty.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The user's folder for all programs' caches.
pub fn all_caches() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.cache_dir())
}

/// One part of our own cache, unless that is turned off.
pub fn cache(part: &str) -> Option<PathBuf> {
    let root = match std::env::var_os("LABELPRUNE_CACHE").filter(|value| !value.is_empty()) {
        Some(value) if value.eq_ignore_ascii_case("off") => return None,
        Some(folder) => folder.into(),
        None => all_caches()?.join("labelprune"),
    };
    Some(root.join(part))
}

/// Makes a folder, and any above it, for its owner alone: a vector tells much of its text.
pub fn make_private(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}
