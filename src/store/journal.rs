//! What a running campaign writes, and reads back to resume.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Clock, Store, from_json, micros, origin_at, time_at, to_json};
use crate::case::{Behaviour, Origin};
use crate::oracle::{Finding, Reason, Signature, Step, Verdict};

/// A build's first inconclusive programs are all kept, and after them a few for each reason.
const FIRST_DOUBTS: u64 = 50;
const DOUBTS_FOR_A_REASON: u64 = 3;
const PROGRAM: &str = "id, origin, name, bytes, generating, counting, enriching, failure, vector";

#[derive(Clone, Debug)]
pub struct Generated {
    /// Its place in the generator's sequence, from 0.
    pub id: u64,
    pub origin: Origin,
    pub bytes: u64,
    pub generating: Duration,
    /// Spent on the token counts, and on any richer features.
    pub vectorising: [Duration; 2],
    /// Why there is no program.
    pub failure: Option<Reason>,
    pub vector: Vec<u32>,
}

#[derive(Clone, Debug)]
pub struct Queued {
    pub position: u64,
    pub id: u64,
    pub origin: Origin,
    pub failure: Option<Reason>,
    pub generating: Duration,
    pub vector: Vec<u32>,
}

impl Generated {
    pub fn at(self, position: u64) -> Queued {
        let Self { id, origin, failure, generating, vector, .. } = self;
        Queued { position, id, origin, failure, generating, vector }
    }
}

fn generated(row: &rusqlite::Row<'_>) -> Result<Generated> {
    Ok(Generated {
        id: row.get(0)?,
        origin: origin_at(row, 1)?,
        bytes: row.get(3)?,
        generating: time_at(row, 4)?,
        vectorising: [time_at(row, 5)?, time_at(row, 6)?],
        failure: row.get::<_, Option<String>>(7)?.map(|lines| {
            let mut lines = lines.lines().map(String::from);
            Reason { summary: lines.next().unwrap_or_default(), quote: lines.next() }
        }),
        vector: from_json(row, 8)?,
    })
}

pub struct Tested<'a> {
    pub queued: &'a Queued,
    pub verdict: Verdict,
    pub reason: Option<&'a Reason>,
    pub steps: &'a [Step],
    pub testing: Duration,
    pub confirming: Duration,
    /// What every binary of the first group did, if they agreed.
    pub known: Option<Behaviour>,
}

impl Store {
    pub fn add_program(&self, program: &Generated) -> Result<()> {
        let Generated { id, origin, bytes, generating, vectorising, failure, vector } = program;
        let [counting, enriching] = vectorising.map(micros);
        let failure =
            failure.as_ref().map(|why| format!("{}\n{}", why.summary, why.quote.as_deref().unwrap_or_default()));
        let (generating, vector) = (micros(*generating), to_json(vector)?);
        let row = (id, to_json(origin)?, &origin.name, bytes, generating, counting, enriching, failure, vector);
        self.execute(&format!("INSERT INTO programs ({PROGRAM}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"), row).map(drop)
    }

    /// How many programs have a position. They are the first in the generator's sequence.
    pub fn placed(&self) -> Result<u64> {
        let query = "SELECT coalesce(max(last), 0) FROM (SELECT max(position) AS last FROM queue
                     UNION ALL SELECT max(position) FROM results UNION ALL SELECT max(earlier) FROM builds)";
        Ok(self.connection.query_row(query, [], |row| row.get(0))?)
    }

    pub fn unplaced_programs(&self) -> Result<Vec<Generated>> {
        self.rows(&format!("SELECT {PROGRAM} FROM programs WHERE id >= ?"), [self.placed()?], generated)
    }

    pub fn enqueue(&self, queued: &Queued) -> Result<()> {
        self.execute("INSERT INTO queue VALUES (?, ?)", (queued.position, queued.id)).map(drop)
    }

    pub fn queue(&self) -> Result<Vec<Queued>> {
        let query = format!("SELECT {PROGRAM}, position FROM queue JOIN programs ON id = program ORDER BY position");
        self.rows(&query, [], |row| Ok(generated(row)?.at(row.get("position")?)))
    }

    /// What `payoff` has learnt.
    pub fn scheduler_state<State: DeserializeOwned + Default>(&self) -> Result<State> {
        Ok(self.get("scheduler")?.unwrap_or_default())
    }

    pub fn set_scheduler_state(&self, state: &impl Serialize) -> Result<()> {
        self.put("scheduler", state)
    }

    pub fn add_result(&self, tested: &Tested<'_>, clock: &Clock) -> Result<()> {
        let Tested { queued, verdict, reason, steps, testing, confirming, known } = tested;
        self.execute("DELETE FROM queue WHERE position = ?", [queued.position])?;
        let row = (
            queued.position,
            queued.id,
            verdict.name(),
            reason.map(|reason| &reason.summary),
            micros(*testing),
            micros(*confirming),
            to_json(steps)?,
            known.as_ref().map(to_json).transpose()?,
            micros(clock.wall),
            self.viewed.get().0,
            reason.and_then(|reason| reason.quote.as_ref()),
        );
        self.execute("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row).map(drop)
    }

    /// Notes a program that is in doubt, and tells whether it is one to keep.
    pub fn add_doubt(&self, position: u64, reason: &str) -> Result<bool> {
        let statement = "INSERT OR IGNORE INTO doubts SELECT ?1, ?5, ?2
                         WHERE (SELECT count(*) < ?3 OR total(reason = ?2) < ?4 FROM doubts WHERE build = ?5)";
        Ok(self.execute(statement, (position, reason, FIRST_DOUBTS, DOUBTS_FOR_A_REASON, self.viewed.get().0))? > 0)
    }

    /// The bug that failures with this signature's id join.
    pub(super) fn bug_of(&self, signature: &str) -> Result<Option<String>> {
        Ok(self.rows("SELECT bug FROM signatures WHERE id = ?", [signature], |row| Ok(row.get(0)?))?.pop())
    }

    pub(super) fn add_bug(&self, id: &str, kind: Verdict, title: &str) -> Result<()> {
        self.execute("INSERT INTO bugs VALUES (?, ?, ?, NULL)", (id, kind.name(), title)).map(drop)
    }

    /// The bug that failures with this signature join, and whether it is new.
    pub fn bug_for(&self, signature: &Signature) -> Result<(String, bool)> {
        let id = signature.id();
        if let Some(bug) = self.bug_of(&id)? {
            return Ok((bug, false));
        }
        self.execute("INSERT INTO signatures VALUES (?, ?, ?)", (&id, to_json(signature)?, &id))?;
        self.add_bug(&id, signature.kind, &signature.title())?;
        Ok((id, true))
    }

    /// Those that tests have shown with the build in view.
    pub fn signatures(&self) -> Result<Vec<Signature>> {
        let query = "SELECT signature FROM signatures WHERE id IN (SELECT signature FROM findings WHERE build = ?)";
        self.rows(query, [self.viewed.get().0], |row| from_json(row, 0))
    }

    pub fn add_finding(&self, bug: &str, position: u64, finding: &Finding, clock: &Clock) -> Result<()> {
        let ((shown, tries), wall, cpu) = (finding.rate, micros(clock.wall), micros(clock.searching()));
        let (failing, subtests) = (to_json(&finding.failing)?, to_json(&finding.subtests)?);
        let (id, build, spent) = (finding.signature.id(), self.viewed.get().0, micros(clock.cpu()));
        let row =
            (bug, position, id, failing, shown, tries, wall, cpu, build, subtests, finding.is_on_invalid_code, spent);
        self.execute("INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row).map(drop)
    }
}
