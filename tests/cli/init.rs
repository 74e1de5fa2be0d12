use crate::sandbox::{HELLO, Sandbox};

#[test]
fn the_file_works_as_written_as_windows_saves_it_and_with_every_setting_on() {
    let sandbox = Sandbox::new();
    sandbox.write("p.c", HELLO).firstbug("init").exits(0);
    sandbox.firstbug("init").refuses(&["firstbug.toml"]);
    let written = sandbox.read("firstbug.toml");
    let is_setting = |line: &&str| {
        line.contains(" = ") && !line.contains(['`', '[']) && !line.contains("corpus") && !line.contains("command")
    };
    let all_on: Vec<&str> =
        written.lines().map(|line| line.strip_prefix("# ").filter(is_setting).unwrap_or(line)).collect();
    for text in [written.clone(), format!("\u{feff}{}", all_on.join("\r\n"))] {
        let ran = sandbox.write("firstbug.toml", text).firstbug("check p.c").exits(0);
        assert_eq!(ran.stdout.matches("ran          checksum = 1").count(), 10);
    }
}
