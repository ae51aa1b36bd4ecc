//! The fields of each table, and the headers that stand for them.

use super::{TableKind, amounts, compliance, instrument, labels, side, status};
use crate::spelling::text::{among, words};
use crate::spelling::{date, number};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Investor,
    Company,
    Date,
    Time,
    Side,
    Code,
    AcquiredDisposed,
    Instrument,
    PutCall,
    Planned,
    Underlying,
    Contract,
    Expiry,
    Currency,
    Status,
    Cancelled,
    Corrected,
    Codes,
    Mode,
    DecisionMaker,
    TradeId,
    OrderId,
    OriginalId,
    Kind,
    Scheduled,
    PlanAdopted,
    Start,
    End,
    AccountType,
    Address,
    Household,
    Employer,
    Opened,
    // From here on, numbers.
    Quantity,
    Price,
    Value,
    ValueLow,
    ValueHigh,
    Strike,
    Multiplier,
    Filled,
    Close,
    AdjClose,
    Volume,
    Ratio,
    Market,
    MktRf,
    Rf,
}

impl Field {
    pub const COUNT: usize = Self::Rf as usize + 1;

    pub fn is_numeric(self) -> bool {
        self as usize >= Self::Quantity as usize
    }

    /// Whether a row of indicators has the field's cell as it is written, like a column
    /// that holds no field.
    pub fn is_carried(self) -> bool {
        (Self::Underlying as usize..=Self::OriginalId as usize).contains(&(self as usize))
            || matches!(self, Self::Multiplier | Self::Filled)
    }
}

/// Whether a cell, under a header with this key, can only be the field's.
type ContentTest = fn(&str, &str) -> bool;

/// Lists of headers are their keys, separated by spaces.
#[derive(Clone, Copy)]
pub(super) struct Spec {
    pub field: Field,
    pub name: &'static str,
    pub synonyms: &'static str,
    /// Headers that often mean something else. The empty key is written `_`.
    pub doubtful: &'static str,
    pub settled_by: Option<ContentTest>,
    /// Whether, of several synonyms in one file, the first in the list is taken.
    pub is_ranked: bool,
}

const fn spec(field: Field, name: &'static str, synonyms: &'static str) -> Spec {
    Spec { field, name, synonyms, doubtful: "", settled_by: None, is_ranked: false }
}

const fn ranked(field: Field, name: &'static str, synonyms: &'static str) -> Spec {
    Spec { is_ranked: true, ..spec(field, name, synonyms) }
}

impl Spec {
    const fn doubting(self, doubtful: &'static str, settled_by: Option<ContentTest>) -> Self {
        Self { doubtful, settled_by, ..self }
    }

    pub fn is_named(&self, key: &str) -> bool {
        self.name.bytes().filter(|&b| b != b'_').eq(key.bytes())
    }

    pub fn knows(&self, key: &str) -> bool {
        self.is_named(key) || among(key, self.synonyms) || among(key, self.doubtful)
    }
}

/// A header's letters and digits in lower case, without a unit at its end; `_` if it has none.
pub(super) fn key(header: &str) -> String {
    const UNITS: &str = "usd eur gbp chf jpy cny cad aud sek nok dkk utc gmt et est local yyyy mm dd yy \
                         yyyymmdd hh ss gbx pence zar zac ils ila hkd inr pln";
    // RESSET puts a Chinese label before each name, as in `收盘价(元)_Clpr`.
    let is_labelled = |(label, name): &(&str, &str)| {
        label.contains(|c| ('一'..='鿿').contains(&c))
            && name.len() > 3
            && name.bytes().all(|b| b.is_ascii_alphanumeric())
    };
    let header = header.split_once('_').filter(is_labelled).map_or(header, |parts| parts.1);
    let mut words = words(header.strip_suffix("(p)").unwrap_or(header));
    while words.len() > 1 && words.last().is_some_and(|word| among(word, UNITS)) {
        words.pop();
    }
    if words.is_empty() { "_".into() } else { words.concat() }
}

