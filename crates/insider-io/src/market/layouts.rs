//! The vendors' files, as data. A header is written as its key: its letters and digits in lower
//! case.

use super::fields::{ADJ_CLOSE, CLOSE};
use crate::TableKind::{self, Factors, Governance, Holders, News, Prices, Ratios, Statements};

/// A field, the keys of its headers, and the factor that gives plain units.
pub(super) type Column = (&'static str, &'static str, f64);

/// How one vendor writes one sort of table.
#[derive(Debug)]
pub(super) struct Layout {
    pub name: &'static str,
    pub tables: &'static [TableKind],
    /// Keys that the header must all have; `a|b` is either.
    pub signature: &'static str,
    /// These come before the [`plain`] ones.
    pub columns: &'static [Column],
    /// A row is used only if each of these columns, where it exists, has the value or
    /// (after `!`) has not.
    pub rows: &'static [(&'static str, &'static str)],
    /// Numbers that stand for no value. A letter does too, if there are any.
    pub missing: &'static [f64],
    /// The unit of the statement items that are not per share.
    pub unit: f64,
    /// Whether a minus marks a price as a quote, and zero as none.
    pub signed_prices: bool,
    /// Whether the closes allow for later splits and, unless there is an adjusted close beside
    /// them, for later dividends.
    pub adjusted: bool,
    /// Whether the row below the header gives each column's ticker.
    pub ticker_row: bool,
    /// Whether each column is a company's closes.
    pub is_wide: bool,
    /// Whether up to two rows of labels follow the header.
    pub label_rows: bool,
    /// Whether these are Chinese statements: every fiscal year ends in December, and rows dated
    /// 1 January repeat the year before as an opening balance.
    pub opening_rows: bool,
    /// Whether numeric columns that are no field pass through.
    pub passes_others: bool,
}

pub(super) const PLAIN: Layout = Layout {
    name: "",
    tables: &[],
    signature: "",
    columns: &[],
    rows: &[],
    missing: &[],
    unit: 1.0,
    signed_prices: false,
    adjusted: false,
    ticker_row: false,
    is_wide: false,
    label_rows: false,
    opening_rows: false,
    passes_others: true,
};

/// Told by the row of tickers below its header.
pub(super) const YFINANCE: Layout = Layout {
    name: "yfinance",
    adjusted: true,
    ticker_row: true,
    label_rows: true,
    columns: &[("date", "price datetime", 1.0)],
    ..PLAIN
};

/// Told by the traded companies in its header.
pub(super) const WIDE: Layout =
    Layout { name: "one column for each company", is_wide: true, ..PLAIN };

const CSMAR: Layout = Layout { label_rows: true, rows: &[("typrep", "A")], ..PLAIN };

