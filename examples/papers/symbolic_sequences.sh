#!/usr/bin/env bash
# The figures of "Entropy and long-range correlations in random symbolic sequences".
#
# Usage: [REDUCED=1] symbolic_sequences.sh DATA OUTPUT
#
# In DATA, gzipped:
#   text/kjv.txt.gz               Debian's bible-kjv-text, without the verse numbers
#   text/war_and_peace_en.txt.gz  Project Gutenberg, book 2600
#   text/oliver_twist_en.txt.gz   Project Gutenberg, book 730
#   dna/human_chrX_first6M.fa.gz  NCBI NC_000023.10 (GRCh37), bases 1 to 6,000,000, named X;
#                                 also in Debian's smalt-examples, hs37chrXtrunc.fa.gz
#
# The paper's DNA is NCBI NW_001842422 and NW_001842451, of chromosome Y. Pieces of X with the same
# lengths stand in for them.
set -euo pipefail

data=$(cd "${1:?name the data folder}" && pwd)
mkdir -p "${2:?name the output folder}"
cd "$2"
text_lag=3000 dna_lag=1e5
if [[ ${REDUCED:-} ]]; then text_lag=10 dna_lag=1000; fi
human=$data/dna/human_chrX_first6M.fa.gz

# Figure 1: texts in 27 symbols.
entcli text "$data"/text/{kjv,war_and_peace_en,oliver_twist_en}.txt.gz \
    then correlator --max-lag $text_lag \
    -o symbolic_1.tsv --value h_weak,h --plot-file symbolic_1.png

# Figure 2: 3.9 million bases.
entcli fasta "$human" --region X:2100001-6e6 then correlator --max-lag $dna_lag \
    -o symbolic_2.tsv --value h_weak,h --plot-file symbolic_2.png

# Its inset: 45,000 bases, where the correction for the finite sample soon matters.
entcli fasta "$human" --region X:3000001-3045000 then correlator --max-lag 1e4 |
    awk -v OFS='\t' '{ print $0, NR == 1 ? "uncorrected" : $8 - $9 }' > symbolic_2_inset.tsv
entcli plot symbolic_2_inset.tsv --value h_weak,h,uncorrected --plot-file symbolic_2_inset.png

# Figure 3: pairs against whole words.
entcli fasta "$human" --region X:2100001-6e6 then correlator --lags 1:12 then block --lengths 1:12 \
    -o symbolic_3.tsv
entcli plot symbolic_3.tsv --value h_weak,h,h_block --log none --plot-file symbolic_3.png
