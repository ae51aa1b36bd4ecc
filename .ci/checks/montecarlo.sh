#!/usr/bin/env bash
# The exposure detector stays precise on a generated and on a real network, comes near the
# ceiling on the first, and names nobody without a leak. The rivals run on a real market.
set -euo pipefail
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

study() { "$TIPOFF" montecarlo --mu 0.0015 --methods exposure,ceiling --out "$out" "$@" >/dev/null; }

# The least precision, and the least F1 as a share of the ceiling's.
require() {
    awk -F, -v precision="$1" -v share="$2" '
        $1 == "exposure" { p = $3; f1 = $5 }
        $1 == "ceiling" { ceiling = $5 }
        END { print p, f1 / ceiling; exit !(p >= precision && f1 >= share * ceiling) }' "$out/results.csv"
}

study --companies 6
require 0.95 0.90
awk -F, 'NR > 1 && $3 != 0 { exit 1 }' "$out/no_leak.csv"

study --companies 10 --no-leak-runs 0 --memberships "$DATA/norway_boards/memberships.csv"
require 0.90 0.10

"$TIPOFF" screen "$DATA/us_congress" --out "$out/screen" --rivals >/dev/null
test "$(wc -l <"$out/screen/rivals.csv")" -eq 73
