#!/usr/bin/env bash
# Times `tipoff screen`, files and report included, on simulated markets of the
# given multiples of the default size. Needs GNU time; 100 needs 4 GB of disk.
#
#   cargo build --release && benches/scale.sh 1 10 100
set -euo pipefail
tipoff=${TIPOFF:-target/release/tipoff}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for times in "$@"; do
  "$tipoff" simulate --out "$work/market" --companies $((122 * times)) --investors $((1596 * times))
  env time --format "${times}x: %e s, %U s of CPU, %M KB" \
    "$tipoff" screen "$work/market" --out "$work/out" >/dev/null
done
