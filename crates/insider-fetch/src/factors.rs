//! Kenneth French's daily factors.

use std::io::{Cursor, Read};

use jiff::civil::Date;
use tipoff_core::Table;

use crate::Error;
use crate::client::{Request, Service, Size};
use crate::session::{Lifetime, Session};

const NAME: &str = "french/factors_daily.zip";

/// One day's market excess return, SMB, HML and risk-free rate, in per cent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Factors(Date, [f64; 4]);

impl Factors {
    pub fn table(rows: &[Self]) -> Table<'_> {
        let names = ["mkt_rf", "smb", "hml", "rf"].into_iter().enumerate();
        // Scaling up first keeps 0.07% from becoming 0.0007000000000000001.
        let share = |percent: f64| (percent * 1e6).round() / 1e8;
        let dated = Table::over(rows).column("date", |row| row.0);
        names
            .fold(dated, |table, (at, name)| table.column(name, move |row| share(row.1[at])))
            .finish()
    }
}

fn parse(zip: &[u8]) -> Result<Vec<Factors>, String> {
    let unpack = || {
        let (mut zip, mut text) = (zip::ZipArchive::new(Cursor::new(zip)).ok()?, Vec::new());
        zip.by_index(0).ok()?.take(16 << 20).read_to_end(&mut text).ok().map(|_| text)
    };
    let text = unpack().ok_or("the reply is no whole zip file")?;
    let row = |line: &str| {
        let mut cells = line.split(',').map(str::trim);
        let date = Date::strptime("%Y%m%d", cells.next()?).ok()?;
        // -99.99 and -999 stand for none.
        let numbers = cells.map(|cell| cell.parse().ok().filter(|n: &f64| n.abs() < 99.0));
        Some(Factors(date, numbers.collect::<Option<Vec<_>>>()?.try_into().ok()?))
    };
    let text = String::from_utf8_lossy(&text);
    let below =
        text.split(['\r', '\n']).skip_while(|line| line.replace(' ', "") != ",Mkt-RF,SMB,HML,RF");
    let rows: Vec<_> = below.filter_map(row).collect();
    if rows.is_empty() {
        Err("the zip file has no daily Mkt-RF, SMB, HML and RF".into())
    } else {
        Ok(rows)
    }
}

impl Session<'_> {
    pub(crate) fn factors(&mut self) -> Result<Vec<Factors>, Error> {
        let (days, stage) = (self.price_days(), self.stage("fetching factors", 1));
        let request = Request {
            service: Service::French,
            origin: "https://mba.tuck.dartmouth.edu",
            path: "/pages/faculty/ken.french/ftp/F-F_Research_Data_Factors_daily_CSV.zip".into(),
            size: Size::Page,
        };
        let reaches = |rows: &[Factors]| rows.last().is_some_and(|last| last.0 >= self.period.to);
        let is_enough =
            self.cache.read(NAME)?.is_some_and(|zip| parse(&zip).is_ok_and(|rows| reaches(&rows)));
        let lifetime = if is_enough { Lifetime::Forever } else { Lifetime::Changes };
        let rows = self.download(&request, NAME, lifetime, &stage, parse)?;
        let mut rows = self.listed("the factors", &request, rows).unwrap_or_default();
        if let Some(last) = rows.last().filter(|last| (self.period.to - last.0).get_days() > 4) {
            self.notes.push(format!(
                "the factors end on {}, as they are published a month or two late",
                last.0
            ));
        }
        rows.retain(|row| days.contains(row.0));
        Ok(rows)
    }
}
