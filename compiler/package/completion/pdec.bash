# Completion of pdec for bash. Commands, options and choices come from `pdec --help`.

_pdec() {
    local pdec=${1/#\~/$HOME} word=$2 before=$3 help value
    COMPREPLY=()
    if ((COMP_CWORD == 1)) || [[ $before == help && $COMP_CWORD == 2 ]]; then
        help=$("$pdec" --help 2>/dev/null | sed -n 's/^  \([a-z]\+\) .*/\1/p')
        mapfile -t COMPREPLY < <(compgen -W "$help help --help --version" -- "$word")
        return
    fi
    # bash splits --method=dual into three words.
    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
    help=$("$pdec" help "${COMP_WORDS[1]}" 2>/dev/null)
    value=$(awk -v option="$before" -F '  +' '$2 ~ /^-/ {
        count = split($2, words, /,? /)
        if ((words[1] == option || words[2] == option) && words[count] !~ /^-/) print words[count]
    }' <<<"$help")
    if [[ $value == *'|'* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "${value//|/ }" -- "$word")
    elif [[ $word == -* ]]; then
        help=$(sed -n 's/^  \(-., \)\?\(--[a-z-]\+\).*/\2/p' <<<"$help")
        mapfile -t COMPREPLY < <(compgen -W "$help --help" -- "$word")
    else
        compopt -o filenames 2>/dev/null
        if [[ $value == DIR || $value == RUN || (-z $value && $help == *"usage: pdec ${COMP_WORDS[1]} RUN"*) ]]; then
            mapfile -t COMPREPLY < <(compgen -d -- "$word")
        elif [[ -z $value ]]; then
            mapfile -t COMPREPLY < <(compgen -o plusdirs -f -X '!*.pde' -- "$word")
        else
            mapfile -t COMPREPLY < <(compgen -f -- "$word")
        fi
    fi
}

complete -F _pdec pdec
