# Sourced from the top of the repository. Sets up a user who is not root and has only Rust.
#
# $work is a scratch folder, which is removed at the end. $home is the user's own part of it, and
# $home/checkout is a copy of the tree as it stands. Root hands the user's commands to `nobody`;
# anyone else runs them as themselves.

work=$(mktemp -d)
trap 'cd / && rm -rf "$work"' EXIT
trap 'exit 130' HUP INT TERM
umask 022
chmod 755 "$work"
home=$work/home
mkdir -p "$home/checkout" "$work/rust"
tar --exclude=./.git --exclude=./.tools --exclude=./mrc-out --exclude=./target -cf "$work/tree.tar" .
tar -C "$home/checkout" --no-same-owner -xf "$work/tree.tar"

# Rust itself, and not rustup's proxies, which look for it in the home folder.
rust=$(rustc --print sysroot)

unset ARGS MAKEFLAGS MAKELEVEL MFLAGS CARGO_TARGET_DIR
unset MRC_RTL_DIR MRC_RTL_ON_DEMAND MRC_RTL_PRESETS MRC_RTL_PROBE MRC_RTL_SIZES

as_user() {
    set -- env -u CARGO_HOME -u MAMBA_ROOT_PREFIX -u XDG_CACHE_HOME -u XDG_CONFIG_HOME \
        -u XDG_DATA_HOME HOME="$home" PATH="$rust/bin:$PATH" "$@"
    if [ "$(id -u)" = 0 ]; then
        set -- setpriv --reuid "$(id -u nobody)" --regid "$(id -g nobody)" --clear-groups "$@"
    fi
    "$@"
}

# Call it once $home holds all that the user starts with.
hand_over() {
    [ "$(id -u)" = 0 ] || return 0
    chown -hR nobody: "$home"
    if ! as_user test -x "$rust/bin/cargo"; then
        cp -R "$rust/bin" "$rust/lib" "$work/rust"
        rust=$work/rust
    fi
}
