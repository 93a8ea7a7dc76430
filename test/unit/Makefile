# Tests of the tokenizer, which need no PostgreSQL.  Both targets print TAP.

top := ../..
BUILD := $(top)/build/unit
SOURCES := $(wildcard *.c $(top)/fdw/format/csv/tokenizer/*.c)
HEADERS := $(wildcard *.h $(top)/fdw/format/csv/tokenizer/*.h)

CFLAGS ?= -O2 -g
FLAGS := -std=gnu23 -Wall -Wextra -Werror -I$(top)

ifeq ($(shell uname -m),aarch64)
NEON_CC ?= $(CC)
NEON_RUN ?=
else
# Debian's own cross compiler is too old for C23.
NEON_CC ?= clang --target=aarch64-linux-gnu
NEON_RUN ?= qemu-aarch64
endif

check: $(BUILD)/native
	@$<

check-neon: $(BUILD)/neon
	@$(NEON_RUN) $< neon

$(BUILD)/native: $(SOURCES) $(HEADERS) | $(BUILD)
	$(CC) $(CFLAGS) $(COPT) $(FLAGS) -o $@ $(SOURCES)

$(BUILD)/neon: $(SOURCES) $(HEADERS) | $(BUILD)
	$(NEON_CC) -O2 $(FLAGS) -static -o $@ $(SOURCES)

$(BUILD):
	mkdir -p $@

clean:
	rm -rf $(BUILD)

.PHONY: check check-neon clean
