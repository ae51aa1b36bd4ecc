//! The services, on loopback. The companies, people and cases are invented.

use std::collections::{BTreeMap, VecDeque};
use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use jiff::ToSpan;
use jiff::civil::{Date, Weekday, date};
use serde_json::{Value, json};

pub const KEY: &str = "s3cr3t-key-0123456789";

#[derive(Clone)]
pub enum Reply {
    /// The status, further lines of the header, and the body.
    Whole(u16, String, Vec<u8>),
    /// Half of the real body, and then the connection closes.
    Dropped,
    Stalled,
}

pub fn status(code: u16, body: impl Into<Vec<u8>>) -> Reply {
    Reply::Whole(code, String::new(), body.into())
}

pub struct Seen {
    pub path: String,
    pub head: String,
    pub at: Instant,
}

#[derive(Default)]
pub struct Site {
    /// A body serves every path that starts with its key, unless a longer key fits.
    pub files: BTreeMap<String, Vec<u8>>,
    /// What the next requests for a path with this part get instead.
    pub faults: Vec<(String, VecDeque<Reply>)>,
    pub seen: Vec<Seen>,
}

pub struct Mock {
    pub url: String,
    site: Arc<Mutex<Site>>,
}

impl Mock {
    pub fn start() -> Self {
        let (listener, site) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<Site>>::default());
        let (url, served) = (format!("http://{}", listener.local_addr().unwrap()), site.clone());
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let site = served.clone();
                std::thread::spawn(move || answer(stream, &site));
            }
        });
        Self { url, site }
    }

    pub fn site(&self) -> MutexGuard<'_, Site> {
        self.site.lock().unwrap()
    }

    pub fn serve(&self, path: impl Into<String>, body: impl Into<Vec<u8>>) {
        self.site().files.insert(path.into(), body.into());
    }

    pub fn fault(&self, part: &str, replies: impl IntoIterator<Item = Reply>) {
        self.site().faults.push((part.into(), replies.into_iter().collect()));
    }

    pub fn count(&self, part: &str) -> usize {
        self.site().seen.iter().filter(|seen| seen.path.contains(part)).count()
    }
}

