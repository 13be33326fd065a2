DOIT ?= doit
CFLAGS ?= -O2 -std=c99 -pedantic -Wall -Wextra
PNG_CFLAGS ?= $(shell pkg-config --cflags libpng 2>/dev/null)
PNG_LIBS ?= $(shell pkg-config --libs libpng 2>/dev/null || echo -lpng)

.PHONY: run FORCE

run: build/draw
	build/draw build/atlases fly 2 build/fly.png

build/draw: draw.c build/atlases/bat.h
	$(CC) $(CPPFLAGS) -Ibuild/atlases $(PNG_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ draw.c $(PNG_LIBS)

# doit knows when to bake. It leaves an unchanged header alone, so make compiles nothing then.
build/atlases/bat.h: FORCE
	$(DOIT)
