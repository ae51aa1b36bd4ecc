use rand::RngExt;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use tipoff_core::{Stream, setters};

use crate::Network;
use crate::error::{Error, require};

/// How readily an agent trades on what they hear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Conduct {
    /// Seldom.
    Passive,
    /// Sometimes.
    Neutral,
    /// Often: the agents whom a detector should name.
    Opportunistic,
}

/// One of the nine classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Class {
    /// The row of [`Population::shares`]: 0 tells least and 2 most.
    pub telling: usize,
    /// The column.
    pub conduct: Conduct,
}

/// One agent's hidden traits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Traits {
    /// `None` for an isolated agent, who neither tells nor acts.
    pub class: Option<Class>,
    /// q, the probability of telling any one neighbour.
    pub tells: f64,
    /// p, the probability of trading when informed.
    pub acts: f64,
    /// The probability of trading when not informed.
    pub trades_uninformed: f64,
}

/// The classes of agents. Each pair is the range of a uniform draw for each agent.
///
/// The default is Table 4 of Goel, Hansen and Kanniainen, "Topological Clustering
/// of Agents in Information Contagions: Application to Financial Markets".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Population {
    /// The share of the connected agents in each class, met to the nearest
    /// agent: a row for each range of `tells`, a column for each of `acts`.
    pub shares: [[f64; 3]; 3],
    /// Default 0 to 0.2, 0.2 to 0.4 and 0.4 to 0.6.
    pub tells: [(f64, f64); 3],
    /// By [`Conduct`]. Default 0 to 0.4, 0.3 to 0.6 and 0.5 to 0.8.
    pub acts: [(f64, f64); 3],
    /// Default 0 to 0.1. Table 4 omits it.
    pub trades_uninformed: (f64, f64),
}

setters!(Population {
    shares: [[f64; 3]; 3],
    tells: [(f64, f64); 3],
    acts: [(f64, f64); 3],
    trades_uninformed: (f64, f64),
});

impl Default for Population {
    fn default() -> Self {
        Self {
            shares: [[0.25, 0.1, 0.05], [0.15, 0.2, 0.1], [0.05, 0.07, 0.03]],
            tells: [(0.0, 0.2), (0.2, 0.4), (0.4, 0.6)],
            acts: [(0.0, 0.4), (0.3, 0.6), (0.5, 0.8)],
            trades_uninformed: (0.0, 0.1),
        }
    }
}

impl Population {
    /// Checks the settings.
    ///
    /// # Errors
    /// [`Error::Param`] unless the shares are not negative and sum to 1, and
    /// each range ascends within 0 to 1.
    pub fn validate(&self) -> Result<(), Error> {
        let shares = self.shares.as_flattened();
        let whole = (shares.iter().sum::<f64>() - 1.0).abs() < 1e-9;
        let usable = whole && shares.iter().all(|&share| share >= 0.0);
        require(usable, "shares", "0 or more and sum to 1", shares)?;
        let check = |name, (low, high): (f64, f64)| {
            let ascends = 0.0 <= low && low <= high && high <= 1.0;
            require(ascends, name, "an ascending range within 0 to 1", (low, high))
        };
        self.tells.into_iter().try_for_each(|range| check("tells", range))?;
        self.acts.into_iter().try_for_each(|range| check("acts", range))?;
        check("trades_uninformed", self.trades_uninformed)
    }

    pub(super) fn draw(&self, network: &Network, rng: &mut Stream) -> Vec<Traits> {
        const CONDUCTS: [Conduct; 3] = [Conduct::Passive, Conduct::Neutral, Conduct::Opportunistic];
        let mut connected = network.connected();
        connected.shuffle(rng);
        let mut within = |(low, high): (f64, f64)| low + (high - low) * rng.random::<f64>();
        let isolated = |_| Traits {
            class: None,
            tells: 0.0,
            acts: 0.0,
            trades_uninformed: within(self.trades_uninformed),
        };
        let mut traits: Vec<Traits> = (0..network.agents()).map(isolated).collect();
        let (mut share, mut first) = (0.0, 0);
        for (column, conduct) in CONDUCTS.into_iter().enumerate() {
            for telling in 0..3 {
                share += self.shares[telling][column];
                let end = ((share * connected.len() as f64).round() as usize).min(connected.len());
                for agent in &connected[first..end] {
                    let traits = &mut traits[agent.index()];
                    traits.class = Some(Class { telling, conduct });
                    traits.tells = within(self.tells[telling]);
                    traits.acts = within(self.acts[column]);
                }
                first = end;
            }
        }
        traits
    }
}
