//! `contagion-sim`: how far a rumour travels through interlocking boards.

use contagion_sim::{Agent, CascadeModel, NetworkParams};

fn main() -> Result<(), contagion_sim::Error> {
    let network = NetworkParams::default().agents(1000).isolated(0).generate()?;
    for telling in [0.02, 0.05, 0.1, 0.2] {
        let spread = CascadeModel::uniform(&network, telling)?.spread(&[Agent(0)], 1000, 0)?;
        println!("Told with probability {telling}, it reaches {:.0} of 1,000", spread.mean());
    }
    Ok(())
}
