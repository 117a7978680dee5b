#!/usr/bin/env bash
# The figures of "Entropy and long-range correlations in DNA sequences".
#
# Usage: [REDUCED=1] dna_sequences.sh DATA OUTPUT
#
# In DATA, gzipped:
#   dna/bsubtilis_168.fa.gz       NCBI NC_000964.3
#   dna/drosophila_chr2R.fa.gz    UCSC dm3, chr2R; also in Debian's augustus-doc, chr2R.fa
#   dna/human_chrX_first6M.fa.gz  NCBI NC_000023.10 (GRCh37), bases 1 to 6,000,000, named X;
#                                 also in Debian's smalt-examples, hs37chrXtrunc.fa.gz
#
# The fly's arm 2R stands in for the paper's 3R, and a piece of X for NCBI NW_001842422, of Y.
set -euo pipefail

data=$(cd "${1:?name the data folder}" && pwd)
mkdir -p "${2:?name the output folder}"
cd "$2"
length=1e8 fly=chr2R max_lag=1e5
if [[ ${REDUCED:-} ]]; then length=4e6 fly=chr2R:1-1e6 max_lag=1000; fi
table() { awk -F '\t' -v OFS='\t' -v OFMT=%.10g "$@"; }

# Figure 1: a chain with F(r) = 0.01 / r^1.1 up to r = 20, and equation (22) for that K(r).
entcli chain --memory '0.01/r**1.1' --order 20 -n $length --seed 1 then correlator |
    table 'NR == 1 { print $0, "uncorrected", "analytic"; next }
        { while (r < $4 && r < 20) sum += (0.01 / (++r)^1.1)^2 }
        { print $0, $6 - $7, 1 - sum / (2 * log(2)) }' > dna_1.tsv
entcli plot dna_1.tsv --value h_weak,h,uncorrected,analytic --plot-file dna_1.png

# Figure 2, a sketch: the fluctuation term at M = 10,000, and the sums of two exponential K(r)².
entcli chain --mu 0 --order 1 -n 1e4 --seed 1 then correlator --weak --lags 1:7000 |
    table 'NR == 1 { print "length", "L", "h_weak", "fluctuation", "r0=0.1M", "r0=0.2M"; next }
        $4 <= 4000 { a += (0.04 * exp(-$4 / 1000))^2 / (2 * log(2)) }
        $4 <= 6000 { b += (0.025 * exp(-$4 / 2000))^2 / (2 * log(2)) }
        { print $2, $4, $5, $6, a, b }' > dna_2.tsv
entcli plot dna_2.tsv --value fluctuation,r0=0.1M,r0=0.2M --log none --plot-file dna_2.png

# Figure 3: the variance under the three binary mappings.
for rule in purine hydrogen-bond keto; do
    entcli $rule "$data/dna/bsubtilis_168.fa.gz" --label rule=$rule \
        then variance --max-length 1e5 -o dna_3_$rule.tsv
done
table 'NR > 1 { $2 = "L / 4"; $6 = $5 / 4 } 1' dna_3_keto.tsv |
    entcli plot dna_3_{purine,hydrogen-bond,keto}.tsv - --value D --plot-file dna_3.png

# Figure 4: pairs against whole words, which end here soon after they are undersampled.
entcli fasta "$data/dna/drosophila_chr2R.fa.gz" --region $fly --label letters=two then purine \
    then correlator --max-lag $max_lag then block --lengths 1:20 -o dna_4_two.tsv
entcli fasta "$data/dna/drosophila_chr2R.fa.gz" --region $fly --label 'letters=four, halved' \
    then block --lengths 1:9 |
    table 'NR == 1 { $NF = "block_status" } NR > 1 { $(NF - 1) /= 2 } 1' > dna_4_four.tsv
entcli plot dna_4_{two,four}.tsv --value h_weak,h,h_block --log x --plot-file dna_4.png

# Figure 5: four letters, with and without the correction for the finite sample.
entcli fasta "$data/dna/human_chrX_first6M.fa.gz" --region X:2100001-6e6 \
    then correlator --max-lag $max_lag |
    table '{ print $0, NR == 1 ? "uncorrected" : $8 == "NA" ? "NA" : $8 - $9 }' > dna_5.tsv
entcli plot dna_5.tsv --value h_weak,h,uncorrected --plot-file dna_5.png
