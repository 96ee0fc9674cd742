//! Runs the races and prints their table.

use std::process::{Command, ExitCode};

use bevy::tasks::{ComputeTaskPool, TaskPoolBuilder};
use planetwalk_bench::{
    EMPTY, HEADLINES, Race, planet_to_bake, race, race_bakes, races, time_bake, time_predictor,
    time_server, time_stages,
};

const USAGE: &str = "\
Usage: scripts/bench [--threads N] [--headline | --alone RACE CONTENDER | START...]
       scripts/bench --allocations | --frames

  --threads N    The size of Bevy's compute pool, for us and for the peers
  --headline     Our tick over that of Tnua's ray sensor, on each ground. `idle` is less an empty tick.
                 `bake` is our navigation bake over Recast's, on the worst of four levels
  --alone        Run one contender of one race, as for a profiler
  --allocations  Count heap allocations instead of timing
  --frames       Time a game's frame with animated characters, and a level's spawn
  START          Only the races whose names start with this, such as \"1000 idle\", or one of
                 \"stages\", \"bake\" and \"server\"";

const HEADINGS: &str = "\
| Race | Contender | Median, ms | 99th percentile, ms | Peak memory, MiB | First ÷ this | The same, less an empty tick |
|---|---|--:|--:|--:|--:|--:|";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let mut arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    if let ["--threads", count, ..] = arguments[..] {
        let Ok(count @ 1..=256) = count.parse() else {
            return usage();
        };
        ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(count).build());
        arguments.drain(..2);
    }
    let mut races = races();
    match arguments[..] {
        ["--memory-of", race, contender] => return report_memory(&races, race, contender),
        ["--bake", count] => return report_bake(count),
        ["--stages"] => return report_stages(),
        ["--headline"] => return print_headlines(races),
        ["--alone", name, contender] => races.retain_mut(|race| {
            race.contenders.retain(|(own, _)| *own == contender);
            race.name == name && !race.contenders.is_empty()
        }),
        [] => {}
        _ => races.retain(|race| arguments.iter().any(|start| race.name.starts_with(start))),
    }
    let [has_stages, has_bakes, has_server] =
        ["stages", "bake", "server"].map(|name| arguments.is_empty() || arguments.contains(&name));
    if races.is_empty() && !has_stages && !has_server && !has_bakes {
        return usage();
    }

    if !races.is_empty() {
        println!("{HEADINGS}");
    }
    let mut all_count = true;
    for race in races {
        let medians = print_race(&race, arguments.first() != Some(&"--alone"));
        all_count &= medians.iter().all(Option::is_some);
        if let ("1000 balls", [Some(tick), _]) = (race.name.as_str(), &medians[..]) {
            all_count &= print_predictor(tick / 1000.0);
        }
    }
    all_count &= !has_stages || print_stages();
    all_count &= !has_bakes || print_bake_races().is_some() & print_bakes();
    all_count &= !has_server || print_server();
    if all_count { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn usage() -> ExitCode {
    eprintln!("{USAGE}");
    ExitCode::from(2)
}

fn print_headlines(mut races: Vec<Race>) -> ExitCode {
    println!("{HEADINGS}");
    let ratios = HEADLINES.iter().map(|(label, name)| {
        let race = races.iter_mut().find(|race| race.name == *name)?;
        race.contenders.retain(|(name, _)| ["ours", "tnua ray", EMPTY].contains(name));
        let medians = print_race(race, false);
        let overhead = medians.get(2).copied().unwrap_or(Some(0.0))?;
        Some(format!("{label} {:.3}", (medians[0]? - overhead) / (medians[1]? - overhead)))
    });
    let ratios: Vec<_> = ratios.collect();
    let bake = print_bake_races().map(|worst| format!("bake {worst:.3}"));
    println!();
    bake.iter().chain(ratios.iter().flatten()).for_each(|line| println!("{line}"));
    if bake.is_none() || ratios.contains(&None) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

/// A process has one compute pool, so each size gets processes of its own, in turns.
fn print_stages() -> bool {
    const TURNS: usize = 3;
    let run = |threads| {
        let output = own_output(&["--threads", threads, "--stages"])?;
        let (seconds, positions) = output.split_once(' ')?;
        Some((seconds.parse::<f64>().ok()?, positions.to_owned()))
    };
    let runs: Option<Vec<_>> = ["1", "2"].repeat(TURNS).into_iter().map(run).collect();
    let Some(runs) = runs else {
        return false;
    };
    let [one, two] = [0, 1].map(|first| {
        race::Timings::new(runs.iter().skip(first).step_by(2).map(|run| run.0).collect())
            .percentile(50)
    });
    let are_same = runs.iter().all(|run| run.1 == runs[0].1);
    println!("\n| Our stages | One thread, ms | Two threads, ms | Gain | Same bits |");
    println!("|---|--:|--:|--:|---|");
    println!(
        "| 10000 moving, hills | {:.2} | {:.2} | {:.2} | {are_same} |",
        1e3 * one,
        1e3 * two,
        one / two
    );
    are_same
}

fn report_stages() -> ExitCode {
    let (timings, positions) = time_stages(10_000);
    println!("{} {positions:x?}", timings.percentile(50));
    ExitCode::SUCCESS
}

fn own_output(arguments: &[&str]) -> Option<String> {
    let output = Command::new(std::env::current_exe().ok()?).args(arguments).output().ok()?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Returns the medians of the runs that count.
fn print_race(race: &Race, with_memory: bool) -> Vec<Option<f64>> {
    let outcomes = race::run(race);
    let medians: Vec<_> =
        outcomes.iter().map(|outcome| Some(outcome.as_ref().ok()?.percentile(50))).collect();
    let empty = race.contenders.iter().position(|(name, _)| *name == EMPTY);
    let overhead = empty.and_then(|index| medians[index]);
    for ((contender, _), outcome) in race.contenders.iter().zip(outcomes) {
        let cells = outcome.map(|timings| {
            let [median, slow] = [50, 99].map(|percent| timings.percentile(percent));
            let ratio = medians[0].map_or(String::new(), |first| format!("{:.2}", first / median));
            let net_ratio = match (medians[0], overhead) {
                (Some(first), Some(overhead)) if *contender != EMPTY => {
                    format!("{:.2}", (first - overhead) / (median - overhead))
                }
                _ => String::new(),
            };
            // In a process of its own, so that contenders don't add up and no counting slows them.
            let memory = with_memory.then(|| own_output(&["--memory-of", &race.name, contender]));
            let memory = memory.flatten().unwrap_or_default();
            format!("{:.2} | {:.2} | {memory} | {ratio} | {net_ratio}", 1e3 * median, 1e3 * slow)
        });
        let cells = cells.unwrap_or_else(|fault| format!("doesn't count: {fault} | | | |"));
        println!("| {} | {contender} | {cells} |", race.name);
    }
    medians
}

fn print_predictor(per_ball: f64) -> bool {
    let Ok([prediction, aim]) =
        time_predictor().inspect_err(|error| eprintln!("An aim failed: {error}"))
    else {
        return false;
    };
    for (name, timings, unit, against) in [
        ("3 s prediction", &prediction, per_ball, "a tick's time per ball"),
        ("aim solution", &aim, prediction.percentile(50), "a prediction"),
    ] {
        let [median, slow] = [50, 99].map(|percent| timings.percentile(percent));
        println!(
            "| {name} | ÷ {against} | {:.3} | {:.3} | | {:.1} | |",
            1e3 * median,
            1e3 * slow,
            median / unit
        );
    }
    true
}

/// Returns the worst ratio of our time to Recast's, if all runs count.
fn print_bake_races() -> Option<f64> {
    println!("\n| Level | Nodes | Our bake, s | Recast, s | Ours ÷ Recast |");
    println!("|---|--:|--:|--:|--:|");
    race_bakes().try_fold(0.0, |worst: f64, race| {
        let race = race.inspect_err(|fault| eprintln!("{fault}")).ok()?;
        let [ours, recast] = race.seconds;
        println!(
            "| {} | {} | {ours:.3} | {recast:.3} | {:.2} |",
            race.name,
            race.nodes,
            ours / recast
        );
        Some(worst.max(ours / recast))
    })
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
