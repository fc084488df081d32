# shellcheck shell=bash
# Completion for lanewise. Every word comes from the command's own --help.

_lanewise() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local program=${COMP_WORDS[0]/#\~/$HOME} subcommand=${COMP_WORDS[1]} words place

    for ((place = 2; place < COMP_CWORD; place++)); do
        if [[ $subcommand == exec && ${COMP_WORDS[place]} == -- ]]; then
            declare -F _command_offset >/dev/null && _command_offset $((place + 1))
            return
        fi
    done

    if ((COMP_CWORD == 1)); then
        words="--help --version $("$program" --help | sed -n 's/^  \([a-z]\+\)  .*/\1/p')"
    elif [[ $current == -* ]]; then
        words=$("$program" "$subcommand" --help | grep -oP '^  (-\w,)?\K-[-\w]+')
    else
        # An option's choices, or those of the first positional argument, stand in braces.
        [[ $previous == -* ]] || previous='[A-Z]+'
        words=$("$program" "$subcommand" --help | grep -oP -- "^  ${previous} :?\{\K[^}]*" | tr , ' ')
    fi 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _lanewise lanewise
