//! What a new build does first: it tries every stored bug.

use anyhow::Result;

use super::start::Prepared;
use crate::bugs::{Replayed, Triage, buckets};
use crate::display::printable;
use crate::store::BugState;

/// Each answer is stored at once, so a kill loses at most one. The bugs' time is left for the dispatcher to count.
pub fn replay_stored_bugs(prepared: &mut Prepared, tell: &dyn Fn(&str)) -> Result<()> {
    let Prepared { store, campaign, runners, replaying, .. } = prepared;
    let (setup, build) = (&campaign.setup, &campaign.build);
    let triage = Triage { setup, build, settings: &setup.config.triage, scratch: &campaign.drafts, overrun: None };
    for bug in store.bugs()? {
        if store.fails_now(&bug.id)?.is_some() {
            continue;
        }
        let before = runners.spent();
        let replayed = triage.replay(runners, &buckets::bucket(store, &bug.id)?, None, bug.is_intermittent())?;
        *replaying += runners.spent() - before;
        if campaign.contents.may_have_changed() {
            break;
        }
        // What cannot be told stays as it was.
        let fails = replayed == Replayed::StillFails || (replayed != Replayed::Fixed && bug.state != BugState::Fixed);
        store.add_replay(&bug.id, fails)?;
        tell(&format!("With build {}, {replayed}: {}", build.number, printable(&bug.title)));
    }
    Ok(())
}
