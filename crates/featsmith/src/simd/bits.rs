//! Testing each of many values.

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

/// The first value that meets `test`, which few do; for use inside [`super::vectorized`].
#[inline(always)]
pub fn position(values: &[f64], test: impl Fn(f64) -> bool) -> Option<usize> {
    let any = values.iter().fold(false, |any, &value| any | test(value));
    if any { values.iter().position(|&value| test(value)) } else { None }
}