fn answer(mut stream: TcpStream, site: &Mutex<Site>) -> std::io::Result<()> {
    let lines =
        BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let head = lines.collect::<Vec<_>>().join("\n");
    let path = head.split(' ').nth(1).unwrap_or_default().to_owned();
    let mut site = site.lock().unwrap();
    let file = site.files.iter().rfind(|file| path.starts_with(file.0)).map(|file| file.1.clone());
    let fault = site
        .faults
        .iter_mut()
        .filter(|fault| path.contains(&fault.0))
        .find_map(|fault| fault.1.pop_front());
    let usual = match file.clone() {
        _ if !head.contains('@') => status(403, "<html>Undeclared Automated Tool</html>"),
        _ if path.starts_with("/tiingo") && !head.contains(&format!("Token {KEY}")) => {
            status(403, r#"{"detail":"Invalid token."}"#)
        }
        Some(body) => status(200, body),
        None if path.contains("-index/") => status(403, "<Error><Code>AccessDenied</Code></Error>"),
        None => status(404, "<Error><Code>NoSuchKey</Code></Error>"),
    };
    site.seen.push(Seen { path, head, at: Instant::now() });
    drop(site);
    let (code, more, body, share) = match fault.unwrap_or(usual) {
        Reply::Whole(code, more, body) => (code, more, body, 1),
        Reply::Dropped => (200, String::new(), file.unwrap(), 2),
        Reply::Stalled => {
            std::thread::sleep(Duration::from_secs(60));
            return Ok(());
        }
    };
    write!(
        stream,
        "HTTP/1.1 {code} X\r\nConnection: close\r\nContent-Length: {}\r\n{more}\r\n",
        body.len()
    )?;
    stream.write_all(&body[..body.len() / share])
}

pub fn zip(files: &[(&str, String)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

pub fn trading_days() -> impl Iterator<Item = Date> {
    let days = date(2022, 1, 3).series(1.day()).take(760);
    days.filter(|day| !matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday))
}

/// A Form 4 with one purchase, or an earnings 8-K, filed on a day.
#[derive(Clone, Copy)]
pub struct Filed {
    pub cik: u32,
    pub number: u32,
    pub form: &'static str,
    pub day: Date,
}

impl Filed {
    pub fn accession(self) -> String {
        format!("{:010}-23-{:06}", self.cik, self.number)
    }

    pub fn serve(self, mock: &Mock) {
        let (Self { cik, number, form, day }, accession) = (self, self.accession());
        let folder =
            format!("/Archives/edgar/data/{cik}/{}/{accession}", accession.replace('-', ""));
        let compact = day.strftime("%Y%m%d");
        let header = format!(
            "<SEC-HEADER>{accession}.hdr.sgml\n<ACCEPTANCE-DATETIME>{compact}160512\n<ACCESSION-NUMBER>{accession}\n\
             <TYPE>{form}\n<PERIOD>{compact}\n<ITEMS>2.02\n<FILING-DATE>{compact}\n<CIK>{cik:010}\n</SEC-HEADER>"
        );
        if form == "8-K" {
            // Some headers are served only with their documents.
            let ending = if number % 2 == 0 { "hdr.sgml" } else { "txt" };
            return mock.serve(format!("{folder}.{ending}"), header);
        }
        let xml = format!(
            "<ownershipDocument><documentType>4</documentType><periodOfReport>{day}</periodOfReport>\
             <issuer><issuerCik>{cik}</issuerCik><issuerName>Issuer</issuerName></issuer>\
             <reportingOwner><reportingOwnerId><rptOwnerCik>900{cik}</rptOwnerCik><rptOwnerName>ALDER ANN</rptOwnerName></reportingOwnerId></reportingOwner>\
             <nonDerivativeTable><nonDerivativeTransaction><securityTitle><value>Common Stock</value></securityTitle>\
             <transactionDate><value>{day}</value></transactionDate><transactionCoding><transactionCode>P</transactionCode></transactionCoding>\
             <transactionAmounts><transactionShares><value>{number}00</value></transactionShares>\
             <transactionPricePerShare><value>50</value></transactionPricePerShare></transactionAmounts>\
             </nonDerivativeTransaction></nonDerivativeTable></ownershipDocument>"
        );
        mock.serve(
            format!("{folder}.txt"),
            format!("<SEC-DOCUMENT>\n{header}\n<DOCUMENT><XML>{xml}</XML></DOCUMENT>"),
        );
    }
}

fn arrays(filings: &[Filed]) -> Value {
    let column = |cell: fn(&Filed) -> String| filings.iter().map(cell).collect::<Vec<_>>();
    json!({
        "accessionNumber": column(|own| own.accession()),
        "form": column(|own| own.form.into()),
        "filingDate": column(|own| own.day.to_string()),
        // As on EDGAR, this is on no certain clock.
        "acceptanceDateTime": column(|own| format!("{}T16:05:12.000Z", own.day)),
    })
}

/// Lists the filings before July 2023 on an older page.
pub fn list(mock: &Mock, cik: u32, ticker: &str, filings: &[Filed]) {
    let (older, recent): (Vec<_>, Vec<_>) =
        filings.iter().partition(|own| own.day < date(2023, 7, 1));
    let page = format!("CIK{cik:010}-submissions-001.json");
    let files = json!([
        {"name": page, "filingFrom": "2022-06-01", "filingTo": "2023-06-30"},
        {"name": format!("CIK{cik:010}-submissions-002.json"), "filingFrom": "2001-01-01", "filingTo": "2022-05-31"},
    ]);
    let first = json!({"cik": cik.to_string(), "name": ticker, "tickers": [ticker], "filings": {"recent": arrays(&recent), "files": files}});
    mock.serve(format!("/submissions/CIK{cik:010}.json"), first.to_string());
    mock.serve(format!("/submissions/{page}"), arrays(&older).to_string());
}

/// In 2023, three purchases and two reports; and one purchase before it.
pub fn filings(cik: u32) -> Vec<Filed> {
    let days = [
        ("4", 2023, 2, 6),
        ("8-K", 2023, 2, 8),
        ("8-K", 2023, 8, 9),
        ("4", 2023, 8, 7),
        ("4", 2023, 11, 1),
        ("4", 2022, 9, 1),
    ];
    days.into_iter()
        .zip(1..)
        .map(|((form, y, m, d), number)| Filed { cik, number, form, day: date(y, m, d) })
        .collect()
}

/// Two companies with their filings and prices, and the factors.
pub fn market() -> Mock {
    let mock = Mock::start();
    let tickers = json!({"0": {"cik_str": 11, "ticker": "ACME"}, "1": {"cik_str": 12, "ticker": "BOLT-B"}, "2": {"cik_str": 13, "ticker": "../X"}});
    mock.serve("/files/company_tickers.json", tickers.to_string());
    for (cik, ticker) in [(11, "ACME"), (12, "BOLT-B")] {
        filings(cik).into_iter().for_each(|filed| filed.serve(&mock));
        list(&mock, cik, ticker, &filings(cik));
        let bar = |(day, at): (Date, u32)| {
            let close = 50.0 + f64::from(at * cik).sin();
            format!("{day},{close},{close},{close},{close},1000,{close},0,0,0,1000,0.0,1.0\n")
        };
        let header = "date,close,high,low,open,volume,adjClose,adjHigh,adjLow,adjOpen,adjVolume,divCash,splitFactor";
        mock.serve(
            format!("/tiingo/daily/{ticker}/prices?"),
            format!("{header}\n{}", trading_days().zip(0..).map(bar).collect::<String>()),
        );
    }
    let factors = trading_days().zip(0..).map(|(day, at)| {
        format!("{},{:7.2},  0.10, -0.20, 0.010\r\n", day.strftime("%Y%m%d"), f64::from(at).cos())
    });
    let factors = format!(
        "An invented file.\r\n\r\n,Mkt-RF,SMB,HML,RF\r\n{}\r\nCopyright nobody",
        factors.collect::<String>()
    );
    mock.serve(
        "/pages/faculty/ken.french/ftp/F-F_Research_Data_Factors_daily_CSV.zip",
        zip(&[("factors.CSV", factors)]),
    );
    mock
}
