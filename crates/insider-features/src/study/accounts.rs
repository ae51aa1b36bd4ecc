//! Who the investors are: their type, their household, and when they opened their account.

use std::collections::BTreeMap;

use jiff::civil::Date;
use petgraph::unionfind::UnionFind;
use serde::{Deserialize, Serialize};

use super::market::Market;
use super::names::InvestorId;

/// More accounts than this at one address are strangers at a mail drop, a broker or a tower block.
const LARGEST_ADDRESS: usize = 8;

/// More accounts than this in one stated household are a placeholder such as `0`.
const LARGEST_HOUSEHOLD: usize = 30;

/// More accounts than this with one decision maker are a whole firm's clients.
const LARGEST_MANDATE: usize = 1000;

/// Attributes that complete an address, as two towns may each have a 1 Main Street.
const ADDRESS_PARTS: &str =
    "address2 addressline2 unit apartment apt zip zipcode postcode postalcode city town";

/// The sort of account. Each is compared with its own sort.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AccountType {
    /// A person, or anybody of unknown type.
    #[default]
    Retail,
    /// A fund, a bank or another firm that invests as its business.
    Institution,
    /// A market maker or dealer.
    MarketMaker,
}

impl AccountType {
    fn of(text: &str) -> Self {
        let text = letters(text);
        let has = |words: &str| words.split(' ').any(|word| text.contains(word));
        if text == "mm" || has("marketmak dealer liquidityprovider proprietary hft") {
            Self::MarketMaker
        } else if has("institution fund pension bank insur assetmanag endowment") {
            Self::Institution
        } else {
            Self::Retail
        }
    }
}

/// What the attributes `type`, `household`, `address`, `decision_maker` and `opened` say of one
/// investor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct AccountProfile {
    /// The first account of their household, or their own.
    pub trader: InvestorId,
    pub kind: AccountType,
    pub opened: Option<Date>,
}

impl AccountProfile {
    pub fn unknown(investor: InvestorId) -> Self {
        Self { trader: investor, kind: AccountType::default(), opened: None }
    }
}

/// One for each investor; none if the market has no attributes.
pub(super) fn profiles(market: &Market) -> Vec<AccountProfile> {
    if market.attribute_names().next().is_none() {
        return Vec::new();
    }
    let values = |wanted: &'static str| {
        let name = market.attribute_names().find(|name| letters(name) == wanted);
        market.investors().filter_map(move |id| Some((id, market.attribute(id, name?)?)))
    };
    let mut profiles: Vec<_> = market.investors().map(AccountProfile::unknown).collect();
    values("type").for_each(|(id, text)| profiles[id.index()].kind = AccountType::of(text));
    values("opened").for_each(|(id, text)| profiles[id.index()].opened = text.parse().ok());

    let mut households = UnionFind::<usize>::new(profiles.len());
    for (attribute, largest) in [("household", LARGEST_HOUSEHOLD), ("address", LARGEST_ADDRESS)] {
        let mut sharing = BTreeMap::<String, Vec<usize>>::new();
        let parts = market.attribute_names().filter(|name| attribute == "address" && is_part(name));
        let parts: Vec<&str> = parts.collect();
        for (id, text) in values(attribute).filter(|own| !is_placeholder(&letters(own.1))) {
            let rest = parts.iter().filter_map(|part| market.attribute(id, part));
            let key = [text].into_iter().chain(rest).map(letters).collect();
            sharing.entry(key).or_default().push(id.index());
        }
        sharing.retain(|_, accounts| accounts.len() <= largest);
        for mut accounts in sharing.into_values() {
            // Firms that share a building do not share their minds.
            accounts
                .retain(|&id| attribute == "household" || profiles[id].kind == AccountType::Retail);
            accounts.windows(2).for_each(|two| _ = households.union(two[0], two[1]));
        }
    }
    let mut managed = BTreeMap::<&str, Vec<usize>>::new();
    for (id, maker) in values("decisionmaker").filter(|own| !is_placeholder(&letters(own.1))) {
        managed.entry(maker).or_default().push(id.index());
    }
    // Whoever decides for others also decides for their own account.
    for id in market.investors() {
        managed.get_mut(market.investor_name(id)).into_iter().for_each(|all| all.push(id.index()));
    }
    for accounts in managed.into_values().filter(|accounts| accounts.len() <= LARGEST_MANDATE) {
        accounts.windows(2).for_each(|two| _ = households.union(two[0], two[1]));
    }
    let mut first = BTreeMap::new();
    for (profile, household) in profiles.iter_mut().zip(households.into_labeling()) {
        profile.trader = *first.entry(household).or_insert(profile.trader);
    }
    profiles
}

impl Market {
    /// The attributes by which a report may group investors: all but those that would tell where
    /// somebody lives, with whom, who decides for them, or since when they have an account.
    pub fn group_attribute_names(&self) -> impl Iterator<Item = &str> {
        self.attribute_names().filter(|name| {
            let plain = letters(name);
            let is_private = ["addr", "street"].iter().any(|word| plain.contains(word))
                || ["household", "opened", "decisionmaker"].contains(&&*plain)
                || (is_part(name) && !["city", "town"].contains(&&*plain));
            !is_private
        })
    }
}

fn is_part(attribute: &str) -> bool {
    ADDRESS_PARTS.split(' ').any(|part| part == letters(attribute))
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn is_placeholder(letters: &str) -> bool {
    let words = "na nan null none no unknown notknown notavailable notprovided withheld redacted";
    letters.trim_matches(['0', 'x']).is_empty() || words.split(' ').any(|word| word == letters)
}

#[cfg(test)]
mod tests {
    use crate::study::{Market, Side, Trade};

    #[test]
    fn a_decision_maker_joins_their_accounts_and_their_own() {
        let mut market = Market::builder();
        for (investor, maker) in [("a", "d"), ("b", "d"), ("c", "e"), ("d", "unknown")] {
            let day = jiff::civil::date(2024, 1, 2);
            market.trade(Trade::new(investor, "X", day, Side::Buy)).unwrap();
            market.attribute(investor, "decision_maker", maker).unwrap();
        }
        let profiles = super::profiles(&market.finish().unwrap());
        assert_eq!(Vec::from_iter(profiles.iter().map(|own| own.trader.index())), [0, 0, 2, 0]);
    }
}
