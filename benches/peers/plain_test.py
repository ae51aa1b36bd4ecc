"""The plain test with no guards, as a yardstick for how hard a market is.

Usage: python plain_test.py DIR...

Each DIR is a folder from `tipoff simulate`. Scores are rounded and capped at
3 sigma, every bet weighs the same, and pairs with 7 bets or more are tested.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control


def read(folder: Path, table: str) -> pd.DataFrame:
    return pd.read_csv(next(folder.glob(f"{table}.csv*")))


def windows(released: Any, days: int) -> Any:
    """For each trading day, the announcement in whose window it lies, or -1."""
    event = np.full(days, -1)
    for index, day in reversed(list(enumerate(released))):
        event[max(day - 4, 0) : day] = index
    event[released] = -1
    return event


def p_values(trades: Any, closes: Any, news: Any) -> dict[tuple[str, str], float]:
    returns = closes.apply(np.log).diff()
    abnormal = returns.sub(returns.mean(axis=1), axis=0)
    trades["net"] = trades.quantity.where(trades.side == "buy", -trades.quantity)
    found = {}
    for company, own in trades.groupby("company"):
        days = closes.index.get_indexer(sorted(set(news.date[news.company == company])))
        change = abnormal[company].fillna(0).to_numpy()
        sigma = 1.4826 * abnormal[company].abs().rolling(61, 10, center=True).median()
        reaction = (change + np.append(change[1:], 0)) / sigma.to_numpy() / np.sqrt(2)
        scores = np.clip(np.round(reaction[days]), -3, 3).astype(int)
        chances = np.bincount(scores + 3, minlength=7) / len(scores)
        event = windows(days, len(closes))
        own = own.assign(event=event[closes.index.get_indexer(own.date)])
        nets = own[own.event >= 0].groupby(["investor", "event"]).net.sum()
        for investor, bets in nets[nets != 0].groupby("investor"):
            if len(bets) >= 7:
                sides = np.sign(bets.to_numpy()).astype(int)
                total = (sides * scores[bets.index.get_level_values(1)] + 3).sum()
                null = np.ones(1)
                for side in sides:
                    null = np.convolve(null, chances[::side])
                found[investor, company] = min(1.0, null[total:].sum())
    return found


def flagged_pairs(folder: Path) -> set[tuple[str, str]]:
    closes = read(folder, "prices").pivot(
        index="date", columns="company", values="close"
    )
    found = p_values(read(folder, "trades"), closes, read(folder, "announcements"))
    q_values = false_discovery_control(list(found.values()))
    tests = zip(found.items(), q_values, strict=True)
    return {pair for (pair, p), q in tests if p <= 0.001 and q <= 0.05}


def main() -> None:
    found = wrong = guilty = 0
    for folder in map(Path, sys.argv[1:]):
        truth = set(read(folder, "truth").dropna().itertuples(index=False, name=None))
        flagged = flagged_pairs(folder)
        found += len(flagged & truth)
        wrong += len(flagged - truth)
        guilty += len(truth)
    print(f"found {found} of {guilty} pairs ({found / guilty:.3f}), {wrong} wrong")


if __name__ == "__main__":
    main()
