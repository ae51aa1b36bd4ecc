//! A row with a buyer and a seller is a trade for each of them who is a client.

use std::sync::Arc;

use super::super::fields::INVESTOR;
use super::layouts::{FIRM, PARTY, REFERENCE, REPORT_STATUS};
use super::{Keys, rules};
use crate::spelling::text::{among, is_missing};
use crate::table::{Row, RowKind, TableReader};

/// The MICs of large venues that do not begin with X.
const VENUES: &str = "AQEU AQXE ARCX BATE BATS CEUX CHIX MTAA TGAT TQEX TRQX";

/// Whether the rows are one investor's, whose buyer and seller only name the counterparty.
pub(super) fn has_own_side(keys: &Keys) -> bool {
    keys.find("investor").or(keys.find(INVESTOR.synonyms)).is_some()
        && keys.find("side buysell buyorsell bs direction action transactiontype").is_some()
}

/// Shows each row once for each client, with a column for the side.
pub(super) fn split(table: &mut TableReader, keys: &Keys, withdraws: bool) {
    let parties = keys.by_side(PARTY);
    let [firm, status, id] = [FIRM, REPORT_STATUS, REFERENCE].map(|wanted| keys.find(wanted));
    // Only in a table does a venue's code stand where a client's would.
    let venue = keys.find("venue tradingvenue");
    let has_venues = withdraws && table.report_format().is_none();
    let edit = move |row: &mut Row, copy: usize, _: &mut String| {
        let text = |column: Option<usize>| column.map_or("", |at| row.text(at));
        let is_venue = |party: &str| {
            let is_mic = party.len() == 4 && party.bytes().all(|byte| byte.is_ascii_uppercase());
            is_mic && (party == text(venue) || party.starts_with('X') || among(party, VENUES))
        };
        // INTC is the firm's own account for orders that it has gathered.
        let is_code = |party: &str| party == "INTC" || (has_venues && is_venue(party));
        let is_client = |party| !(is_missing(party) || party == text(firm) || is_code(party));
        let clients = parties.map(|party| is_client(text(party)));
        let is_withdrawal = withdraws && !text(id).is_empty() && rules::cancels(text(status));
        if clients == [false; 2] && !is_withdrawal {
            row.kind = RowKind::WithoutClient;
        }
        row.append(["buy", "sell"][copy]);
        if is_withdrawal || clients == [false; 2] { copy == 0 } else { clients[copy] }
    };
    table.double_rows();
    table.edit(&["side"], Arc::new(edit));
}
