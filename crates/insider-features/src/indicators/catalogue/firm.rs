//! Ownership, governance, the news, and the trade itself.

use super::super::missing::{Missing, Value};
use super::Rule::{News, Stakes};
use super::{Indicator, MULTI, NSGA, SHAP, entry, supplied};

pub(super) const INDICATORS: &[Indicator] = &[
    entry(
        "cr1",
        "Shareholding ratio of the largest shareholder",
        MULTI,
        "the largest stake",
        "stake",
        Stakes(1, |stakes| stakes[0]),
    ),
    entry(
        "cr5",
        "CR5 index; shareholding ratio of the top five",
        NSGA | MULTI,
        "sum of the 5 largest stakes",
        "stake",
        Stakes(5, |stakes| stakes.iter().take(5).sum()),
    ),
    entry(
        "cr10",
        "CR10 index",
        MULTI,
        "sum of the 10 largest stakes",
        "stake",
        Stakes(10, |stakes| stakes.iter().take(10).sum()),
    ),
    entry(
        "h5",
        "H5 (Herfindahl) index",
        NSGA | MULTI,
        "sum of the squares of the 5 largest stakes",
        "stake",
        Stakes(5, |stakes| stakes.iter().take(5).map(|stake| stake * stake).sum()),
    ),
    entry(
        "z_index",
        "Z index",
        NSGA | MULTI,
        "the largest stake over the second",
        "stake",
        Stakes(2, |stakes| stakes[0] / stakes.get(1).unwrap_or(&0.0)),
    ),
    supplied("agm_attendance", "Attendance ratio at the annual general meeting (ARAGM)", NSGA),
    supplied("board_meetings", "Meetings of the board of directors", MULTI),
    supplied("supervisor_meetings", "Meetings of the board of supervisors", MULTI),
    supplied("top3_director_pay", "Total compensation of the first three directors", MULTI),
    supplied("top3_executive_pay", "Total compensation of the first three executives", MULTI),
    supplied("independent_directors", "Number of independent directors", MULTI),
    supplied("directors_with_shares", "Number of directors holding shares", MULTI),
    supplied("supervisor_stake", "Shareholding ratio of the supervisory board", MULTI),
    entry(
        "news_count",
        "Media attention",
        MULTI,
        "reports in the 91 days before",
        "news",
        News(|tones| Ok(tones.len() as f64)),
    ),
    entry(
        "news_negative_share",
        "Negative media sentiment",
        MULTI,
        "share of those reports whose tone is below 0",
        "news lexicon",
        News(negative_share),
    ),
    supplied("side", "Acquisition or disposition", SHAP),
    supplied("is_director", "Is a director", SHAP),
    supplied("is_officer", "Is an officer", SHAP),
    supplied("is_ten_percent", "Ten percent ownership", SHAP),
    supplied("is_other", "Is another insider", SHAP),
    supplied("derivatives_traded", "Number of derivatives", SHAP),
    supplied("derivatives_after", "Number of derivatives after the trade", SHAP),
    supplied("derivatives_held", "Derivatives held", SHAP),
    supplied("exercise_price", "Exercise price", SHAP),
    supplied("derivatives_held_adj", "Derivatives held, adjusted", SHAP),
    supplied("exercise_price_adj", "Exercise price, adjusted", SHAP),
    supplied("underlying_shares_adj", "Underlying shares, adjusted", SHAP),
    supplied("underlying_price_adj", "Underlying market price, adjusted", SHAP),
];

fn negative_share(tones: &[Option<f64>]) -> Value {
    match tones.iter().flatten().count() {
        0 if tones.is_empty() => Err(Missing::Input("report in the three months")),
        0 => Err(Missing::Input("tone: it needs text and a lexicon in its language")),
        scored => {
            Ok(tones.iter().flatten().filter(|&&tone| tone < 0.0).count() as f64 / scored as f64)
        }
    }
}
