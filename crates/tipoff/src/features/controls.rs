//! Gathers what controls are matched on.

use insider_features::indicators::IndicatorParams;
use insider_features::labels::{Candidate, ControlParams, Matching};
use insider_io::RawTables;
use tipoff_core::Watch;

use crate::Error;

/// The measures of size, the best first.
const SIZES: [&str; 4] = ["size", "market_value", "total_assets", "log_dollar_volume"];

/// The cases and their controls in the rows' order, each with its case.
pub(super) fn draw(
    params: &ControlParams,
    tables: &RawTables,
    labels: Option<&[Option<bool>]>,
    notes: &mut Vec<String>,
    watch: &dyn Watch,
) -> Result<Vec<(usize, usize)>, Error> {
    let Some(labels) = labels.filter(|labels| labels.contains(&Some(true))) else {
        let need = "given with cases, from `ReadParams::files.defendants` or a column of labels";
        return Err(Error::Param { name: "FeatureParams::controls", need, got: "no case".into() });
    };
    let rows = &tables.rows;
    let first = |names: &[&str]| names.iter().find_map(|name| rows.column(name));
    let (kind, exchange) = (first(&["kind", "side", "event_type", "type"]), first(&["exchange"]));
    let (industry, investor) = (first(&["industry", "sector"]), first(&["investor"]));
    let by_size = params.matching == Matching::Size;
    let (measure, sizes) = if by_size { sizes(tables, labels, watch)? } else { None }.unzip();
    let candidates = rows.events().enumerate().map(|(row, (company, date))| {
        let mut candidate = Candidate::new(
            labels[row],
            investor.map_or(company, |_| rows.text(row, investor)),
            date,
        );
        [candidate.kind, candidate.exchange, candidate.industry] =
            [kind, exchange, industry].map(|at| rows.text(row, at));
        candidate.size = sizes.as_ref().and_then(|sizes| sizes[row]);
        candidate
    });
    let groups = params.draw(&candidates.collect::<Vec<_>>())?;
    let kept: Vec<_> =
        groups.into_iter().enumerate().filter_map(|(row, case)| Some((row, case?))).collect();

    let used = [kind, exchange, industry].into_iter().flatten().map(|at| &*rows.names()[at]);
    notes.push(match params.matching {
        Matching::Within(days) => {
            format!("controls are of their case's industry, and within {days} days of it")
        }
        Matching::Random => {
            "controls are drawn at random, so a model may learn how cases differ in year or size"
                .into()
        }
        _ => format!(
            "controls are matched on {}",
            used.chain(["year"]).chain(measure).collect::<Vec<_>>().join(", ")
        ),
    });
    let traits = [
        ("kind", by_size && kind.is_none()),
        ("exchange", by_size && exchange.is_none()),
        ("industry", params.matching != Matching::Random && industry.is_none()),
        ("size", by_size && measure.is_none()),
    ];
    let lacking: Vec<_> = traits.iter().filter(|lack| lack.1).map(|lack| lack.0).collect();
    notes.extend(
        (!lacking.is_empty()).then(|| {
            format!("they are not matched on what the tables lack: {}", lacking.join(", "))
        }),
    );
    let cases = kept.iter().filter(|(row, case)| row == case).count();
    let (found, wanted) = (kept.len() - cases, (params.ratio * cases as f64).round() as usize);
    notes.extend(
        (found < wanted)
            .then(|| format!("only {found} of the {wanted} controls asked for could be matched")),
    );
    Ok(kept)
}

/// A measure's name, and each row's size.
type Sizes = (&'static str, Vec<Option<f64>>);

/// The first measure that is known for half of the cases and half of the others.
fn sizes(
    tables: &RawTables,
    labels: &[Option<bool>],
    watch: &dyn Watch,
) -> Result<Option<Sizes>, Error> {
    let (events, own): (Vec<_>, _) = (tables.rows.events().collect(), tables.rows.column("size"));
    let wanted =
        IndicatorParams::default().only(SIZES[1..].iter().map(|&name| name.into()).collect());
    let computed = wanted.compute_with(&tables.sources, &events, watch)?;
    let size = |name: &str, row: usize| match name {
        "size" => tables
            .rows
            .text(row, own)
            .parse()
            .ok()
            .or_else(|| tables.companies.get(events[row].0)?.size),
        "log_dollar_volume" => computed.get(row, name)?.ok().map(f64::exp),
        _ => computed.get(row, name)?.ok(),
    };
    let is_known = |(_, sizes): &Sizes| {
        [true, false].into_iter().all(|class| {
            let members = sizes.iter().zip(labels).filter(|row| *row.1 == Some(class));
            2 * members.clone().filter(|row| row.0.is_some()).count() >= members.count()
        })
    };
    Ok(SIZES
        .into_iter()
        .map(|name| (name, (0..events.len()).map(|row| size(name, row)).collect()))
        .find(is_known))
}
