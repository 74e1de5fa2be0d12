-- The database of the folder night, as sqlite3 dumps it. @FOLDER@ stands for the folder that holds both.
PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO meta VALUES('setup','{"identity":{"batches.first":"2","batches.largest":"256","batches.whole-suite":"false","compile-endless":"false","compiler configurations":"`gcc -O1`, `gcc -O3`, `gcc -O0`","coverage.every-configuration":"false","limits.compile":"1m","limits.generate":"30s","limits.memory-mb":"4096","limits.run":"null","order.beam-samples":"10","order.beam-width":"3","order.by":"original","order.distance":"manhattan","order.features":"null","order.pca":"true","order.variance":"0.95","programs":"a corpus of 7 files, names and sizes 9f33ccbb","rng-seed":"0","shard":"0/1","version of gcc":"gcc (Debian 12.2.0-14+deb12u1) 12.2.0"},"config":{"seeds":null,"corpus":"@FOLDER@/in","generator":null,"shard":null,"count":5,"time":null,"first-bug":false,"jobs":1,"rng-seed":0,"compile-only":false,"compile-endless":false,"references":[],"scratch":null,"known-bugs":null,"on-bug":null,"junit":null,"compiler":[{"command":"gcc -O1","levels":[],"compile-only":false,"emulator":null,"own-linker":false},{"command":"gcc -O3","levels":[],"compile-only":false,"emulator":null,"own-linker":false}],"csmith":{"path":null,"include":null,"args":"","sizes":{"int":4,"pointer":8}},"limits":{"compile":"1m","run":null,"generate":"30s","memory-mb":4096},"batches":{"first":2,"largest":256,"whole-suite":false},"order":{"by":"original","distance":"manhattan","pca":true,"variance":0.95,"features":null,"beam-width":3,"beam-samples":10,"iarp-limit":"10m","budget-rule":"skip","solver-limit":"3s","cuckoo":{"nests":30,"generations":50,"abandon":0.8,"coverage-weight":0.85,"step":1.0,"levy-index":1.5},"genetic":{"population":30,"generations":50,"elite":2,"crossover":0.7,"mutation":0.1,"addition":0.02,"deletion":0.02}},"payoff":{"swarm":true,"tables":true,"bandit":true,"rewrite":true,"forecast":true,"ration":true,"random-flags":false},"coverage":{"collect":false,"every-configuration":false},"triage":{"share":0.0,"time-limit":"20m","reduce":true,"reducer":"cvise","all-passes":false,"versions":[]}},"toolchain":{"configurations":[{"label":"gcc -O1","argv":["/usr/bin/gcc","-O1"],"family":"gcc","version":"gcc (Debian 12.2.0-14+deb12u1) 12.2.0","target":"x86_64-linux-gnu","sizes":{"int":4,"pointer":8},"runs":{"abi":"4 8 8 16 4 16 4 1 1 1","linker":["/usr/bin/gcc","-lm"],"emulator":[]},"under_test":true},{"label":"gcc -O3","argv":["/usr/bin/gcc","-O3"],"family":"gcc","version":"gcc (Debian 12.2.0-14+deb12u1) 12.2.0","target":"x86_64-linux-gnu","sizes":{"int":4,"pointer":8},"runs":{"abi":"4 8 8 16 4 16 4 1 1 1","linker":["/usr/bin/gcc","-lm"],"emulator":[]},"under_test":true},{"label":"gcc -O0","argv":["/usr/bin/gcc","-O0"],"family":"gcc","version":"gcc (Debian 12.2.0-14+deb12u1) 12.2.0","target":"x86_64-linux-gnu","sizes":{"int":4,"pointer":8},"runs":{"abi":"4 8 8 16 4 16 4 1 1 1","linker":["/usr/bin/gcc","-lm"],"emulator":[]},"under_test":false}],"groups":[{"members":[2,0,1],"native":true}],"hosts":[{"label":"gcc","argv":["/usr/bin/gcc"],"family":"gcc","version":"gcc (Debian 12.2.0-14+deb12u1) 12.2.0","target":"x86_64-linux-gnu","sizes":{"int":4,"pointer":8},"runs":{"abi":"4 8 8 16 4 16 4 1 1 1","linker":["/usr/bin/gcc","-lm"],"emulator":[]},"under_test":false},{"label":"clang","argv":["/usr/bin/clang"],"family":"clang","version":"Debian clang version 14.0.6","target":"x86_64-pc-linux-gnu","sizes":{"int":4,"pointer":8},"runs":{"abi":"4 8 8 16 4 16 4 1 1 1","linker":["/usr/bin/gcc","-lm"],"emulator":[]},"under_test":false}],"csmith_include":"/usr/include/csmith","limits":{"compile":"1m","run":null,"generate":"30s","memory-mb":4096},"compile_endless":false},"columns":["for","while","do","if","else","switch","case","default","goto","break","continue","return","void","char","short","int","long","float","double","signed","unsigned","_Bool","_Complex","_Imaginary","struct","union","enum","const","volatile","restrict","_Atomic","_Alignas","static","extern","auto","register","typedef","inline","_Noreturn","_Thread_local","_Static_assert","_Generic","sizeof","_Alignof","=","+=","-=","*=","/=","%=","&=","|=","^=","<<=",">>=","++","--","+","-","*","/","%","&","|","^","~","<<",">>","==","!=","<",">","<=",">=","!","&&","||","?",".","->","[",","]}');
INSERT INTO meta VALUES('merged','false');
INSERT INTO meta VALUES('known-bugs','[]');
INSERT INTO meta VALUES('clock','{"wall":{"secs":6,"nanos":444409341},"generating":{"secs":0,"nanos":0},"ordering":{"secs":0,"nanos":225456},"testing":{"secs":0,"nanos":787391000},"confirming":{"secs":2,"nanos":220389000},"triage":{"secs":94,"nanos":205896000},"coverage":{"secs":0,"nanos":0}}');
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
INSERT INTO programs VALUES(0,'{"file":"a.c"}',78,0,91,1,NULL,'[0,0,0,0,0,0,0,0,0,0,0,1,1,0,0,1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1]');
INSERT INTO programs VALUES(1,'{"file":"b.c"}',420,0,5,0,NULL,'[0,0,0,0,0,0,0,0,0,0,0,1,1,0,0,1,0,0,0,0,0,0,0,0,0,0,0,1,0,0,0,0,1,0,0,0,0,0,0,0,0,0,0,0,4,0,0,0,0,0,0,0,0,0,0,0,0,0,0,5,0,0,0,0,0,0,0,0,0,0,0,1,0,0,0,0,0,1,0,0,0,1]');
INSERT INTO programs VALUES(2,'{"file":"c.c"}',629,0,3,0,NULL,'[2,1,1,0,0,0,0,0,0,0,0,2,1,4,0,5,0,0,0,0,1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,6,0,0,0,0,0,0,0,0,0,0,3,0,2,0,4,0,0,0,0,0,0,0,0,0,0,3,0,1,0,0,1,0,0,0,0,6,7]');
INSERT INTO programs VALUES(3,'{"file":"d.c"}',403,0,1,0,NULL,'[0,0,0,0,0,0,0,0,0,0,0,1,1,0,0,1,0,0,0,0,0,0,0,0,0,0,0,1,0,0,0,0,1,0,0,0,0,0,0,0,0,0,0,0,4,0,0,0,0,0,0,0,0,0,0,0,0,0,0,5,0,0,0,0,0,0,0,0,0,0,0,1,0,0,0,0,0,1,0,0,0,1]');
INSERT INTO programs VALUES(4,'{"file":"e.c"}',46,0,1,0,NULL,'[0,0,0,0,0,0,0,0,0,0,0,1,1,0,0,2,0,0,0,0,0,0,0,0,0,0,0,0,1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,2,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]');
INSERT INTO programs VALUES(5,'{"file":"f.c"}',78,0,1,0,NULL,'[0,0,0,0,0,0,0,0,0,0,0,1,1,0,0,1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1]');
INSERT INTO programs VALUES(6,'{"file":"g.c"}',629,0,2,0,NULL,'[2,1,1,0,0,0,0,0,0,0,0,2,1,4,0,5,0,0,0,0,1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,6,0,0,0,0,0,0,0,0,0,0,3,0,2,0,4,0,0,0,0,0,0,0,0,0,0,3,0,1,0,0,1,0,0,0,0,6,7]');
CREATE TABLE queue (position INTEGER PRIMARY KEY, program INTEGER NOT NULL);
INSERT INTO queue VALUES(6,5);
INSERT INTO queue VALUES(7,6);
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
INSERT INTO results VALUES(1,0,'pass',NULL,149169,0,'[[0,"ran",[28671,21786,1027]],[1,"ran",[23848,20136,1113]],[2,"ran",[19971,31110,1507]]]','{"ended":{"status":0,"output":11573247956685841153}}',1180247);
INSERT INTO results VALUES(2,1,'wrong-code',NULL,153344,1229151,'[[0,"ran",[27172,31462,1400]],[1,"ran",[24541,22452,1352]],[2,"ran",[21810,22224,931]]]',NULL,3707548);
INSERT INTO results VALUES(3,2,'crash',NULL,199537,109023,'[[0,"ran",[26352,18197,818]],[1,"crash",[109027,0,0]],[2,"ran",[22833,21202,1108]]]','{"ended":{"status":0,"output":9223147788185956201}}',4228171);
INSERT INTO results VALUES(4,3,'wrong-code',NULL,130536,882215,'[[0,"ran",[21827,20048,1018]],[1,"ran",[21737,22531,1182]],[2,"ran",[21134,20138,921]]]',NULL,6165125);
INSERT INTO results VALUES(5,4,'inconclusive','the program itself crashes',154805,0,'[[0,"run-crash",[23349,29766,1136]],[1,"run-crash",[22440,27930,1266]],[2,"run-crash",[22016,25597,1305]]]',NULL,6442722);
CREATE TABLE bugs (id TEXT PRIMARY KEY, kind TEXT NOT NULL, title TEXT NOT NULL, triage TEXT);
INSERT INTO bugs VALUES('gcc-wrong-code-dd2b3201','wrong-code','gcc: wrong output at -O1 on x86','{"position":2,"versions":[{"version":"11.3.0","answer":"fails"},{"version":"12.2.0","answer":"fails"}],"reduced_bytes":200,"is_reduction_finished":true,"blame":{"pass":null,"suspects":[],"evidence":"No single pass cures it when turned off. No single `-fno-…` flag cures it."},"shape":[189769806,240295908,258357421,525191603,677397686,838348538,1071830210,1110009731,1188547068,1199675493,1204885834,1313706968,1547909003,1592900630,1757078430,2060428621,2141002455,2184281133,2318752770,2406171273,2430250849,2536256596,2582507677,2704416005,2766393584,2915389641,2933666183,2995583905,3121712503,3289579885,3322912694,3461011617,3644030167,3668772053,3677510255,3834220719,3879388294,4079466686,4107573613,4225968027],"is_written_up":true,"command":"$ gcc -O1 -w reduced.c -o program -lm && ./program","does_not_repeat":false,"alike":[4],"is_pinned":false,"spent":{"secs":56,"nanos":74109000},"notes":[]}');
INSERT INTO bugs VALUES('gcc-crash-f48b6b49','crash','The pointer sum','{"position":3,"versions":[{"version":"11.3.0","answer":"fails"},{"version":"12.2.0","answer":"fails"}],"reduced_bytes":99,"is_reduction_finished":true,"blame":{"pass":null,"suspects":["forwprop","ipa-visibility","lim","vect","-fno-move-loop-stores","-fno-strict-aliasing","-fno-tree-ch","-fno-tree-forwprop","-fno-tree-loop-im","-fno-tree-loop-optimize","-fno-tree-loop-vectorize"],"evidence":"Several passes each cure it when turned off: `forwprop`, `ipa-visibility`, `lim`, `vect`. Flags that each cure it: `-fno-move-loop-stores`, `-fno-strict-aliasing`, `-fno-tree-ch`, `-fno-tree-forwprop`, `-fno-tree-loop-im`, `-fno-tree-loop-optimize`, `-fno-tree-loop-vectorize`."},"shape":[189769806,238850446,331275843,647420418,970384881,1096963876,1199675493,1204885834,1566947494,1828916348,2184281133,2200866223,2274687945,2318752770,2323980763,2381426983,2430250849,2522521728,2536256596,2654385272,2659036757,2704416005,2777144686,2933666183,2956353866,2995217454,3021311999,3037003870,3121712503,3218658610,3289579885,3329564716,3425139431,3668772053,3781820269,3879388294,3955874447,4107573613],"is_written_up":true,"command":"$ gcc -O3 -w -c reduced.c","does_not_repeat":false,"alike":[],"is_pinned":false,"spent":{"secs":38,"nanos":131787000},"notes":[]}');
CREATE TABLE signatures (id TEXT PRIMARY KEY, signature TEXT NOT NULL, bug TEXT NOT NULL);
INSERT INTO signatures VALUES('gcc-wrong-code-dd2b3201','{"kind":"wrong-code","family":"gcc","text":"wrong output at -O1 on x86"}','gcc-wrong-code-dd2b3201');
INSERT INTO signatures VALUES('gcc-crash-f48b6b49','{"kind":"crash","family":"gcc","text":"ICE in build2"}','gcc-crash-f48b6b49');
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
INSERT INTO findings VALUES('gcc-crash-f48b6b49',3,'gcc-crash-f48b6b49','[1]',2,2,4228171,502275);
INSERT INTO findings VALUES('gcc-wrong-code-dd2b3201',2,'gcc-wrong-code-dd2b3201','[0,1]',2,2,3707548,302738);
INSERT INTO findings VALUES('gcc-wrong-code-dd2b3201',4,'gcc-wrong-code-dd2b3201','[0,1]',2,2,6165125,632811);
CREATE TABLE units (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE coverage (position INTEGER PRIMARY KEY, calls INTEGER NOT NULL, units TEXT NOT NULL);
CREATE TABLE merged (test INTEGER PRIMARY KEY, position INTEGER NOT NULL);
CREATE INDEX results_by_verdict ON results (verdict, reason);
COMMIT;
