AC_INIT([loadrewind], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_SRCDIR([src/base/error.c])
AC_CONFIG_HEADERS([autoconfig.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_PROG_AWK
AM_PROG_AR
AC_PROG_RANLIB
AM_GNU_GETTEXT([external])
AM_GNU_GETTEXT_VERSION([0.21])

PKG_CHECK_MODULES([DEPS], [glib-2.0 >= 2.74 sqlite3 >= 3.38 libconfig >= 1.5 jansson ncursesw nettle])

dnl FreeTDS ships no pkg-config file.
AC_CHECK_HEADER([ctpublic.h], [], [AC_MSG_ERROR([FreeTDS is missing (Debian: freetds-dev)])])
AC_SEARCH_LIBS([ct_connect], [ct], [], [AC_MSG_ERROR([FreeTDS ct-lib is missing])])
AC_SEARCH_LIBS([dbsqlexec], [sybdb], [], [AC_MSG_ERROR([FreeTDS db-lib is missing])])

AC_ARG_WITH([postgresql],
  [AS_HELP_STRING([--without-postgresql], [build without libpq])], [], [with_postgresql=check])
AS_IF([test "$with_postgresql" != no],
  [PKG_CHECK_MODULES([LIBPQ], [libpq],
    [with_postgresql=yes
     AC_DEFINE([HAVE_LIBPQ], [1], [Define to build the PostgreSQL driver.])],
    [AS_IF([test "$with_postgresql" = yes], [AC_MSG_ERROR([libpq is missing])])])])
AM_CONDITIONAL([HAVE_LIBPQ], [test "$with_postgresql" = yes])

AC_ARG_WITH([odbc],
  [AS_HELP_STRING([--without-odbc], [build without unixODBC])], [], [with_odbc=check])
AS_IF([test "$with_odbc" != no],
  [PKG_CHECK_MODULES([ODBC], [odbc],
    [with_odbc=yes
     AC_DEFINE([HAVE_ODBC], [1], [Define to build the ODBC driver.])],
    [AS_IF([test "$with_odbc" = yes],
      [AC_MSG_ERROR([unixODBC is missing (Debian: unixodbc-dev)])])])])
AM_CONDITIONAL([HAVE_ODBC], [test "$with_odbc" = yes])

PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

WARNINGS="-Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes \
-Wmissing-prototypes -Wold-style-definition -Wwrite-strings -Wvla -Wundef"
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_CONFIG_FILES([Makefile po/Makefile.in])
AC_OUTPUT
