#!/usr/bin/env bash
# The figures of "On the Entropy of Fractionally Integrated Gauss–Markov Processes".
#
# Usage: [REDUCED=1] fractional_processes.sh OUTPUT
#
# It needs no data: every path is simulated. `fiou` has the paper's mu = sigma = 1 and beta = 0 by
# default, and starts at 0.
set -euo pipefail

mkdir -p "${1:?name the output folder}"
cd "$1"
paths=10000
if [[ ${REDUCED:-} ]]; then paths=200; fi
mean_apen=(--replicates $paths --seed 1 then apen -m 2 -r 0.1 --ddof 1 --mean)

# Figures 1 and 2: ApEn against alpha, at N = 100.
entcli fibm --alpha 0.1:0.9:0.1 -n 100 "${mean_apen[@]}" \
    -o fractional_1.tsv --plot-file fractional_1.png
entcli fiou --alpha 0.1:0.9:0.1 -n 100 --dt 0.01,0.1 "${mean_apen[@]}" \
    -o fractional_2.tsv --plot-file fractional_2.png

# Figure 3: paths that share their noise.
entcli fibm --alpha 0.1:0.9:0.2 -n 100 --dt 0.01 --seed 1 \
    -o fractional_3_left.tsv --plot-file fractional_3_left.png
entcli fiou --alpha 0.1:0.9:0.2 -n 100 --dt 0.1 --seed 1 \
    -o fractional_3_right.tsv --plot-file fractional_3_right.png

# Figures 4 and 5: ApEn against N. The deviations are cut off, since their bands would overlap.
entcli fibm --alpha 0.1:0.9:0.2 -n 100:300:50 "${mean_apen[@]}" -o fractional_4.tsv
cut -f 1-6 fractional_4.tsv | entcli plot -x n --plot-file fractional_4.png
entcli fiou --alpha 0.1:0.9:0.2 -n 100:300:50 --dt 0.01,0.1 "${mean_apen[@]}" -o fractional_5.tsv
awk 'NR == 1 || $4 == 0.01' fractional_5.tsv | cut -f 1-7 |
    entcli plot -x n --plot-file fractional_5.png
