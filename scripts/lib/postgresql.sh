# shellcheck shell=bash
# Selects and installs the PostgreSQL that the scripts use.

readonly OLDEST_POSTGRESQL=15

require_supported_version() {
	[[ $1 =~ ^[0-9]+$ ]] && (($1 >= OLDEST_POSTGRESQL)) && return
	die "rownum needs PostgreSQL $OLDEST_POSTGRESQL or newer, and $2 has \"$1\";" \
		"set PG_MAJOR to such a version, or PG_CONFIG to the pg_config of one"
}

# Print the major version of the newest installed server, else the distribution's default.
get_default_major() {
	local major
	major=$(printf '%s\n' /usr/lib/postgresql/*/bin/initdb | cut -d/ -f5 | sort -n | tail -n 1)
	if [[ $major == '*' ]] || ((${major%.*} < OLDEST_POSTGRESQL)); then
		is_package_available postgresql || die "set PG_MAJOR to a version of PostgreSQL, or PG_CONFIG to the pg_config of one"
		major=$(LC_ALL=C apt-cache depends postgresql | sed -n 's/^ *Depends: postgresql-\([0-9]*\)$/\1/p')
	fi
	echo "$major"
}

install_postgresql() {
	if is_package_available "postgresql-server-dev-$1"; then
		need_packages postgresql "$1"
		PG_CONFIG=/usr/lib/postgresql/$1/bin/pg_config
	else
		need_from_conda postgresql "$1"
		PG_CONFIG=${conda_prefix:?}/bin/pg_config
	fi
}

# Set PG_CONFIG and pg_major, from the user's PG_CONFIG or PG_MAJOR if given.
need_postgresql() {
	if [[ -z ${PG_CONFIG:-} ]]; then
		pg_major=${PG_MAJOR:-$(get_default_major)}
		require_supported_version "$pg_major" "${PG_MAJOR:+PG_MAJOR of }this system"
		install_postgresql "$pg_major"
	fi
	command -v "$PG_CONFIG" >/dev/null || die "PG_CONFIG names no program: $PG_CONFIG"
	PG_CONFIG=$(realpath -s "$(command -v "$PG_CONFIG")")
	export PG_CONFIG
	pg_major=$("$PG_CONFIG" --version | sed 's/^[^0-9]*\([0-9]*\).*/\1/')
	require_supported_version "$pg_major" "$PG_CONFIG"
	[[ ${PG_MAJOR:-$pg_major} == "$pg_major" ]] || die "PG_MAJOR is $PG_MAJOR, but PG_CONFIG is for $pg_major"
	! is_from_conda || export CPATH=${top:?}/scripts/lib/conda_include${CPATH:+:$CPATH}
	need_packages build
}

is_from_conda() {
	[[ -d $("$PG_CONFIG" --bindir)/../conda-meta ]]
}

# find_test_modules TEST_DIRECTORY: print the directory of PostgreSQL's Perl test
# modules.  conda-forge omits them; the distribution's work with other versions.
find_test_modules() {
	local major
	if [[ -d $1/perl ]]; then
		echo "$1/perl"
	else
		major=$(get_default_major)
		need_packages postgresql "$major" >&2
		echo "/usr/lib/postgresql/$major/lib/pgxs/src/test/perl"
	fi
}
