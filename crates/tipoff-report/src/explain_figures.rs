//! The figures of an explanation.

use tipoff::explain::Explained;
use tipoff::ml::drivers::{Contrast, Effect, Ranked};
use tipoff::ml::shap::{Explanation, Importance};
use tipoff::ml::{Column, Frame};

use crate::Section;
use crate::figure::{self, Attribution, EffectRow};

const MOST_FEATURES: usize = 15;
const MOST_WATERFALLS: usize = 4;

/// A larger heatmap would be metres wide.
const MOST_CORRELATED: usize = 120;

/// `frame` has the cells of the rows that `shap` explains.
fn beeswarm(
    title: &str,
    ranking: &[Importance],
    explanation: &Explanation,
    frame: &Frame,
    section: &mut Section,
) {
    let shap = &explanation.shap;
    let attributions = ranking.iter().take(MOST_FEATURES).map(|own| Attribution {
        name: &own.feature,
        shap: shap.values.column(own.column).to_vec(),
        values: match frame.column(&own.feature) {
            Some(Column::Numbers(numbers)) => numbers.clone(),
            _ => Vec::new(),
        },
    });
    section.draw(
        figure::beeswarm(title, shap.unit.name(), &attributions.collect::<Vec<_>>(), MOST_FEATURES),
        "A dot is a row, of up to 600. To the right, the feature raised its score. Categories and missing values are grey.",
    );
}

pub(crate) fn ranking(explained: &Explained, section: &mut Section) {
    let Explained { ranking, explanation, frame, .. } = explained;
    beeswarm("SHAP values of the leading features", ranking, explanation, frame, section);
    let sizes: Vec<_> = ranking
        .iter()
        .take(MOST_FEATURES)
        .map(|own| (own.feature.as_str(), own.mean_abs))
        .collect();
    section.draw(
        figure::importance(&format!("Mean |SHAP| ({})", explanation.shap.unit.name()), &sizes),
        "",
    );
}

pub(crate) fn waterfalls(explained: &Explained, rows: &[usize], section: &mut Section) {
    let (shap, features) = (&explained.explanation.shap, &explained.explanation.features);
    for &row in rows.iter().take(MOST_WATERFALLS) {
        let parts: Vec<_> =
            features.iter().map(String::as_str).zip(shap.values.row(row).to_vec()).collect();
        let title = format!("How line {} got its score", explained.lines[row]);
        section.draw(figure::waterfall(&title, shap.unit.name(), shap.bases[row], &parts, 8), "");
    }
}

pub(crate) fn correlations(explained: &Explained, section: &mut Section) {
    let Some(found) = explained.decorrelation().filter(|found| found.features.len() > 1) else {
        return;
    };
    if found.features.len() > MOST_CORRELATED {
        section.say(format!("A heatmap is drawn for up to {MOST_CORRELATED} features."));
    } else {
        let names: Vec<&str> = found.features.iter().map(|own| own.feature.as_str()).collect();
        let merges: Vec<_> =
            found.dendrogram.merges().iter().map(|m| (m.clusters, m.height)).collect();
        let heatmap =
            figure::correlations(&names, found.correlations.view(), &merges, Some(found.height));
        section.draw(heatmap, "Spearman's correlation. Features that join to the left of the dashed line form one cluster.");
    }
    let bars = |ranked: &Ranked, when: &str| {
        let top = ranked.features.iter().take(MOST_FEATURES);
        let sizes: Vec<_> = top.map(|own| (own.feature.as_str(), own.mean_abs)).collect();
        figure::importance(&format!("Mean |SHAP| {when} removal ({})", ranked.unit.name()), &sizes)
    };
    if let Some(study) = &explained.study {
        section
            .draw(bars(&study.drivers.before, "before"), "With all features, on held-out rows.")
            .draw(bars(&study.drivers.after, "after"), "With correlated features removed.");
        let (drivers, title) = (&study.drivers, "SHAP values after removal");
        let frame = study.cases.data.frame.select(&drivers.ranking_rows);
        beeswarm(title, &drivers.after.features, &drivers.after_values, &frame, section);
    }
}

pub(crate) fn effects(effects: &[Effect], section: &mut Section) {
    let scaled = effects.iter().filter_map(|effect| {
        let (name, scale) = match &effect.contrast {
            Contrast::Unit { deviation } => (effect.feature.clone(), 100.0 * deviation),
            Contrast::Category(level) => (format!("{} = {level}", effect.feature), 100.0),
            _ => return None,
        };
        Some((name, scale, effect.average.estimate.ok()?, effect.average.is_significant()))
    });
    let scaled: Vec<_> = scaled.collect();
    let estimates = scaled.iter().map(|(name, scale, own, marked)| EffectRow {
        name,
        value: scale * own.value,
        interval: Some((scale * own.interval.0, scale * own.interval.1)),
        marked: *marked,
    });
    if !scaled.is_empty() {
        let (measure, legend) =
            ("Change in probability (percentage points)", ["significant after adjustment", "not"]);
        section.draw(
            figure::effects(
                "Effects, with 95% intervals",
                measure,
                0.0,
                legend,
                &estimates.collect::<Vec<_>>(),
            ),
            "For one standard deviation more of a number, or for the named category.",
        );
    }
}
