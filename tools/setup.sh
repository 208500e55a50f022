# What tools/demo and tools/check share. They source it from the project's root.

build_packages=(gcc libc6-dev meson ninja-build pkg-config
    libglib2.0-dev libyaml-dev libjansson-dev libdw-dev
    gcc-arm-none-eabi picolibc-arm-none-eabi libunicorn-dev)
# With it the simulator is 32-bit, like the chip.
[[ $(uname -m) != x86_64 ]] || build_packages+=(gcc-multilib)

# Installs those of the named Debian packages that are missing. Elsewhere it names them.
need_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. If the build fails, install your system's: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get -qq update
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        echo "$output" >&2
        return 1
    }
}

# set_up FOLDER [MESON OPTION...]
set_up() {
    echo "Building in $1" >&2
    if [[ -f $1/build.ninja ]]; then
        quietly meson setup --reconfigure "$@"
    else
        quietly meson setup "$@"
    fi
}

# build FOLDER [MESON OPTION...]
build() {
    set_up "$@"
    quietly ninja -C "$1"
}
