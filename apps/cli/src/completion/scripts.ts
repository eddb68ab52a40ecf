/** Each script hands the words up to the cursor to `completion words`, which answers a choice to a line. */

/** As the only line of an answer: the shell is to offer file names. */
export const FILES = ':files';

const bash = `_isomer() {
  local line partial=\${COMP_WORDS[COMP_CWORD]}
  # Bash makes a word of the = in --flag=value.
  [ "$partial" != = ] || partial=
  COMPREPLY=()
  while IFS= read -r line; do
    if [ "$line" = ${FILES} ]; then compopt -o default 2>/dev/null; else COMPREPLY+=("\${line%%$'\\t'*}"); fi
  done < <(isomer completion words -- "\${COMP_WORDS[@]:1:COMP_CWORD-1}" "$partial" 2>/dev/null)
}
complete -F _isomer isomer
`;

const zsh = `#compdef isomer
_isomer() {
  local -a lines
  lines=("\${(@f)$(isomer completion words -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)}")
  if [[ $lines[1] == ${FILES} ]]; then
    compset -P '-*='
    _files
  elif [[ -n $lines[1] ]]; then
    lines=("\${(@)lines//:/\\\\:}")
    lines=("\${(@)lines//$'\\t'/:}")
    _describe isomer lines
  fi
}
if [[ $funcstack[1] == _isomer ]]; then _isomer; else compdef _isomer isomer; fi
`;

const fish = `function __isomer_complete
  set -l partial (commandline -ct)
  set -l before (commandline -opc)
  set -e before[1]
  set -l lines (isomer completion words -- $before "$partial" 2>/dev/null)
  if test "$lines[1]" = ${FILES}
    set -l flag (string match -r -- '^-[^=]*=' "$partial")
    __fish_complete_path (string replace -r -- '^-[^=]*=' '' "$partial") | string replace -r -- '^' "$flag"
  else
    string join \\n -- $lines
  end
end
complete -c isomer -f -a '(__isomer_complete)'
`;

export const SCRIPTS = { bash, zsh, fish };
