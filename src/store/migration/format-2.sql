-- From format 1 to format 2. format_2.rs rewrites the JSON.

-- The compilers as they were at one time. A result's configurations are numbered as in its build's toolchain.
CREATE TABLE builds (id INTEGER PRIMARY KEY, toolchain TEXT NOT NULL);
ALTER TABLE results ADD COLUMN build INTEGER NOT NULL DEFAULT 1;

-- The line that explains the reason.
ALTER TABLE results ADD COLUMN quote TEXT;

-- The test's name.
ALTER TABLE programs ADD COLUMN name TEXT NOT NULL DEFAULT '';

ALTER TABLE findings ADD COLUMN subtests TEXT NOT NULL DEFAULT '[]';
CREATE INDEX findings_by_position ON findings (position);

-- A bug has the state of its row with the latest build.
CREATE TABLE bug_states (bug TEXT NOT NULL, build INTEGER NOT NULL, state TEXT NOT NULL, PRIMARY KEY (bug, build));
INSERT INTO bug_states SELECT id, 1, 'new' FROM bugs;

-- The programs that are kept in the folder `inconclusive`. One may also have shown a bug, which is then its verdict.
CREATE TABLE doubts (position INTEGER PRIMARY KEY, reason TEXT NOT NULL);
INSERT INTO doubts SELECT position, reason FROM results WHERE verdict = 'inconclusive' ORDER BY campaign_wall LIMIT 50;
