use rand::SeedableRng;

/// The generator behind every seeded result. Its output is the same on every
/// platform and in every release of `rand`.
pub type Stream = rand::rngs::ChaCha8Rng;

/// Stream number `index` of `seed`.
///
/// Give each unit of work (a company, a tree) its own index, and the result
/// does not depend on which thread runs it. Adjacent seeds share no stream.
pub fn stream(seed: u64, index: u64) -> Stream {
    let mut rng = Stream::seed_from_u64(seed);
    rng.set_stream(index);
    rng
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::RngExt;

    #[test]
    fn streams_repeat_and_do_not_overlap() {
        let first = |seed, index| stream(seed, index).random::<u64>();
        assert_eq!(first(1, 2), first(1, 2));
        assert_ne!(first(1, 2), first(2, 1));
        assert_ne!(first(1, 2), first(1, 3));
    }
}
