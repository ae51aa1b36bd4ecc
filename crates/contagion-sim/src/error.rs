/// Why a network, a simulation or an inference failed. Agents and episodes count from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or argument is out of range.
    #[error("`{name}` must be {need}, got {got}")]
    Param {
        /// The setting or argument.
        name: &'static str,
        /// What it must be.
        need: &'static str,
        /// What it was.
        got: String,
    },
    /// An agent is not in the network.
    #[error("agent {agent} is not among the {agents} of the network")]
    UnknownAgent {
        /// Its number.
        agent: usize,
        /// The size of the network.
        agents: usize,
    },
    /// A probability is NaN or outside 0 to 1.
    #[error("the probability of {of} must lie between 0 and 1, got {got}")]
    Probability {
        /// The agent or edge.
        of: String,
        /// What it was.
        got: f64,
    },
    /// A return is NaN or beyond 1e50.
    #[error("the return in row {row}, column {col} must lie between -1e50 and 1e50, got {got}")]
    Return {
        /// Its agent.
        row: usize,
        /// Its episode.
        col: usize,
        /// What it was.
        got: f64,
    },
    /// Two sizes that must agree do not.
    #[error("expected {need} {what}, got {got}")]
    Shape {
        /// What was counted.
        what: &'static str,
        /// How many there must be.
        need: usize,
        /// How many there were.
        got: usize,
    },
    /// The input is past a stated limit.
    #[error("{got} {what} are over the limit of {limit}")]
    Limit {
        /// What was counted.
        what: &'static str,
        /// The most that is allowed.
        limit: usize,
        /// How many there were.
        got: usize,
    },
    /// A generated record was refused.
    #[cfg(feature = "market")]
    #[error(transparent)]
    Record(#[from] insider_features::RecordError),
    /// The generated records do not form a market.
    #[cfg(feature = "market")]
    #[error(transparent)]
    Market(#[from] insider_features::Error),
    /// The watch asked to stop.
    #[error("cancelled")]
    Cancelled,
}

tipoff_core::checks!(Error: Param, Shape, Limit, Cancelled);

pub(crate) fn require_share(name: &'static str, value: f64) -> Result<(), Error> {
    require((0.0..=1.0).contains(&value), name, "between 0 and 1", value)
}

pub(crate) fn require_agent(agent: usize, agents: usize) -> Result<(), Error> {
    if agent < agents { Ok(()) } else { Err(Error::UnknownAgent { agent, agents }) }
}
