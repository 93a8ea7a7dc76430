# shellcheck shell=bash
# The packages that the scripts need, and their installation.

# Also the lock file that serializes apt-get among concurrent scripts
INSTALLER=$(realpath "$(dirname "${BASH_SOURCE[0]}")/install-packages")

# Other versions format code differently and have other checks.
readonly LLVM_VERSION=22

# list_packages PURPOSE [MAJOR]: print the Debian packages that PURPOSE requires.
list_packages() {
	case $1 in
		build) echo libarchive-dev libc6-dev libicu-dev libisal-dev liblzma-dev libpq-dev libxxhash-dev libzstd-dev locales make ;;
		postgresql) echo "postgresql-$2" "postgresql-server-dev-$2" ;;
		lint) echo "clang-format-$LLVM_VERSION" "clang-tidy-$LLVM_VERSION" libperl-critic-perl mypy shellcheck ;;
		fuzz) echo "clang-$LLVM_VERSION" "libclang-rt-$LLVM_VERSION-dev" "llvm-$LLVM_VERSION" g++ ;;
		valgrind) echo valgrind ;;
		archive) echo git unzip ;;
		deb) echo build-essential debhelper postgresql-server-dev-all ;;
		neon) echo "clang-$LLVM_VERSION" gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user ;;
		tap) echo bzip2 libipc-run-perl lz4 perl xz-utils zstd ;;
		bench) echo python3 unzip ;;
		python) echo python3 ;;
	esac
}

run_as_root() {
	if ((EUID == 0)); then
		"$@"
	else
		sudo "$@"
	fi
}

is_installed() {
	dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

is_package_available() {
	apt-cache show "$1" &>/dev/null ||
		{ run_as_root flock "$INSTALLER" apt-get -qq update && apt-cache show "$1" &>/dev/null; }
}

# need_packages PURPOSE [MAJOR]: install the missing packages.  On a system
# without dpkg, the user installs them.
need_packages() {
	local package missing=()
	command -v dpkg-query >/dev/null || return 0
	for package in $(list_packages "$@"); do
		is_installed "$package" || missing+=("$package")
	done
	((${#missing[@]} == 0)) || run_as_root flock "$INSTALLER" "$INSTALLER" "${missing[@]}" ||
		die "could not install ${missing[*]}"
}

# need_from_conda NAME VERSION: install a conda-forge package in a cached
# environment, and set conda_prefix.  The server cannot read root's home directory.
need_from_conda() {
	conda_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/rownum/$1-$2
	((EUID != 0)) || conda_prefix=/var/cache/rownum/$1-$2
	compgen -G "$conda_prefix/conda-meta/$1-$2*.json" >/dev/null && return
	command -v micromamba >/dev/null ||
		die "this system has no package of $1 $2; install micromamba to get it from conda-forge"
	echo "Installing $1 $2 in $conda_prefix" >&2
	rm -rf "$conda_prefix"
	(umask 022 && micromamba create -qy -p "$conda_prefix" --override-channels -c conda-forge "$1=$2") >&2 ||
		die "could not install $1 $2"
}
