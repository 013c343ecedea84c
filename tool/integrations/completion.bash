# shellcheck shell=bash
# Completes leakproof's commands, options and their values from its own help. Bash adds file names.
_leakproof() {
  local program=${1/#\~/$HOME} current=$2 previous=$3 command=${COMP_WORDS[1]} words=
  # Bash splits --format=sa at the equals sign.
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $current == = ]] && current=

  if [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
    words=
  elif ((COMP_CWORD == 1)); then
    words=$("$program" --help | sed -n '/^Examples/q; s/^  \([a-z-]\+\) .*/\1/p')
  elif [[ $previous == --format ]]; then
    words=$("$program" "$command" --help 2>/dev/null | sed -n 's/^  --format.*One of //p' | tr -d ,)
  elif [[ $current == -* ]]; then
    words=$("$program" "$command" --help 2>/dev/null | sed -n 's/^  \(--\?[a-z-]\+\).*/\1/p')
    words+=" --help"
  elif [[ $previous =~ ^--[a-z-]+$ ]]; then
    words=$("$program" "$command" --help 2>/dev/null |
      sed -n "/^  $previous=/,/^  -/s/^    =\([a-z-]\+\).*/\1/p")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _leakproof leakproof
