#!/usr/bin/env bash
# Runs configs/slurm-array.sh on a one-node Slurm of its own, cancels one task and requeues another, and holds the merged
# shards and those of the GNU parallel recipe against one run. Needs root. It has its own network and processes.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

if [ "${1:-}" != --inside ]; then
  "$root/scripts/install.sh" csmith libcsmith-dev gcc libc6-dev tcc slurm-wlm munge parallel iproute2 jq
  cargo build --release --locked --manifest-path "$root/Cargo.toml"
  exec timeout 900 unshare --net --uts --pid --fork --kill-child --mount-proc "$0" --inside
fi
export PATH=$root/target/release:$PATH
work=$(mktemp -d)
trap 'cd / && rm -rf "$work"' EXIT
cd "$work"
hostname localhost
ip link set lo up
# Slurm resolves no name on a host whose only address is 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

chmod 755 "$work"
mkdir state spool
(umask 077 && head -c 128 /dev/urandom >munge.key)
export SLURM_CONF=$work/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=firstbug
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket,cred_expire=5
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=localhost Default=YES
END
munged --force --key-file="$work/munge.key" --socket="$work/munge.socket" --pid-file="$work/munge.pid" \
  --log-file="$work/munge.log" --seed-file="$work/munge.seed"
slurmctld -L slurmctld.log
slurmd -L slurmd.log

programs() { firstbug status "$1" --json 2>/dev/null | jq .programs || echo 0; }
wait_for() { until "$@"; do sleep 0.5; done; }
has_begun() { [ "$(programs "$1")" -gt 0 ]; }
is_idle() { [ -z "$(squeue --noheader)" ]; }
outcome() { firstbug status "$1" --json | jq -c '{verdicts, bugs: [.bugs[] | {id, programs}] | sort}'; }

flags=(--seeds 1-400 --cc tcc --compile-only --csmith-args '--max-funcs 3' --no-triage)
job=$(sbatch --parsable --array=0-3 "$root/configs/slurm-array.sh" night 4 "${flags[@]}")
wait_for has_begun night/shard-1
scontrol requeue "${job}_1"
wait_for has_begun night/shard-2
scancel "${job}_2"
wait_for is_idle
echo "The cancelled task has $(programs night/shard-2) of its 100 programs."
grep -h -E 'REQUEUE|resuming' "slurm-${job}_1.out"
firstbug merge night/all night/shard-* >/dev/null
sbatch --wait --array=2 "$root/configs/slurm-array.sh" night 4 "${flags[@]}"
firstbug merge night/all night/shard-* >/dev/null

seq 0 3 | parallel --quote firstbug run 'day/shard-{}' --shard '{}/4' --jobs 1 "${flags[@]}" >/dev/null 2>&1 || true
firstbug merge day/all day/shard-* >/dev/null
firstbug run whole "${flags[@]}" >/dev/null 2>&1 || true
for campaign in night/all day/all whole; do echo "$campaign $(outcome "$campaign")"; done
[ "$(outcome night/all)" = "$(outcome whole)" ] && [ "$(outcome day/all)" = "$(outcome whole)" ]
echo "Both merged campaigns have the verdicts and bugs of the one run."
