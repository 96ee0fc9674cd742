//! Damages sample files at random, for the tests of whatever reads them.
//!
//! For a long run, set `PLANETWALK_FUZZ_ROUNDS` to a factor such as 100, and cap the memory with `ulimit -v`.

/// What the mutator inserts: the syntax of RON and JSON, and numbers at the edges of their types.
const SNIPPETS: &str = "( ) [ ] { } , : \" ' \\ /* */ // r#\" # #![enable( Some( Some() (a:), {1:}, [(a:),b: List([ \
    \"a\":{ null None NaN inf - . é \u{feff} \r \0 0 -1 1e38 1e-40 1e999 4294967296 18446744073709551616";
const NUMBERS: [&str; 12] =
    ["0", "-1", "1", "2", "7", "-0.5", "1e-30", "1e9", "3e38", "-1e39", "65536", "4294967295"];

/// Damaged copies of `sample`, `count` of them in each round. They are the same in every run.
pub fn mutants(sample: &[u8], count: u64) -> impl Iterator<Item = Vec<u8>> {
    let rounds = std::env::var("PLANETWALK_FUZZ_ROUNDS").map_or(1, |it| it.parse().unwrap());
    (0..count * rounds).map(|seed| {
        let (mut random, mut bytes) = (fastrand::Rng::with_seed(seed), sample.to_vec());
        (0..random.u8(1..=3)).for_each(|_| mutate(&mut bytes, &mut random));
        bytes
    })
}

fn mutate(bytes: &mut Vec<u8>, random: &mut fastrand::Rng) {
    let start = random.usize(..=bytes.len());
    let end = (start + random.usize(..24)).min(bytes.len());
    let snippet = random.choice(Vec::from_iter(SNIPPETS.split(' '))).unwrap().as_bytes();
    let (range, new) = match random.u8(..14) {
        0 => (start..end, Vec::new()),
        1 => (start..bytes.len(), Vec::new()),
        2 => (start..end.min(start + 1), vec![random.u8(..)]),
        3 => (start..start, snippet.to_vec()),
        4 => (start..start, snippet.repeat(random.usize(..3000))),
        5 => (start..start, bytes[start..end].repeat(random.usize(..300))),
        // Most of the others break the syntax. Another number gets past the parser.
        _ => {
            let is_numeric = |byte: &&u8| b"0123456789.-".contains(byte);
            let start = start + bytes[start..].iter().take_while(|it| !is_numeric(it)).count();
            let end = start + bytes[start..].iter().take_while(is_numeric).count();
            (start..end, random.choice(NUMBERS).unwrap().into())
        }
    };
    bytes.splice(range, new);
}
