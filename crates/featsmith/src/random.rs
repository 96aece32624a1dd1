//! Random streams that are the same on every platform and for any number of threads.

use rand::SeedableRng;
use rand::seq::SliceRandom;

/// The generator behind everything random.
pub type Stream = rand_chacha::ChaCha8Rng;

/// The stream of one task. `purpose` keeps the uses of one seed apart; `task` numbers the tasks.
pub fn stream(seed: u64, purpose: &str, task: u64) -> Stream {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    for (position, byte) in purpose.bytes().enumerate() {
        key[8 + position % 24] ^= byte;
    }
    let mut stream = Stream::from_seed(key);
    stream.set_stream(task);
    stream
}

/// The numbers below `count` in random order.
pub fn permutation(count: usize, stream: &mut Stream) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.shuffle(stream);
    order
}
