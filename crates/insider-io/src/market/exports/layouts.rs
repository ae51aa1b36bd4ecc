//! The layouts of trades, as data. A header is written as its key: its letters and digits in lower
//! case, without a currency at its end.

use super::{Export, rules};
use crate::spelling::time::Zone;
use crate::{DateOrder, DecimalMark};

const KNOWN: Export = Export {
    name: "",
    signature: &[],
    columns: &[],
    derived: &[],
    date_order: None,
    decimal: None,
    zone: None,
    is_one_account: false,
    has_two_sides: false,
    hides_assignments: false,
    is_complete: true,
    is_in_sequence: false,
};

const AMERICAN: Export = Export {
    date_order: Some(DateOrder::Mdy),
    decimal: Some(DecimalMark::Point),
    is_one_account: true,
    ..KNOWN
};

const DEGIRO: Export = Export {
    date_order: Some(DateOrder::Dmy),
    zone: Some(Zone::Named("Europe/Amsterdam")),
    is_one_account: true,
    ..KNOWN
};

/// Told by the file's format.
pub(super) const FIX: Export = Export {
    name: "FIX execution reports",
    derived: &[("instrument", &["securitytype", "cficode"], rules::fix_instrument)],
    decimal: Some(DecimalMark::Point),
    zone: Some(Zone::UTC),
    is_in_sequence: true,
    ..KNOWN
};

pub(super) const PARTY: &str = "buyeridentificationcode buyeridentification buyeridentifier buyerid \
    buyeridcode buyercode buyeraccount buyeraccountid buyerlei buyer buyername/\
    selleridentificationcode selleridentification selleridentifier sellerid selleridcode sellercode \
    selleraccount selleraccountid sellerlei seller sellername";
pub(super) const FIRM: &str = "executingentityidentificationcode executingentityid executingentitylei \
    executingentitycode executingentity executingparty executingfirm exctgpty";
pub(super) const REPORT_STATUS: &str = "reportstatus status actiontype action reporttype";
pub(super) const REFERENCE: &str =
    "transactionreferencenumber transactionreference transactionref trn txid transactionid tradeid";
const DECISION_MAKER: &str = "buyerdecisionmakercode buydecisionmakercode buyerdecisionmakerid \
    buyerdecisionmaker/sellerdecisionmakercode selldecisionmakercode sellerdecisionmakerid \
    sellerdecisionmaker";
const NAME: &[&str] = &[
    "buyername buyerfirstnames buyerfirstname/sellername sellerfirstnames sellerfirstname",
    "buyersurnames buyersurname/sellersurnames sellersurname",
];
const MOMENT: &str = "tradingdatetime tradingdateandtime traddt";
const UNDERLYING: &str = "underlyinginstrumentcode underlyingisin underlyinginstrument underlying";

const DEGIRO_DATE: (&str, &str) = ("date", "date datum fecha data dato");
const DEGIRO_TIME: (&str, &str) = ("time", "time tijd uhrzeit zeit heure hora ora czas tid čas");
const DEGIRO_PRODUCT: &str = "product produkt produit producto prodotto produto";
const DEGIRO_ISIN: &str = "isin codeisin";
const DEGIRO_QUANTITY: &str =
    "quantity aantal anzahl quantité número quantità quantidade liczba antal počet";
const DEGIRO_TEXT: &[&str] = &[
    "description omschrijving beschreibung descripción descrizione descrição opis beskrivning popis",
];
const DEGIRO_ORDER: &str =
    "orderid idordre idorden idordine iddaordem identyfikatorzlecenia idobjednávky";

