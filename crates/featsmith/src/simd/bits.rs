//! A bit for each value.

/// Sets bit `i % 64` of word `i / 64` to whether value `i` meets `test`.
pub fn mark<T: Copy>(values: &[T], words: &mut [u64], test: impl Fn(T) -> bool) {
    super::vectorized(
        #[inline(always)]
        || {
            for (values, word) in values.chunks(64).zip(words) {
                let bits = values.iter().zip(0_u64..).map(|(&it, bit)| u64::from(test(it)) << bit);
                *word = bits.fold(0, |all, bit| all | bit);
            }
        },
    );
}
