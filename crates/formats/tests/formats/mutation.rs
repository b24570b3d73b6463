//! Damaged files get findings, never a panic.

use fastrand::Rng;

use crate::support::assert_well_spoken;

const SAMPLES: [&str; 2] = [
    include_str!("../../../../examples/bookshop/bookshop.bpmn"),
    include_str!("../../../../examples/bookshop/bookshop.xpdl"),
];

fn damage_bytes(sample: &str, rng: &mut Rng) -> Vec<u8> {
    let mut bytes = sample.as_bytes().to_vec();
    let at = rng.usize(..bytes.len());
    bytes[at] = if rng.bool() { rng.u8(..) } else { b"<>&\"'/:="[rng.usize(..8)] };
    bytes
}

/// Swaps and blanks attribute values, which leaves the XML well-formed and so reaches the readers.
fn damage_values(sample: &str, rng: &mut Rng) -> Vec<u8> {
    let mut parts: Vec<_> = sample.split('"').collect();
    let value = |rng: &mut Rng, count: usize| rng.usize(..count / 2) * 2 + 1;
    for _ in 0..20 {
        let (to, from) = (value(rng, parts.len()), value(rng, parts.len()));
        parts[to] = if rng.bool() { parts[from] } else { ["", "-1", "${", "书:"][rng.usize(..4)] };
    }
    parts.join("\"").into_bytes()
}

#[test]
fn damaged_files_never_panic() {
    let mut readable = 0;
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let sample = SAMPLES[rng.usize(..SAMPLES.len())];
        let bytes = if rng.bool() { damage_bytes(sample, rng) } else { damage_values(sample, rng) };
        let outcome =
            std::panic::catch_unwind(|| ontide_formats::read(&bytes)).unwrap_or_else(|_| panic!("seed {seed}"));
        readable += usize::from(outcome.is_ok());
        outcome.map_or_else(|refusal| vec![*refusal], |package| package.findings).iter().for_each(assert_well_spoken);
    }
    assert!(readable > 100, "only {readable} files reached a reader");
}
