//! The pages, as headless Chromium shows them, and what a campaign tells a CI system.

use crate::sandbox::{HELLO, SMALL, Sandbox, fault, project, wait_until};

const MARKUP: &str = "</pre><img src=x onerror=document.title=1><script>document.title=1</script>&amp;";

/// Loads the page in a frame of this width. Gives the elements that should not be there, by how much it is too wide,
/// its number of plots, and its text.
fn shown(sandbox: &Sandbox, page: &str, width: u32) -> (u64, u64, u64, String) {
    let script = "const page = frames[0].document, root = page.documentElement, count = what => page.querySelectorAll(what).length;
        const seen = [count('script, img, link, iframe, [src]'), root.scrollWidth - root.clientWidth, count('svg'), root.innerText];
        document.body.textContent = encodeURIComponent(JSON.stringify(seen)).replaceAll('%', '=')";
    sandbox.write("frame.html", format!("<iframe src='{page}' width={width} height=800 onload=\"{script}\"></iframe>"));
    let as_root = if rustix::process::geteuid().is_root() { "--no-sandbox" } else { "" };
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                 --disable-component-update --disable-sync --allow-file-access-from-files --user-data-dir=browser";
    let dom = sandbox.shell(&format!("timeout 120 chromium {flags} {as_root} --dump-dom frame.html")).exits(0).stdout;
    let mut parts = dom.split_once("<body>").unwrap().1.split_once("</body>").unwrap().0.trim().split('=');
    let mut json = parts.next().unwrap().as_bytes().to_vec();
    for part in parts {
        json.push(u8::from_str_radix(&part[..2], 16).unwrap());
        json.extend(part[2..].bytes());
    }
    serde_json::from_slice(&json).unwrap()
}

#[test]
fn the_page_has_each_bug_keeps_outside_text_as_text_and_fits_a_phone() {
    let sandbox = Sandbox::new();
    sandbox.faulty_compiler(r"echo 'program.c:1:1: internal compiler error: <img src=x>&amp;' >&2; exit 1");
    sandbox
        .write("in/a.c", HELLO)
        .write("in/b.c", format!("// TRIGGER\n{HELLO}"))
        .write("in/c.c", "int main(void) { for (;;); }");
    sandbox.write("in/=d.c", fault("clang-gvn-stale-load"));
    sandbox.firstbug("run out --corpus in --cc ./faulty --cc 'clang -Os' --no-triage --set limits.run=100ms").exits(1);
    assert!(sandbox.read("out/report.html").contains("not triaged yet"));
    sandbox.firstbug("triage out --no-reduce").exits(0);
    let folder = sandbox.status("out")["bugs"][0]["folder"].as_str().unwrap().to_owned();
    sandbox.write(&format!("{folder}/reduced.c"), format!("/* {MARKUP} {} */", "wide ".repeat(99)));
    assert_eq!(sandbox.firstbug("report out").exits(0).lines(), ["out/report.html"]);

    let apfdc = format!("{:.4}", sandbox.firstbug("score out --json").json()["apfdc"].as_f64().unwrap());
    for width in [1200, 360] {
        let (foreign, too_wide, plots, text) = shown(&sandbox, "out/report.html", width);
        assert_eq!((foreign, too_wide, plots), (0, 0, 2));
        for words in [
            "2 bugs",
            "Healthy",
            MARKUP,
            "ICE: <img src=x>&amp;",
            "GVN",
            "$ clang -Os",
            "it does not end",
            "clang version",
            &apfdc,
        ] {
            assert!(text.contains(words), "{words} is not in {text}");
        }
    }
    sandbox.firstbug("export out suite").exits(0);
    assert!(sandbox.read("suite/faults.csv").contains("\n'=d.c,"));
}

#[test]
fn compare_has_the_same_kind_of_page() {
    let sandbox = Sandbox::new();
    sandbox.write("plan.toml", format!("title = '{MARKUP}'\nrepeats = 3\n[[experiment]]\ntitle = 'All'\n[[experiment.variant]]\nlabel = '{MARKUP}'\nby = 'random'"));
    sandbox
        .firstbug(&format!("compare {} --plan plan.toml --out results", project("tests/suites/five-tests")))
        .exits(0);
    let (foreign, too_wide, plots, text) = shown(&sandbox, "results/report.html", 360);
    assert!(
        (foreign, too_wide) == (0, 0) && plots >= 4 && text.matches(MARKUP).count() >= 2,
        "{foreign} {too_wide} {plots} {text}"
    );
}

#[test]
fn a_running_campaign_keeps_its_page_and_one_that_judges_nothing_is_not_healthy() {
    let sandbox = Sandbox::new();
    let mut running =
        sandbox.command(&format!("run out --cc gcc --compile-only --rng-seed 1 -j 1 {SMALL}")).spawn().unwrap();
    let page = || std::fs::read_to_string(sandbox.path("out/report.html")).unwrap_or_default();
    wait_until("the page has results", || page().contains("Healthy"));
    running.kill().unwrap();
    running.wait().unwrap();
    assert!(["No bug", "Throughput", "generating", "undefined"].iter().all(|words| page().contains(words)));

    sandbox.write("in/a.c", "not C").firstbug("run bad --corpus in --cc gcc").exits(2);
    assert!(sandbox.read("bad/report.html").contains("100% of the programs were skipped"));
    sandbox.firstbug("report in").refuses(&["holds no campaign"]);
}

#[test]
fn junit_and_the_on_bug_command_tell_of_each_new_bug_once() {
    let sandbox = Sandbox::new();
    sandbox.faulty_compiler(r#"echo 'program.c:1:1: internal compiler error: <a> & $(touch ran)' >&2; exit 1"#);
    for name in ["a", "b"] {
        sandbox.write(&format!("in/{name}.c"), format!("// TRIGGER\n{HELLO}"));
    }
    sandbox.script("tell", "test -f \"$FIRSTBUG_FOLDER/program.c\" && echo \"$FIRSTBUG_KIND $FIRSTBUG_TITLE\" >>told");
    let run = "run out --corpus in --cc ./faulty --cc clang --compile-only --junit ci/junit.xml";
    sandbox.firstbug(&format!("{run} --on-bug ./missing")).refuses(&["on-bug", "cannot find"]);
    for flags in ["--first-bug", ""] {
        sandbox.firstbug(&format!("{run} --on-bug ./tell {flags}")).exits(1);
        assert_eq!(sandbox.read("told"), "crash gcc: ICE: <a> & $(touch ran)\n");
    }
    let count = |what: &str| {
        sandbox.shell(&format!("xmllint --xpath 'count(//{what})' ci/junit.xml")).exits(0).stdout.trim().to_owned()
    };
    assert_eq!([count("testcase"), count("failure"), count("skipped")], ["2", "1", "0"]);
    sandbox.write("known", "gcc: ICE: <a> & $(touch ran)").firstbug(&format!("{run} --known-bugs known")).exits(0);
    assert_eq!([count("testcase"), count("failure"), count("skipped")], ["3", "0", "1"]);

    let failing = sandbox.firstbug("run other --corpus in --cc ./faulty --on-bug false").exits(1);
    assert!(failing.stderr.contains("The on-bug command failed"));
    assert!(!sandbox.path("ran").exists());
}
