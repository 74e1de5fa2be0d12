//! Finds a folder that binaries can be built and run in.

use std::path::{Path, PathBuf};

use rustix::fs::{Access, StatVfsMountFlags, access, statvfs};

/// Far above what one program's files take, also with a sanitizer.
const ROOM: u64 = 256 << 20;

pub fn lets_programs_run(folder: &Path) -> bool {
    statvfs(folder).is_ok_and(|system| !system.f_flag.contains(StatVfsMountFlags::NOEXEC))
}

/// The temporary folder, unless it is small or mounted `noexec` and another of the usual places is not.
pub fn temporary_folder() -> PathBuf {
    let has_room =
        |folder: &Path| statvfs(folder).is_ok_and(|system| system.f_bavail.saturating_mul(system.f_frsize) >= ROOM);
    let will_do =
        |folder: &PathBuf| access(folder, Access::WRITE_OK).is_ok() && lets_programs_run(folder) && has_room(folder);
    let places =
        [Some(std::env::temp_dir()), Some("/var/tmp".into()), std::env::home_dir(), std::env::current_dir().ok()];
    places.into_iter().flatten().find(will_do).unwrap_or_else(std::env::temp_dir)
}
