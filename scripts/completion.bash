# Bash completion for lockprof and lockprof-report. The words come from --help.

_lockprof_options() {
    "$@" --help 2>/dev/null | sed -nE 's/^  (-[a-z], )?(--[a-z0-9-]+).*/\2/p'
}

_lockprof_commands() {
    "$1" --help 2>/dev/null | sed -nE '/^Commands/,/^$/s/^  ([a-z]+) .*/\1/p'
}

# Prints what an option takes, such as FILE, or nothing.
_lockprof_value_name() {
    local option=$1
    shift
    [[ $option =~ ^--?[a-z0-9-]+$ ]] || return 0
    "$@" --help 2>/dev/null |
        sed -nE "s/^  ($option, --[a-z0-9-]+|(-[a-z], )?$option) ([A-Z]+).*/\3/p"
}

_lockprof_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@")
}

_lockprof_offer_paths() {
    compopt -o filenames 2>/dev/null
    _lockprof_offer "$@"
}

# Completes an option or its value, and fails if the word is neither. Arguments: the command.
_lockprof_complete_option() {
    local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} value_name
    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word != = ]] || word=
    value_name=$(_lockprof_value_name "$option" "$@")
    case $option:$value_name in
    --format:?*) _lockprof_offer -W 'folded pprof trace' -- "$word" ;;
    --view:?*) _lockprof_offer -W 'pins waits blame holds blocks' -- "$word" ;;
    *:FILE) _lockprof_offer_paths -f -- "$word" ;;
    *:DIR) _lockprof_offer_paths -d -- "$word" ;;
    *:) [[ $word == -* ]] || return 1
        _lockprof_offer -W "$(_lockprof_options "$@")" -- "$word" ;;
    esac
    return 0
}

_lockprof_report() {
    local command=("${COMP_WORDS[0]}") word=${COMP_WORDS[COMP_CWORD]} commands
    COMPREPLY=()
    commands=$(_lockprof_commands "${command[0]}")
    if ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$commands"; then
        command+=("${COMP_WORDS[1]}")
    fi
    _lockprof_complete_option "${command[@]}" && return
    ((COMP_CWORD > 1)) || _lockprof_offer -W "$commands" -- "$word"
    if [[ ${command[1]:-} == diff ]]; then
        _lockprof_offer_paths -f -- "$word"
    else
        _lockprof_offer_paths -d -- "$word"
    fi
}

# Prints the position of the profiled program among the words.
_lockprof_program_position() {
    local position=1 word
    while ((position < COMP_CWORD)); do
        word=${COMP_WORDS[position]}
        [[ $word == -* ]] || break
        position=$((position + 1))
        [[ $word != -- ]] || break
        [[ ${COMP_WORDS[position]} != = ]] || position=$((position + 1))
        [[ -z $(_lockprof_value_name "$word" "${COMP_WORDS[0]}") ]] || position=$((position + 1))
    done
    echo "$position"
}

_lockprof() {
    local word=${COMP_WORDS[COMP_CWORD]} position
    COMPREPLY=()
    position=$(_lockprof_program_position)
    ((position >= COMP_CWORD)) && _lockprof_complete_option "${COMP_WORDS[0]}" && return
    if declare -F _command_offset >/dev/null; then
        _command_offset "$position"
    elif ((position == COMP_CWORD)); then
        _lockprof_offer_paths -c -- "$word"
    else
        _lockprof_offer_paths -f -- "$word"
    fi
}

complete -F _lockprof lockprof
complete -F _lockprof_report lockprof-report
