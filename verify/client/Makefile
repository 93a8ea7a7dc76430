# Invoked by the top-level Makefile, which passes ROWNUM_VERSION.
PROGRAM = rownum_verify
PGFILEDESC = "rownum_verify - check a numbering, a deduplication or a merge"
OBJS = arguments.o conversions.o main.o paths.o program.o report.o session.o spark.o

top := $(dir $(firstword $(MAKEFILE_LIST)))../..

PG_CPPFLAGS = -I$(top) -I$(includedir) -DROWNUM_VERSION='"$(ROWNUM_VERSION)"'
PG_CFLAGS = -std=gnu23

override with_llvm = no

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

# Not the server's libraries, whose development files may be absent.
LIBS = -L$(pkglibdir) -lpgfeutils -lpgcommon -lpgport $(libpq) -lm

$(OBJS): $(wildcard $(top)/verify/client/*.h) $(top)/rownum.control