pub(super) const INVESTOR: Spec = spec(
    Field::Investor,
    "investor",
    "investorid investorname trader traderid tradername insider insiderid insidername person \
     personid member memberid membername senator representative politician legislator filer \
     filername filerid reportingowner reportingownername reportingname reportingperson \
     rptownername rptownercik ownername ownerid ownercik accountid accountnumber accountno \
     client clientid customer customerid director executive pdmr shareholder",
)
.doubting("owner name account id user agent holder", None);

pub(super) const COMPANY: Spec = spec(
    Field::Company,
    "company",
    "companyid companyname ticker tickersymbol symbol stocksymbol stockticker stock stockcode \
     stockid tic issuer issuername issuercik issuerticker issuertradingsymbol tradingsymbol firm \
     firmid isin cusip sedol permno gvkey stkcd ric securityid underlying underlyingsymbol",
)
.doubting("security name code cik id asset", None);

/// In a table without people, a CIK can only be the company's.
const ISSUER: Spec = Spec { settled_by: Some(|key, _| key == "cik"), ..COMPANY };

/// A data frame's index is often its dates, under no name.
const fn date_known_as(synonyms: &'static str, doubtful: &'static str) -> Spec {
    let is_date: ContentTest =
        |key, text| key == "_" && text.len() >= 8 && date::parse(text).is_some();
    spec(Field::Date, "date", synonyms).doubting(doubtful, Some(is_date))
}

const DAY: Spec = date_known_as(
    "day datetime timestamp tradedate tradingdate tradingday pricedate datadate datum",
    "_ time",
);

pub(super) const CURRENCY: Spec = ranked(
    Field::Currency,
    "currency",
    "pricecurrency currencypriceshare priceccy tradecurrency tradeccy transactioncurrency \
     instrumentcurrency quotecurrency localcurrency currencyprimary currencycode ccy curr cur \
     curcd curcdd währung waehrung devise monnaie moneda divisa moeda valuta valuutta waluta měna \
     parabirimi валюта 币种 货币 幣別 通貨 통화",
);

/// The headers of columns that may spell out an option beside its company.
pub(super) const CONTRACT_HEADERS: &str = "optionsymbol occsymbol osisymbol contractsymbol localsymbol symbol \
    ticker tradingsymbol option instrument instrumentname security securityname product \
    description securitydescription assetdescription";

