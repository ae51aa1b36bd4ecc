//! Networks, cascades, the experiment and exposure inference, through the public API.

mod cascade;
mod experiment;
mod exposure;
mod network;

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
