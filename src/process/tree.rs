//! What the supervisor's descendants are using, from `/proc`.

use std::fs;
use std::time::Duration;

use rustix::param::{clock_ticks_per_second, page_size};
use rustix::process::{Pid, getpid};

#[derive(Default)]
pub struct Tree {
    pub members: Vec<Pid>,
    pub cpu: Duration,
    pub memory: u64,
    /// Some member is running, waiting for a core or a disk, or suspended by the user.
    pub busy: bool,
}

impl Tree {
    pub fn of_descendants() -> Self {
        let mut tree = Self::default();
        let mut unvisited = children(getpid());
        while let Some(pid) = unvisited.pop() {
            // A process may end while we look.
            if tree.add(pid).is_some() {
                unvisited.extend(children(pid));
            }
        }
        tree
    }

    fn add(&mut self, pid: Pid) -> Option<()> {
        let stat = fs::read(format!("/proc/{}/stat", pid.as_raw_pid())).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        // The name in brackets may hold anything. The field after it is number 3 in proc(5).
        let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        let ticks = field(14)? + field(15)? + field(16)? + field(17)?;
        self.cpu += Duration::from_millis(ticks * 1000 / clock_ticks_per_second());
        self.memory += field(24)? * page_size() as u64;
        self.busy |= matches!(fields[0], "R" | "D" | "T");
        self.members.push(pid);
        Some(())
    }
}

fn children(pid: Pid) -> Vec<Pid> {
    let threads = fs::read_dir(format!("/proc/{}/task", pid.as_raw_pid())).into_iter().flatten().flatten();
    let lists: String = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    lists.split_whitespace().filter_map(|number| Pid::from_raw(number.parse().ok()?)).collect()
}
