-- Format 1. Times are microseconds of CPU unless a name says otherwise. docs/formats.md describes the JSON columns.

CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);

-- Every program that was generated, also those that never ran.
CREATE TABLE programs (
    id INTEGER PRIMARY KEY,
    origin TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    generating INTEGER NOT NULL,
    counting INTEGER NOT NULL, -- the tokens
    enriching INTEGER NOT NULL, -- any other features
    failure TEXT,
    vector TEXT NOT NULL
);

-- Programs that have their position but no verdict yet.
CREATE TABLE queue (position INTEGER PRIMARY KEY, program INTEGER NOT NULL);

CREATE TABLE results (
    position INTEGER PRIMARY KEY,
    program INTEGER NOT NULL,
    verdict TEXT NOT NULL,
    reason TEXT,
    testing INTEGER NOT NULL,
    confirming INTEGER NOT NULL,
    steps TEXT NOT NULL,
    known TEXT,
    campaign_wall INTEGER NOT NULL
);
CREATE INDEX results_by_verdict ON results (verdict, reason);

CREATE TABLE bugs (id TEXT PRIMARY KEY, kind TEXT NOT NULL, title TEXT NOT NULL, triage TEXT);

-- The bug that a new failure joins.
CREATE TABLE signatures (id TEXT PRIMARY KEY, signature TEXT NOT NULL, bug TEXT NOT NULL);

CREATE TABLE findings (
    bug TEXT NOT NULL,
    position INTEGER NOT NULL,
    signature TEXT NOT NULL,
    failing TEXT NOT NULL,
    shown INTEGER NOT NULL,
    tries INTEGER NOT NULL,
    campaign_wall INTEGER NOT NULL,
    campaign_cpu INTEGER NOT NULL,
    PRIMARY KEY (bug, position, signature)
) WITHOUT ROWID;

CREATE TABLE units (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE coverage (position INTEGER PRIMARY KEY, calls INTEGER NOT NULL, units TEXT NOT NULL);

-- In a merged campaign: a hash of the name of each test that it has.
CREATE TABLE merged (test INTEGER PRIMARY KEY, position INTEGER NOT NULL);
