//! Walks the CSRC's penalty notices.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use insider_io::table::{Expected, TableReader};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use tipoff_core::Table;

use super::{Notice, Unlabelled, html, pattern};
use crate::Error;
use crate::client::{Request, Service, Size};
use crate::session::Session;

const NAME: &str = "csrc/notices.json";
const MOST_PAGES: usize = 2000;

/// News on which somebody was penalised for trading.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Penalty {
    /// The security code.
    pub code: String,
    /// The day on which the news became public.
    pub disclosed: Date,
    /// What the first notice on it says, with the trades of all.
    pub notice: Notice,
    /// The address of each notice.
    pub sources: Vec<String>,
}

impl Penalty {
    pub(crate) fn table(rows: &[Self]) -> Table<'_> {
        Table::over(rows)
            .column("company", |row| &*row.code)
            .column("date", |row| row.disclosed)
            .column("label", |_| true)
            .column("short_name", |row| row.notice.company.as_deref())
            .column("disclosure", |row| {
                if row.notice.is_disclosure_stated { "stated" } else { "announced" }
            })
            .column("formed", |row| row.notice.formed)
            .column("traded_from", |row| row.notice.traded.map(|days| days.0))
            .column("traded_until", |row| row.notice.traded.map(|days| days.1))
            .column("source", |row| row.sources.join(" "))
            .finish()
    }
}

/// The codes that each short name has had.
#[derive(Default)]
pub(crate) struct Codes(BTreeMap<String, BTreeSet<String>>);

/// A short name without the marks of its listing, as in `*ST示例A`.
fn bare(name: &str) -> String {
    pattern!(r"^[*SＳＴT]+|[AＡ]$|\s").replace_all(name, "").into_owned()
}

