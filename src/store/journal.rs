//! What a running campaign writes, and reads back to resume.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Clock, Store, from_json, micros, time_at, to_json};
use crate::model::{Behaviour, Origin, Signature, Step};
use crate::oracle::{Finding, Judgement};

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
    pub failure: Option<String>,
    pub vector: Vec<u32>,
}

#[derive(Clone, Debug)]
pub struct Queued {
    pub position: u64,
    pub id: u64,
    pub origin: Origin,
    pub failure: Option<String>,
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
        origin: from_json(row, 1)?,
        bytes: row.get(2)?,
        generating: time_at(row, 3)?,
        vectorising: [time_at(row, 4)?, time_at(row, 5)?],
        failure: row.get(6)?,
        vector: from_json(row, 7)?,
    })
}

pub struct Tested<'a> {
    pub queued: &'a Queued,
    pub judgement: &'a Judgement,
    pub steps: &'a [Step],
    pub confirming: Duration,
    /// What every binary of the first group did, if they agreed.
    pub known: Option<Behaviour>,
}

impl Store {
    pub fn add_program(&self, program: &Generated) -> Result<()> {
        let Generated { id, origin, bytes, generating, vectorising, failure, vector } = program;
        let [counting, enriching] = vectorising.map(micros);
        let row = (id, to_json(origin)?, bytes, micros(*generating), counting, enriching, failure, to_json(vector)?);
        self.execute("INSERT INTO programs VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row).map(drop)
    }

    /// How many programs have a position. They are the first in the generator's sequence.
    pub fn placed(&self) -> Result<u64> {
        let query = "SELECT max(coalesce((SELECT max(position) FROM queue), 0), coalesce((SELECT max(position) FROM results), 0))";
        Ok(self.connection.query_row(query, [], |row| row.get(0))?)
    }

    pub fn unplaced_programs(&self) -> Result<Vec<Generated>> {
        self.rows("SELECT * FROM programs WHERE id >= ?", [self.placed()?], generated)
    }

    pub fn enqueue(&self, queued: &Queued) -> Result<()> {
        self.execute("INSERT INTO queue VALUES (?, ?)", (queued.position, queued.id)).map(drop)
    }

    pub fn queue(&self) -> Result<Vec<Queued>> {
        let query = "SELECT programs.*, position FROM queue JOIN programs ON id = program ORDER BY position";
        self.rows(query, [], |row| Ok(generated(row)?.at(row.get("position")?)))
    }

    /// What `payoff` has learnt.
    pub fn experience<Experience: DeserializeOwned + Default>(&self) -> Result<Experience> {
        Ok(self.get("experience")?.unwrap_or_default())
    }

    pub fn set_experience(&self, experience: &impl Serialize) -> Result<()> {
        self.put("experience", experience)
    }

    pub fn add_result(&self, tested: &Tested<'_>, clock: &Clock) -> Result<()> {
        let Tested { queued, judgement, steps, confirming, known } = tested;
        self.execute("DELETE FROM queue WHERE position = ?", [queued.position])?;
        let row = (
            queued.position,
            queued.id,
            judgement.verdict.name(),
            &judgement.reason,
            micros(steps.iter().map(Step::cpu).sum()),
            micros(*confirming),
            to_json(steps)?,
            known.as_ref().map(to_json).transpose()?,
            micros(clock.wall),
        );
        self.execute("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row).map(drop)
    }

    /// The bug that failures with this signature join, and whether it is new.
    pub fn bug_for(&self, signature: &Signature) -> Result<(String, bool)> {
        let id = signature.id();
        if let Some(bug) = self.rows("SELECT bug FROM signatures WHERE id = ?", [&id], |row| Ok(row.get(0)?))?.pop() {
            return Ok((bug, false));
        }
        self.execute("INSERT INTO signatures VALUES (?, ?, ?)", (&id, to_json(signature)?, &id))?;
        self.execute("INSERT INTO bugs VALUES (?, ?, ?, NULL)", (&id, signature.kind.name(), signature.title()))?;
        Ok((id, true))
    }

    pub fn signatures(&self) -> Result<Vec<Signature>> {
        self.rows("SELECT signature FROM signatures", [], |row| from_json(row, 0))
    }

    pub fn add_finding(&self, bug: &str, position: u64, finding: &Finding, clock: &Clock) -> Result<()> {
        let (shown, tries) = finding.rate;
        let (wall, cpu) = (micros(clock.wall), micros(clock.searching()));
        let row = (bug, position, finding.signature.id(), to_json(&finding.failing)?, shown, tries, wall, cpu);
        self.execute("INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row).map(drop)
    }
}
