#!/usr/bin/env bash
# One shard for each task of a Slurm job array. A task that is requeued or submitted again resumes its shard.
#
#   sbatch --array=0-99 --cpus-per-task=4 --time=8:10:00 configs/slurm-array.sh night 100 --time 8h
#   firstbug merge night/all night/shard-*
#
# The arguments are the folder, the number of shards, and any flags for `firstbug run`.
#SBATCH --job-name=firstbug
#SBATCH --requeue
#SBATCH --open-mode=append
set -u
out=${1:?name a folder on the shared file system}
shards=${2:?give the number of shards}
shift 2

# Jobs run on the node's own disk, and only results go to the shared one.
firstbug run "$out/shard-$SLURM_ARRAY_TASK_ID" --shard "$SLURM_ARRAY_TASK_ID/$shards" \
  --jobs "${SLURM_CPUS_PER_TASK:-1}" --set "scratch=${TMPDIR:-/tmp}" "$@" &
campaign=$!
trap 'kill -TERM "$campaign"; wait "$campaign"; exit 143' TERM
# Status 1 says that bugs were found, which is no failure of the job.
wait "$campaign" || [ $? -eq 1 ]
