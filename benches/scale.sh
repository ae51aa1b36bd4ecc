#!/usr/bin/env bash
# Times `tipoff screen`, files and report included, on one thread and on two, for simulated
# markets of the given multiples of the default size. Needs GNU time; 87 needs 4 GB of disk.
#
#   cargo build --release && benches/scale.sh 1 10 87
set -euo pipefail
tipoff=${TIPOFF:-target/release/tipoff}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for times in "$@"; do
  "$tipoff" simulate --out "$work/market" --companies $((122 * times)) --investors $((1596 * times))
  for threads in 1 2; do
    env time --format "  $threads thread(s): %e s, %M KiB" \
      "$tipoff" screen "$work/market" --threads $threads --out "$work/out" >/dev/null
  done
done
