//! The README's commands and the example configs.

use crate::sandbox::{HELLO, SMALL, Sandbox, project};

#[test]
fn the_readme_commands_work_in_order() {
    let sandbox = Sandbox::new();
    let commands: Vec<&str> = include_str!("../../README.md")
        .lines()
        .filter_map(|line| line.strip_prefix("firstbug "))
        .filter(|line| line.contains(" # "))
        .collect();
    assert!(commands.len() >= 7);
    for command in commands {
        let shortened =
            command.replace("--time 8h", &format!("--seeds 1-3 {SMALL}")).replace("tests/", &project("tests/"));
        sandbox.firstbug(&shortened).exits(command.starts_with("check").into());
    }
}

#[test]
fn the_example_configs_work() {
    let sandbox = Sandbox::new();
    let overnight = project("configs/overnight.toml");
    assert!(
        sandbox
            .write("p.c", HELLO)
            .firstbug(&format!("check p.c --config {overnight}"))
            .exits(0)
            .stdout
            .contains("-flto")
    );
    sandbox
        .write("work/from-source.toml", include_str!("../../configs/from-source.toml"))
        .script("work/build/bin/clang", "exec clang \"$@\"");
    assert!(
        sandbox.firstbug("check p.c --config work/from-source.toml").exits(0).stdout.contains("build/bin/clang -Os")
    );
}
