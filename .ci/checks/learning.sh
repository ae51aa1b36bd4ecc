#!/usr/bin/env bash
# On the hacked-earnings table: the default model is good, shuffled labels score as chance,
# and the table's two traps are reported.
set -euo pipefail
table="$DATA/hacked_earnings/features.csv.gz"
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

train() { "$TIPOFF" train "$table" --label label --out "$out" "$@" >"$out/said"; }

# Every model's AUC must lie between the two arguments.
require_auc() {
    awk -F, -v low="$1" -v high="$2" '
        NR > 1 { print $1, $2; if (!($2 >= low && $2 <= high)) bad = 1 }
        END { exit bad || NR < 2 }' "$out/metrics.csv"
}

indicators=(--where exposed=1 --group firm --drop sector,industry,soft)
train "${indicators[@]}"
require_auc 0.72 0.76
"$TIPOFF" predict "$out/model.json" "$table" --out "$out/all.csv" >/dev/null
test "$(wc -l <"$out/all.csv")" -eq 31319

train "${indicators[@]}" --model boost,logistic,adaboost --smote --screen --shuffle-labels
require_auc 0.44 0.56

train --model logistic --drop industry
grep -q '“exposed” is a likely leak' "$out/said"
grep -q 'as dates.*“date”' "$out/said"
grep -q 'share a value of.*“firm”.*stay on one side' "$out/said"
