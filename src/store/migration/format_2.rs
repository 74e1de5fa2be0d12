//! From format 1 to format 2. It works on plain JSON, so that it stays right when the program's own types change.

use anyhow::{Context, Result};
use rusqlite::{Connection, OptionalExtension};
use serde_json::{Map, Value, json};

const DAMAGED: &str = "the campaign's database is damaged";
/// Programs rewritten at a time, to keep the memory small.
const CHUNK: usize = 10_000;

pub fn migrate(database: &Connection) -> Result<()> {
    database.execute_batch(include_str!("format-2.sql"))?;
    // A database that is being created has none.
    let Some(mut setup) = take(database, "setup")? else { return Ok(()) };
    let config = &setup["config"];
    let generator = match (config["corpus"].is_null(), config["generator"].is_null()) {
        (false, _) => "corpus",
        (_, false) => "command",
        _ => "csmith",
    };
    rewrite_origins(database, generator)?;
    let (toolchain, clock) = (split_off_toolchain(&mut setup).context(DAMAGED)?, take(database, "clock")?);
    let build = (toolchain.to_string(), clock.unwrap_or(json!({})).to_string());
    database.execute("INSERT INTO builds VALUES (1, ?, 'null', 0, 0, ?)", build)?;
    put(database, "setup", &setup)?;
    if let Some(experience) = take(database, "experience")? {
        put(database, "scheduler", &json!({generator: scheduler_state(experience).context(DAMAGED)?}))?;
    }
    for (id, old) in pairs::<String>(database, "SELECT id, triage FROM bugs WHERE triage IS NOT NULL", [])? {
        database.execute("UPDATE bugs SET triage = ? WHERE id = ?", (diagnosis(&old).to_string(), id))?;
    }
    Ok(())
}

fn pairs<Key: rusqlite::types::FromSql>(
    database: &Connection,
    query: &str,
    parameters: impl rusqlite::Params,
) -> Result<Vec<(Key, Value)>> {
    let read =
        |row: &rusqlite::Row<'_>| Ok((row.get(0)?, serde_json::from_str(row.get_ref(1)?.as_str()?).context(DAMAGED)?));
    database.prepare(query)?.query_and_then(parameters, read)?.collect()
}

fn take(database: &Connection, key: &str) -> Result<Option<Value>> {
    let text: Option<String> =
        database.query_row("DELETE FROM meta WHERE key = ? RETURNING value", [key], |row| row.get(0)).optional()?;
    text.map(|text| serde_json::from_str(&text).context(DAMAGED)).transpose()
}

fn put(database: &Connection, key: &str, value: &Value) -> Result<()> {
    Ok(database.execute("INSERT INTO meta VALUES (?, ?)", (key, value.to_string())).map(drop)?)
}

fn split_off_toolchain(setup: &mut Value) -> Option<Value> {
    setup["config"]["payoff"].as_object_mut()?.remove("tables");
    // The compilers' versions now belong to a build, and may change.
    let is_generated = setup["identity"]["programs"] == "Csmith";
    let stays = |key: &str| !key.starts_with("version of ") || (is_generated && key == "version of csmith");
    setup["identity"].as_object_mut()?.retain(|key, _| key != "compile-endless" && stays(key));
    // False was the default, and not a choice.
    if setup["config"]["compile-endless"] == false {
        setup["config"]["compile-endless"] = Value::Null;
    }
    let old = setup.as_object_mut()?.remove("toolchain")?;
    Some(json!({"configurations": old["configurations"], "groups": old["groups"], "hosts": old["hosts"],
                "include": Vec::from_iter(old["csmith_include"].as_str())}))
}

/// From one of a recipe's strings: an option of Csmith's, a line of its probability table, or the name of a rewrite.
fn setting(words: &str) -> (String, Value) {
    let bare = words.trim_start_matches('-');
    match (bare.split_once([' ', '=']), bare.strip_prefix("no-")) {
        (Some((name, number)), _) => (name.into(), json!(number.parse::<u32>().ok())),
        (None, Some(name)) => (name.into(), json!(false)),
        (None, None) => (bare.into(), json!(true)),
    }
}

