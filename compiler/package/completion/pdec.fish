# Completion of pdec for fish. Commands, options and choices come from `pdec --help`.

for line in (pdec --help | string match --regex '^  [a-z].*')
    string match --quiet --regex '^  (?<name>[a-z]+) +(?<about>.*)' -- $line
    complete pdec --condition __fish_use_subcommand --no-files --arguments $name --description $about

    set --local when --condition "__fish_seen_subcommand_from $name"
    for option in (string replace --all --regex '\n {4,}' '  ' -- (pdec help $name | string collect))
        string match --quiet --regex '^  (-(?<letter>.), )?--(?<long>[a-z-]+)( (?<value>\S+))?  +(?<about>.*)' -- $option
        or continue
        set --local takes
        if string match --quiet '*|*' -- "$value"
            set takes --exclusive --arguments (string replace --all '|' ' ' -- $value)
        else if test -n "$value"
            set takes --require-parameter
        end
        test -n "$letter"; and set --append takes --short-option $letter
        complete pdec $when --long-option $long $takes --description $about
    end
end
