//! Files named on the command line.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use ontide_formats::MAX_FILE_BYTES;
use ontide_store::Resource;

/// Stops just past the size limit, so that a huge file is refused without being read.
pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut content)?;
    Ok(content)
}

/// Named without their folders, so that a file is the same resource from wherever it is deployed.
pub(crate) fn resources(paths: &[PathBuf]) -> Result<Vec<Resource>> {
    let resource = |path: &PathBuf| {
        let content = read(path).with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(content.len() <= MAX_FILE_BYTES, "{} is larger than {} MiB", path.display(), MAX_FILE_BYTES >> 20);
        Ok(Resource { name: path.file_name().unwrap_or_default().to_string_lossy().into(), content })
    };
    paths.iter().map(resource).collect()
}