const TRADES: &[Spec] = &[
    INVESTOR,
    // It comes before the company, for which it stands in where there is no other.
    ranked(Field::Underlying, "underlying", "underlyingsymbol underlyingticker rootsymbol"),
    COMPANY,
    date_known_as(
        "tradedate transactiondate transdate trandate txdate txndate executiondate dealdate \
         dateoftransaction dateoftrade tradingdate traded day datetime timestamp tradedatetime \
         tradingdatetime executedat datum",
        "_ filingdate filed disclosuredate reportdate settlementdate",
    ),
    spec(
        Field::Side,
        "side",
        "buysell buyorsell bs direction action transactiontype tradetype txtype \
         txntype transaction tradeside orderside purchasesale natureoftransaction",
    )
    .doubting("type", Some(|_, text| side::is_spelled_out(text))),
    ranked(
        Field::Status,
        "status",
        "tradestatus executionstatus execstatus fillstatus transactionstatus orderstatus ordstatus \
         orderstate dealstatus reportstatus recordstatus filingstatus exectype cancelcorrect \
         auftragsstatus statut état etat estado situação situacao stato statuss tila stan durum \
         статус 状态 委托状态 成交状态 订单状态 狀態 状態 注文状況 상태",
    )
    .doubting(
        "state action transactiontype transtype recordtype reporttype event eventtype",
        // OK is also Oklahoma.
        Some(|key, text| status::is_status(text) && (key, text) != ("state", "OK")),
    ),
    ranked(
        Field::Cancelled,
        "cancelled",
        "canceled cancel iscancelled iscanceled cancelflag cancelledflag cancelind cancelindicator \
         cancellation cancellationflag cancellationindicator cxl cxlflag busted isbusted bust void \
         voided isvoid deleted isdeleted reversal isreversal reversalflag reversalindicator \
         reversed isreversed storno storniert annulé annule anulado cancelado annullato makulerad \
         canceldate cancelleddate cancelledat canceledat",
    ),
    ranked(
        Field::Corrected,
        "corrected",
        "correction iscorrection iscorrected correctionflag correctionindicator amendment \
         isamendment amended isamended korrektur korrigering",
    ),
    ranked(Field::Codes, "codes", "notescodes"),
    ranked(
        Field::Mode,
        "mode_of_acquisition",
        "modeofacquisitiondisposal modeofacquisitionordisposal acquisitionmode acqmode \
         methodofacquisition acquisitionmethod modeoftransaction natureofchange erwerbsart \
         变动原因 变动方式 股份变动原因 취득처분방법",
    ),
    ranked(Field::DecisionMaker, "decision_maker", "decisionmakerid decisionmakercode"),
    ranked(
        Field::TradeId,
        "trade_id",
        "execid executionid ibexecid fillid dealid transactionid txid txnid tradeno tradenumber \
         traderef tradereference transactionreference transactionreferencenumber transactionref \
         dealnumber 成交编号",
    ),
    ranked(
        Field::OrderId,
        "order_id",
        "orderno ordernumber orderref orderreference iborderid clordid ordernummer auftragsnummer \
         委托编号",
    ),
    ranked(
        Field::OriginalId,
        "original_id",
        "origtradeid originaltradeid execrefid origexecid originalexecid origtransactionid \
         originaltransactionid origid reftradeid originaltraderef originalreference originalref \
         cancels cancelsid cancelstradeid cancelledtradeid reverses reversalof corrects \
         correctionof replaces",
    ),
    spec(Field::Code, "code", "transactioncode transcode trancode txcode form4code")
        .doubting("code type transactiontype tradetype transaction action", Some(side::is_code)),
    spec(
        Field::AcquiredDisposed,
        "acquired_disposed",
        "ad aord acqdisp acquiredordisposed acquireddisposedcode transactionacquireddisposedcode \
         transacquireddispcd acquisitionordisposition acquistionordisposition acquisitiondisposal",
    ),
    spec(
        Field::Quantity,
        "quantity",
        "qty shares sharestraded numberofshares numshares noofshares units contracts \
         transactionshares transshares securitiestransacted signedquantity \
         tradequantity totalqty orderqty orderquantity",
    )
    .doubting("amount size volume", None),
    ranked(
        Field::Filled,
        "filled_quantity",
        "lastqty lastshares filledqty qtyfilled quantityfilled fillqty fillquantity filledshares \
         sharesfilled executedquantity executedqty execqty 成交数量 cumqty cumulativeqty \
         cumulativequantity",
    ),
    spec(
        Field::Price,
        "price",
        "tradeprice pricepershare shareprice unitprice executionprice fillprice \
         averageprice avgprice transactionprice transactionpricepershare \
         transpricepershare tprice priceshare",
    ),
    spec(
        Field::Value,
        "value",
        "tradevalue transactionvalue totalvalue dollarvalue notional consideration \
         valuerange amountrange",
    )
    .doubting(
        "amount size range total tradesize",
        Some(|_, text| number::has_currency(text) || amounts::bracket(text).is_some()),
    ),
    spec(Field::ValueLow, "value_low", "valuemin minvalue amountlow amountmin minamount"),
    spec(Field::ValueHigh, "value_high", "valuemax maxvalue amounthigh amountmax maxamount"),
    spec(
        Field::Time,
        "time",
        "tradetime transactiontime executiontime timeofday timestamp datetime \
         executedat",
    ),
    spec(
        Field::Instrument,
        "instrument",
        "instrumenttype assettype assetclass securitytype sectype securitytitle \
         tickertype producttype assetcategory typeofsecurity typeofinstrument instrumentclass \
         artdesinstruments wertpapierart instrumenttyp typedinstrument naturedelinstrument \
         tipodeinstrumento tipostrumento tipodistrumento soorteffect 证券类型 证券类别",
    )
    .doubting(
        "instrument type security asset product",
        // Under these two headers a long text is a name, even if it ends in `ETF`.
        Some(|key, text| {
            instrument::is_known(text)
                && !(among(key, "instrument product") && words(text).len() > 4)
        }),
    ),
    spec(Field::PutCall, "put_call", "callput putorcall optiontype cpflag optionright")
        .doubting("right cp pc", Some(|_, text| among(text, "P C") || instrument::is_known(text))),
    spec(Field::Strike, "strike", "strikeprice"),
    ranked(Field::Expiry, "expiry", "expirydate expiration expirationdate expdate optionexpiry"),
    ranked(
        Field::Multiplier,
        "multiplier",
        "contractmultiplier contractsize pricemultiplier mult sharespercontract multiplikator \
         kontraktgröße multiplicateur multiplicador moltiplicatore 合约乘数 合约单位",
    ),
    spec(Field::Contract, "option_symbol", ""),
    CURRENCY,
    spec(
        Field::Planned,
        "planned",
        "plan planflag tradingplan 10b51 10b51plan 10b51flag rule10b51 rule10b51plan \
         is10b51 is10b51plan plan10b51 aff10b5one isplanned ärkoppladtillaktieprogram",
    ),
    ranked(
        Field::PlanAdopted,
        "plan_adopted",
        "planadoptiondate planadopteddate planadoption adoptiondate dateadopted plandate 10b51adoptiondate 10b51plandate",
    ),
];