pub(crate) fn read_codes(path: &Path) -> Result<Codes, Error> {
    let headers = [
        "code company stkcd symbol securitycode stockcode ticker 代码 证券代码 股票代码 a股代码",
        "name shortname stknme stockname lstknm 名称 简称 证券简称 股票简称 a股简称",
    ];
    let field_of = |header: &str| {
        let key = header.to_lowercase().replace([' ', '_'], "");
        headers.iter().position(|keys| keys.split(' ').any(|known| known == key))
    };
    let mut table = TableReader::open_expecting(path, &Expected::new("", &field_of))?;
    let [Some(code), Some(name)] = [0, 1]
        .map(|field| table.header().texts().position(|header| field_of(header) == Some(field)))
    else {
        return Err(Error::param(
            "FetchParams::security_codes",
            "a table with the columns code and name",
            path,
        ));
    };
    let mut codes = Codes::default();
    while table.advance()? {
        // A spreadsheet drops the zeros in front, and a vendor adds the exchange.
        let digits = pattern!("[0-9]+")
            .find(table.row().text(code))
            .map(|digits| format!("{:0>6}", digits.as_str()));
        codes.0.entry(bare(table.row().text(name))).or_default().extend(digits);
    }
    Ok(codes)
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Item {
    url: String,
    published_time_str: String,
    content_html: Option<String>,
    memo: Option<String>,
}

fn parse_page(body: &[u8]) -> Result<(usize, Vec<Item>), String> {
    #[derive(Deserialize)]
    struct Page {
        data: Data,
    }
    #[derive(Deserialize)]
    struct Data {
        total: usize,
        results: Option<Vec<Item>>,
    }
    let Page { data } =
        serde_json::from_slice(body).map_err(|_| "the reply is no list of notices")?;
    Ok((data.total, data.results.unwrap_or_default()))
}

/// The notices so far, by address. The site's pages shift with each new one, so they are not kept.
#[derive(Default, Deserialize, Serialize)]
struct Archive {
    /// Since when it has them all.
    since: Option<Date>,
    items: BTreeMap<String, Item>,
}

impl Session<'_> {
    /// Adds to the cache the notices since the start of the period, newest first.
    fn notices(&mut self) -> Result<Option<Archive>, Error> {
        let mut archive: Archive = self
            .cache
            .read(NAME)?
            .and_then(|json| serde_json::from_slice(&json).ok())
            .unwrap_or_default();
        let (from, mut seen) = (self.period.from, BTreeSet::new());
        let has_older = archive.since.take().is_some_and(|since| since <= from);
        let mut stage = self.stage("fetching penalties", 1);
        for page in 1..=MOST_PAGES {
            let path = format!(
                "/searchList/28de6b87eda140cb93de4dd10d11867d?_isAgg=true&_isJson=true&_pageSize=50&_template=index&page={page}"
            );
            let request = Request {
                service: Service::Csrc,
                origin: "https://www.csrc.gov.cn",
                path,
                size: Size::Page,
            };
            let reply = self.client.get(&request, &stage, &parse_page)?;
            let Some(((total, items), _)) =
                self.listed(&format!("page {page} of the penalties"), &request, reply)
            else {
                break;
            };
            let is_old = |item: &Item| {
                item.published_time_str
                    .get(..10)
                    .and_then(|day| day.parse().ok())
                    .is_some_and(|day: Date| day < from)
            };
            let is_known = |item: &Item| {
                seen.contains(&item.url) || (has_older && archive.items.contains_key(&item.url))
            };
            let is_last = items.iter().all(is_old) || items.iter().all(is_known);
            seen.extend(items.iter().map(|item| item.url.clone()));
            archive.items.extend(items.into_iter().map(|item| (item.url.clone(), item)));
            stage = self.stage("fetching penalties", total);
            stage.advance(seen.len())?;
            if is_last || seen.len() >= total {
                archive.since = Some(from);
                break;
            }
        }
        if archive.since.is_none() && archive.items.is_empty() {
            return Ok(None);
        }
        self.cache.write(NAME, &serde_json::to_vec(&archive).unwrap_or_default())?;
        Ok(Some(archive))
    }

    pub(crate) fn penalties(
        &mut self,
        codes: &Codes,
        unlabelled: &mut Vec<Unlabelled>,
    ) -> Result<Option<Vec<Penalty>>, Error> {
        let Some(archive) = self.notices()? else { return Ok(None) };
        let (mut events, mut uncoded) = (BTreeMap::<_, Penalty>::new(), 0);
        let stage = self.stage("reading penalties", archive.items.len());
        for item in archive.items.into_values() {
            stage.advance(1)?;
            let source =
                if item.url.starts_with("//") { format!("https:{}", item.url) } else { item.url };
            let notice = Notice::read(&html::main_text(
                &item.content_html.or(item.memo).unwrap_or_default(),
            ));
            if !notice.is_insider_trading
                || notice.disclosed.is_some_and(|day| !self.period.contains(day))
            {
                continue;
            }
            let listed = notice
                .company
                .as_ref()
                .and_then(|name| codes.0.get(&bare(name)))
                .filter(|codes| codes.len() == 1);
            let reason = match (
                &notice.company,
                notice.disclosed,
                notice.code.as_ref().or(listed.and_then(BTreeSet::first)),
            ) {
                (None, ..) => "it names no stock, or several",
                (_, None, _) => "it gives no day of disclosure, or several",
                (_, _, None) => {
                    uncoded += 1;
                    "it gives no security code"
                }
                (_, Some(disclosed), Some(code)) => {
                    let new = || Penalty {
                        code: code.clone(),
                        disclosed,
                        notice: notice.clone(),
                        sources: Vec::new(),
                    };
                    let event = events.entry((code.clone(), disclosed)).or_insert_with(new);
                    let spans = event.notice.traded.into_iter().chain(notice.traded);
                    event.notice.traded = spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
                    event.sources.push(source);
                    continue;
                }
            };
            unlabelled.push(Unlabelled {
                subject: notice.company.unwrap_or_default(),
                reason,
                source,
            });
        }
        self.notes.extend((uncoded > 0).then(|| {
            format!("penalties that lack only the security code: {uncoded}; give a table of codes and names with `FetchParams::security_codes`")
        }));
        Ok(Some(events.into_values().collect()))
    }
}
