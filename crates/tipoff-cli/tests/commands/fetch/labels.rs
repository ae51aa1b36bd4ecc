use std::fs;

use serde_json::json;

use super::mock::{self, Mock};
use super::{fetch, rows, succeeds, tipoff};

#[test]
fn defendants_label_trades_and_the_dismissed_do_not() {
    let (mock, folder) = (mock::market(), tempfile::tempdir().unwrap());
    let releases = [
        (
            101,
            "Ann Alder and Bo Birch",
            "The SEC charged Ann Alder and Bo Birch with insider trading.",
        ),
        (102, "Cy Cole", "The SEC charged Cy Cole with running a Ponzi scheme."),
        (103, "Bo T. Birch", "The SEC has dismissed its claims against Birch."),
        (104, "Di Dunn, et al.", "The SEC charged Di Dunn with insider trading."),
    ];
    let (path, mut list) = ("/enforcement-litigation/litigation-releases", String::new());
    for (number, title, text) in releases {
        list += &format!(
            "<tr class=\"pr-list-page-row\"><td><time datetime='2023-10-02T12:00:00Z'></time><td><div class='release-view__respondents'>\
             <a href='/elsewhere'>{title}</a></div><div class=\"view-table_subfield_release_number\"><span>LR-{number}</span></div></tr>"
        );
        mock.serve(
            format!("{path}/lr-{number}"),
            format!(
                "<html><nav>Report insider trading</nav><main><h1>LR {number}</h1><p>{text}</main>"
            ),
        );
    }
    mock.serve(format!("{path}?"), "<h1>Litigation Releases</h1>");
    mock.serve(format!("{path}?year=2023&month=All&page=0"), format!("<table>{list}</table>"));
    succeeds(&mut fetch(folder.path(), &mock, "ACME --defendants"));
    let names = |file| {
        rows(folder.path(), file)
            .iter()
            .map(|row| row.split(',').next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        (names("m/defendants.csv"), names("m/dismissals.csv")),
        (vec!["Ann Alder".into(), "Di Dunn".into()], vec!["Bo Birch".into()])
    );
    assert!(
        rows(folder.path(), "m/defendants.csv")[0]
            .ends_with(&format!("https://www.sec.gov{path}/lr-101"))
    );
    assert!(rows(folder.path(), "m/unlabelled.csv")[0].contains("does not name all"));

    // The last purchase follows the release.
    let said = succeeds(&mut tipoff(
        folder.path(),
        "features m --defendants m/defendants.csv --out t.csv",
    ));
    assert!(said.contains("2 true, 1 false"), "{said}");
}

#[test]
fn penalties_go_through_features_into_a_model() {
    let (mock, folder) = (Mock::start(), tempfile::tempdir().unwrap());
    let folder = folder.path();
    let notice = |at: u32| {
        let code =
            if at.is_multiple_of(2) { format!("，股票代码：{at:06}") } else { String::new() };
        let public =
            if at == 30 { String::new() } else { format!("，公开于6月{}日", at % 28 + 1) };
        let text = format!(
            "<p>我会对某甲内幕交易示例股份有限公司（以下简称示例{at}号{code}）股票一案进行了立案调查。</p>\
             <p>内幕信息形成于2023年3月1日{public}。某甲于2023年4月3日至4日买入“示例{at}号”。</p>"
        );
        json!({"url": format!("//www.csrc.gov.cn/{at}.shtml"), "publishedTimeStr": "2024-05-06 10:00:00", "contentHtml": text})
    };
    // The page size is capped below what was asked for.
    for (page, range) in [(1, 1..=20), (2, 21..=30)] {
        let path = format!(
            "/searchList/28de6b87eda140cb93de4dd10d11867d?_isAgg=true&_isJson=true&_pageSize=50&_template=index&page={page}"
        );
        mock.serve(
            path,
            json!({"data": {"total": 30, "results": range.map(notice).collect::<Vec<_>>()}})
                .to_string(),
        );
    }
    let said = succeeds(&mut fetch(folder, &mock, "--penalties"));
    assert!(said.contains("14 events") && said.contains("--security-codes"), "{said}");
    assert!(
        mock.site()
            .seen
            .iter()
            .all(|seen| seen.head.to_lowercase().contains("referer: https://www.csrc.gov.cn"))
    );

    let table = |name: &str, header: &str, row: &dyn Fn(u32) -> String| {
        fs::write(
            folder.join(name),
            format!("{header}\n{}", (1..=100).map(row).collect::<String>()),
        )
        .unwrap();
    };
    table("codes.csv", "Stkcd,Stknme", &|at| format!("{at},*ST示例{at}号\n"));
    succeeds(&mut fetch(folder, &mock, "--penalties --security-codes codes.csv"));
    assert_eq!((mock.count("page=2"), rows(folder, "m/unlabelled.csv").len()), (1, 1));
    let events = rows(folder, "m/penalties.csv");
    assert_eq!(
        events[0],
        "000001,2023-06-02,true,示例1号,stated,2023-03-01,2023-04-03,2023-04-04,https://www.csrc.gov.cn/1.shtml"
    );

    table("m/announcements.csv", "company,date", &|at| {
        format!("{at:06},2023-06-{:02}\n", at % 28 + 1)
    });
    let debt = |at: u32| if at < 30 { 700 + at } else { 200 + at };
    table("m/statements.csv", "company,period_end,total_assets,total_liabilities", &|at| {
        format!("{at:06},2022-12-31,1000,{}\n", debt(at))
    });
    let said = succeeds(&mut tipoff(
        folder,
        "features m --defendants m/penalties.csv --controls 1 --controls-within 30 --indicators nsga --out t.csv",
    ));
    assert!(said.contains("29 true, 29 false"), "{said}");
    succeeds(&mut tipoff(folder, "train t.csv --label label --model logistic --out model"));
    assert!(folder.join("model/model.json").exists());
}