pub(super) const LAYOUTS: &[Layout] = &[
    Layout {
        name: "CRSP's legacy daily file",
        tables: &[Prices],
        signature: "permno date prc|ret",
        columns: &[
            ("close", "prc", 1.0),
            ("return", "ret", 1.0),
            ("return_ex_dividend", "retx", 1.0),
            ("price_factor", "cfacpr", 1.0),
            ("high", "askhi", 1.0),
            ("low", "bidlo", 1.0),
            ("trade_count", "numtrd", 1.0),
            ("shares_outstanding", "shrout", 1e3),
        ],
        missing: &[-44.0, -55.0, -66.0, -77.0, -88.0, -99.0],
        signed_prices: true,
        ..PLAIN
    },
    Layout {
        name: "CRSP's CIZ daily file",
        tables: &[Prices],
        signature: "dlycaldt",
        columns: &[
            ("date", "dlycaldt", 1.0),
            ("close", "dlyprc dlyclose", 1.0),
            ("return", "dlyret", 1.0),
            ("return_ex_dividend", "dlyretx", 1.0),
            ("price_factor", "dlycumfacpr", 1.0),
            ("volume", "dlyvol", 1.0),
            ("high", "dlyhigh", 1.0),
            ("low", "dlylow", 1.0),
            ("bid", "dlybid", 1.0),
            ("ask", "dlyask", 1.0),
            ("trade_count", "dlynumtrd", 1.0),
            ("shares_outstanding", "shrout", 1e3),
        ],
        rows: &[("dlydelflg", "!Y")],
        signed_prices: true,
        ..PLAIN
    },
    Layout {
        name: "CSMAR's daily file",
        tables: &[Prices],
        signature: "stkcd trddt",
        columns: &[
            ("date", "trddt", 1.0),
            ("close", "clsprc", 1.0),
            ("adj_close", "adjprcwd", 1.0),
            ("return", "dretwd", 1.0),
            ("return_ex_dividend", "dretnd", 1.0),
            ("high", "hiprc", 1.0),
            ("low", "loprc", 1.0),
            ("volume", "dnshrtrd", 1.0),
            ("traded_value", "dnvaltrd", 1.0),
            ("float_cap", "dsmvosd", 1e3),
            ("market_cap", "dsmvtll", 1e3),
        ],
        ..CSMAR
    },
    Layout {
        name: "RESSET's daily file",
        tables: &[Prices],
        signature: "stkcd date clpr dret|daret|oppr|hipr",
        columns: &[
            ("close", "clpr", 1.0),
            ("return", "dret", 1.0),
            ("return_ex_dividend", "daret", 1.0),
            ("high", "hipr", 1.0),
            ("low", "lopr", 1.0),
            ("volume", "trdvol", 1.0),
            ("traded_value", "trdsum", 1.0),
            ("shares_outstanding", "fullshr", 1.0),
        ],
        ..PLAIN
    },
    Layout {
        name: "yfinance's history",
        tables: &[Prices],
        signature: "close dividends stocksplits",
        adjusted: true,
        ..PLAIN
    },
    Layout {
        name: "Compustat's daily file",
        tables: &[Prices],
        signature: "prccd ajexdi",
        columns: &[("price_factor", "ajexdi", 1.0), ("return_factor", "trfd", 1.0)],
        ..PLAIN
    },
    // Tiingo's and Alpha Vantage's among them, whose closes are as traded.
    Layout {
        name: "prices that state their splits or adjustments",
        tables: &[Prices],
        signature: "split|splits|splitratio|splitfactor|splitcoefficient|stocksplit|stocksplits|\
                    splitadjusted|dividendadjusted",
        ..PLAIN
    },
    Layout {
        name: "Kenneth French's factors",
        tables: &[Factors],
        signature: "_ mktrf",
        missing: &[-99.99, -999.0],
        ..PLAIN
    },
    Layout {
        name: "Compustat",
        tables: &[Statements],
        signature: "datadate gvkey|tic|cik|indfmt",
        rows: &[("indfmt", "INDL"), ("datafmt", "STD"), ("popsrc", "D"), ("consol", "C")],
        unit: 1e6,
        passes_others: false,
        ..PLAIN
    },
    Layout {
        name: "CSMAR's statements",
        tables: &[Statements],
        signature: "stkcd accper",
        columns: &[
            ("at", "a001000000", 1.0),
            ("act", "a001100000", 1.0),
            ("che", "a001101000", 1.0),
            ("rect", "a001111000", 1.0),
            ("invt", "a001123000", 1.0),
            ("ppent", "a001212000", 1.0),
            ("lt", "a002000000", 1.0),
            ("lct", "a002100000", 1.0),
            ("dlc", "a002101000", 1.0),
            ("ap", "a002108000", 1.0),
            ("dltt", "a002201000", 1.0),
            ("seq", "a003000000", 1.0),
            ("ceq", "a003100000", 1.0),
            ("csho", "a003101000", 1.0),
            ("sale_ytd", "b001101000 b001100000", 1.0),
            ("costs_ytd", "b001200000", 1.0),
            ("cogs_ytd", "b001201000", 1.0),
            ("xint_ytd", "b001211000", 1.0),
            ("xrd_ytd", "b001216000", 1.0),
            ("oiadp_ytd", "b001300000", 1.0),
            ("pi_ytd", "b001000000", 1.0),
            ("txt_ytd", "b002100000", 1.0),
            ("ni_ytd", "b002000000", 1.0),
            ("ib_ytd", "b002000101", 1.0),
            ("epspx_ytd", "b003000000", 1.0),
            ("oancf_ytd", "c001000000", 1.0),
            ("capx_ytd", "c002006000", 1.0),
            ("dp_ytd", "d000103000", 1.0),
        ],
        opening_rows: true,
        passes_others: false,
        ..CSMAR
    },
    Layout {
        name: "CSMAR",
        tables: &[Ratios, Governance, Holders, News],
        signature: "stkcd",
        ..CSMAR
    },
];

