//! The `featsmith` binary.

/// The system's allocator hands each batch's buffers back, to be faulted in again for the next.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    featsmith_cli::run(std::env::args_os()).into()
}
