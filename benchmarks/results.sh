#!/usr/bin/env bash
# Measures the tables of docs/results.md on their fixed subsets.
# Usage: benchmarks/results.sh DATA_FOLDER OUT_FOLDER TABLE...   ($COVE_MODEL chooses the model)
set -u
data=$1 out=$2
shift 2
mkdir -p "$out"

base=nli:MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli
paper=joint,two_step,factored
chat=zero_shot:ner=true,zero_shot_cot:ner=true
strategies=joint:strategy=rule,factored:strategy=rule,joint:strategy=yes_no,factored:strategy=yes_no

# Two fifths of the rows at one end of each task's file. The two ends share no source.
ragtruth() {
  for task in ${3:--qa -summary -data}; do
    "$1" -n "$2" "$data/ragtruth_${task#-}.jsonl" | awk 'NR % 5 < 2'
  done
}

for table in "$@"; do
  case $table in
    paper-wikidata) set -- drafts/wikidata.jsonl --graph $chat,$paper ;;
    paper-category) set -- wiki_category.jsonl --limit 30 --graph $chat,$paper,$strategies ;;
    paper-multispan) set -- drafts/multispanqa.jsonl --limit 30 --task qa --graph zero_shot,zero_shot_cot,joint,factored ;;
    paper-bios) set -- bios12.jsonl --judge $base --controls --graph zero_shot,zero_shot_cot,joint,factored,factor_revise ;;
    judge) set -- labelled_wikibio.jsonl --offset 30 --limit 4 --judge nli --graph factscore ;;
    wikidata) set -- drafts/wikidata.jsonl --graph gated --controls ;;
    wikidata-held-out) set -- drafts/wikidata.jsonl --offset 15 --graph gated --controls ;;
    wikidata-own-drafts) set -- wikidata.jsonl --graph gated --controls --plot "$out/wikidata.png" ;;
    multispan-held-out) set -- drafts/multispanqa.jsonl --offset 30 --graph gated ;;
    webquestions-held-out) set -- drafts/webquestions_multi.jsonl --offset 30 --graph gated ;;
    webquestions) set -- drafts/webquestions_multi.jsonl --graph gated --controls ;;
    multispan) set -- drafts/multispanqa.jsonl --graph gated --controls ;;
    webquestions-own-drafts) set -- webquestions_multi.jsonl --offset 160 --limit 100 --graph gated --controls ;;
    multispan-own-drafts) set -- multispanqa.jsonl --offset 160 --limit 100 --graph gated --controls ;;
    bios) set -- bios12.jsonl --offset 6 --limit 4 --judge $base --controls --graph gated ;;
    wikibio) set -- labelled_wikibio.jsonl --offset 30 --limit 30 --graph grounded:correct=false ;;
    ragtruth-qa | ragtruth-summary | ragtruth-data | ragtruth)
      ragtruth tail 240 "${table#ragtruth}" > "$out/$table.jsonl"
      set -- "$out/$table.jsonl" --graph grounded:correct=false ;;
    ragtruth-fit)
      ragtruth head 300 "" | cat - "$(dirname "$0")/support-tuning.jsonl" > "$out/$table.jsonl"
      cove calibrate "$out/$table.jsonl" --out "$out/grounded-fitted.yaml"
      continue ;;
    factcheck) set -- labelled_factcheckbench.jsonl --offset 30 --limit 20 --graph gated ;;
    *) echo "Unknown table '$table'. The names are listed in $0." >&2; exit 2 ;;
  esac
  file=$data/$1
  [ "$1" = "$out/$table.jsonl" ] && file=$1
  if [ "$1" = bios12.jsonl ]; then  # every 25th, since the file runs from rare to famous
    file=$out/$1
    awk 'NR % 25 == 13' "$data/bios.jsonl" > "$file"
  fi
  shift
  cove eval "$file" "$@" --concurrency "${CONCURRENCY:-4}" --json > "$out/$table.json"
done