const ANNOUNCEMENTS: &[Spec] = &[
    ISSUER,
    date_known_as(
        "announcementdate announcedate announced announcedat anndate anndats eventdate releasedate \
         earningsdate newsdate publicationdate published publishedat reportdate rdq day datetime \
         timestamp datum",
        "_ filingdate",
    ),
    spec(
        Field::Time,
        "time",
        "announcementtime anntime anntims eventtime releasetime earningstime \
             earningscalltime timeofday timing session when hour timestamp datetime",
    ),
    spec(Field::Kind, "kind", "type category event eventtype announcementtype newstype"),
    ranked(Field::Scheduled, "scheduled", "isscheduled scheduledflag prescheduled"),
];

/// The `first_seen` and `last_seen` of `tipoff edgar` are dates of filings, and no span.
const INSIDERS: &[Spec] = &[
    INVESTOR,
    COMPANY,
    ranked(
        Field::Start,
        "start",
        "startdate datestart datestartrole begin begindate from fromdate datefrom validfrom \
         effectivefrom since appointed dateappointed appointmentdate added dateadded accessobtained \
         accessgranted wallcrossed von",
    ),
    ranked(
        Field::End,
        "end",
        "enddate dateend dateendrole to todate dateto validto validuntil effectiveto until \
         resigned dateresigned resignationdate removed dateremoved ceased accessceased bis",
    ),
];

const RESTRICTED: &[Spec] = &[
    ISSUER,
    INVESTOR_BOUND,
    ranked(
        Field::Start,
        "start",
        "startdate datestart begin begindate from fromdate datefrom validfrom effectivefrom \
         effectivedate since added dateadded addedon restrictedfrom restrictionstart von",
    ),
    ranked(
        Field::End,
        "end",
        "enddate dateend to todate dateto validto validuntil effectiveto until removed dateremoved \
         removedon lifted datelifted expiry expirydate expires restrictedto restricteduntil \
         restrictionend bis",
    ),
];

/// In a restricted list a `client` is the company that is advised, and a `name` is the company's.
const INVESTOR_BOUND: Spec = spec(
    Field::Investor,
    "investor",
    "investorid investorname trader traderid tradername employee \
 employeeid employeename staff person personid insider account accountid accountnumber appliesto",
);

/// Each but the first is an attribute under the field's name, as other columns are under theirs.
const INVESTORS: &[Spec] = &[
    INVESTOR,
    ranked(
        Field::AccountType,
        "type",
        "investortype clienttype customertype tradertype holdertype entitytype \
         investorcategory clientcategory accounttype",
    ),
    ranked(
        Field::Address,
        "address",
        "homeaddress residentialaddress fulladdress mailingaddress postaladdress \
         streetaddress address1 addressline1 addr anschrift adresse",
    ),
    ranked(
        Field::Household,
        "household",
        "householdid householdnumber householdno hhid family familyid haushalt",
    ),
    ranked(Field::Employer, "employer", "employername employedby workplace arbeitgeber"),
    ranked(
        Field::Opened,
        "opened",
        "dateopened opendate openeddate openedon openedat openingdate accountopened \
         accountopendate accountopeneddate accountopeningdate",
    ),
];