/// The test's name, which stays as it was, and its origin.
fn origin(old: &Value, generator: &str) -> Option<(String, Value)> {
    let mut new = json!({"generator": generator});
    if let Some(path) = old["file"].as_str() {
        return Some((path.into(), new));
    }
    if let Some(seed) = old["seed"].as_u64() {
        new["seed"] = seed.into();
        return Some((seed.to_string(), new));
    }
    let (recipe, mut hasher) = (&old["recipe"], xxhash_rust::xxh3::Xxh3::new());
    new["seed"] = recipe["seed"].as_u64()?.into();
    for words in recipe["settings"].as_array().into_iter().flatten() {
        hasher.update(words.as_str()?.as_bytes());
        let (name, value) = setting(words.as_str()?);
        new["settings"][name] = value;
    }
    for pair in recipe["flags"].as_array().into_iter().flatten() {
        hasher.update(pair[1].as_str()?.as_bytes());
        new["flags"][pair[0].to_string()] = pair[1].as_str()?.split(' ').collect();
    }
    Some((format!("{}_{:08x}", recipe["seed"], hasher.digest() as u32), new))
}

fn rewrite_origins(database: &Connection, generator: &str) -> Result<()> {
    let mut update = database.prepare("UPDATE programs SET name = ?, origin = ? WHERE id = ?")?;
    let mut after = -1;
    loop {
        let chunk =
            pairs::<i64>(database, "SELECT id, origin FROM programs WHERE id > ? ORDER BY id LIMIT ?", (after, CHUNK))?;
        let Some((last, _)) = chunk.last() else { return Ok(()) };
        after = *last;
        for (id, old) in chunk {
            let (name, new) = origin(&old, generator).context(DAMAGED)?;
            update.execute((name, new.to_string(), id))?;
        }
    }
}

fn scheduler_state(mut state: Value) -> Option<Value> {
    for choices in state["bandit"]["settings"].as_object_mut()?.values_mut() {
        let relabel = |(words, returns): (&String, &Value)| {
            let (name, value) = setting(words);
            (if words.is_empty() { String::new() } else { format!("{name}={value}") }, returns.clone())
        };
        *choices = choices.as_object()?.iter().map(relabel).collect::<Map<_, _>>().into();
    }
    let mut rations = state.as_object_mut()?.remove("rations")?;
    let on_hangs = rations["on_hangs"].clone();
    for usage in rations["ledgers"].as_array_mut()?.iter_mut().filter(|usage| usage["has_hung"] == true) {
        usage["on_hangs"] = on_hangs.clone();
    }
    state["shares"] = json!({"usages": rations["ledgers"], "programs": rations["programs"]});
    Some(state)
}

fn diagnosis(old: &Value) -> Value {
    let reduction = if old["is_reduction_finished"] == true { "finished" } else { "unfinished" };
    // One that did not repeat is tried again, now with each of its programs.
    let stage = if old["position"].is_null() {
        json!({"unconfirmed": {"tried": []}})
    } else {
        let command = if old["is_written_up"] == true { &old["command"] } else { &Value::Null };
        json!({"confirmed": {"position": old["position"], "reduction": reduction, "report_command": command}})
    };
    let traits = json!({"versions": old["versions"], "reduced_bytes": old["reduced_bytes"], "blame": old["blame"]});
    json!({"stage": stage, "traits": traits, "alike": old["alike"], "is_pinned": old["is_pinned"], "spent": old["spent"],
           "notes": old["notes"]})
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::{Origin, Value as Setting};
    use crate::compilers::ConfigurationId;

    #[test]
    fn a_recipes_strings_become_typed_settings_and_flags() {
        let old = json!({"recipe": {"seed": 7, "settings": ["--max-funcs 4", "--no-divs", "a_prob=10", "opaque"],
                                    "flags": [[2, "-fweb -ftracer"]]}});
        let new: Origin = serde_json::from_value(origin(&old, "csmith").unwrap().1).unwrap();
        let settings: Vec<_> = new.settings.iter().map(|(name, value)| (name.as_str(), *value)).collect();
        let (on, off) = (Setting::Switch(true), Setting::Switch(false));
        assert_eq!(
            settings,
            [("a_prob", Setting::Number(10)), ("divs", off), ("max-funcs", Setting::Number(4)), ("opaque", on)]
        );
        assert_eq!(
            (new.seed, &new.flags[&ConfigurationId(2)][..]),
            (Some(7), &["-fweb", "-ftracer"].map(String::from)[..])
        );
    }
}