/// The numeric fields of a table in any layout, but for the statement items.
pub(super) fn plain(table: TableKind) -> &'static [Column] {
    match table {
        Prices => &[
            ("close", CLOSE, 1.0),
            ("adj_close", ADJ_CLOSE, 1.0),
            ("split", "splits splitratio splitfactor splitcoefficient stocksplit stocksplits", 1.0),
            ("dividend", "dividends", 1.0),
            ("split_adjusted", "", 1.0),
            ("dividend_adjusted", "", 1.0),
            ("return", "", 1.0),
            ("return_ex_dividend", "", 1.0),
            ("high", "highprice pxhigh prchd", 1.0),
            ("low", "lowprice pxlow prcld", 1.0),
            ("bid", "", 1.0),
            ("ask", "offer", 1.0),
            ("volume", "vol sharestraded sharevolume cshtrd", 1.0),
            ("traded_value", "dollarvolume", 1.0),
            ("trade_count", "numberoftrades", 1.0),
            ("shares_outstanding", "outstandingshares shares cshoc", 1.0),
            ("float_shares", "freefloat float floatingshares freefloatshares", 1.0),
            ("market_cap", "marketcapitalization", 1.0),
            ("float_cap", "", 1.0),
            ("market", "vwretd", 1.0),
        ],
        Factors => &[
            ("market", "mkt marketreturn mktret indexreturn vwretd sprtrn", 1.0),
            ("mkt_rf", "marketexcess excessmarketreturn rmrf", 1.0),
            ("rf", "riskfree riskfreerate", 1.0),
            ("smb", "", 1.0),
            ("hml", "", 1.0),
        ],
        Holders => &[
            (
                "stake",
                "stakepct stakepercent percent pct percentage ownership shareholding share fraction",
                1.0,
            ),
            ("shares", "sharesheld", 1.0),
            ("shares_outstanding", "", 1.0),
        ],
        Statements => &[
            ("fiscal_quarter", "fqtr datafqtr", 1.0),
            ("fiscal_year_end_month", "fyr", 1.0),
            ("fiscal_year", "fyearq fyear", 1.0),
        ],
        News => &[("tone", "sentiment sentimentscore score", 1.0)],
        _ => &[],
    }
}

/// The day that a row of prices, factors or news is about.
pub(super) const DAY: &str =
    "date day datetime timestamp tradedate tradingdate tradingday trddt pricedate datadate datum";
/// The end of the period that a row describes.
pub(super) const PERIOD: &str =
    "periodend period periodenddate fiscalperiodend fiscalyearend datadate accper reptdt enddate";
/// The day on which a row became public.
pub(super) const PUBLISHED: &str = "published publishedat publishedon publisheddate publicationdate publishdate pubdate publicdate \
    filed filingdate rdq fdate annodt declaredate announcementdate anndate announced releasedate available availabledate";
/// The words of a news report.
pub(super) const TEXT: &str = "title headline text body content summary article story";
/// Numbers that name or date a row, and so measure nothing.
pub(super) const NO_MEASURES: &str = "_ id index unnamed0 year fyear fyearq fiscalyear quarter month fyr rank sic naics permco ifcorrect";
