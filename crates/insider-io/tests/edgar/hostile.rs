use insider_io::edgar::Filing;
use proptest::prelude::*;

use super::*;

fn good() -> String {
    form("4", &[7], &["2024-03-04 S 100 7 900"], "")
}

#[test]
fn hostile_files_are_refused_and_the_batch_goes_on() {
    let nested = |levels| {
        form("4", &[7], &[], &format!("{}{}", "<a>".repeat(levels), "</a>".repeat(levels)))
    };
    let entities = "<!DOCTYPE d [<!ENTITY a \"aa\"><!ENTITY b \"&a;&a;\">]><ownershipDocument>&b;</ownershipDocument>";
    let attributes =
        format!("<a {}/>", (0..20_000).map(|n| format!("a{n}='' ")).collect::<String>());
    let archive = zip(&[("a.xml", good())]);
    let cases: [(Vec<u8>, &str); 7] = [
        (good()[..400].into(), "cut short"),
        (entities.into(), "entities"),
        (nested(40).into(), "nested"),
        (nested(150_000).into(), "nested"),
        (attributes.into(), "attributes"),
        (archive[..archive.len() / 2].into(), "cut short"),
        (zip(&[("SUBMISSION.tsv", vec![b'a'; 24 << 20])]), "over the limit"),
    ];
    for (bad, cause) in cases {
        let alone = read_with(&[("bad", &bad)], &EdgarParams::default()).unwrap_err().to_string();
        assert!(alone.contains(cause), "{alone}");
        let edgar = read(&[("bad", bad), ("good.xml", good().into_bytes())]);
        assert_eq!((edgar.problems.len(), trades(&edgar).len()), (1, 1));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_cut_filing_is_never_read(share in 0.0..1.0_f64) {
        let whole = good();
        let cut = (share * whole.len() as f64) as usize;
        prop_assert!(Filing::parse(&whole.as_bytes()[..cut]).is_err());
    }
}
