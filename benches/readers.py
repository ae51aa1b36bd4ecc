"""Times `tipoff inspect` on a large file in each format of trades.

    cargo build --release -p tipoff-cli
    python3 benches/readers.py FOLDER [ROWS]

Each file is written twice: with no cancellation, and with one for every hundredth trade.
"""

import os
import random
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Fill(NamedTuple):
    id: int
    account: str
    symbol: str
    day: str
    clock: str
    buys: bool
    size: int
    price: str
    cancels: bool


def fix(f: Fill) -> str:
    stamp = f"{f.day.replace('-', '')}-{f.clock}"
    kind = f"17=C{f.id}|19=E{f.id}|150=H" if f.cancels else f"17=E{f.id}|150=F"
    return (
        f"{stamp}.000 : 8=FIX.4.4|9=190|35=8|49=BROKER|56=COPY|34={f.id}|52={stamp}|37=O{f.id}|"
        f"{kind}|39=2|1={f.account}|55={f.symbol}|54={2 - f.buys}|38={f.size}|32={f.size}|"
        f"31={f.price}|151=0|14={f.size}|6={f.price}|60={stamp}|10=000|\n"
    ).replace("|", "\x01")


def parties(f: Fill) -> list[str]:
    return [f.account, "FIRM00000000000000001"][:: 1 if f.buys else -1]


def mifir_xml(f: Fill) -> str:
    key = f"<TxId>T{f.id}</TxId><ExctgPty>FIRM00000000000000001</ExctgPty>"
    if f.cancels:
        return f"<Tx><Cxl>{key}</Cxl></Tx>\n"
    buyer, seller = (
        f"<AcctOwnr><Id><LEI>{p}</LEI></Id></AcctOwnr>" for p in parties(f)
    )
    return (
        f"<Tx><New>{key}<Buyr>{buyer}</Buyr><Sellr>{seller}</Sellr><Tx><TradDt>{f.day}T{f.clock}Z"
        f"</TradDt><TradgCpcty>DEAL</TradgCpcty><Qty><Unit>{f.size}</Unit></Qty><Pric><Pric>"
        f'<MntryVal><Amt Ccy="EUR">{f.price}</Amt></MntryVal></Pric></Pric><TradVn>XOFF</TradVn>'
        f"</Tx><FinInstrm><Id>{f.symbol}</Id></FinInstrm></New></Tx>\n"
    )


def mifir_csv(f: Fill) -> str:
    return (
        f"{'CANC' if f.cancels else 'NEWT'},T{f.id},FIRM00000000000000001,{','.join(parties(f))},"
        f"{f.day}T{f.clock}Z,DEAL,{f.size},{f.price},EUR,XOFF,{f.symbol}\n"
    )


FLEX = {
    "ClientAccountID": "accountId",
    "CurrencyPrimary": "currency",
    "AssetClass": "assetCategory",
    "Symbol": "symbol",
    "TradeDate": "tradeDate",
    "DateTime": "dateTime",
    "TransactionType": "transactionType",
    "Buy/Sell": "buySell",
    "Quantity": "quantity",
    "TradePrice": "tradePrice",
    "TransactionID": "transactionID",
    "OrigTransactionID": "origTransactionID",
    "LevelOfDetail": "levelOfDetail",
}


def signed(f: Fill) -> int:
    return f.size if f.buys != f.cancels else -f.size


def flex_cells(f: Fill) -> list[object]:
    day = f.day.replace("-", "")
    side = ("BUY" if f.buys else "SELL") + " (Ca.)" * f.cancels
    kind, ids = ("ExchTrade", [f.id, ""])
    if f.cancels:
        kind, ids = ("TradeCancel", [f.id + 10**9, f.id])
    moment = f"{day};{f.clock.replace(':', '')}"
    head = [f.account, "USD", "STK", f.symbol, day, moment, kind, side]
    return [*head, signed(f), f.price, *ids, "EXECUTION"]


def flex_xml(f: Fill) -> str:
    pairs = zip(FLEX.values(), flex_cells(f), strict=True)
    return "<Trade " + " ".join(f'{name}="{cell}"' for name, cell in pairs) + "/>\n"


def flex_csv(f: Fill) -> str:
    return ",".join(f'"{cell}"' for cell in flex_cells(f)) + "\n"


def statement(f: Fill) -> str:
    value = f"{signed(f) * float(f.price):.2f}"
    return (
        f'Trades,Data,Order,Stocks,USD,{f.account},{f.symbol},"{f.day}, {f.clock}",{signed(f)},'
        f"{f.price},{f.price},{value},-1,{value},0,0,{'Ca' if f.cancels else 'O'}\n"
    )


FORMATS: dict[str, tuple[str, Callable[[Fill], str], str]] = {
    "FIX": ("", fix, ""),
    "MiFIR XML": ("<FinInstrmRptgTxRpt>\n", mifir_xml, "</FinInstrmRptgTxRpt>"),
    "MiFIR CSV": (
        (
            "Report status,TRN,Executing entity,Buyer,Seller,Trading date time,Trading capacity,"
            "Quantity,Price,Price currency,Venue,ISIN\n"
        ),
        mifir_csv,
        "",
    ),
    "Flex XML": ("<FlexQueryResponse>\n", flex_xml, "</FlexQueryResponse>"),
    "Flex CSV": (",".join(FLEX) + "\n", flex_csv, ""),
    "Statement": (
        (
            "Trades,Header,DataDiscriminator,Asset Category,Currency,Account,Symbol,Date/Time,"
            "Quantity,T. Price,C. Price,Proceeds,Comm/Fee,Basis,Realized P/L,MTM P/L,Code\n"
        ),
        statement,
        "",
    ),
}


def fills(count: int) -> list[Fill]:
    pick = random.Random(1).randrange
    return [
        Fill(
            number + 1,
            f"ACCOUNT{pick(5000):05}",
            f"S{pick(300):03}",
            f"2024-{1 + 12 * number // count:02}-{pick(1, 29):02}",
            f"{pick(10, 16)}:{pick(60):02}:{pick(60):02}",
            pick(2) == 0,
            pick(1, 2000),
            f"{pick(500, 20000) / 100:.2f}",
            False,
        )
        for number in range(count)
    ]


def main(folder: Path, count: int) -> None:
    folder.mkdir(exist_ok=True)
    plain, file = fills(count), folder / "trades.txt"
    undone = [fill._replace(cancels=True) for fill in plain[::100]]
    for name, (head, write, tail) in FORMATS.items():
        text = head + "".join(map(write, plain))
        for label, more in [("no cancellation", []), ("1% cancelled", undone)]:
            file.write_text(text + "".join(map(write, more)) + tail)
            start = time.perf_counter()
            run = [
                "target/release/tipoff",
                "inspect",
                str(folder),
                "--time-zone",
                "UTC",
            ]
            shown = subprocess.check_output(run, text=True)
            speed = os.path.getsize(file) / 1e6 / (time.perf_counter() - start)
            assert f"{count - len(more):,} used" in " ".join(shown.split()), shown
            print(f"{name:10} {label:16} {speed:5.0f} MB/s")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 500_000)
