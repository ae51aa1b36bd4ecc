"""Times each command on an input and on one ten times as large.

cargo build --release -p tipoff-cli
python3 benches/growth.py FOLDER [WORD]...     # needs NumPy and pandas
"""

import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

TIPOFF = Path("target/release/tipoff").resolve()
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
rng = np.random.default_rng(0)


def market(folder: Path, companies: int, trades: int, days: int, news: int) -> None:
    dates = pd.bdate_range("1990-01-01", periods=days).strftime("%Y-%m-%d").to_numpy()
    closes = 50 * np.exp(rng.normal(0, 0.01, (companies, days)).cumsum(1))
    names = np.char.add("C", np.arange(companies).astype(str))
    tables = {
        "prices": {
            "company": names.repeat(days),
            "date": np.tile(dates, companies),
            "close": closes.ravel().round(3),
        },
        "announcements": {
            "company": names.repeat(news),
            "date": rng.choice(dates, companies * news),
        },
        "trades": {
            "investor": rng.integers(trades // 20, size=trades),
            "company": rng.choice(names, trades),
            "date": rng.choice(dates, trades),
            "side": rng.choice(["buy", "sell"], trades),
            "quantity": rng.integers(1, 500, trades),
        },
    }
    for name, columns in tables.items():
        pd.DataFrame(columns).to_csv(folder / f"{name}.csv", index=False)


def boards(folder: Path, scale: int) -> None:
    companies = 2000 * scale
    market(folder, companies, 20 * companies, 80, 1)
    seats = {
        "investor": rng.integers(4 * companies, size=8 * companies),
        "company": [f"C{seat // 8}" for seat in range(8 * companies)],
    }
    pd.DataFrame(seats).to_csv(folder / "insiders.csv", index=False)


def seats(folder: Path, scale: int) -> None:
    count = 1600 * scale
    people = {"investor": rng.integers(1250 * scale, size=count)}
    table = pd.DataFrame(people).assign(company=np.arange(count) // 8)
    table.to_csv(folder / "seats.csv", index=False)


def filings(folder: Path, scale: int) -> None:
    """One officer's sales. Every 33rd filing amends the one before."""
    days = pd.date_range("1995-01-01", periods=1000 * scale).strftime("%Y-%m-%d")
    for number in range(3000 * scale):
        amends = number % 33 == 32
        day = days[(number - amends) // 3]
        form = f"4/A</documentType><dateOfOriginalSubmission>{day}</dateOfOriginalSubmission>"
        (folder / f"{number}.xml").write_text(
            f"<ownershipDocument><documentType>{form if amends else '4</documentType>'}"
            f"<periodOfReport>{day}</periodOfReport><issuer><issuerCik>2</issuerCik></issuer>"
            "<reportingOwner><rptOwnerCik>7</rptOwnerCik></reportingOwner>"
            f"<nonDerivativeTransaction><transactionDate>{day}</transactionDate>"
            f"<transactionCode>S</transactionCode><transactionShares>{number + 1 - amends}"
            f"</transactionShares><transactionPricePerShare>{7 + amends}"
            "</transactionPricePerShare></nonDerivativeTransaction><ownerSignature>"
            f"<signatureDate>{day}</signatureDate></ownerSignature></ownershipDocument>"
        )


def cases(folder: Path, rows: int, columns: int = 12) -> None:
    x = rng.normal(size=(rows, columns)).round(4)
    label = x[:, :4].sum(1) + 2 * x[:, 0] * x[:, 1] + rng.logistic(size=rows) > 0
    table = pd.DataFrame(x).add_prefix("x").assign(label=label.astype(int))
    table.to_csv(folder / "t.csv", index=False)


def trained(folder: Path, rows: int, columns: int, model: str) -> None:
    cases(folder, rows, columns)
    run(folder, f"train t.csv --label label --model {model} --out model")


def run(folder: Path, line: str) -> tuple[float, float]:
    """Seconds, and megabytes at the peak."""
    # A child's peak starts from its parent's size, so a small process stands between.
    command = [sys.executable, "-c", MEASURE, str(TIPOFF), *line.split()]
    said = subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, check=True
    ).stdout
    seconds, kilobytes = map(float, said.split())
    return seconds, kilobytes / 1024


MONTE_CARLO = (
    "montecarlo --memberships seats.csv --companies 2 --episodes 200 --no-leak-runs 1"
)
EXPLAIN = "explain model/model.json t.csv"
CASES: dict[str, tuple[Callable[[Path, int], None], str]] = {
    "`screen`, 2,000 companies with boards": (boards, "screen ."),
    "`event`, 2,000 companies with boards": (boards, "event ."),
    "`event`, 500 announcements a company": (
        lambda folder, scale: market(
            folder, 10, 20_000 * scale, 800 * scale, 500 * scale
        ),
        "event .",
    ),
    "`edgar`, 3,000 filings of one person": (filings, "edgar ."),
    "`features`, 30,000 trades": (
        lambda folder, scale: market(folder, 20 * scale, 30_000 * scale, 500, 8),
        "features .",
    ),
    "`train`, 4,000 rows": (
        lambda folder, scale: cases(folder, 4000 * scale),
        "train t.csv --label label",
    ),
    "`train --model svm`, 1,000 rows": (
        lambda folder, scale: cases(folder, 1000 * scale),
        "train t.csv --label label --model svm",
    ),
    "`explain`, a logistic model of 200 features": (
        lambda folder, scale: trained(folder, 200, 200 * scale, "logistic"),
        EXPLAIN,
    ),
    "`explain --label`, 4,000 rows": (
        lambda folder, scale: trained(folder, 4000 * scale, 12, "boost"),
        f"{EXPLAIN} --label label",
    ),
    "`montecarlo`, 1,000 agents": (seats, MONTE_CARLO),
    "`montecarlo --methods mapper,exposure`, 1,000 agents": (
        seats,
        f"{MONTE_CARLO} --methods mapper,exposure",
    ),
}


def main(root: Path, words: list[str]) -> None:
    print(
        "| Command | Seconds | Ten times the input | Time | Memory |\n|---|--:|--:|--:|--:|"
    )
    for name, (write, line) in CASES.items():
        if not all(word in name for word in words):
            continue
        costs = []
        for scale in 1, 10:
            folder = root / f"{''.join(filter(str.isalnum, name))}{scale}"
            if not folder.exists():
                folder.mkdir(parents=True)
                write(folder, scale)
            out = folder.with_suffix(".out")
            costs.append(
                run(
                    folder,
                    f"{line} --out {out}{'/t.csv' * line.startswith('features')}",
                )
            )
            shutil.rmtree(out)
        (short, small), (long, large) = costs
        print(
            f"| {name} | {short:.2f} | {long:.2f} | {long / short:.1f} | {large / small:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
