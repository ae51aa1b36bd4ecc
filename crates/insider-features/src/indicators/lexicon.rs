//! The tone of a news report, by counting words.

use foldhash::HashMap;

use crate::Error;
use crate::error::require;

/// One of these shortly before a good word makes it a bad one.
const NEGATIONS: [&str; 14] = [
    "no", "not", "none", "neither", "never", "nobody", "without", "cannot", "不", "未", "无", "没",
    "没有", "并非",
];

/// How many words back a negation reaches.
const REACH: usize = 3;

/// Words that are good or bad news.
///
/// Text is split at anything but letters and digits. Chinese is split by jieba, which
/// needs the `chinese` feature.
///
/// ```
/// use insider_features::indicators::Lexicon;
///
/// let lexicon = Lexicon::new([("LOSS", -1.0), ("gain", 1.0)])?;
/// assert_eq!(lexicon.tone("A loss, and not a gain."), Some(-2.0));
/// assert_eq!(lexicon.tone(""), None);
/// # Ok::<(), insider_features::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Lexicon {
    weights: HashMap<String, f64>,
    /// Whether it has words that are not Chinese, and words that are.
    scripts: [bool; 2],
    #[cfg(feature = "chinese")]
    segmenter: Option<std::sync::Arc<jieba_rs::Jieba>>,
}

fn is_chinese(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}')
}

impl Lexicon {
    /// A lexicon of words, in any letter case, with weights: negative for bad news. The
    /// weights of a repeated word add up.
    ///
    /// # Errors
    /// [`Error::Param`] if no word is negative, a weight is not finite, or a word is
    /// Chinese and the `chinese` feature is off.
    pub fn new(words: impl IntoIterator<Item = (impl AsRef<str>, f64)>) -> Result<Self, Error> {
        let (mut weights, mut scripts) = (HashMap::<String, f64>::default(), [false; 2]);
        for (word, weight) in words {
            let (word, has_chinese) = (word.as_ref(), word.as_ref().contains(is_chinese));
            require(weight.is_finite(), "lexicon", "made of finite weights", word)?;
            let need = "without Chinese words, unless tipoff is built with the `chinese` feature";
            require(cfg!(feature = "chinese") || !has_chinese, "lexicon", need, word)?;
            scripts[usize::from(has_chinese)] = true;
            *weights.entry(word.to_lowercase()).or_default() += weight;
        }
        let negative = weights.values().filter(|&&weight| weight < 0.0).count();
        require(negative > 0, "lexicon", "a list with one or more negative words", negative)?;
        Ok(Self {
            #[cfg(feature = "chinese")]
            segmenter: scripts[1].then(|| {
                let mut segmenter = jieba_rs::Jieba::new();
                let mut words: Vec<_> =
                    weights.keys().filter(|word| word.contains(is_chinese)).collect();
                words.sort_unstable();
                words.into_iter().for_each(|word| _ = segmenter.add_word(word, None, None));
                segmenter.into()
            }),
            weights,
            scripts,
        })
    }

    /// The summed weights of the words in `text`, in linear time. `None` if it has no
    /// words, or is mostly in a script that the lexicon lacks.
    pub fn tone(&self, text: &str) -> Option<f64> {
        let text = text.to_lowercase();
        let letters = text.chars().filter(|c| c.is_alphabetic());
        let (all, chinese) = letters
            .fold((0, 0), |(all, chinese), c| (all + 1, chinese + usize::from(is_chinese(c))));
        if all == 0 || !self.scripts[usize::from(4 * chinese > all)] {
            return None;
        }
        let mut tone = 0.0;
        for clause in text.split(['.', ',', ';', '!', '?', '。', '，', '；', '！', '？']) {
            let words = self.words(clause);
            for (at, word) in words.iter().enumerate() {
                let weight = self.weights.get(*word).copied().unwrap_or(0.0);
                let is_negated =
                    || words[at.saturating_sub(REACH)..at].iter().any(|w| NEGATIONS.contains(w));
                tone += if weight > 0.0 && is_negated() { -weight } else { weight };
            }
        }
        Some(tone)
    }

    fn words<'a>(&self, clause: &'a str) -> Vec<&'a str> {
        let runs = clause.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty());
        #[cfg(feature = "chinese")]
        if let Some(segmenter) = &self.segmenter {
            return runs
                .flat_map(|run| segmenter.cut(run, false))
                .map(|token| token.word)
                .collect();
        }
        runs.collect()
    }
}
