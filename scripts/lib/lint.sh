# shellcheck shell=bash
# The linters.  Each runs at the top of a copy of the checkout.

readonly RUFF_VERSION=0.16 ACTIONLINT_VERSION=1.7

need_linters() {
	need_packages lint
	need_packages python
	need_tool ruff "$RUFF_VERSION"
	need_tool actionlint "$ACTIONLINT_VERSION"
}

# need_tool NAME VERSION: put on PATH a tool that Debian 12 does not package.
need_tool() {
	command -v "$1" >/dev/null && return
	need_from_conda "$1" "$2"
	PATH=$PATH:${conda_prefix:?}/bin
}

lint_clang_format() {
	find . -name '*.[ch]' -print0 | xargs -0 "clang-format-$LLVM_VERSION" --dry-run --Werror
}

# The analyzer's default of 225,000 nodes a function would more than double the time.
lint_clang_tidy() {
	find . -name '*.c' -print0 |
		xargs -0 -P "$(nproc)" -I {} "clang-tidy-$LLVM_VERSION" --quiet {} -- \
			-Xclang -analyzer-config -Xclang max-nodes=40000 \
			-std=gnu23 -D_GNU_SOURCE -fno-caret-diagnostics -DROWNUM_VERSION='""' -I. \
			-isystem "$("$PG_CONFIG" --includedir-server)" -isystem "$("$PG_CONFIG" --includedir)" \
			-isystem "$("$PG_CONFIG" --pkgincludedir)/internal"
}

lint_shellcheck() {
	grep -rlZE '^#(!.*[ /](ba)?sh$| shellcheck shell=)' . | xargs -0 shellcheck
}

lint_perlcritic() {
	perlcritic --quiet --profile .perlcriticrc test
}

lint_ruff() {
	ruff check --no-cache && ruff format --no-cache --diff
}

lint_mypy() {
	mypy --cache-dir /dev/null
}

lint_actionlint() {
	actionlint .github/workflows/*.yml
}

lint_layers() {
	python3 scripts/lib/check_layers.py
}

# compile_headers HEADER...: check one translation unit that includes them in order.
compile_headers() {
	printf '#include "%s"\n' postgres.h "$@" |
		gcc -std=gnu23 -D_GNU_SOURCE -Wall -Werror -fsyntax-only -I. -I "$("$PG_CONFIG" --includedir-server)" \
			-isystem "$("$PG_CONFIG" --includedir)" -x c -
}

# Each header compiles alone.  All of them compile together, in both orders, and
# after every PostgreSQL header that the library uses.  Templates take macro
# parameters, so they are left out.
lint_headers() {
	local header headers reversed_headers server_headers=() status=0
	mapfile -t headers < <(find . -name '*.h' ! -name '*_template.h' ! -path './test/*' ! -path './scripts/*' \
		! -path './verify/client/*' -printf '%P\n' | sort)
	mapfile -t reversed_headers < <(printf '%s\n' "${headers[@]}" | tac)
	while read -r header; do
		[[ -f $header || ! -f $("$PG_CONFIG" --includedir-server)/$header ]] || server_headers+=("$header")
	done < <(grep -rhoP --include='*.[ch]' --exclude-dir={client,test} --exclude=compat.h '^#include "\K[^"]*' . |
		grep -vE '^lib/(simplehash|sort_template)\.h' | sort -u)
	for header in "${headers[@]}"; do
		compile_headers "$header" || status=1
	done
	compile_headers "${headers[@]}" "${server_headers[@]}" || status=1
	compile_headers "${server_headers[@]}" "${reversed_headers[@]}" || status=1
	return "$status"
}