/// Vendors' layouts share these synonyms.
pub(super) const CLOSE: &str =
    "closeprice closingprice closelast last lastprice pxlast price prc prccd";
pub(super) const ADJ_CLOSE: &str = "adjustedclose closeadj closeadjusted adjcloseprice adjustedcloseprice adjprice adjustedprice adjusted";

const PRICES: &[Spec] = &[
    ISSUER,
    DAY,
    spec(Field::Close, "close", CLOSE).doubting("value", None),
    spec(Field::AdjClose, "adj_close", ADJ_CLOSE),
    spec(Field::Volume, "volume", "sharevolume"),
    CURRENCY,
];

const SPLITS: &[Spec] = &[
    ISSUER,
    date_known_as("splitdate exdate effectivedate executiondate day datetime timestamp datum", "_"),
    spec(Field::Ratio, "ratio", "split splits splitratio stocksplit stocksplits")
        .doubting("factor splitfactor", None),
];

const FACTORS: &[Spec] = &[
    DAY,
    spec(Field::Market, "market", "mkt marketreturn mktret indexreturn vwretd sprtrn")
        .doubting("return ret index", None),
    spec(Field::MktRf, "mkt_rf", "marketexcess excessmarketreturn rmrf"),
    spec(Field::Rf, "rf", "riskfree riskfreerate"),
];

/// All other columns of an event are carried along as they are.
const EVENTS: &[Spec] = &[
    ANNOUNCEMENTS[0],
    ANNOUNCEMENTS[1],
    spec(
        Field::Investor,
        "investor",
        "investorid trader insider insiderid insidername person filer reportingowner ownerid ownername",
    ),
];

pub(super) fn of(table: TableKind) -> &'static [Spec] {
    match table {
        TableKind::Trades => TRADES,
        TableKind::Announcements => ANNOUNCEMENTS,
        TableKind::Prices => PRICES,
        TableKind::Splits => SPLITS,
        TableKind::Insiders => INSIDERS,
        TableKind::Factors => FACTORS,
        TableKind::Investors => INVESTORS,
        TableKind::Events => EVENTS,
        TableKind::Restricted => RESTRICTED,
        _ => &[],
    }
}

/// The table's other fields, which change no record and are matched when they are picked.
pub(super) fn extras(table: TableKind) -> impl Iterator<Item = &'static str> {
    labels::fields(table).iter().copied().chain(compliance::fields(table))
}

/// For each field of the table, the keys of the headers that may stand for it.
pub(super) fn headers(table: TableKind) -> Vec<String> {
    let keys = |spec: &Spec| format!("{} {} {}", key(spec.name), spec.synonyms, spec.doubtful);
    of(table).iter().map(keys).collect()
}

/// The keys of the headers that may name a company, in a table that has no people.
pub(super) fn company_keys() -> String {
    format!("company {} cik stkcd lpermno", COMPANY.synonyms)
}

pub(super) fn name(table: TableKind, field: Field) -> &'static str {
    of(table).iter().find(|spec| spec.field == field).map_or("", |spec| spec.name)
}

/// Groups of fields of which a file must have at least one each.
pub(super) fn required(table: TableKind) -> &'static [&'static [Field]] {
    use Field::*;
    match table {
        TableKind::Trades => {
            &[&[Investor], &[Company], &[Date], &[Side, Code, AcquiredDisposed, Quantity, Filled]]
        }
        TableKind::Announcements | TableKind::Events => &[&[Company], &[Date]],
        TableKind::Prices => &[&[Company], &[Date], &[Close, AdjClose]],
        TableKind::Splits => &[&[Company], &[Date], &[Ratio]],
        TableKind::Insiders => &[&[Investor], &[Company]],
        TableKind::Factors => &[&[Date], &[Market, MktRf]],
        TableKind::Investors => &[&[Investor]],
        // Without a column for the end, every restriction would last for ever.
        TableKind::Restricted => &[&[Company], &[Start], &[End]],
        _ => &[],
    }
}
