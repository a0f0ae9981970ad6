# Sourced by ./dev: the Debian packages that it needs.

packages_build=(gcc libc6-dev make autoconf automake autopoint gettext pkg-config ca-certificates
    libglib2.0-dev libsqlite3-dev libconfig-dev libjansson-dev libncurses-dev freetds-dev libpq-dev
    nettle-dev unixodbc-dev)
packages_test=(check libgnutls28-dev postgresql pgbouncer sqlite3 freetds-bin tmux mandoc zsh
    locales tdsodbc)
packages_lint=(clang-format clang-tidy)
packages_deb=(build-essential debhelper lintian)

packages_install() {
    # Elsewhere, configure names what is missing.
    command -v dpkg-query >/dev/null || return 0
    local missing=() as_root=() package
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    echo "Installing ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    quietly "${as_root[@]}" apt-get update
    quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install --yes --no-install-recommends "${missing[@]}"
    # What configure found before may have changed.
    rm -f build/*/Makefile
}

# The tests need promtool. Installing Debian's prometheus would start a server, so its package is
# only unpacked, in build/promtool.
packages_promtool() {
    PATH=$PATH:$PWD/build/promtool/usr/bin
    ! command -v promtool >/dev/null && command -v dpkg-deb >/dev/null || return 0
    local package=prometheus
    # From Debian 13 on it has a package of its own.
    ! apt-cache show promtool >/dev/null 2>&1 || package=promtool
    echo "Unpacking $package"
    mkdir -p build/promtool
    (cd build/promtool && quietly apt-get download "$package" && dpkg-deb -x ./*.deb . && rm ./*.deb) ||
        echo "Without promtool, its test is skipped."
}
