#!/usr/bin/env bash
# Trains a reader by the shipped one's recipe: data/train-reader.sh OUTSIDE_DATA NEW_FOLDER. Run it again to resume.
# OUTSIDE_DATA holds rocstories/{rated,stories}.jsonl and ecare/train.jsonl, which are not ours to ship.
set -euo pipefail
outside=$1 out=$2 data=$(dirname "$0")
mkdir -p "$out"

train() {
  local folder=$out/$1
  shift
  [ -f "$folder/reader.json" ] ||
    torchrun --nproc-per-node 2 --master-addr 127.0.0.1 -m causal_cola train reader "$@" \
      --epochs 1 --checkpoint-every 50 --resume -o "$folder"
}

head -n 1000 "$outside/ecare/train.jsonl" > "$out/ecare.jsonl"
train first --model google/flan-t5-base --learning-rate 1e-3 --texts "$outside/rocstories/rated.jsonl" \
  "$outside/rocstories/rated.jsonl" "$data/train/narratives.jsonl" "$data/ratings/part-1.jsonl" "$out/ecare.jsonl" \
  "$data"/train/twins-{home,work,leisure,people}.jsonl "$data/train/stories-everyday.jsonl"

# Of these stories, only the ratings for the last event.
cat "$data"/ratings/part-{2,3}.jsonl | sed -E 's/\[\[.*(\[[0-3, ]+\])\]/\1/' > "$out/last-targets.jsonl"
train second --model "$out/first" --learning-rate 7e-4 --seed 1 --texts "$outside/rocstories/stories.jsonl" \
  --rewrites "$data/train/rewrites.jsonl" "$data/train/narratives.jsonl" "$data"/train/stories-*.jsonl \
  "$data"/train/twins-{places,traits}.jsonl "$out/last-targets.jsonl"

head -n 400 "$data/ratings/part-4.jsonl" > "$out/any-targets.jsonl"
tail -n +401 "$data/ratings/part-4.jsonl" | sed -E 's/\[\[.*(\[[0-3, ]+\])\]/\1/' > "$out/more-last-targets.jsonl"
tail -n 2000 "$outside/rocstories/rated.jsonl" > "$out/rated.jsonl"
train third --model "$out/second" --learning-rate 4e-4 --batch-tokens 384 --seed 2 \
  --texts "$outside/rocstories/stories.jsonl" \
  --rewrites "$data/train/rewrites.jsonl" "$data/train/narratives.jsonl" "$data"/train/stories-{plain,incidents}.jsonl \
  "$data"/train/twins-{home,work,people}.jsonl "$out"/{any-targets,more-last-targets,rated}.jsonl
