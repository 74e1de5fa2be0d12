//! Whether a campaign did what it was meant to, whatever it found.

use crate::compilers::Toolchain;
use crate::display::counted;
use crate::oracle::{AGAINST_THE_INTERPRETER, Verdict};
use crate::store::{Status, Totals};

/// Below this many programs, a share says little.
const ENOUGH: u64 = 20;
/// About one in seven generated programs never ends.
const MOST_SKIPPED: f64 = 0.4;
/// About one generated program in three hundred is undefined.
const MOST_INCONCLUSIVE: f64 = 0.05;
/// In cores. A campaign under it has mostly waited.
const LEAST_BUSY: f64 = 0.5;

/// Each with what to do about it. None for a healthy campaign.
pub fn troubles(status: &Status, toolchain: &Toolchain, totals: &Totals) -> Vec<String> {
    if status.programs == 0 {
        return vec!["No program has a verdict yet.".into()];
    }
    let mut troubles = Vec::from_iter(status.untested.as_ref().map(|why| format!("It has tested nothing: {why}")));
    if let Some(count) = status.reasons.values().find_map(|reasons| reasons.get(AGAINST_THE_INTERPRETER)) {
        let programs = counted(*count as usize, "program");
        troubles.push(format!("For {programs} in the folder inconclusive, {AGAINST_THE_INTERPRETER}."));
    }
    for (verdict, most) in [(Verdict::Skipped, MOST_SKIPPED), (Verdict::Inconclusive, MOST_INCONCLUSIVE)] {
        let count = status.verdicts[verdict.name()];
        let share = count as f64 / status.programs as f64;
        if count == status.programs || (status.programs >= ENOUGH && share > most) {
            troubles.push(format!("{:.0}% of the programs were {verdict}: see the reasons below.", share * 100.0));
        }
    }
    for (configuration, own) in toolchain.configurations.iter().zip(&totals.configurations) {
        if own.built == 0 && own.programs >= ENOUGH {
            let programs = counted(own.programs as usize, "program");
            troubles.push(format!("{} built none of its {programs}, so little of it was tested.", configuration.label));
        }
    }
    let busy = status.cpu_seconds / status.wall_seconds;
    if status.wall_seconds > 60.0 && busy < LEAST_BUSY {
        troubles.push(format!("It kept only {busy:.2} cores busy: look for a loaded machine or a slow disk."));
    }
    troubles
}
