//! Who decides for each account, as the trades show it.

use std::collections::BTreeSet;

use foldhash::HashMap;
use insider_features::MarketBuilder;

#[derive(Default)]
pub(super) struct DecisionMakers(HashMap<Box<str>, BTreeSet<Box<str>>>);

impl DecisionMakers {
    pub fn note(&mut self, investor: &str, maker: &str) {
        if !(maker.is_empty() || self.0.get(investor).is_some_and(|known| known.contains(maker))) {
            self.0.entry(investor.into()).or_default().insert(maker.into());
        }
    }

    /// An account with several is linked only to those that have the same ones, as it would
    /// otherwise make one trader of two managers' clients.
    pub fn apply(self, market: &mut MarketBuilder) {
        for (investor, makers) in self.0 {
            // Only a blank id is refused, and such rows were skipped.
            _ = market.attribute(&investor, "decision_maker", &Vec::from_iter(makers).join(" & "));
        }
    }
}
