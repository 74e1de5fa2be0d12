-- From format 1 to format 2. format_2.rs rewrites the JSON.

-- The compilers as they were at one time. A result's configurations are numbered as in its build's toolchain.
CREATE TABLE builds (
    id INTEGER PRIMARY KEY,
    toolchain TEXT NOT NULL,
    contents TEXT NOT NULL, -- a hash of their files, or JSON's null if format 1 stored the build
    started INTEGER NOT NULL, -- microseconds since 1970; it gives the builds their order
    earlier INTEGER NOT NULL, -- the positions that earlier builds took
    clock TEXT NOT NULL
);
ALTER TABLE results ADD COLUMN build INTEGER NOT NULL DEFAULT 1;
ALTER TABLE findings ADD COLUMN build INTEGER NOT NULL DEFAULT 1;
DROP INDEX results_by_verdict;
CREATE INDEX results_by_verdict ON results (build, verdict, reason);

-- Whether a bug's kept programs still failed when a build was new. With the findings, this gives the bug's state.
CREATE TABLE replays (bug TEXT NOT NULL, build INTEGER NOT NULL, fails INTEGER NOT NULL, PRIMARY KEY (bug, build));

-- The line that explains the reason.
ALTER TABLE results ADD COLUMN quote TEXT;

-- The test's name.
ALTER TABLE programs ADD COLUMN name TEXT NOT NULL DEFAULT '';

ALTER TABLE findings ADD COLUMN subtests TEXT NOT NULL DEFAULT '[]';
ALTER TABLE findings ADD COLUMN on_invalid_code INTEGER NOT NULL DEFAULT 0;
-- All the CPU time of the campaign or shard that found it, where campaign_cpu has only that of searching.
ALTER TABLE findings ADD COLUMN spent INTEGER NOT NULL DEFAULT 0;
CREATE INDEX findings_by_position ON findings (position);

-- The programs that are kept in the folder `inconclusive`. One may also have shown a bug, which is then its verdict.
CREATE TABLE doubts (position INTEGER PRIMARY KEY, build INTEGER NOT NULL, reason TEXT NOT NULL);
INSERT INTO doubts SELECT position, 1, reason FROM results WHERE verdict = 'inconclusive' ORDER BY campaign_wall LIMIT 50;

-- What programs have shown of the causes of miscompiles and hangs, in the order found.
CREATE TABLE causes (id INTEGER PRIMARY KEY, cause TEXT NOT NULL);
