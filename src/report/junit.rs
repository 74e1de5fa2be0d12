//! A campaign as JUnit XML: a test case for each configuration that showed no new bug, and one for each bug.

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::compilers::Toolchain;
use crate::display::counted;
use crate::store::{Bug, BugState, Status};

pub fn xml(status: &Status, toolchain: &Toolchain) -> Result<String> {
    let mut suite = TestSuite::new("firstbug");
    suite.set_time(std::time::Duration::from_secs_f64(status.wall_seconds));
    suite.add_property(("programs", status.programs.to_string().as_str()));
    suite.add_test_cases(status.untested.as_deref().map(|why| failed_campaign("tests something", why)));
    suite.add_property(("build", status.build.to_string().as_str()));
    suite.add_test_cases(status.bugs.iter().map(case_of));
    for configuration in toolchain.configurations.iter().filter(|one| one.under_test) {
        if status.bugs.iter().all(|bug| !bug.needs_attention() || !bug.failing.contains(&configuration.label)) {
            let has_tested = status.programs > 0 && status.untested.is_none();
            let outcome = if has_tested { TestCaseStatus::success() } else { TestCaseStatus::skipped() };
            let mut case = TestCase::new(configuration.label.as_str(), outcome);
            case.set_classname("configurations");
            suite.add_test_case(case);
        }
    }
    xml_of(suite)
}

pub fn xml_of_error(message: &str) -> Result<String> {
    let mut suite = TestSuite::new("firstbug");
    suite.add_test_case(failed_campaign("runs", message));
    xml_of(suite)
}

fn xml_of(suite: TestSuite) -> Result<String> {
    let mut report = Report::new("firstbug");
    report.add_test_suite(suite);
    Ok(report.to_string()?)
}

fn failed_campaign(should: &str, why: &str) -> TestCase {
    let mut outcome = TestCaseStatus::non_success(NonSuccessKind::Failure);
    outcome.set_type("set-up").set_message(why).set_description(why);
    let mut case = TestCase::new(format!("the campaign {should}"), outcome);
    case.set_classname("campaign");
    case
}

fn case_of(bug: &Bug) -> TestCase {
    let mut outcome = match bug.state {
        BugState::Fixed => TestCaseStatus::success(),
        _ if bug.known => TestCaseStatus::skipped(),
        _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    let programs = counted(bug.programs as usize, "program");
    outcome.set_type(bug.kind.name()).set_message(bug.title.as_str());
    outcome.set_description(format!(
        "{}: {programs}, with {}\n{}",
        bug.state,
        bug.failing.join(", "),
        bug.folder.display()
    ));
    let mut case = TestCase::new(format!("{} ({})", bug.title, bug.id), outcome);
    case.set_classname("bugs");
    case
}
