use contagion_sim::ndarray::array;
use contagion_sim::{Average, Error, ExperimentParams, NetworkParams, Population, Returns};

#[test]
fn agents_follow_table_4() {
    let network = NetworkParams::default().generate().unwrap();
    let seeds = &network.boards()[5].members;
    let experiment = ExperimentParams::default().episodes(200).run(&network, seeds).unwrap();
    let (truth, table) = (&experiment.truth, Population::default());

    let mut counts = [[0.0; 3]; 3];
    for (row, traits) in truth.traits.iter().enumerate() {
        assert_eq!(traits.class.is_some(), truth.reachable[row]);
        let Some(class) = traits.class else {
            assert!(!truth.informed.row(row).iter().any(|&informed| informed));
            continue;
        };
        counts[class.telling][class.conduct as usize] += 1.0;
        let within = |value, (low, high)| (low..high).contains(&value);
        assert!(within(traits.tells, table.tells[class.telling]));
        assert!(within(traits.acts, table.acts[class.conduct as usize]));
    }
    for (count, share) in counts.as_flattened().iter().zip(table.shares.as_flattened()) {
        assert!((count - share * 1703.0_f64).abs() <= 1.0);
    }
    assert!(seeds.iter().all(|seed| truth.informed.row(seed.index()).iter().all(|&knows| knows)));

    // Expected trades, trades, and their summed returns: uninformed, then informed.
    let mut totals = [[0.0; 3]; 2];
    for ((row, episode), &value) in experiment.returns.matrix().indexed_iter() {
        let informed = episode < 200 && truth.informed[[row, episode]];
        let (total, traits) = (&mut totals[usize::from(informed)], truth.traits[row]);
        total[0] += if informed { traits.acts } else { traits.trades_uninformed };
        total[1] += f64::from(value != 0.0);
        total[2] += value;
    }
    for ([expected, trades, sum], mean) in totals.into_iter().zip([0.0005, 0.003]) {
        assert!((trades - expected).abs() < 4.0 * expected.sqrt());
        assert!((sum / trades - mean).abs() < 4.0 * 0.0015 / trades.sqrt());
    }

    let ceiling = truth.score(&truth.ceiling(0.6)).unwrap();
    assert_eq!(ceiling.precision(), Some(1.0));
    assert!((ceiling.recall().unwrap() - 2.0 / 3.0).abs() < 0.1);
    let nobody = truth.score(&[]).unwrap();
    assert_eq!((nobody.precision(), nobody.f1()), (None, Some(0.0)));
    assert_eq!(truth.score(&[7, 7]).unwrap().named(), 1);
}

#[test]
fn lenses_match_a_worked_example() {
    let returns =
        Returns::new(array![[3.0, -1.0, 0.0, 2.0, 0.0], [1.0, 1.0, 1.0, 0.0, 0.0]], 3).unwrap();
    assert_eq!(returns.f1(), array![1.0, 3.0]);
    assert_eq!(returns.f2(Average::OverEpisodes), array![2.0 / 3.0 - 1.0, 1.0]);
    let over_trades = returns.f2(Average::OverTrades);
    assert!(over_trades[0] == -1.0 && over_trades[1].is_nan());
}

#[test]
fn bad_settings_are_named() {
    let network = NetworkParams::default().generate().unwrap();
    let refusal = |params: ExperimentParams| params.run(&network, &[]).unwrap_err().to_string();
    let default = ExperimentParams::default;
    assert!(refusal(default().deviation(f64::NAN)).contains("deviation"));
    assert!(refusal(default().episodes(usize::MAX)).contains("over the limit"));
    let uneven = Population::default().shares([[0.1; 3]; 3]);
    assert!(refusal(default().population(uneven)).contains("shares"));
    assert!(matches!(Returns::new(array![[0.0, f64::NAN]], 1), Err(Error::Return { col: 1, .. })));
}
