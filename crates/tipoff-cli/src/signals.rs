//! Ends an interrupted run between two steps, so that it cleans up and never half publishes.

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

/// The signal that asked the run to end, or zero.
static RECEIVED: AtomicI32 = AtomicI32::new(0);

pub fn is_interrupted() -> bool {
    RECEIVED.load(Relaxed) != 0
}

#[cfg(unix)]
pub fn listen() -> std::io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};

    /// How long a step that reports no progress may keep the user waiting.
    const GRACE: std::time::Duration = std::time::Duration::from_secs(2);

    // While SIGXFSZ is caught, a write past a limit on file sizes fails like any other.
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGXFSZ])?;
    let wait = move || {
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            RECEIVED.store(signal, Relaxed);
            std::thread::sleep(GRACE);
            obey();
        }
    };
    std::thread::Builder::new().spawn(wait).map(drop)
}

#[cfg(not(unix))]
pub fn listen() -> std::io::Result<()> {
    Ok(())
}

/// Dies of the signal received, if any, which is how a shell knows to stop its script too.
pub fn obey() {
    #[cfg(unix)]
    if is_interrupted() {
        let _ = signal_hook::low_level::emulate_default_handler(RECEIVED.load(Relaxed));
    }
}
