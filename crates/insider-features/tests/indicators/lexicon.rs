use insider_features::indicators::Lexicon;

#[test]
fn phrases_hyphens_and_contractions_count() {
    let words = [("Going concern", -4.0), ("concern", -1.0), ("write-off", -2.0), ("gain", 8.0)];
    let lexicon = Lexicon::new(words).unwrap();
    let texts =
        ["A going concern doubt", "Going, concern", "A write off", "It didn’t gain", "No. A gain"];
    assert_eq!(texts.map(|text| lexicon.tone(text)), [-4.0, -1.0, -2.0, -8.0, 8.0].map(Some));
}

/// The weights are powers of two, so that a sum shows which words were counted.
#[cfg(feature = "chinese")]
#[test]
fn chinese_is_scored_by_words_and_not_by_characters() {
    let words = [
        ("亏损", -1.0),
        ("增长", 2.0),
        ("立案调查", -4.0),
        ("盈利", 8.0),
        ("跌", -16.0),
        ("爆雷", -32.0),
    ];
    let lexicon = Lexicon::new(words).unwrap();
    for (text, tone) in [
        // The company / made / a loss; revenue / grew.
        ("公司出现亏损，收入增长", Some(-1.0 + 2.0)),
        // Revenue / did not / grow.
        ("收入没有增长", Some(-2.0)),
        // The company / has not yet / achieved / a profit.
        ("公司尚未实现盈利", Some(-8.0)),
        // The negation ends with its clause.
        ("成本没有变化。收入增长", Some(2.0)),
        // "Steadily" and "future" begin with a negation's character, and are none.
        ("未来收入不断增长", Some(2.0)),
        // "Ups and downs" holds the character for "fall".
        ("剧情跌宕起伏", Some(0.0)),
        // One entry that is two ordinary words, and one that is slang.
        ("公司被证监会立案调查", Some(-4.0)),
        ("2023年业绩爆雷", Some(-32.0)),
        ("A loss", None),
    ] {
        assert_eq!(lexicon.tone(text), tone, "{text}");
    }
}
