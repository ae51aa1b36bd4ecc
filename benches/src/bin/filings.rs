//! Filings parsed a second on one core, from memory.
//!
//! `cargo run --release -p tipoff-benches --bin filings -- FOLDER`, where the folder holds
//! Forms 3, 4 and 5 from EDGAR.

use std::hint::black_box;
use std::time::Instant;

use tipoff::io::edgar::Filing;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args().nth(1).ok_or("name a folder of filings")?;
    let files = std::fs::read_dir(folder)?.map(|entry| std::fs::read(entry?.path()));
    let files = files.collect::<Result<Vec<_>, _>>()?;
    let (start, mut rounds) = (Instant::now(), 0.0);
    while start.elapsed().as_secs_f64() < 2.0 {
        files.iter().try_for_each(|bytes| {
            Filing::parse(black_box(bytes)).map(|filing| drop(black_box(filing)))
        })?;
        rounds += 1.0;
    }
    let (count, bytes) = (files.len() as f64, files.iter().map(Vec::len).sum::<usize>() as f64);
    let rate = rounds * count / start.elapsed().as_secs_f64();
    println!("{rate:.0} filings a second ({count} files of {:.0} bytes on average)", bytes / count);
    Ok(())
}
