#!/usr/bin/env bash
# The figures of "Competition between Two Kinds of Correlations in Literary Texts".
#
# Usage: [REDUCED=1] literary_texts.sh DATA OUTPUT
#
# In DATA/text, gzipped:
#   kjv.txt.gz               Debian's bible-kjv-text, without the verse numbers
#   bible_synodal_ru.txt.gz  github.com/bibleonline/rst, parsed66/, without numbers and markup
#   war_and_peace_ru.txt.gz  github.com/d0rj/RusLit, prose/Tolstoy/, without notes and markup
#   war_and_peace_en.txt.gz  Project Gutenberg, book 2600
#   oliver_twist_en.txt.gz   Project Gutenberg, book 730
set -euo pipefail

texts=$(cd "${1:?name the data folder}/text" && pwd)
mkdir -p "${2:?name the output folder}"
cd "$2"
length=3e7 order=1e5
if [[ ${REDUCED:-} ]]; then length=1e6 order=1000; fi
table() { awk -F '\t' -v OFS='\t' -v OFMT=%.10g "$@"; }
variance=(variance --max-length 3e4)

entcli halves "$texts/kjv.txt.gz" -o bible.fa

# Figure 1 and its inset: the variance against that of uncorrelated symbols.
entcli "${variance[@]}" bible.fa --label sequence=Bible -o texts_1.tsv
entcli plot texts_1.tsv --value D,D0 --log xy --plot-file texts_1.png
table 'NR == 1 || $5 <= 150' texts_1.tsv |
    entcli plot --value D,D0 --log none --plot-file texts_1_inset.png

# Figure 2: blocks of 3,000 shuffled, and K(r) (1 - r / 3000) summed twice.
entcli shuffle bible.fa --block 3000 --seed 1 --label sequence=shuffled \
    then "${variance[@]}" -o texts_2_shuffled.tsv
entcli correlation bible.fa --lags 0:2999 |
    table 'NR > 1 { C[$4] = $5 * (1 - $4 / 3000); size = $2 }
        END { print "sequence", "length", "L", "D", "status"
            for (L = 1; L <= 3e4; L++) {
                D += step += (L == 1 ? 1 : 2) * C[L - 1]
                print "equation (10)", size, L, D, "ok" } }' > texts_2_theory.tsv
entcli plot texts_1.tsv texts_2_{shuffled,theory}.tsv --value D --plot-file texts_2.png

# Figure 3: the local variance at L = 10.
entcli window bible.fa --size 1e5 --step 1e4 then variance --lengths 10 \
    -o texts_3.tsv --value D,D0 --plot-file texts_3.png

# Figure 4: the memory function. Its inset: the tail in log-spaced bins, and the paper's fit.
entcli memory bible.fa --order 1e4 -o texts_4.tsv
table 'NR == 1 || $4 < 300' texts_4.tsv | entcli plot --log x --plot-file texts_4.png
table 'NR == 1 { print "record", "length", "lag", "F", "paper"; edge = 60 }
    NR > 1 && $4 > 40 { n++; r += $4; F += $5 }
    $4 + 0 >= edge { print $1, $2, r / n, F / n, 0.27 * (r / n)^-1.1; n = r = F = 0; edge *= 1.5 }
    ' texts_4.tsv | entcli plot --value F,paper --log xy --plot-file texts_4_inset.png

# Figure 5: the power laws fitted to the tails. The New Testament starts at line 23,680.
gzip -dc "$texts/bible_synodal_ru.txt.gz" |
    awk '{ print > (NR < 23680 ? "old_testament_ru.txt" : "new_testament_ru.txt") }'
entcli halves "$texts"/{kjv,bible_synodal_ru,war_and_peace_{ru,en},oliver_twist_en}.txt.gz \
    {old,new}_testament_ru.txt then memory --order 1e4 --summary -o texts_5.tsv
table 'NR == 1 { print "record", "length", "lag", "F" }
    $NF == "ok" { for (r = 100; r <= 7000; r += 100) print $2, $3, r, $5 * r^-$6 }' texts_5.tsv |
    entcli plot --plot-file texts_5.png

# Figure 6: chains with only the negative part of the memory, or only its tail.
table 'NR == 1 || $4 < 40 && $5 < 0' texts_4.tsv |
    entcli chain --memory - -n $length --seed 1 --label 'sequence=negative part' \
        then "${variance[@]}" -o texts_6_negative.tsv
entcli chain --memory '(r > 100) * 0.27 / r**1.1' --order $order --frequency 0.4421 \
    -n $length --seed 1 -o tail.fa
entcli "${variance[@]}" tail.fa --label sequence=tail -o texts_6_tail.tsv
table 'NR > 1 { $2 = "uncorrelated"; $6 = $7 } 1' texts_1.tsv > uncorrelated.tsv
entcli plot texts_1.tsv texts_6_{negative,tail}.tsv uncorrelated.tsv --value D \
    --plot-file texts_6.png

# Figure 7: regular decimation of the Bible and, in the inset, of the chain with its tail.
entcli decimate bible.fa --fraction 1,0.5,0.1 --label sequence=Bible \
    then "${variance[@]}" -o texts_7.tsv
entcli plot texts_7.tsv uncorrelated.tsv --value D --plot-file texts_7.png
entcli decimate tail.fa --fraction 1,0.5,0.1 --label sequence=tail \
    then "${variance[@]}" -o texts_7_inset.tsv
entcli plot texts_7_inset.tsv uncorrelated.tsv --value D --plot-file texts_7_inset.png

rm bible.fa tail.fa {old,new}_testament_ru.txt
