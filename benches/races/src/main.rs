//! Runs the races and prints their table.

use std::process::{Command, ExitCode};

use planetwalk_bench::{
    HEADLINE, Race, planet_to_bake, race, races, time_bake, time_predictor, time_server,
};

const USAGE: &str = "\
Usage: scripts/bench [--headline | --allocations | START...]

  --headline     Only 1,000 moving walkers on the hilly planet, against Tnua's ray sensor
  --allocations  Count heap allocations instead of timing
  START          Only the races whose names start with this, such as \"1000 idle\", \"bake\" or \"server\"";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let mut races = races();
    let is_headline = arguments == ["--headline"];
    match arguments[..] {
        ["--memory-of", race, contender] => return report_memory(&races, race, contender),
        ["--bake", count] => return report_bake(count),
        ["--headline"] => races.retain(|race| race.name == HEADLINE),
        [] => {}
        _ => races.retain(|race| arguments.iter().any(|start| race.name.starts_with(start))),
    }
    let has_server = arguments.is_empty() || arguments.contains(&"server");
    let has_bakes = arguments.is_empty() || arguments.contains(&"bake");
    if races.is_empty() && !has_server && !has_bakes {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    }

    if !races.is_empty() {
        println!(
            "| Race | Contender | Median, ms | 99th percentile, ms | Peak memory, MiB | First ÷ this |"
        );
        println!("|---|---|--:|--:|--:|--:|");
    }
    let mut all_count = true;
    for mut race in races {
        if is_headline {
            race.contenders.truncate(2);
        }
        let medians = print_race(&race);
        all_count &= medians.iter().all(Option::is_some);
        if let (true, [Some(ours), Some(tnua)]) = (is_headline, &medians[..]) {
            println!("\nours/tnua {:.3}", ours / tnua);
        }
        if let ("1000 balls", Some(tick)) = (race.name.as_str(), medians[0]) {
            all_count &= print_predictor(tick / 1000.0);
        }
    }
    all_count &= !has_bakes || print_bakes();
    all_count &= !has_server || print_server();
    if all_count { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Returns the medians of the runs that count.
fn print_race(race: &Race) -> Vec<Option<f64>> {
    let outcomes = race::run(race);
    let medians: Vec<_> =
        outcomes.iter().map(|outcome| Some(outcome.as_ref().ok()?.percentile(50))).collect();
    for ((contender, _), outcome) in race.contenders.iter().zip(outcomes) {
        let cells = outcome.map(|timings| {
            let [median, slow] = [50, 99].map(|percent| timings.percentile(percent));
            let ratio = medians[0].map_or(String::new(), |first| format!("{:.2}", first / median));
            format!(
                "{:.2} | {:.2} | {} | {ratio}",
                1e3 * median,
                1e3 * slow,
                memory_of(&race.name, contender)
            )
        });
        let cells = cells.unwrap_or_else(|fault| format!("doesn't count: {fault} | | |"));
        println!("| {} | {contender} | {cells} |", race.name);
    }
    medians
}

fn print_predictor(share: f64) -> bool {
    let Ok([prediction, aim]) =
        time_predictor().inspect_err(|error| eprintln!("An aim failed: {error}"))
    else {
        return false;
    };
    for (name, timings, unit, against) in [
        ("3 s prediction", &prediction, share, "one ball's share of a tick"),
        ("aim solution", &aim, prediction.percentile(50), "a prediction"),
    ] {
        let [median, slow] = [50, 99].map(|percent| timings.percentile(percent));
        println!(
            "| {name} | ÷ {against} | {:.3} | {:.3} | | {:.1} |",
            1e3 * median,
            1e3 * slow,
            median / unit
        );
    }
    true
}

fn print_bakes() -> bool {
    println!("\n| Bake | Nodes | Seconds | Frames | Longest frame, ms | Peak memory, MiB |");
    println!("|---|--:|--:|--:|--:|--:|");
    ["1000", "10000"].into_iter().all(|count| {
        let own = std::env::current_exe();
        own.and_then(|own| Command::new(own).args(["--bake", count]).status())
            .is_ok_and(|it| it.success())
    })
}

/// Bakes the planet that has room for so many walkers. It runs in a process of its own, for the memory's sake.
fn report_bake(count: &str) -> ExitCode {
    let Ok(count) = count.parse::<usize>() else {
        return ExitCode::FAILURE;
    };
    let planet = planet_to_bake(count);
    let (before, bake) = (memory("VmRSS:"), time_bake(planet));
    let rise = memory("VmHWM:")
        .zip(before)
        .map_or(String::new(), |(peak, before)| format!("{:.0}", peak - before));
    let (radius, longest) = (100.0 * (count as f32 / 1000.0).sqrt(), 1e3 * bake.longest_frame);
    println!(
        "| Hills, radius {radius:.0} m | {} | {:.2} | {} | {longest:.1} | {rise} |",
        bake.nodes, bake.seconds, bake.frames
    );
    ExitCode::SUCCESS
}

/// One of the sizes in MiB that Linux tells of this process.
fn memory(name: &str) -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(status.split_once(name)?.1.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0)
}

fn print_server() -> bool {
    println!("\n| Server | Median, ms | 99th percentile, ms | To a client, kB/s | From it, kB/s |");
    println!("|---|--:|--:|--:|--:|");
    [("1 room", 1), ("8 rooms", 8)].into_iter().all(|(name, rooms)| {
        let Ok(load) = time_server(rooms).inspect_err(|fault| eprintln!("{name}: {fault}")) else {
            return false;
        };
        let [median, slow] = [50, 99].map(|percent| 1e3 * load.ticks.percentile(percent));
        println!(
            "| {name} | {median:.2} | {slow:.2} | {:.1} | {:.1} |",
            load.down / 1e3,
            load.up / 1e3
        );
        true
    })
}

/// Measured in a process of its own, so that contenders don't add up and no counting slows them.
fn memory_of(race: &str, contender: &str) -> String {
    let output = std::env::current_exe()
        .and_then(|own| Command::new(own).args(["--memory-of", race, contender]).output());
    output.map_or(String::new(), |output| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Prints by how many MiB a short run raises the peak of resident memory. Only Linux tells.
fn report_memory(races: &[Race], race: &str, contender: &str) -> ExitCode {
    let peak = || memory("VmHWM:");
    let mut contenders =
        races.iter().filter(|own| own.name == race).flat_map(|race| &race.contenders);
    let (Some((_, set_up)), Some(before)) =
        (contenders.find(|(name, _)| *name == contender), peak())
    else {
        return ExitCode::FAILURE;
    };
    let mut app = set_up().app;
    (0..race::WARM_UP).for_each(|_| app.update());
    println!("{:.0}", peak().unwrap_or(before) - before);
    ExitCode::SUCCESS
}
