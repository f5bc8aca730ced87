//! Files that have no name until they are given one, so that they vanish with their process. Only Linux
//! has them, and not on every file system.

use std::fs::File;
use std::io;
use std::path::Path;

/// The path by which a process that has no privileges can link one of its open files.
#[cfg(target_os = "linux")]
fn handle(file: &File) -> String {
    format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file))
}

/// A new one in `folder`, if it can be named there later.
#[cfg(target_os = "linux")]
pub(crate) fn create(folder: &Path) -> Option<File> {
    use std::os::unix::fs::OpenOptionsExt;

    let file = File::options().write(true).custom_flags(libc::O_TMPFILE).open(folder).ok()?;
    Path::new(&handle(&file)).exists().then_some(file)
}

/// Gives it a name that no file has yet.
#[cfg(target_os = "linux")]
pub(crate) fn link(file: &File, path: &Path) -> io::Result<()> {
    use std::ffi::CString;

    let from = CString::new(handle(file))?;
    let to = CString::new(path.as_os_str().as_encoded_bytes())?;
    // SAFETY: both strings end in a zero and outlive the call, which only reads them.
    let status = unsafe {
        libc::linkat(libc::AT_FDCWD, from.as_ptr(), libc::AT_FDCWD, to.as_ptr(), libc::AT_SYMLINK_FOLLOW)
    };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn create(_folder: &Path) -> Option<File> {
    None
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn link(_file: &File, _path: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
