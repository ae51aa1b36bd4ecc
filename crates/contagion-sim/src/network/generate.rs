use rand::RngExt;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use tipoff_core::{Stream, setters, stream};

use super::{Agent, Board, MAX_AGENTS, MAX_ARCS, Network};
use crate::error::{Error, require, require_within};

/// Settings of a random network of interlocking boards.
///
/// Board sizes are uniform within half their mean on either side. Each new board
/// takes one of its members from an earlier one, so all boards are connected,
/// and further seats go to people drawn at random. Boards of few people, or
/// few boards, meet `mean_degree` only roughly.
///
/// The default counts are those of Goel, Hansen and Kanniainen, "Topological
/// Clustering of Agents in Information Contagions: Application to Financial Markets".
///
/// ```
/// let network = contagion_sim::NetworkParams::default().generate()?;
/// assert_eq!((network.agents(), network.connected().len()), (1830, 1703));
/// assert!((network.mean_degree() - 17.3).abs() < 1.5);
/// # Ok::<(), contagion_sim::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct NetworkParams {
    /// All agents. Default 1,830.
    pub agents: usize,
    /// Agents on no board; they come last. Default 127.
    pub isolated: usize,
    /// The mean degree aimed at, over all agents. Default 17.3.
    pub mean_degree: f64,
    /// Seats for each connected agent, from 1 to 5; connecting the boards may need
    /// more. Default 1.23, as on Norway's boards in 2009 (Seierstad and Opsahl).
    pub seats_per_agent: f64,
    /// Default 0.
    pub seed: u64,
}

setters!(NetworkParams {
    agents: usize,
    isolated: usize,
    mean_degree: f64,
    seats_per_agent: f64,
    seed: u64,
});

impl Default for NetworkParams {
    fn default() -> Self {
        Self { agents: 1830, isolated: 127, mean_degree: 17.3, seats_per_agent: 1.23, seed: 0 }
    }
}

impl NetworkParams {
    /// Checks the settings.
    ///
    /// # Errors
    /// [`Error::Param`] unless two agents are connected, `mean_degree` is from 1
    /// to their number and `seats_per_agent` from 1 to 5; [`Error::Limit`] past
    /// [`MAX_AGENTS`] or [`MAX_ARCS`].
    pub fn validate(&self) -> Result<(), Error> {
        let Self { agents, isolated, mean_degree, seats_per_agent: seats, .. } = *self;
        require_within("agents", MAX_AGENTS, agents)?;
        let connected = agents.saturating_sub(isolated);
        require(connected >= 2, "agents", "at least 2 more than `isolated`", agents)?;
        let possible = (1.0..=connected as f64).contains(&mean_degree);
        require(possible, "mean_degree", "from 1 to the connected agents", mean_degree)?;
        require((1.0..=5.0).contains(&seats), "seats_per_agent", "from 1 to 5", seats)?;
        require_within("arcs", MAX_ARCS, (mean_degree * agents as f64) as usize)
    }

    /// Draws a network. O(arcs log arcs).
    ///
    /// # Errors
    /// As [`Self::validate`].
    pub fn generate(&self) -> Result<Network, Error> {
        self.validate()?;
        let mut rng = stream(self.seed, 0);
        let people = self.agents - self.isolated;
        let sizes = self.board_sizes(people, &mut rng);

        // Past the first board, each board's first seat is filled from an earlier board.
        let open_seats = sizes.iter().sum::<usize>() - sizes.len() + 1;
        let mut is_newcomer: Vec<bool> = (0..open_seats).map(|seat| seat < people).collect();
        is_newcomer[sizes[0]..].shuffle(&mut rng);
        let mut is_newcomer = is_newcomer.into_iter();
        let mut seated = 0;
        let mut boards = Vec::with_capacity(sizes.len());
        for (number, size) in sizes.into_iter().enumerate() {
            let mut members = Vec::with_capacity(size);
            members.extend((number > 0).then(|| Agent(rng.random_range(0..seated))));
            for is_newcomer in is_newcomer.by_ref().take(size - members.len()) {
                let anyone = rng.random_range(0..people as u32);
                members.push(Agent(if is_newcomer { seated } else { anyone }));
                seated += u32::from(is_newcomer);
            }
            members.sort_unstable();
            members.dedup();
            boards.push(Board { name: format!("C{:03}", number + 1), members });
        }
        Network::from_boards(self.agents, boards)
    }

    fn board_sizes(&self, people: usize, rng: &mut Stream) -> Vec<usize> {
        let seats = self.seats_per_agent * people as f64;
        // A random seat is on a board 13/12 of the mean size, as large boards have more seats.
        let mean = (self.mean_degree * self.agents as f64 / seats + 1.0) * 12.0 / 13.0;
        let (mut sizes, mut total) = (Vec::new(), 0);
        while (total as f64) < seats || total + 1 - sizes.len() < people {
            let size = ((mean * (0.5 + rng.random::<f64>())).round() as usize).clamp(2, people);
            sizes.push(size);
            total += size;
        }
        sizes
    }
}
