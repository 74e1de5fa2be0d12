//! The 0/1 program of equations 4 to 6, on the microlp solver.

use std::time::Duration;

use microlp::{ComparisonOp, OptimizationDirection, SolutionStatus, SolveOptions, Variable};

use super::Problem;
use super::bound::Relaxation;

/// More tests or entries than the solver gets anywhere with in seconds.
const MOST_TESTS: usize = 400;
const MOST_ENTRIES: usize = 200_000;

/// A selection no worse than `start`, and a bound on the best.
pub fn solve(problem: &Problem, start: Vec<usize>, relaxation: &Relaxation, limit: Duration) -> (Vec<usize>, u64) {
    let known = problem.value(&start);
    let mut hopeful: Vec<usize> = (0..problem.times.len()).filter(|test| relaxation.may_beat(*test, known)).collect();
    hopeful.sort_by(|one, other| relaxation.losses[*one].total_cmp(&relaxation.losses[*other]));
    let mut entries = 0;
    let fits = |test: &&usize| {
        entries += problem.units_of[**test].len();
        entries <= MOST_ENTRIES
    };
    let taken = hopeful.iter().take(MOST_TESTS).take_while(fits).count();
    let mut tests = [&hopeful[..taken], &start].concat();
    tests.sort_unstable();
    tests.dedup();

    let core = problem.among(&tests);
    let is_started = |test: usize| start.contains(&core.originals[test]);
    let Some((chosen, core_bound)) = (!limit.is_zero()).then(|| branch_and_bound(&core, is_started, limit)).flatten()
    else {
        return (start, relaxation.bound());
    };
    // What the solver proves holds for all tests only if it saw every one that could help.
    let bound = if taken == hopeful.len() { core_bound.max(known).min(relaxation.bound()) } else { relaxation.bound() };
    // The solver works to a tolerance, and the budget has none.
    let fits = chosen.iter().map(|test| core.times[*test]).sum::<Duration>() <= core.budget;
    let is_better = fits && core.value(&chosen) > known;
    (if is_better { chosen.into_iter().map(|test| core.originals[test]).collect() } else { start }, bound)
}

fn branch_and_bound(
    problem: &Problem,
    is_started: impl Fn(usize) -> bool,
    limit: Duration,
) -> Option<(Vec<usize>, u64)> {
    let mut model = microlp::Problem::new(OptimizationDirection::Maximize);
    let x: Vec<Variable> = problem.times.iter().map(|_| model.add_binary_var(0.0)).collect();
    let mut warm_start: Vec<(Variable, f64)> =
        (0..x.len()).map(|test| (x[test], f64::from(is_started(test)))).collect();
    // Equation 5, in shares of the budget.
    let budget = problem.budget.as_secs_f64().max(1e-9);
    model.add_constraint(
        x.iter().zip(&problem.times).map(|(x, time)| (*x, time.as_secs_f64() / budget)),
        ComparisonOp::Le,
        1.0,
    );
    for (tests, weight) in problem.tests_of.iter().zip(&problem.weights) {
        // Equations 4 and 6. At the best answer y is whole without being declared so.
        let y = model.add_var(*weight as f64, (0.0, 1.0));
        model.add_constraint(
            tests.iter().map(|test| (x[*test as usize], 1.0)).chain([(y, -1.0)]),
            ComparisonOp::Ge,
            0.0,
        );
        warm_start.push((y, f64::from(tests.iter().any(|test| is_started(*test as usize)))));
    }
    let mut options = SolveOptions::default();
    (options.time_limit, options.warm_start) = (Some(limit), Some(warm_start));
    // Values are whole, so a gap below one is closed.
    options.mip_gap = 0.99 / problem.weights.iter().sum::<u64>().max(1) as f64;
    let solution = model.solve_with(options).ok()?.into_solution().ok()?;
    let bound = match solution.status() {
        SolutionStatus::Optimal => solution.objective(),
        _ => solution.stats().best_bound.unwrap_or(f64::INFINITY),
    };
    Some(((0..x.len()).filter(|test| solution.var_value(x[*test]) > 0.5).collect(), (bound + 1e-4) as u64))
}
