//! Stores the result of one test, and keeps the programs that showed something.

use anyhow::Result;

use super::shared::Campaign;
use super::task::TestRecord;
use crate::bugs::{REDUCED, Reproducer, buckets, log_of};
use crate::execute::Subject;
use crate::files;
use crate::oracle::{Signature, Verdict};
use crate::store::{Clock, EXAMPLES_OF_A_BUG, Store, Tested};

/// One bug that a test showed.
pub struct Sighting<'a> {
    pub bug: String,
    pub signature: &'a Signature,
    /// Whether the bug is new, or was taken for fixed.
    pub is_new: bool,
    /// Whether the bug has the program as an example.
    pub is_kept: bool,
}

/// Call it within a transaction. The files come before its end, so that no stored finding lacks them.
pub fn record<'a>(
    store: &Store,
    campaign: &Campaign,
    clock: &mut Clock,
    record: &'a TestRecord,
) -> Result<Vec<Sighting<'a>>> {
    let TestRecord { queued, examination, discoveries, regenerating, coverage, .. } = record;
    let (toolchain, position) = (&*campaign.build.toolchain.with_drawn(&queued.origin.flags), queued.position);
    let triages = campaign.setup.config.triage.share > 0.0 && campaign.setup.config.triage.reduce;
    clock.generating += *regenerating;
    clock.testing += examination.testing();
    clock.confirming += examination.confirming;
    let tested = Tested {
        queued,
        verdict: examination.verdict(),
        reason: examination.reason(),
        steps: &examination.steps,
        testing: examination.testing(),
        confirming: examination.confirming,
        known: examination.agreed_behaviour(toolchain),
    };
    store.add_result(&tested, clock)?;
    if let Some((covered, time)) = coverage {
        clock.coverage += *time;
        store.add_coverage(position, covered)?;
    }
    if let Some((look, doubt)) = examination.doubt()
        && store.add_doubt(position, &doubt.summary)?
    {
        let log = format!("{}: {doubt}\n{}", queued.origin.name, log_of(toolchain, &look.evidence, &[]));
        store.inconclusive().keep(position, &look.case, Some(&log))?;
    }
    discoveries.iter().try_for_each(|discovery| store.add_cause(&discovery.cause))?;
    let mut sightings = Vec::new();
    for (look, finding) in examination.findings() {
        let (bug, is_new) = store.bug_for(&finding.signature)?;
        let failed_before = store.fails_now(&bug)?;
        store.add_finding(&bug, position, finding, clock)?;
        campaign.confirm(&finding.signature);
        // Its earlier programs pass with this build, so all that was made from them is out of date.
        let is_back = failed_before == Some(false);
        if is_back {
            buckets::start_over(store, &bug)?;
        }
        if is_new || is_back {
            let subject = Subject { toolchain, case: &look.case, settings: campaign.settings_for(&queued.origin) };
            Reproducer { subject, evidence: &look.evidence, finding }
                .write(&store.bug_folder(&bug), &campaign.drafts)?;
            // Triage goes on from it.
            let own = discoveries.iter().find(|discovery| discovery.cause.signature == finding.signature);
            if let Some(reduced) = own.and_then(|own| own.reduced.as_ref()).filter(|_| is_new && triages) {
                files::replace(&store.bug_folder(&bug).join(REDUCED), reduced, Some(&campaign.drafts))?;
            }
        }
        let is_new = is_new || is_back;
        let examples = store.examples(&bug);
        // A miscompile whose cause was not found may be any bug, so triage has to see it.
        let is_unexplained = finding.signature.kind == Verdict::WrongCode && finding.signature.is_symptom();
        let is_kept =
            is_new || is_unexplained || examples.has(position) || examples.positions().len() < EXAMPLES_OF_A_BUG;
        if is_kept {
            examples.keep(position, &look.case, None)?;
        }
        sightings.push(Sighting { bug, signature: &finding.signature, is_new, is_kept });
    }
    Ok(sightings)
}
