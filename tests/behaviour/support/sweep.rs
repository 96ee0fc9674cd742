//! Sizes long sweeps: a quick sample by default, and the whole sweep under `scripts/soak`.

/// `sample`, or `whole` if `PLANETWALK_SOAK` is set. A sample is the start of the same seeded sweep.
pub fn sweep<T>(sample: T, whole: T) -> T {
    if std::env::var_os("PLANETWALK_SOAK").is_some() { whole } else { sample }
}
