use crate::sandbox::Sandbox;

#[test]
fn any_file_gets_a_row_that_order_can_read() {
    let sandbox = Sandbox::new();
    sandbox
        .write("in/a.c", "for (;;) x >>= 1; /* for */")
        .write("in/deep/empty.c", "")
        .write("junk.bin", b"\xff\x00for \x80\"if");
    let ran = sandbox.firstbug("vectors in junk.bin in/a.c").exits(0);
    let rows: Vec<csv::StringRecord> = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(ran.stdout.as_bytes())
        .records()
        .map(Result::unwrap)
        .collect();
    let column = |name: &str| {
        let place = rows[0].iter().position(|cell| cell == name).unwrap();
        rows[1..].iter().map(|row| &row[place]).collect::<Vec<_>>()
    };
    assert_eq!(column("test"), ["in/a.c", "in/deep/empty.c", "junk.bin"]);
    assert_eq!([column("for"), column(">>="), column(">>")], [["1", "0", "1"], ["1", "0", "0"], ["0", "0", "0"]]);
    let ordered = sandbox.write("suite/vectors.csv", &ran.stdout).firstbug("order suite --by tb-g").exits(0);
    assert_eq!(ordered.lines(), ["in/a.c", "junk.bin", "in/deep/empty.c"]);
    sandbox.firstbug("order suite --features nesting").refuses(&["nesting:", "--features rich"]);
    sandbox.firstbug("vectors missing.c").refuses(&["missing.c"]);
}
