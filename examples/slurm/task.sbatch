#!/usr/bin/env bash
#SBATCH --job-name=tsumugi
# One task of an array of $1: runs the other arguments on its shard. Outside an array, runs them whole.
set -euo pipefail

export RAYON_NUM_THREADS="${SLURM_CPUS_PER_TASK:-1}"
if [[ -z "${SLURM_ARRAY_TASK_ID:-}" ]]; then
    exec "${@:2}"
fi
exec "${@:2}" --shard "$SLURM_ARRAY_TASK_ID/$1"
