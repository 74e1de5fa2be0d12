//! The buckets, as triage and the user read and change them.

use std::collections::HashSet;

use anyhow::{Result, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Store, from_json, to_json};
use crate::model::{Origin, Signature};

/// One program of a bucket.
#[derive(Clone, Debug)]
pub struct Member {
    pub position: u64,
    pub origin: Origin,
    pub bytes: u64,
    pub signature: Signature,
    pub failing: Vec<usize>,
}

impl Store {
    /// Also those of buckets that were merged away, so that a new one never takes their name.
    pub fn bug_ids(&self) -> Result<HashSet<String>> {
        Ok(self
            .rows("SELECT id FROM bugs UNION SELECT id FROM signatures", [], |row| Ok(row.get(0)?))?
            .into_iter()
            .collect())
    }

    /// The bug with this id, or with the only id that starts so.
    pub fn find_bug(&self, name: &str) -> Result<String> {
        let ids: Vec<String> = self.rows("SELECT id FROM bugs ORDER BY id", [], |row| Ok(row.get(0)?))?;
        let name = name.trim_end_matches('/').rsplit('/').next().unwrap_or(name);
        match ids.iter().filter(|id| id.starts_with(name)).collect::<Vec<_>>()[..] {
            [only] => Ok(only.clone()),
            _ if ids.is_empty() => bail!("the campaign has found no bug"),
            _ => bail!("`{name}` names no one bug: choose from {}", ids.join(", ")),
        }
    }

    /// Those of the positions that are in the bucket, the first found first.
    pub fn members(&self, bug: &str, positions: &[u64]) -> Result<Vec<Member>> {
        let query = "SELECT position, origin, bytes, signatures.signature, failing
                     FROM findings JOIN results USING (position) JOIN programs ON programs.id = program
                     JOIN signatures ON signatures.id = findings.signature
                     WHERE findings.bug = ? AND position IN (SELECT value FROM json_each(?)) ORDER BY findings.campaign_wall";
        self.rows(query, (bug, to_json(&positions)?), |row| {
            Ok(Member {
                position: row.get(0)?,
                origin: from_json(row, 1)?,
                bytes: row.get(2)?,
                signature: from_json(row, 3)?,
                failing: from_json(row, 4)?,
            })
        })
    }

    pub fn diagnosis<Diagnosis: DeserializeOwned>(&self, bug: &str) -> Result<Option<Diagnosis>> {
        Ok(self
            .rows("SELECT triage FROM bugs WHERE id = ? AND triage IS NOT NULL", [bug], |row| from_json(row, 0))?
            .pop())
    }

    pub fn set_diagnosis(&self, bug: &str, diagnosis: &impl Serialize) -> Result<()> {
        self.execute("UPDATE bugs SET triage = ? WHERE id = ?", (to_json(diagnosis)?, bug)).map(drop)
    }

    pub fn rename(&self, bug: &str, title: &str) -> Result<()> {
        self.execute("UPDATE bugs SET title = ? WHERE id = ?", (title, bug)).map(drop)
    }

    /// New failures still join `from`.
    pub fn split(&self, from: &str, new: &Signature, positions: &[u64]) -> Result<()> {
        let (id, _) = self.bug_for(new)?;
        let statement = "UPDATE findings SET bug = ? WHERE bug = ? AND position IN (SELECT value FROM json_each(?))";
        self.execute(statement, (id, from, to_json(&positions)?)).map(drop)
    }

    /// New failures with either's signatures join `into`.
    pub fn merge(&self, into: &str, other: &str) -> Result<()> {
        self.execute("UPDATE findings SET bug = ? WHERE bug = ?", (into, other))?;
        self.execute("UPDATE signatures SET bug = ? WHERE bug = ?", (into, other))?;
        self.execute("DELETE FROM bugs WHERE id = ?", [other]).map(drop)
    }

    /// The ids and titles of the bugs that are filed already, in lower case.
    pub fn set_known_bugs(&self, known: &HashSet<String>) -> Result<()> {
        self.put("known-bugs", known)
    }

    pub(super) fn known_names(&self) -> Result<HashSet<String>> {
        Ok(self.get("known-bugs")?.unwrap_or_default())
    }

    pub fn is_known(&self, bug: &str) -> Result<bool> {
        Ok(self.known_bugs()?.contains(bug))
    }

    /// A bug is known by its own id or title, or by those of any signature that joins it.
    pub(super) fn known_bugs(&self) -> Result<HashSet<String>> {
        let names = self.known_names()?;
        let mut known = HashSet::new();
        self.each_row("SELECT bug, title, signature FROM signatures JOIN bugs ON bugs.id = bug", [], |row| {
            if from_json::<Signature>(row, 2)?.is_among(&names)
                || names.contains(&row.get::<_, String>(1)?.to_lowercase())
            {
                known.insert(row.get(0)?);
            }
            Ok(())
        })?;
        Ok(known)
    }
}
