#compdef pdec
# Completion of pdec for zsh. Commands, options and choices come from `pdec --help`.

local pdec=${~words[1]} help line action
local -a commands options match mbegin mend
if ((CURRENT == 2)); then
    commands=(${(f)"$($pdec --help 2>/dev/null | sed -n 's/^  \([a-z]\+\) \+/\1:/p')"})
    _describe command commands
    return
fi

help=$($pdec help $words[2] 2>/dev/null)
for line in ${(f)${help//$'\n'    /  }}; do
    [[ $line =~ '^  (-(.), )?(--[a-z-]+)( ([^ ]+))?  +(.*)' ]] || continue
    case $match[5] in
    '') action= ;;
    *'|'*) action=":value:(${match[5]//|/ })" ;;
    DIR | RUN) action=':folder:_files -/' ;;
    *) action=":${match[5]//:/\\:}:_files" ;;
    esac
    options+=("*$match[3]${action:+=}[${match[6]//]/\\]}]$action" ${match[2]:+"-$match[2][${match[6]//]/\\]}]$action"})
done
[[ $help == *"usage: pdec $words[2] RUN"* ]] && action='_files -/' || action='_files -g "*.pde"'
shift words
((CURRENT--))
_arguments $options "*:operand:$action"
