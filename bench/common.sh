# shellcheck shell=bash
# What the comparisons with OMB share. Each takes: FABMARK_BIN OMB_FOLDER [PROGRAM...]
# MPIEXEC is the launcher with its flags, and should bind ranks to cores. LAUNCHES is the count for each side.
# RANKS is 2 unless it is set. With the peer's folder on both sides, a script shows what chance alone gives.

set -euo pipefail
if (($# < 2)); then
    echo "Usage: [MPIEXEC='mpiexec --bind-to core'] [LAUNCHES=N] $0 FABMARK_BIN OMB_FOLDER [PROGRAM...]" >&2
    exit 2
fi
ours=$1 peer=$2
shift 2
read -ra mpiexec <<<"${MPIEXEC:-mpiexec --bind-to core}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Usage: program_of SIDE NAME, where SIDE is "ours" or "peer".
program_of() {
    local folder=$peer
    [[ $1 == peer ]] || folder=$ours
    find -L "$folder" -type f -name "$2" -print -quit | grep . || { echo "$folder has no $2" >&2 && return 1; }
}

# Usage: sides ROUND; they take turns at going first, since a launch leaves caches and memory to the next.
sides() { if (($1 % 2 == 0)); then echo ours peer; else echo peer ours; fi; }

seconds_since() { awk -v start="$1" -v end="$EPOCHREALTIME" 'BEGIN { print end - start }'; }

# Usage: launch SIDE NAME ARGUMENT...; leaves the output in $work/out, and prints the wall time in seconds.
launch() {
    local program start
    program=$(program_of "$1" "$2")
    start=$EPOCHREALTIME
    timeout "${TIMEOUT:-600}" "${mpiexec[@]}" -n "${RANKS:-2}" "$program" "${@:3}" >"$work/out" </dev/null || return
    seconds_since "$start"
}

# Usage: quantile FILE FRACTION
quantile() {
    sort -g "$1" | awk -v p="$2" '{ v[NR] = $1 }
        END { at = 1 + p * (NR - 1); low = int(at); print v[low] + (at - low) * (v[low < NR ? low + 1 : low] - v[low]) }'
}

median() { quantile "$1" 0.5; }
