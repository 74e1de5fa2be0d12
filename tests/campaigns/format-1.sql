-- A campaign in format 1, as sqlite3 dumps it.
PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO meta VALUES('setup','{"identity":{"batches.first":"2","batches.largest":"256","batches.whole-suite":"false","compile-endless":"false","compiler configurations":"`tcc`, `gcc -O1`, `gcc -O0`","coverage.every-configuration":"false","csmith.args":"--max-funcs 1 --max-block-depth 1","csmith.sizes":"int 4, pointer 8","limits.compile":"1m","limits.generate":"30s","limits.memory-mb":"4096","limits.run":"150ms","order.beam-samples":"10","order.beam-width":"3","order.by":"payoff","order.distance":"manhattan","order.features":"null","order.pca":"true","order.variance":"0.95","programs":"Csmith","rng-seed":"3","seeds":"open-ended","shard":"0/1","version of csmith":"csmith 2.3.0 Git version: 30dccd7","version of gcc":"gcc (Debian 12.2.0-14+deb12u1) 12.2.0","version of tcc":"tcc version 0.9.27 (x86_64 Linux)"},"config":{"seeds":null,"corpus":null,"generator":null,"shard":null,"count":8,"time":null,"first-bug":false,"jobs":1,"rng-seed":3,"compile-only":false,"compile-endless":false,"references":[],"scratch":null,"known-bugs":null,"on-bug":null,"junit":null,"compiler":[{"command":"tcc","levels":[],"compile-only":false,"emulator":null,"own-linker":false},{"command":"gcc -O1","levels":[],"compile-only":false,"emulator":null,"own-linker":false}],"csmith":{"path":null,"include":null,"args":"--max-funcs 1 --max-block-depth 1","sizes":{"int":4,"pointer":8}},"limits":{"compile":"1m","run":"150ms","generate":"30s","memory-mb":4096},"batches":{"first":2,"largest":256,"whole-suite":false},"order":{"by":"payoff","distance":"manhattan","pca":true,"variance":0.95,"features":null,"beam-width":3,"beam-samples":10,"iarp-limit":"10m","budget-rule":"skip","solver-limit":"3s","cuckoo":{"nests":30,"generations":50,"abandon":0.8,"coverage-weight":0.85,"step":1.0,"levy-index":1.5},"genetic":{"population":30,"generations":50,"elite":2,"crossover":0.7,"mutation":0.1,"addition":0.02,"deletion":0.02}},"payoff":{"swarm":true,"tables":true,"bandit":true,"rewrite":true,"forecast":true,"ration":true,"random-flags":false},"coverage":{"collect":true,"every-configuration":false},"triage":{"share":0.0,"time-limit":"20m","reduce":true,"reducer":"cvise","all-passes":false,"versions":[]}},"toolchain":{"configurations":[{"label":"tcc","argv":["/usr/bin/tcc"],"family":"tcc","version":"tcc version 0.9.27 (x86_64 Linux)","target":"x86_64","sizes":{"int":4,"pointer":8},"runs":{"abi":"4 8 8 16 4 16 4 1 1 1","linker":["/usr/bin/gcc","-lm"],"emulator":[]},"under_test":true},{"label":"gcc -O1","argv":["/usr/bin/gcc","-O1"],"family":"gcc","version":"gcc (Debian 12.2.0-14+deb12u1) 12.2.0","target":"x86_64-linux-gnu","sizes":{"int":4,"pointer":8},"runs":{"abi":"4 8 8 16 4 16 4 1 1 1","linker":["/usr/bin/gcc","-lm"],"emulator":[]},"under_test":true},{"label":"gcc -O0","argv":["/usr/bin/gcc","-O0"],"family":"gcc","version":"gcc (Debian 12.2.0-14+deb12u1) 12.2.0","target":"x86_64-linux-gnu","sizes":{"int":4,"pointer":8},"runs":{"abi":"4 8 8 16 4 16 4 1 1 1","linker":["/usr/bin/gcc","-lm"],"emulator":[]},"under_test":false}],"groups":[{"members":[2,0,1],"native":true}],"hosts":[{"label":"gcc","argv":["/usr/bin/gcc"],"family":"gcc","version":"gcc (Debian 12.2.0-14+deb12u1) 12.2.0","target":"x86_64-linux-gnu","sizes":{"int":4,"pointer":8},"runs":{"abi":"4 8 8 16 4 16 4 1 1 1","linker":["/usr/bin/gcc","-lm"],"emulator":[]},"under_test":false},{"label":"clang","argv":["/usr/bin/clang"],"family":"clang","version":"Debian clang version 14.0.6","target":"x86_64-pc-linux-gnu","sizes":{"int":4,"pointer":8},"runs":{"abi":"4 8 8 16 4 16 4 1 1 1","linker":["/usr/bin/gcc","-lm"],"emulator":[]},"under_test":false}],"csmith_include":"/usr/include/csmith","limits":{"compile":"1m","run":"150ms","generate":"30s","memory-mb":4096},"compile_endless":false},"columns":["for","while","do","if","else","switch","case","default","goto","break","continue","return","void","char","short","int","long","float","double","signed","unsigned","_Bool","_Complex","_Imaginary","struct","union","enum","const","volatile","restrict","_Atomic","_Alignas","static","extern","auto","register","typedef","inline","_Noreturn","_Thread_local","_Static_assert","_Generic","sizeof","_Alignof","=","+=","-=","*=","/=","%=","&=","|=","^=","<<=",">>=","++","--","+","-","*","/","%","&","|","^","~","<<",">>","==","!=","<",">","<=",">=","!","&&","||","?",".","->","[",","]}');
INSERT INTO meta VALUES('merged','false');
INSERT INTO meta VALUES('known-bugs','[]');
INSERT INTO meta VALUES('experience','{"bandit":{"all":{"reward":33.17614699447993,"seconds":1.1769043297755626},"settings":{"arrays":{"":{"reward":10.77343083477749,"seconds":0.7195484321427343},"--no-arrays":{"reward":22.402716159702447,"seconds":0.4573558976328283}},"bitfields":{"":{"reward":6.74748664464833,"seconds":0.8563501405046003},"--no-bitfields":{"reward":26.428660349831606,"seconds":0.32055418927096213}},"comma-operators":{"":{"reward":30.760742419955026,"seconds":0.8891743766685345},"--no-comma-operators":{"reward":2.4154045745249015,"seconds":0.28772995310702815}},"compound-assignment":{"":{"reward":31.20001543349151,"seconds":1.03828075502922},"--no-compound-assignment":{"reward":1.976131560988418,"seconds":0.1386235747463425}},"consts":{"":{"reward":33.17614699447993,"seconds":1.1706808280979542},"--no-consts":{"reward":0.0,"seconds":0.006223501677608568}},"divs":{"":{"reward":25.908271086397015,"seconds":0.8789714099516742},"--no-divs":{"reward":7.267875908082916,"seconds":0.2979329198238884}},"embedded-assigns":{"":{"reward":31.20001543349151,"seconds":1.0381348871666536},"--no-embedded-assigns":{"reward":1.976131560988418,"seconds":0.13876944260890917}},"external":{"":{"reward":0.0,"seconds":0.0},"external":{"reward":33.17614699447993,"seconds":1.1769043297755626}},"inline-function":{"":{"reward":33.17614699447993,"seconds":1.1707071642800913},"--inline-function":{"reward":0.0,"seconds":0.006197165495471182}},"int8":{"":{"reward":33.17614699447993,"seconds":1.1711340818210045},"--no-int8":{"reward":0.0,"seconds":0.002401190406},"--no-uint8":{"reward":0.0,"seconds":0.0033690575485580457}},"jumps":{"":{"reward":32.57482160337746,"seconds":1.0402847420100192},"--no-jumps":{"reward":0.6013253911024713,"seconds":0.13661958776554356}},"math64":{"":{"reward":31.99956408228978,"seconds":1.032274777313288},"--no-math64":{"reward":1.1765829121901494,"seconds":0.1446295524622745}},"max-array-dim":{"":{"reward":20.399606104083443,"seconds":0.17547050023240524},"--max-array-dim 1":{"reward":5.819388670044647,"seconds":0.7202952828469926},"--max-array-dim 2":{"reward":6.957152220351847,"seconds":0.28113854669616484}},"max-array-len":{"":{"reward":25.08174394296816,"seconds":0.71928105740966},"--max-array-len-per-dim 17":{"reward":8.09440305151177,"seconds":0.4576232723659028}},"max-block-size":{"":{"reward":30.182700214112636,"seconds":0.7268147722160369},"--max-block-size 2":{"reward":0.0,"seconds":0.00237525493885516},"--max-block-size 3":{"reward":2.9934467803672913,"seconds":0.4477143026206706}},"max-expr-complexity":{"":{"reward":27.255187493260458,"seconds":0.478085618430536},"--max-expr-complexity 4":{"reward":3.214953223323171,"seconds":0.29112471108461824},"--max-expr-complexity 7":{"reward":2.7060062778963045,"seconds":0.40769400026040836}},"muls":{"":{"reward":26.320565605302914,"seconds":0.8658756671774761},"--no-muls":{"reward":6.855581389177018,"seconds":0.31102866259808626}},"opaque":{"":{"reward":2.104680886793833,"seconds":0.27711239437756635},"opaque":{"reward":31.071466107686092,"seconds":0.8997919353979961}},"packed-struct":{"":{"reward":31.009227357541494,"seconds":0.9017548427733969},"--no-packed-struct":{"reward":2.1669196369384363,"seconds":0.27514948700216596}},"pointers":{"":{"reward":11.95001374696764,"seconds":0.8435377312094744},"--no-pointers":{"reward":21.226133247512298,"seconds":0.33336659856608836}},"structs":{"":{"reward":2.0031100556190036,"seconds":0.30403103073013366},"--no-structs":{"reward":0.0,"seconds":0.0029730248337250485},"more_struct_union_type_prob=80":{"reward":31.173036938860925,"seconds":0.869900274211704}},"unions":{"":{"reward":24.130362783104392,"seconds":0.6169071439753722},"--no-unions":{"reward":9.045784211375535,"seconds":0.5599971858001904}},"volatiles":{"":{"reward":0.0,"seconds":0.012694740922617818},"--no-volatiles":{"reward":25.170961187743348,"seconds":0.8807677781347947},"regular_volatile_prob=10":{"reward":8.005185806736582,"seconds":0.28344181071815006}}}},"forecast":{"products":[[8.0,-19.490324552593002,2.943052015725078,4.767080745521918,0.0,1.0397207708399179,3.9300925287360826,10.657370454540786,8.33874142066937,14.53223682968982],[-19.490324552593002,51.325823085613635,-6.373850991337954,-11.415996094584695,0.0,-1.3026969805210187,-7.344969793543725,-24.140632742801014,-19.574313369389415,-34.383786311603416],[2.943052015725078,-6.373850991337954,2.3728868497588094,1.919854953461551,0.0,0.9314647682527577,1.303463757581055,4.92207344500002,4.590334942226869,5.2679786501901305],[4.767080745521918,-11.415996094584695,1.919854953461551,2.9471370297617923,0.0,0.720679520877302,2.3842030399652234,6.379779761103023,5.062483796218428,8.677987607424157],[0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0],[1.0397207708399179,-1.3026969805210187,0.9314647682527577,0.720679520877302,0.0,1.081019281315953,1.2918045286914088,2.162038562631906,1.5573625343447874,1.8629295365055154],[3.9300925287360826,-7.344969793543725,1.303463757581055,2.3842030399652234,0.0,1.2918045286914088,4.1333957468718365,6.223606225233667,3.7971282605239156,7.657839915190169],[10.657370454540786,-24.140632742801014,4.92207344500002,6.379779761103023,0.0,2.162038562631906,6.223606225233667,18.232789390374105,12.274155615147725,20.148411903265714],[8.33874142066937,-19.574313369389415,4.590334942226869,5.062483796218428,0.0,1.5573625343447874,3.7971282605239156,12.274155615147725,10.678289535997173,15.003349852610512],[14.53223682968982,-34.383786311603416,5.2679786501901305,8.677987607424157,0.0,1.8629295365055154,7.657839915190169,20.148411903265714,15.003349852610512,27.05954840073993]],"sums":[[5.005805497533577,-12.426162272266835,1.7817975222454914,2.987500859446049,0.0,0.5261498224100432,2.2176585579288686,6.302288030915132,5.157476476028608,9.035649328580122],[0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0]],"weights":[[0.05407791488684319,-0.11961956634074689,0.010314552839405773,0.03624493192607682,0.0,0.0027727914787179907,0.01498497600081417,-0.00190224189876274,0.04248015013396612,0.0981661818596056],[0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0]]},"novelty":{"bugs":{"tcc-rejects-5a4e8227":{"programs":2,"configurations":[0]}}},"rations":{"ledgers":[{"spent":0.11593000000000002,"steps":6.0,"seconds":0.09819800000000001,"has_hung":false},{"spent":0.511683,"steps":8.0,"seconds":0.511683,"has_hung":false},{"spent":0.45947099999999996,"steps":8.0,"seconds":0.45947099999999996,"has_hung":false}],"programs":8.0,"on_hangs":0.0},"programs":8.0,"generating":0.06262000000000001,"promise":440.2693146255775,"cost":6.976446976615228}');
INSERT INTO meta VALUES('clock','{"wall":{"secs":11,"nanos":768481289},"generating":{"secs":0,"nanos":62620000},"ordering":{"secs":0,"nanos":362469},"testing":{"secs":1,"nanos":82671000},"confirming":{"secs":0,"nanos":4413000},"triage":{"secs":0,"nanos":158739000},"coverage":{"secs":0,"nanos":489232000}}');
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
INSERT INTO programs VALUES(0,'{"recipe":{"seed":1439354987,"settings":["--no-pointers","--no-volatiles","more_struct_union_type_prob=80","--no-bitfields","--no-arrays","external","opaque"]}}',7227,14200,14,1,NULL,'[0,0,0,3,2,0,0,0,0,0,0,3,2,1,0,4,1,0,0,0,0,0,0,0,8,0,0,5,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,35,0,0,0,0,0,1,1,2,0,0,0,3,2,3,1,0,0,7,4,6,2,0,0,8,10,2,7,3,5,2,5,2,0,78,0,2,113]');
INSERT INTO programs VALUES(1,'{"recipe":{"seed":1439354991,"settings":["--max-expr-complexity 4","--max-array-dim 1","regular_volatile_prob=10","more_struct_union_type_prob=80","--no-compound-assignment","--no-embedded-assigns","external","opaque"]}}',3916,12090,10,1,NULL,'[0,0,0,2,1,0,0,0,0,0,0,3,2,1,0,4,1,0,0,0,0,0,0,0,0,5,0,1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,13,0,0,0,0,0,0,0,0,0,0,0,0,0,0,7,0,0,4,0,1,0,0,0,3,0,0,0,0,0,1,1,1,0,0,0,2,10]');
INSERT INTO programs VALUES(2,'{"recipe":{"seed":1439354993,"settings":["--max-block-size 3","--max-expr-complexity 4","--max-array-dim 1","--max-array-len-per-dim 17","--no-volatiles","more_struct_union_type_prob=80","--no-unions","--no-comma-operators","--no-packed-struct","--no-divs","external","opaque"]}}',5645,6172,14,1,NULL,'[4,0,0,3,1,0,0,0,0,0,0,3,19,1,0,8,1,0,0,0,0,0,0,0,0,0,0,3,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,38,0,0,0,0,0,0,1,0,0,0,5,1,1,1,36,0,0,21,3,1,0,0,0,4,0,4,1,2,3,1,1,1,0,0,0,26,52]');
INSERT INTO programs VALUES(3,'{"recipe":{"seed":1439354996,"settings":["--max-block-size 3","--max-array-dim 1","--max-array-len-per-dim 17","--no-pointers","--no-volatiles","--no-arrays","--no-muls","external","opaque"]}}',6536,2986,15,1,NULL,'[0,0,0,2,1,0,0,0,0,0,0,2,2,1,0,4,1,0,0,0,0,0,0,0,0,0,0,3,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,42,0,0,0,0,0,0,2,2,0,0,0,2,1,5,1,0,0,5,3,6,2,0,0,8,3,5,4,5,11,3,9,4,0,0,0,2,78]');
INSERT INTO programs VALUES(4,'{"recipe":{"seed":1439355000,"settings":["--max-block-size 3","--max-expr-complexity 7","--max-array-dim 2","--no-volatiles","more_struct_union_type_prob=80","--no-packed-struct","external"]}}',5818,3010,13,1,NULL,'[1,0,0,1,0,0,0,0,0,0,0,2,3,1,0,4,1,0,0,0,0,0,0,0,2,3,0,3,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,28,0,0,0,0,0,1,0,0,0,0,1,0,0,1,13,0,0,6,0,3,0,0,0,2,0,2,2,1,0,0,1,3,0,18,0,15,109]');
INSERT INTO programs VALUES(5,'{"recipe":{"seed":1439355007,"settings":["--max-array-dim 2","--max-array-len-per-dim 17","regular_volatile_prob=10","more_struct_union_type_prob=80","--no-unions","--no-bitfields","--no-divs","--no-muls","external","opaque"]}}',8248,11536,17,1,NULL,'[5,0,0,3,0,0,0,0,0,0,0,2,51,1,0,6,1,0,0,0,0,0,0,0,11,0,0,3,7,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,35,0,0,0,0,0,1,1,1,0,0,4,0,2,16,63,0,0,146,3,1,0,0,0,5,3,7,5,2,3,0,4,1,0,169,0,19,275]');
INSERT INTO programs VALUES(6,'{"recipe":{"seed":1439355009,"settings":["--max-expr-complexity 7","--max-array-dim 1","--no-volatiles","--no-unions","--no-comma-operators","--no-arrays","--no-math64","external"]}}',8580,7308,15,1,NULL,'[0,0,0,2,1,0,0,0,0,0,0,2,27,1,0,3,1,0,0,3,0,0,0,0,7,0,0,3,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,131,0,0,0,0,0,0,0,0,0,0,1,1,0,6,130,0,0,79,1,1,0,0,0,3,0,1,0,0,1,0,1,0,0,4,0,2,42]');
INSERT INTO programs VALUES(7,'{"recipe":{"seed":1439355013,"settings":["--max-expr-complexity 7","--max-array-dim 1","--no-volatiles","more_struct_union_type_prob=80","--no-unions","--no-jumps","external","opaque"]}}',5510,5318,13,1,NULL,'[5,0,0,3,0,0,0,0,0,0,0,3,3,1,0,7,1,0,0,0,0,0,0,0,0,0,0,4,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,35,0,0,0,0,0,1,0,2,0,0,7,1,1,13,12,0,0,21,1,1,0,0,0,4,0,5,0,0,0,0,1,1,0,0,0,24,60]');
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
INSERT INTO results VALUES(1,0,'rejects',NULL,150554,4413,'[[0,"refused",[8817,0,0]],[1,"ran",[58665,10514,751]],[2,"ran",[60207,10751,849]]]','{"ended":{"status":0,"output":16677589250253074040}}',3848296);
INSERT INTO results VALUES(2,1,'pass',NULL,123296,0,'[[0,"ran",[4488,10762,906]],[1,"ran",[45793,10809,775]],[2,"ran",[37663,11271,829]]]','{"ended":{"status":0,"output":14197894605886765290}}',4812499);
INSERT INTO results VALUES(3,2,'pass',NULL,140554,0,'[[0,"ran",[4795,11253,780]],[1,"ran",[57357,10693,936]],[2,"ran",[42982,11008,750]]]','{"ended":{"status":0,"output":3238448837528917496}}',6036197);
INSERT INTO results VALUES(4,3,'pass',NULL,154315,0,'[[0,"ran",[4735,11066,814]],[1,"ran",[54505,10758,817]],[2,"ran",[60101,10729,790]]]','{"ended":{"status":0,"output":2147842288279133962}}',7271913);
INSERT INTO results VALUES(5,5,'rejects',NULL,134017,0,'[[0,"refused",[4502,0,0]],[1,"ran",[59830,11120,828]],[2,"ran",[45696,11117,924]]]','{"ended":{"status":0,"output":11490141728358053873}}',8640664);
INSERT INTO results VALUES(6,4,'pass',NULL,127395,0,'[[0,"ran",[4361,11242,837]],[1,"ran",[47961,11157,782]],[2,"ran",[39205,11079,771]]]','{"ended":{"status":0,"output":2605548990432843611}}',9632176);
INSERT INTO results VALUES(7,6,'pass',NULL,124838,0,'[[0,"ran",[4804,10431,879]],[1,"ran",[44951,10568,767]],[2,"ran",[40830,10845,763]]]','{"ended":{"status":0,"output":16172041223549327943}}',10787734);
INSERT INTO results VALUES(8,7,'pass',NULL,127702,0,'[[0,"ran",[4568,10621,856]],[1,"ran",[50024,10684,638]],[2,"ran",[39256,10278,777]]]','{"ended":{"status":0,"output":2141317509899620013}}',11760335);
CREATE TABLE bugs (id TEXT PRIMARY KEY, kind TEXT NOT NULL, title TEXT NOT NULL, triage TEXT);
INSERT INTO bugs VALUES('tcc-rejects-5a4e8227','rejects','tcc: rejects valid code: '','' expected','{"position":1,"versions":[{"version":"0.9.27","answer":"fails"}],"reduced_bytes":null,"is_reduction_finished":false,"blame":{"pass":null,"suspects":[],"evidence":"The program is refused before any optimisation."},"shape":[11272476,45343711,47961827,140046570,167690380,189769806,215217883,225216244,258357421,288117093,298762516,304557065,322307220,331275843,340883853,381516182,498933029,503687722,549979771,551148630,552624155,677397686,800978715,838348538,934144338,972814199,974512512,1104991997,1110009731,1145530719,1164231134,1167673786,1188547068,1199675493,1204885834,1254491029,1373188891,1379132106,1395931064,1442996870,1460334500,1531055160,1547909003,1555142656,1579260642,1641449807,1652444562,1695504651,1703410759,1750252326,1771216909,1794703809,1804754112,1821849700,1827179444,1892166749,1925720163,1929051564,1992412904,2052549990,2060428621,2087508383,2127290451,2157991204,2178222924,2184281133,2226945881,2240546548,2243321186,2252015039,2256395118,2305430623,2318752770,2322774533,2346209143,2402712748,2402881044,2430250849,2458564008,2479769669,2522521728,2536256596,2554760569,2561167767,2572231364,2599197886,2599365801,2615696030,2644598133,2704416005,2754404893,2777416963,2814396104,2878406770,2881483917,2884360125,2903329166,2915813160,2933666183,2948890287,2956353866,2958067711,2995217454,2995583905,3022240829,3039173832,3120661983,3121712503,3123663094,3169691867,3186333096,3196095546,3218658610,3238532215,3289579885,3294636023,3322912694,3329564716,3356095299,3438796402,3540652250,3585356812,3617094921,3666031387,3668772053,3670404990,3681997221,3688516135,3738170532,3750877971,3752393230,3855958232,3875313663,3879388294,3909116017,3984428880,4001233738,4045003198,4076939520,4107573613,4111423538,4139752110,4219013949],"is_written_up":true,"command":"$ tcc -w -c preprocessed.i","does_not_repeat":false,"alike":[],"is_pinned":false,"spent":{"secs":0,"nanos":158739000},"notes":[]}');
CREATE TABLE signatures (id TEXT PRIMARY KEY, signature TEXT NOT NULL, bug TEXT NOT NULL);
INSERT INTO signatures VALUES('tcc-rejects-5a4e8227','{"kind":"rejects","family":"tcc","text":"rejects valid code: '','' expected"}','tcc-rejects-5a4e8227');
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
INSERT INTO findings VALUES('tcc-rejects-5a4e8227',1,'tcc-rejects-5a4e8227','[0]',2,2,3848296,176948);
INSERT INTO findings VALUES('tcc-rejects-5a4e8227',5,'tcc-rejects-5a4e8227','[0]',1,1,8640664,753018);
CREATE TABLE units (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
INSERT INTO units VALUES(1,'gcc ccp:Constants propagated');
INSERT INTO units VALUES(2,'gcc ccp:Copies propagated');
INSERT INTO units VALUES(3,'gcc ccp:Statements deleted');
INSERT INTO units VALUES(4,'gcc ccp:Statements folded');
INSERT INTO units VALUES(5,'gcc cddce:PHI nodes deleted');
INSERT INTO units VALUES(6,'gcc cddce:Statements deleted');
INSERT INTO units VALUES(7,'gcc ch:Eliminated');
INSERT INTO units VALUES(8,'gcc ch:Incremental SSA update');
INSERT INTO units VALUES(9,'gcc ch:RPO block visited times');
INSERT INTO units VALUES(10,'gcc ch:RPO blocks');
INSERT INTO units VALUES(11,'gcc ch:RPO blocks executable');
INSERT INTO units VALUES(12,'gcc ch:RPO blocks visited');
INSERT INTO units VALUES(13,'gcc ch:RPO iterations');
INSERT INTO units VALUES(14,'gcc ch:RPO num avail');
INSERT INTO units VALUES(15,'gcc ch:RPO num lattice');
INSERT INTO units VALUES(16,'gcc ch:RPO num values');
INSERT INTO units VALUES(17,'gcc combine:three-insn combine');
INSERT INTO units VALUES(18,'gcc combine:two-insn combine');
INSERT INTO units VALUES(19,'gcc copyprop:Statements deleted');
INSERT INTO units VALUES(20,'gcc dom:Constants propagated');
INSERT INTO units VALUES(21,'gcc dom:Copies propagated');
INSERT INTO units VALUES(22,'gcc esra:Modified expressions');
INSERT INTO units VALUES(23,'gcc esra:Scalar replacements created');
INSERT INTO units VALUES(24,'gcc esra:Scalarized aggregates');
INSERT INTO units VALUES(25,'gcc esra:Separate LHS and RHS handling');
INSERT INTO units VALUES(26,'gcc esra:Symbol to SSA rewrite');
INSERT INTO units VALUES(27,'gcc fre:Eliminated');
INSERT INTO units VALUES(28,'gcc fre:RPO block visited times');
INSERT INTO units VALUES(29,'gcc fre:RPO blocks');
INSERT INTO units VALUES(30,'gcc fre:RPO blocks executable');
INSERT INTO units VALUES(31,'gcc fre:RPO blocks visited');
INSERT INTO units VALUES(32,'gcc fre:RPO iterations');
INSERT INTO units VALUES(33,'gcc fre:RPO num avail');
INSERT INTO units VALUES(34,'gcc fre:RPO num lattice');
INSERT INTO units VALUES(35,'gcc fre:RPO num values');
INSERT INTO units VALUES(36,'gcc inline:Symbol to SSA rewrite');
INSERT INTO units VALUES(37,'gcc inline:unused VAR_DECLs removed');
INSERT INTO units VALUES(38,'gcc loopinit:Incremental SSA update');
INSERT INTO units VALUES(39,'gcc phiopt:Replace PHI with variable');
INSERT INTO units VALUES(40,'gcc phiopt:match-simplify PHI replacement');
INSERT INTO units VALUES(41,'gcc release_ssa:SSA name holes removed');
INSERT INTO units VALUES(42,'gcc release_ssa:SSA names released');
INSERT INTO units VALUES(43,'gcc release_ssa:unused VAR_DECLs removed');
INSERT INTO units VALUES(44,'gcc ssa:unused VAR_DECLs removed');
INSERT INTO units VALUES(45,'gcc stdarg:unused VAR_DECLs removed');
INSERT INTO units VALUES(46,'gcc dce:PHI nodes deleted');
INSERT INTO units VALUES(47,'gcc dom:Jumps threaded');
INSERT INTO units VALUES(48,'gcc sink:Commoned stores');
INSERT INTO units VALUES(49,'gcc ccp:Symbol to SSA rewrite');
INSERT INTO units VALUES(50,'gcc cunroll:Incremental SSA update');
INSERT INTO units VALUES(51,'gcc dce:Statements deleted');
INSERT INTO units VALUES(52,'gcc dom:Incremental SSA update');
INSERT INTO units VALUES(53,'gcc dom:Redundant expressions eliminated');
INSERT INTO units VALUES(54,'gcc optimized:unused VAR_DECLs removed');
INSERT INTO units VALUES(55,'gcc reassoc:Constants eliminated');
INSERT INTO units VALUES(56,'gcc sink:Sunk statements');
INSERT INTO units VALUES(57,'gcc copyprop:Copies propagated');
INSERT INTO units VALUES(58,'gcc lim:Incremental SSA update');
INSERT INTO units VALUES(59,'gcc lim:Symbol to SSA rewrite');
INSERT INTO units VALUES(60,'gcc esra:Deleted stmts');
INSERT INTO units VALUES(61,'gcc esra:Subtree copy stmts');
CREATE TABLE coverage (position INTEGER PRIMARY KEY, calls INTEGER NOT NULL, units TEXT NOT NULL);
INSERT INTO coverage VALUES(1,1662,'[1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45]');
INSERT INTO coverage VALUES(2,528,'[1,2,3,4,6,7,8,9,10,11,12,13,14,15,16,17,18,19,46,21,47,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,48,44,45]');
INSERT INTO coverage VALUES(3,990,'[1,2,3,4,49,6,7,8,9,10,11,12,13,14,15,16,17,18,19,50,46,51,20,21,52,47,53,24,27,28,29,30,31,32,33,34,35,36,37,38,54,39,40,55,41,42,43,56,44,45]');
INSERT INTO coverage VALUES(4,1758,'[1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,46,21,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45]');
INSERT INTO coverage VALUES(5,1176,'[1,2,3,4,6,7,8,9,10,11,12,13,14,15,16,17,18,57,19,50,51,20,21,52,47,53,24,27,28,29,30,31,32,33,34,35,36,37,58,59,38,54,39,40,55,41,42,43,56,44,45]');
INSERT INTO coverage VALUES(6,794,'[1,2,3,6,7,8,9,10,11,12,13,14,15,16,17,18,19,50,51,20,21,60,22,23,24,25,61,26,27,28,29,30,31,32,33,34,35,36,37,38,54,39,40,55,41,42,43,44,45]');
INSERT INTO coverage VALUES(7,791,'[1,2,3,4,49,6,7,8,9,10,11,12,13,14,15,16,17,18,19,21,24,25,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44]');
INSERT INTO coverage VALUES(8,948,'[1,2,3,49,6,7,8,9,10,11,12,13,14,15,16,17,18,19,50,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,54,39,40,55,41,42,43,56,44,45]');
CREATE TABLE merged (test INTEGER PRIMARY KEY, position INTEGER NOT NULL);
CREATE INDEX results_by_verdict ON results (verdict, reason);
COMMIT;
