# shellcheck shell=bash
# Runs the sandbox's servers under the memory checker that CHECKER names.

readonly SANITIZER_FLAGS='-g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer'

# wrap_server PREFIX: start every server with the shell text PREFIX before its command.
wrap_server() {
	local server
	server=${sandbox:?}/install$("$PG_CONFIG" --bindir)/postgres
	mv "$server" "$server.real"
	install /dev/stdin "$server" <<-END
		#!/usr/bin/env bash
		$1 "$server.real" "\$@"
	END
}

# use_sanitizers COMPILER RUNTIME.  The server is not built with them, so the
# runtime is preloaded, by a wrapper that passes its own name as argv[0] so that
# restarts use it too.  PostgreSQL frees nothing at exit; the tests check for leaks.
use_sanitizers() {
	"$1" -std=gnu23 -O2 -fPIC -D_GNU_SOURCE -isystem "$("$PG_CONFIG" --includedir-server)" \
		-c "${top:?}/test/checkers/small_blocks.c" -o "$sandbox/tools/small_blocks.o"
	"$1" -std=gnu23 -shared -fPIC -Wl,-z,initfirst "$top/test/checkers/start_first.c" -o "$sandbox/tools/start_first.so"
	export COPT="$SANITIZER_FLAGS ${COPT:-}"
	export LDFLAGS_SL="$sandbox/tools/small_blocks.o -Wl,--wrap=AllocSetContextCreateInternal"
	export ASAN_OPTIONS=detect_leaks=0:detect_stack_use_after_return=0:log_path=$sandbox/reports/address
	export UBSAN_OPTIONS=print_stacktrace=1:log_path=$sandbox/reports/undefined
	wrap_server "LD_PRELOAD=\"$("$1" -print-file-name="$2") $sandbox/tools/start_first.so \$LD_PRELOAD\" exec -a \"\$0\""
}

# A server that only bootstraps or prints its version runs none of our code.
use_valgrind() {
	need_packages valgrind
	export COPT="-g ${COPT:-}" PGCTLTIMEOUT=600 PG_TEST_TIMEOUT_DEFAULT=3600
	wrap_server "[ \"\$1\" = -D ] && set -- valgrind --quiet --log-file=$sandbox/reports/valgrind.%p \
		--suppressions=$sandbox/source/test/checkers/valgrind.supp \"\$0.real\" \"\$@\" && exec \"\$@\"; exec"
}

apply_checker() {
	mkdir -m 1777 "$sandbox/reports"
	case ${CHECKER:-} in
		'') ;;
		sanitizers) use_sanitizers gcc libasan.so ;;
		valgrind) use_valgrind ;;
		*) die "CHECKER must be sanitizers or valgrind" ;;
	esac
}

# Print the checker's reports, and fail if there are any.
check_no_reports() {
	! grep -rh '' "$sandbox/reports"
}
