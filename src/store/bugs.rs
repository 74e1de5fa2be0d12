//! The buckets, as triage and the user read and change them.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Store, from_json, origin_at, to_json};
use crate::case::Origin;
use crate::compilers::ConfigurationId;
use crate::oracle::{KnownBugs, Signature};

/// One program of a bucket.
#[derive(Clone, Debug)]
pub struct Member {
    pub position: u64,
    pub origin: Origin,
    pub bytes: u64,
    pub signature: Signature,
    pub failing: Vec<ConfigurationId>,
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
        let query = "SELECT position, origin, name, bytes, signatures.signature, failing
                     FROM findings JOIN results USING (position) JOIN programs ON programs.id = program
                     JOIN signatures ON signatures.id = findings.signature
                     WHERE findings.bug = ? AND position IN (SELECT value FROM json_each(?))
                     ORDER BY findings.build, findings.campaign_wall";
        self.rows(query, (bug, to_json(&positions)?), |row| {
            Ok(Member {
                position: row.get(0)?,
                origin: origin_at(row, 1)?,
                bytes: row.get(3)?,
                signature: from_json(row, 4)?,
                failing: from_json(row, 5)?,
            })
        })
    }

    pub fn all_members(&self, bug: &str) -> Result<Vec<Member>> {
        self.members(bug, &self.rows("SELECT position FROM findings WHERE bug = ?", [bug], |row| Ok(row.get(0)?))?)
    }

    pub fn diagnosis<Diagnosis: DeserializeOwned>(&self, bug: &str) -> Result<Option<Diagnosis>> {
        Ok(self
            .rows("SELECT triage FROM bugs WHERE id = ? AND triage IS NOT NULL", [bug], |row| from_json(row, 0))?
            .pop())
    }

    pub fn set_diagnosis(&self, bug: &str, diagnosis: &impl Serialize) -> Result<()> {
        self.execute("UPDATE bugs SET triage = ? WHERE id = ?", (to_json(diagnosis)?, bug)).map(drop)
    }

    pub fn causes<Cause: DeserializeOwned>(&self) -> Result<Vec<Cause>> {
        self.rows("SELECT cause FROM causes ORDER BY id", [], |row| from_json(row, 0))
    }

    pub fn add_cause(&self, cause: &impl Serialize) -> Result<()> {
        self.execute("INSERT INTO causes (cause) VALUES (?)", [to_json(cause)?]).map(drop)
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
        let statement = "INSERT INTO replays SELECT ?, build, fails FROM replays WHERE bug = ?
                         ON CONFLICT DO UPDATE SET fails = fails OR excluded.fails";
        self.execute(statement, (into, other))?;
        self.execute("DELETE FROM replays WHERE bug = ?", [other])?;
        self.execute("DELETE FROM bugs WHERE id = ?", [other]).map(drop)
    }

    pub fn set_known_bugs(&self, known: &KnownBugs) -> Result<()> {
        self.put("known-bugs", known)
    }

    /// Reads the campaign as if these were its known bugs, if there are any, and does not store them.
    pub fn with_known_bugs(self, known_bugs: Option<KnownBugs>) -> Self {
        Self { known_bugs, ..self }
    }

    pub(super) fn known_names(&self) -> Result<KnownBugs> {
        self.known_bugs.clone().map_or_else(|| Ok(self.get("known-bugs")?.unwrap_or_default()), Ok)
    }

    pub fn is_known(&self, bug: &str) -> Result<bool> {
        Ok(self.known_bugs()?.contains(bug))
    }

    /// Each signature, with the id and the title of the bug that it joins, the oldest first.
    fn all_signatures(&self) -> Result<Vec<(Signature, String, String)>> {
        let query = "SELECT signature, bug, title FROM signatures JOIN bugs ON bugs.id = bug ORDER BY signatures.rowid";
        self.rows(query, [], |row| Ok((from_json(row, 0)?, row.get(1)?, row.get(2)?)))
    }

    /// A bug is known by the id or the title of any signature that joins it, or by a title that the user gave it.
    pub(super) fn known_bugs(&self) -> Result<HashSet<String>> {
        let (names, all) = (self.known_names()?, self.all_signatures()?);
        let titles: HashSet<String> = all.iter().map(|(signature, ..)| signature.title()).collect();
        let is_known = |(signature, _, title): &(Signature, String, String)| {
            names.has(signature) || (!titles.contains(title) && names.has_name(title))
        };
        Ok(all.into_iter().filter(is_known).map(|(_, bug, _)| bug).collect())
    }

    /// For each bug that the evidence cannot tell from a known one or from an earlier one: that one's name.
    pub(super) fn possible_twins(&self) -> Result<HashMap<String, String>> {
        let (names, mut first_of_stage, mut twins) = (self.known_names()?, HashMap::new(), HashMap::new());
        for (signature, bug, _) in self.all_signatures()? {
            let first = signature.stems().map(|stems| &*first_of_stage.entry(stems).or_insert_with(|| bug.clone()));
            let twin = names.one_like(&signature).or(first.filter(|first| **first != bug).map(String::as_str));
            twins.extend(twin.map(|twin| (bug, twin.to_owned())));
        }
        Ok(twins)
    }
}
