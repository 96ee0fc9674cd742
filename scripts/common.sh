# Shared by the other scripts: a message on failure, one build folder, and the system packages that Bevy needs.

# `set -e` ends a script without a word if the command that failed printed none, as after a broken pipe.
report_failure() {
    # A subshell's failure is reported by the command that started it, if it matters there.
    if [[ $- == *e* && $BASH_SUBSHELL == 0 ]]; then
        echo "${BASH_SOURCE[1]}:${BASH_LINENO[0]}: failed with status $1: $2" >&2
    fi
}
set -o errtrace
trap 'report_failure "${PIPESTATUS[*]}" "$BASH_COMMAND"' ERR

cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Outside the checkout, so that every clone shares one build of Bevy.
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/bevy_planetwalk/target}"

BUILD_PACKAGES=(build-essential pkg-config libasound2-dev libudev-dev libwayland-dev libxkbcommon-dev)
DRAWING_PACKAGES=(libvulkan1 mesa-vulkan-drivers)
WINDOW_PACKAGES=("${DRAWING_PACKAGES[@]}" libxkbcommon-x11-0 libxcursor1 libxi6 libxrandr2)
VIRTUAL_SCREEN_PACKAGES=(xvfb xauth)

if ! command -v cargo > /dev/null; then
    echo "cargo was not found. Install Rust 1.95 or later from https://rustup.rs." >&2
    exit 1
fi

# Installs those of these Debian packages that are missing, or names them where it can't.
need_packages() {
    [ "$(uname -s)" = Linux ] || return 0
    if ! command -v apt-get > /dev/null; then
        echo "If this fails, install your system's equivalents of these Debian packages: $*" >&2
        return 0
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2> /dev/null)" = installed ] || missing+=("$package")
    done
    [ "${#missing[@]}" -gt 0 ] || return 0
    if [ "$(id -u)" != 0 ]; then
        if ! command -v sudo > /dev/null; then
            echo "Install these packages as root, then try again: ${missing[*]}" >&2
            exit 1
        fi
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq || echo "Going on with the package lists as they are." >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}
