#!/usr/bin/env bash
# Real filings and vendor files are read rightly, and the indicators match a reference table.
set -euo pipefail
python3 .ci/checks/filings.py
