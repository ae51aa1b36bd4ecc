"""Measures what `tipoff fetch` extracts from real releases and notices.

    cargo build --release -p tipoff-benches --bin labels
    python3 benches/labels.py notices DIR     # data/processed of yuwenhan07/MSLR-Bench
    python3 benches/labels.py releases DIR    # the yearly CSV files of S. R. Islam's releases

The rules were written on the texts with even numbers, so it reads those with odd ones.
"""

import csv
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

Record = dict[str, Any]


def extract(texts: list[dict[str, str]]) -> list[Record]:
    lines = "".join(json.dumps(text) + "\n" for text in texts)
    printed = subprocess.check_output(["target/release/labels"], input=lines, text=True)
    return [json.loads(line) for line in printed.splitlines()]


def day(label: object) -> str | None:
    found = re.fullmatch(r"\D{0,4}(\d{4})[年/-](\d+)[月/-](\d+)日?\D*", str(label))
    return found and "{}-{:0>2}-{:0>2}".format(*found.groups())


def notices(folder: Path) -> None:
    """Compares each field with the data set's own labels."""
    files = sorted(folder.glob("entry_*[13579].json"))
    cases = [json.loads(file.read_text()) for file in files]
    cases = [case for case in cases if "处罚文书" in case["案件信息"].get("文书", "")]
    parts = ["案件描述", "案件分析", "最终判决"]
    texts = [case["法律文书原文"] or "".join(map(case.get, parts)) for case in cases]
    found = extract([{"text": text} for text in texts])
    tallies: dict[str, Counter[str]] = {}
    for case, own in zip(cases, found, strict=True):
        news, party = case["内幕交易信息的认定"], case["当事人信息"]
        trades = (party if isinstance(party, dict) else party[0]).get(
            "当事人的内幕交易认定", {}
        )
        public = day(news.get("内幕信息公开时间"))
        truth = {
            "company": str(news.get("内幕交易的股票名称", "")),
            "formed": day(news.get("内幕信息形成时间")),
            "stated": public,
            "announced": public,
            "first": day(trades.get("最早买入时间")),
            "last": day(trades.get("最晚买入时间")),
        }
        for field, label in truth.items():
            if label:
                outcome = "none" if not own[field] else str(own[field] in label)
                tallies.setdefault(field, Counter())[outcome] += 1
    counts = {key: sum(bool(own[key]) for own in found) for key in ["is_case", "code"]}
    whole = sum(bool(own["company"] and own["disclosed"]) for own in found)
    print(
        f"{len(cases)} notices: {counts}, {whole} with a name and a day of disclosure"
    )
    for field, tally in tallies.items():
        print(
            f"{field:10} {tally['True']} right, {tally['False']} wrong, {tally['none']} not found"
        )


def releases(folder: Path) -> None:
    """Prints each release's parties for reading. A case's caption stands in for its title."""
    csv.field_size_limit(1 << 30)
    numbers, texts = [], []
    for file in sorted(folder.glob("20*.csv")):
        for row in csv.DictReader(file.read_text("latin1").splitlines(keepends=True)):
            page = re.sub(
                r"</h\d>,?|(?<=\.), (?=[A-Z])", "\n", f"{row['title']}\n{row['lt']}"
            )
            caption = re.search(r"(?i)<i>[^<]*?\bv\.? ([^<]+)</i>", row["title"])
            if caption and int(row["lt_no"]) % 2:
                title = re.split(
                    r"(?i),? *(?:civil|case\b|civ\.|no\.|united states|\d)", caption[1]
                )[0]
                numbers.append(row["lt_no"])
                texts.append({"title": title, "text": re.sub(r"<[^>]*>", "", page)})
    found = extract(texts)
    for number, own in zip(numbers, found, strict=True):
        if own["is_case"]:
            print(number, json.dumps(own["parties"]))
    print(f"{sum(own['is_case'] for own in found)} of {len(found)} are cases")


if __name__ == "__main__":
    {"notices": notices, "releases": releases}[sys.argv[1]](Path(sys.argv[2]))
