top := $(dir $(firstword $(MAKEFILE_LIST)))
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(top)rownum.control)

EXTENSION = rownum
# CREATE EXTENSION runs the first version's script, then each update script.
DATA = $(notdir $(wildcard $(top)rownum--*.sql))
MODULE_big = rownum
PGFILEDESC = "rownum - number, deduplicate and merge CSV files and tables"

# Each directory includes only those before it.
LAYERS = base engine/core engine/window engine/partition \
	fdw/options fdw/io fdw/convert fdw/format fdw/format/csv/tokenizer fdw/format/csv \
	fdw/reader fdw/infer fdw query/pipeline query/exec query/planner \
	merge/rules merge/apply merge/ingest functions verify

SOURCES = rownum.c $(patsubst $(top)%,%,$(wildcard $(LAYERS:%=$(top)%/*.c)))
OBJS = $(SOURCES:.c=.o)

PG_CPPFLAGS = -I$(top) -MMD -MP
PG_CFLAGS = -std=gnu23 -O3 -fno-semantic-interposition
SHLIB_LINK = -Wl,-Bsymbolic,--version-script=exports.map -larchive -lisal -llzma -lzstd
EXTRA_CLEAN = $(OBJS:.o=.d) exports.map

REGRESS = $(sort $(basename $(notdir $(wildcard $(top)sql/*.sql))))
REGRESS_OPTS = --encoding=UTF8 --load-extension=rownum

ISOLATION = $(sort $(basename $(notdir $(wildcard $(top)test/specs/*.spec))))
ISOLATION_OPTS = --inputdir=$(top)test --load-extension=rownum

# No SQL expression calls code that the JIT could usefully inline.
override with_llvm = no

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

$(OBJS) all-client: | compiler directories
.PHONY: compiler directories

compiler:
	@[ "$$($(CC) -dumpversion | cut -d. -f1)" -ge 16 ] || \
		{ echo "rownum needs GCC 16 or later; name one with CC=..." >&2; exit 1; }

# The server loads libraries with RTLD_GLOBAL, and 15 hides no symbol by default.
# Export only what the source marks with PG_FUNCTION_INFO_V1 or PGDLLEXPORT.
$(shlib): exports.map
exports.map: $(SOURCES)
	{ echo '{ global: _PG_init; Pg_magic_func;' && sed -n \
		-e 's/^PG_FUNCTION_INFO_V1(\(.*\));/\1; pg_finfo_\1;/p' \
		-e 's/^PGDLLEXPORT void \(\w*\)(.*/\1;/p' $^ && echo 'local: *; };'; } >$@

# A VPATH build, such as Debian's, starts without the objects' directories.
directories:
	@$(MKDIR_P) $(LAYERS) verify/client

# PGXS builds a module or a program, so the program has its own Makefile.
client = $(if $(filter /%,$(top)),,../../)$(top)verify/client
all install uninstall clean: %: %-client
%-client: directories
	$(MAKE) -C verify/client -f $(client)/Makefile VPATH=$(client) ROWNUM_VERSION=$(EXTVERSION) $*
install-client: all-client

# The PGXN archive, built from HEAD
.PHONY: dist
dist:
	git -C $(top) archive --prefix=rownum-$(EXTVERSION)/ --output=$(CURDIR)/rownum-$(EXTVERSION).zip HEAD

-include $(OBJS:.o=.d)
