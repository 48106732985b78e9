# For tests that drive a terminal through tmux: `load terminal-helpers`, after `load helpers`.

# LeakSanitizer can spin for ever if a hangup reaches it, so the programs are killed before the server.
term() {
    local pid
    if [ "$1" = kill-server ]; then
        term set-option -g remain-on-exit on || return
        for pid in $(term list-panes -a -F '#{pane_pid}'); do pkill -KILL -s "$pid" || true; done
    fi
    tmux -S "$BATS_TEST_TMPDIR/tmux" -f /dev/null "$@"
}

# Waits until a line of the screen matches the pattern.
see() {
    for _ in $(seq 600); do
        term capture-pane -p -S -100 | grep -q -- "$1" && return
        sleep 0.05
    done
    echo "the screen lacks: $1" && term capture-pane -p && return 1
}

enter() {
    term send-keys -l -- "$1"
    term send-keys Enter
}
