SUBDIRS = . po
ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -include autoconfig.h -I$(srcdir)/src -Isrc -DLOCALEDIR='"$(localedir)"' \
	$(DEPS_CFLAGS) $(LIBPQ_CFLAGS) $(ODBC_CFLAGS)
AM_CFLAGS = -std=c11 $(WARNINGS)
LDADD = libloadrewind.a $(DEPS_LIBS) $(LIBPQ_LIBS) $(ODBC_LIBS) $(LIBINTL)

# Everything but main() is in one library, which the tests link too.
noinst_LIBRARIES = libloadrewind.a
libloadrewind_a_SOURCES =
bin_PROGRAMS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = .clang-format .clang-tidy dev docs tools

# Long SQL is kept in .sql files. Each becomes a string literal in NAME.inc, for #include.
SQL_FILES =
BUILT_SOURCES += $(SQL_FILES:.sql=.inc)
CLEANFILES += $(SQL_FILES:.sql=.inc)
EXTRA_DIST += $(SQL_FILES) build-aux/embed.awk
.sql.inc:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(AWK) -f $(srcdir)/build-aux/embed.awk $< >$@

include src/base/room.am
include src/config/room.am
include src/db/room.am
include src/sql/room.am
include src/catalog/room.am
include src/loads/room.am
include src/plan/room.am
include src/journal/room.am
include src/script/room.am
include src/shapes/room.am
include src/actions/room.am
include src/monitor/room.am
include src/loaders/room.am
include src/tui/room.am
include src/cli/room.am
include data/data.am
include tests/tests.am
