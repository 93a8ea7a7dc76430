# shellcheck shell=bash
# A private PostgreSQL with rownum installed, which is removed when the script exits.
#
# It is in one temporary directory, so the checkout stays clean and need not be
# readable by the server:
#   source/   a copy of the checkout, where the build runs
#   install/  a relocated copy of PostgreSQL, which rownum is installed into
#   locale/   en_US.UTF-8, which the system may not have
#   tools/    the memory checkers' objects
#   server/   data, log and socket, inaccessible to other users

top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")

# shellcheck source=scripts/lib/packages.sh
source "$top/scripts/lib/packages.sh"
# shellcheck source=scripts/lib/postgresql.sh
source "$top/scripts/lib/postgresql.sh"
# shellcheck source=scripts/lib/checkers.sh
source "$top/scripts/lib/checkers.sh"

die() {
	echo "$0: $*" >&2
	exit 1
}

# PostgreSQL does not run as root, so root runs the command as "nobody".
run_as_server_user() {
	if ((EUID == 0)); then
		HOME=$sandbox/server setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups "$@"
	else
		"$@"
	fi
}

chown_to_server_user() {
	((EUID != 0)) || chown -R nobody: "$@"
}

remove_sandbox() {
	local data
	trap '' INT TERM HUP
	cd /
	# A TAP test that was interrupted leaves its servers too.
	find "$sandbox" -name postmaster.pid -printf '%h\n' | while read -r data; do
		run_as_server_user pg_ctl stop --silent --mode immediate --pgdata "$data" || true
	done
	rm -rf "$sandbox"
}

create_sandbox() {
	need_postgresql
	umask 022
	((EUID != 0)) || unset TMPDIR # Root's may be inaccessible to the server.
	sandbox=$(mktemp -d --tmpdir rownum.XXXXXX)
	trap remove_sandbox EXIT
	chmod 755 "$sandbox"
	mkdir -m 700 "$sandbox/server"
	chown_to_server_user "$sandbox/server"
	mkdir "$sandbox/tools"
	copy_checkout "$sandbox/source"

	# The user's environment must not direct a client to another server.
	local variable
	for variable in $(compgen -e | grep -E '^(PG[A-Z]|LC_|LANGUAGE$)'); do
		unset "$variable"
	done
	export PGHOST=$sandbox/server PGPORT=5432 PGUSER=postgres
}

copy_checkout() {
	mkdir "$1"
	tar -C "$top" -c --mode=u+w,a+rX --exclude=./.git --exclude-ignore-recursive=.gitignore \
		--exclude={build,log,results,tmp_check} . |
		tar -C "$1" -x --no-same-owner --no-same-permissions
}

# Copy PostgreSQL to $sandbox/install, and put the copy first on PATH.
relocate_postgresql() {
	local bindir directory
	bindir=$("$PG_CONFIG" --bindir)
	[[ -x $bindir/initdb ]] || die "there is no PostgreSQL server in $bindir"
	(cd / && run_as_server_user test -x "$bindir/initdb") || die "the server runs as nobody, who cannot access $bindir"
	if is_from_conda; then
		# conda's programs contain their prefix, which only conda can change.
		micromamba create -qy --offline -p "$sandbox/install${bindir%/bin}" --clone "${bindir%/bin}" >&2
	else
		# PostgreSQL finds its directories relative to the real path of its
		# programs, so those are copies, and the other files are links.
		mkdir -p "$sandbox/install$bindir"
		cp -R "$bindir/." "$sandbox/install$bindir"
		for directory in "$("$PG_CONFIG" --pkglibdir)" "$("$PG_CONFIG" --sharedir)"; do
			mkdir -p "$sandbox/install$directory"
			cp -Rs "$directory/." "$sandbox/install$directory"
		done
	fi
	PATH=$sandbox/install$bindir:$PATH
}

provide_locale() {
	mkdir "$sandbox/locale"
	localedef -i en_US -f UTF-8 "$sandbox/locale/en_US.utf8"
	export LOCPATH=$sandbox/locale LANG=en_US.UTF-8
}

# install_rownum SOURCE [VARIABLE=VALUE...]: build with these make variables, and
# install in the sandbox.  ASSERTIONS=on enables Assert() in rownum's code, which
# works in a server that was built without assertions.  CC is given because
# conda-forge's PGXS names a compiler that its package does not install.
install_rownum() {
	local -x COPT=${COPT:-}
	[[ ${ASSERTIONS:-off} == off ]] || COPT+=' -DUSE_ASSERT_CHECKING'
	make -s -C "$1" -j "$(nproc)" CC=gcc "${@:2}" &&
		make -s -C "$1" CC=gcc "${@:2}" install DESTDIR="$sandbox/install"
}

# The server has default settings, and listens on its private socket only.
start_server() (
	cd "$sandbox/server" || exit
	run_as_server_user initdb --no-sync --auth trust --username postgres data >/dev/null || exit
	printf "listen_addresses = ''\nunix_socket_directories = '%s'\n" "$PGHOST" |
		run_as_server_user tee -a data/postgresql.conf >/dev/null
	run_as_server_user pg_ctl start --silent --pgdata data --log log || { cat log >&2 && false; }
)

start_sandbox() {
	create_sandbox
	echo "Building rownum for $("$PG_CONFIG" --version)" >&2
	relocate_postgresql
	provide_locale
	apply_checker
	install_rownum "$sandbox/source"
	start_server
}

# Run a file of examples/, showing its statements.
run_example() (
	cd "$sandbox/source/examples" || exit
	psql -Xq -c 'SET client_min_messages = warning' -c 'CREATE EXTENSION IF NOT EXISTS rownum' &&
		psql -Xq --echo-queries -P pager=off -v ON_ERROR_STOP=1 -v data="$PWD/data" -f "$1"
)
