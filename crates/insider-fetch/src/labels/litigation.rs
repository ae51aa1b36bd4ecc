//! Walks the SEC's litigation releases.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;
use scraper::Html;
use tipoff_core::Table;

use super::{Release, Standing, Unlabelled, html, pattern};
use crate::client::{Miss, Size};
use crate::params::today;
use crate::session::{Lifetime, Session};
use crate::{Error, sec};

const RELEASES: &str = "/enforcement-litigation/litigation-releases";
/// No year has had 1,000 releases, and a page has 100.
const MOST_PAGES: usize = 50;

/// One name in one release.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Defendant {
    /// As the release's title has it.
    pub name: String,
    /// [`Standing::Defendant`], or [`Standing::Dismissed`] if any release clears them.
    pub standing: Standing,
    /// The day of the release, after which none of its trades can lie.
    pub released: Date,
    /// Such as `LR-26675`.
    pub release: String,
    /// The release's address.
    pub source: String,
}

impl Defendant {
    pub(crate) fn table(rows: &[Self]) -> Table<'_> {
        Table::over(rows)
            .column("name", |row| &*row.name)
            .column("end", |row| row.released)
            .column("release", |row| &*row.release)
            .column("source", |row| &*row.source)
            .finish()
    }
}

/// Each release's number, such as `26675` or `17588a`, with its day and title.
type Rows = BTreeMap<String, (Date, String)>;

fn parse_list(body: &[u8]) -> Result<Rows, String> {
    let page = Html::parse_document(&String::from_utf8_lossy(body));
    let rows = html::select(page.root_element(), "tr.pr-list-page-row");
    if rows.is_empty()
        && !html::text(page.root_element()).to_lowercase().contains("release")
        && html::select(page.root_element(), "table").is_empty()
    {
        return Err("the reply is no list of releases".into());
    }
    let row = |row| {
        let first = |selector| html::select(row, selector).into_iter().next();
        let day = first("time[datetime]")?.attr("datetime")?.get(..10)?.parse().ok()?;
        let number = html::text(first(".view-table_subfield_release_number")?).to_lowercase();
        let number = pattern!(r"lr-([0-9]{1,6}[a-z]?)\b").captures(&number)?[1].to_owned();
        Some((number, (day, html::text(first(".release-view__respondents")?).replace('\n', "; "))))
    };
    rows.into_iter()
        .map(row)
        .collect::<Option<_>>()
        .ok_or("a row of the list lacks its date, number or title".into())
}

fn parse_release(number: &str, body: &[u8]) -> Result<String, String> {
    let page = String::from_utf8_lossy(body);
    let text = html::main_text(&page);
    let is_release = page.contains(number.trim_end_matches(char::is_alphabetic))
        || pattern!(r"(?i)commission|\bSEC (?:charge|file|obtain|settle|dismiss)").is_match(&text);
    if is_release { Ok(text) } else { Err("the reply is not the release".into()) }
}

/// The first and the last word, by which one person's releases are brought together.
fn identity(name: &str) -> String {
    let name = name.split(',').next().unwrap_or(name).to_lowercase();
    let mut words = name.split(' ');
    format!("{} {}", words.next().unwrap_or_default(), words.next_back().unwrap_or_default())
}

impl Session<'_> {
    /// A case is brought, and may be dismissed, years after its trades, so the releases run until
    /// today.
    fn list_releases(&mut self) -> Result<Option<Rows>, Error> {
        let years = self.period.from.year()..=today().year();
        let (stage, mut all) = (self.stage("listing releases", years.len()), None::<Rows>);
        for year in years {
            let is_over = year < today().year() - i16::from(today().month() == 1);
            let (lifetime, state) =
                if is_over { (Lifetime::Forever, "") } else { (Lifetime::Changes, "-so-far") };
            for page in 0..MOST_PAGES {
                let request = sec::request(
                    format!("{RELEASES}?year={year}&month=All&page={page}"),
                    Size::Page,
                );
                let rows = match self.download(
                    &request,
                    &format!("releases/{year}-{page}{state}.html"),
                    lifetime,
                    &stage,
                    parse_list,
                )? {
                    Err(Miss::Absent) if page > 0 => None,
                    rows => self.listed(&format!("the releases of {year}"), &request, rows),
                };
                let Some(rows) = rows else { break };
                let (all, known) = (all.get_or_insert_default(), &mut 0);
                rows.into_iter().for_each(|(number, row)| {
                    *known += usize::from(all.insert(number, row).is_none())
                });
                if *known == 0 {
                    break;
                }
            }
            stage.advance(1)?;
        }
        Ok(all)
    }

    pub(crate) fn defendants(
        &mut self,
        unlabelled: &mut Vec<Unlabelled>,
    ) -> Result<Option<Vec<Defendant>>, Error> {
        let Some(mut rows) = self.list_releases()? else { return Ok(None) };
        rows.retain(|_, row| row.0 >= self.period.from);
        let stage = self.stage("fetching releases", rows.len());
        let (mut named, mut cleared) = (Vec::new(), BTreeSet::new());
        for (number, (released, title)) in rows {
            let (request, label) = (
                sec::request(format!("{RELEASES}/lr-{number}"), Size::Page),
                format!("LR-{}", number.to_uppercase()),
            );
            let text = self.download(
                &request,
                &format!("releases/lr-{number}.html"),
                Lifetime::Forever,
                &stage,
                |body| parse_release(&number, body),
            )?;
            stage.advance(1)?;
            let Some(text) = self.listed(&label, &request, text) else { continue };
            let release = Release::read(&title, &text);
            // A dismissal may not repeat what the case was about.
            cleared.extend(
                release
                    .parties
                    .iter()
                    .filter(|party| party.1 == Standing::Dismissed)
                    .map(|party| identity(&party.0)),
            );
            if !release.is_insider_trading {
                continue;
            }
            let mut set_aside = |subject, reason| {
                unlabelled.push(Unlabelled { subject, reason, source: request.url() })
            };
            for (name, standing) in release.parties {
                match standing {
                    Standing::Relief => {
                        set_aside(name, "is a relief defendant, who is accused of nothing")
                    }
                    Standing::OtherCharges => {
                        set_aside(name, "no sentence ties them to the insider trading")
                    }
                    Standing::Unidentified => set_aside(name, "is no full name"),
                    standing => named.push(Defendant {
                        name,
                        standing,
                        released,
                        release: label.clone(),
                        source: request.url(),
                    }),
                }
            }
            if release.has_unnamed {
                set_aside(title, "the title does not name all the defendants");
            }
        }
        for row in named.iter_mut().filter(|row| cleared.contains(&identity(&row.name))) {
            row.standing = Standing::Dismissed;
        }
        Ok(Some(named))
    }
}
