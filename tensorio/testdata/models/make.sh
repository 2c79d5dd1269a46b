#!/usr/bin/env bash
# How the models here were made, from simulated data, by the polyad of their day. They
# stand for the files that users have, so never replace one: add another, and record
# it by go test -record.
set -euo pipefail
models=$(cd "$(dirname "$0")" && pwd)
cd "$(mktemp -d)"

polyad generate --shape 8,6,5 --rank 2 --factors rand --noise 0.02 -o cube.npy --truth truth.npz
polyad generate --shape 8,3 --rank 2 -o features.npy
polyad generate --shape 12,10,4 --rank 2 --missing 0.4 --observed -o ratings.tns
polyad generate --shape 12,10,4 --rank 2 --events 400 -o counts.tns
polyad generate --shape 12,10 --rank 2 --events 400 -o words.tns
printf '%s\n' 400 410 420 430 440 450 >wavelengths.txt
printf '%s\n' a b c d é 007 7 '=1+1' >samples.txt
for i in {1..12}; do
  printf 'p%d\tfollows\tp%d\np%d\tmember_of\tteam%d\n' "$i" $((i % 12 + 1)) "$i" $((i % 3))
done >graph.tsv
{
  echo trip,vehicle_id,link_id,enter_time,seconds
  for trip in {1..24}; do
    for link in {1..4}; do
      echo "$trip,v$((trip % 3)),l$link,$((1700000000 + 7000 * trip + 60 * link)),$((10 + 5 * link + trip % 7))"
    done
  done
} >trips.csv

polyad cp cube.npy --rank 2 --transform log1p --center 1 --scale 3 --side 1=features.npy --init truth.npz \
  --axis 1=samples.txt --axis 2=wavelengths.txt --max-iter 20 -o cp.npz
polyad cp counts.tns --rank 2 --loss poisson-log --max-iter 20 -o counts.npz
polyad nmf words.tns --rank 2 -o nmf.npz
polyad tucker cube.npy --rank 3,2,2 -o tucker.npz
polyad complete ratings.tns --method gibbs --rank 2 --draws 5 --max-iter 40 -o completion.npz
polyad kg graph.tsv --rank 3 --tol 0 --max-iter 20 -o kg.npz
polyad travel trips.csv --rank 2 --slots 4 --max-iter 20 -o travel.npz

{
  echo from,to,day
  for i in {1..30}; do echo "p$((i % 7)),p$(((i * i + 1) % 7)),d$((i % 3))"; done
} >contacts.csv
printf '%s\n' '1 1 1 0.5' '2 3 4 0.2' '8 6 5 0.1' >held.tns
polyad cp cube.npy --rank 2 --axis 1=samples.txt --exclude 1=b,c --max-iter 20 -o excluded.npz
polyad cp contacts.csv --modes from,to,day --symmetric from,to --rank 2 --max-iter 20 -o symmetric.npz
polyad cp cube.npy --rank 2 --test held.tns --max-iter 20 -o tested.npz
polyad cp counts.tns --rank 2 --init counts.npz --max-iter 5 -o restarted.npz
polyad tucker cube.npy --rank 2 --side 1=features.npy --max-iter 20 -o sides.npz
polyad parafac2 cube.npy --rank 2 --axis 1=samples.txt --max-iter 20 -o parafac2.npz
cp -n parafac2.npz "$models"
cp -n {cp,counts,nmf,tucker,completion,kg,travel,excluded,symmetric,tested,restarted,sides}.npz "$models"

awk '{ print $0 "\t2024-01-0" (NR % 4 + 1) }' graph.tsv >dated.tsv
polyad kg dated.tsv --rank 3 --tol 0 --max-iter 20 -o tntcomplex.npz
cp -n tntcomplex{,.records}.npz "$models"

# These have format version 2.
polyad cp counts.tns --rank 2 --normalise 2 --max-iter 20 -o normalised.npz
polyad cp counts.tns --rank 2 --clr 2 --max-iter 20 -o clr.npz
cp -n {normalised,clr}.npz "$models"