pub(super) const EXPORTS: &[Export] = &[
    Export {
        name: "MiFIR transaction reports",
        signature: &[
            PARTY,
            "executingentityidentificationcode executingentityid executingentitylei executingentity \
             executingentitycode executingparty executingfirm exctgpty transactionreferencenumber \
             reportstatus",
        ],
        columns: &[
            (
                "company",
                "instrumentidentificationcode instrumentid instrumentcode instrumentisin isin",
            ),
            ("underlying", UNDERLYING),
            ("date", MOMENT),
            ("currency", "pricecurrency"),
            ("expiry", "expirydate"),
            ("order_id", ""),
        ],
        derived: &[
            ("investor", &[PARTY], rules::party),
            ("investor_name", NAME, rules::joined),
            ("decision_maker", &[DECISION_MAKER], rules::party),
            ("price", &["price"], rules::reported_price),
            ("status", &[REPORT_STATUS], rules::report_status),
            ("trade_id", &[REFERENCE, FIRM], rules::reference),
            (
                "instrument",
                &[
                    "instrumentclassification cficode cfi",
                    "optiontype",
                    UNDERLYING,
                    "pricenotation pricetype",
                    "securitiesfinancingtransactionindicator sftindicator",
                ],
                rules::reported_instrument,
            ),
        ],
        decimal: Some(DecimalMark::Point),
        zone: Some(Zone::UTC),
        has_two_sides: true,
        is_in_sequence: true,
        ..KNOWN
    },
    Export {
        name: "trades with a buyer and a seller",
        signature: &[PARTY],
        columns: &[("date", MOMENT)],
        derived: &[
            ("investor", &[PARTY], rules::party),
            ("investor_name", NAME, rules::joined),
            ("decision_maker", &[DECISION_MAKER], rules::party),
        ],
        has_two_sides: true,
        is_complete: false,
        ..KNOWN
    },
    Export {
        name: "Interactive Brokers",
        signature: &[
            "clientaccountid currencyprimary ibcommission",
            "quantity",
            "tradeprice price",
            "tradeprice buysell",
        ],
        columns: &[
            ("investor", "clientaccountid"),
            ("quantity", "quantity"),
            ("price", "tradeprice price"),
            ("currency", "currencyprimary currency"),
            ("codes", "notescodes code"),
            ("order_id", ""),
        ],
        derived: &[
            ("company", &["symbol", "isin"], rules::first_given),
            (
                "date",
                &["datetime", "tradedate", "tradetime", "currencyprimary currency"],
                rules::flex_moment,
            ),
            (
                "side",
                &["buysell", "quantity", "transactiontype", "notescodes code"],
                rules::flex_side,
            ),
            ("instrument", &["assetclass"], rules::flex_instrument),
            ("status", &["transactiontype"], rules::flex_status),
            ("trade_id", &["transactionid", "tradeid", "ibexecid execid"], rules::first_given),
            (
                "original_id",
                &["transactionid", "origtransactionid", "origtradeid"],
                rules::flex_original,
            ),
        ],
        date_order: None,
        ..AMERICAN
    },
    Export {
        name: "Schwab",
        signature: &["date", "action", "symbol", "quantity", "price", "feescomm"],
        columns: &[("side", "action"), ("value", "amount"), ("option_symbol", "description")],
        hides_assignments: true,
        ..AMERICAN
    },
    Export {
        name: "Fidelity",
        signature: &["rundate", "action", "symbol", "quantity"],
        columns: &[
            ("investor", "accountnumber account"),
            ("date", "rundate"),
            ("value", "amount"),
            ("instrument", ""),
            ("option_symbol", "description securitydescription"),
        ],
        derived: &[("side", &["action"], rules::fidelity_side)],
        ..AMERICAN
    },
    Export {
        name: "Trading 212",
        signature: &["action", "time", "ticker", "noofshares", "priceshare"],
        columns: &[
            ("company", "ticker"),
            ("company_name", "name"),
            ("date", "time"),
            ("side", "action"),
            ("order_id", "id"),
        ],
        decimal: Some(DecimalMark::Point),
        zone: Some(Zone::UTC),
        is_one_account: true,
        ..KNOWN
    },
    Export {
        name: "DEGIRO's transactions",
        signature: &[
            DEGIRO_DATE.1,
            DEGIRO_TIME.1,
            DEGIRO_PRODUCT,
            DEGIRO_ISIN,
            DEGIRO_QUANTITY,
            "_",
        ],
        columns: &[
            DEGIRO_DATE,
            DEGIRO_TIME,
            ("company", DEGIRO_ISIN),
            ("company_name", DEGIRO_PRODUCT),
            ("quantity", DEGIRO_QUANTITY),
            ("price", "price koers kurs cours precio quotazione preços cena"),
            ("currency", "price+ koers+ kurs+ cours+ precio+ quotazione+ preços+ cena+"),
            ("value", ""),
            ("order_id", ""),
        ],
        derived: &[(
            "side",
            &[
                DEGIRO_QUANTITY,
                DEGIRO_ORDER,
                "orderid+ idordre+ idorden+ idordine+ iddaordem+",
                "venue executionvenue uitvoeringsplaats ausführungsort lieudexécution \
                 centrodeejecución sededinegoziazione",
            ],
            rules::degiro_side,
        )],
        ..DEGIRO
    },
    Export {
        name: "DEGIRO's account statement",
        signature: &[
            DEGIRO_DATE.1,
            DEGIRO_TIME.1,
            DEGIRO_PRODUCT,
            DEGIRO_ISIN,
            DEGIRO_TEXT[0],
            "_",
        ],
        columns: &[
            DEGIRO_DATE,
            DEGIRO_TIME,
            ("company", DEGIRO_ISIN),
            ("company_name", DEGIRO_PRODUCT),
            ("order_id", ""),
        ],
        derived: &[
            ("side", DEGIRO_TEXT, rules::described_part::<0>),
            ("quantity", DEGIRO_TEXT, rules::described_part::<1>),
            ("price", DEGIRO_TEXT, rules::described_part::<2>),
            ("currency", DEGIRO_TEXT, rules::described_part::<3>),
        ],
        ..DEGIRO
    },
    Export {
        name: "Sweden's register of insiders",
        signature: &["anmälningsskyldig notifier", "karaktär natureoftransaction", "isin"],
        columns: &[
            ("investor", "anmälningsskyldig notifier"),
            ("company", "isin"),
            ("company_name", "emittent utgivare issuer"),
            ("date", "transaktionsdatum transactiondate"),
            ("side", "karaktär natureoftransaction"),
            ("instrument", "instrumenttyp intrumenttype instrumenttype"),
            ("quantity", "volym volume"),
            ("price", "pris price"),
            ("planned", "ärkoppladtillaktieprogram linkedtoshareoptionprogramme"),
            ("corrected", ""),
        ],
        derived: &[("status", &["status"], rules::swedish_status)],
        date_order: Some(DateOrder::Dmy),
        ..KNOWN
    },
    Export {
        name: "Germany's register of managers' transactions",
        signature: &["bafinid", "isin", "artdesgeschäfts natureoftransaction"],
        columns: &[
            ("investor", "meldepflichtiger partiessubjecttothenotificationrequirement"),
            ("company", "isin"),
            ("company_name", "emittent issuer"),
            ("date", "datumdesgeschäfts dateoftransaction"),
            ("side", "artdesgeschäfts natureoftransaction"),
            ("instrument", "artdesinstruments typofinstrument typeofinstrument"),
            ("price", "durchschnittspreis averrageprice averageprice"),
            ("value", "aggregiertesvolumen aggregatedvolume"),
        ],
        date_order: Some(DateOrder::Dmy),
        ..KNOWN
    },
    Export {
        name: "India's disclosures of insider trading at the NSE",
        signature: &["symbol", "nameoftheacquirerdisposer", "acquisitiondisposaltransactiontype"],
        columns: &[
            ("investor", "nameoftheacquirerdisposer"),
            ("company", "symbol"),
            ("company_name", "company"),
            // Trades over several days may have come after news in that span.
            ("date", "dateofallotmentacquisitionto dateofallotmentacquisitionfrom"),
            ("side", "acquisitiondisposaltransactiontype"),
            ("instrument", "typeofsecurityacquireddisplosed typeofsecurityacquireddisposed"),
            ("quantity", "noofsecuritiesacquireddisplosed noofsecuritiesacquireddisposed"),
            ("value", "valueofsecurityacquireddisplosed valueofsecurityacquireddisposed"),
        ],
        derived: &[("mode_of_acquisition", &["modeofacquisition"], rules::indian_mode)],
        date_order: Some(DateOrder::Dmy),
        decimal: Some(DecimalMark::Point),
        ..KNOWN
    },
];
