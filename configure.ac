AC_INIT([cudalearn], [0.1.0])
AC_CONFIG_SRCDIR([src/base/array.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability -Wno-extra-portability])
AM_SILENT_RULES([yes])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_PROG_CC
AC_PROG_RANLIB
AC_SUBST([AR], [${AR:-ar}])
AC_SUBST([ARFLAGS], [cr])
AC_PROG_AWK
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing: install the package pkg-config])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([install the package pkg-config])])
CUDALEARN_REQUIRE([GLIB], [glib-2.0 >= 2.68], [libglib2.0-dev], [glib2-devel])
CUDALEARN_REQUIRE([JANSSON], [jansson >= 2.13], [libjansson-dev], [jansson-devel])
CUDALEARN_REQUIRE([CMARK], [libcmark-gfm], [libcmark-gfm-dev], [cmark-gfm-devel])
AC_CHECK_HEADER([cmark-gfm-core-extensions.h], [],
  [missing_debian="$missing_debian libcmark-gfm-extensions-dev"], [/* It needs no other. */])
CUDALEARN_REQUIRE([LIBZIP], [libzip >= 1.6], [libzip-dev], [libzip-devel])
CUDALEARN_REQUIRE([LIBDW], [libdw libelf], [libdw-dev], [elfutils-devel])
CUDALEARN_REQUIRE([LIBFFI], [libffi], [libffi-dev], [libffi-devel])
CUDALEARN_REQUIRE([LIBPNG], [libpng >= 1.6.22], [libpng-dev], [libpng-devel])
CUDALEARN_REQUIRE([READLINE], [readline], [libreadline-dev], [readline-devel])
CUDALEARN_REPORT_MISSING
AC_SUBST([DEPS_CFLAGS], ['$(GLIB_CFLAGS) $(JANSSON_CFLAGS) $(CMARK_CFLAGS) $(LIBDW_CFLAGS) $(LIBPNG_CFLAGS) $(LIBZIP_CFLAGS)'])
AC_SUBST([DEPS_LIBS], ['$(GLIB_LIBS) $(JANSSON_LIBS) $(CMARK_LIBS) $(LIBDW_LIBS) $(LIBPNG_LIBS) $(LIBZIP_LIBS)'])

AC_SEARCH_LIBS([dlopen], [dl])

CUDALEARN_CUDA

# Before version 15, clang calls a variable unused if only its cleanup uses it, as with a locker.
AC_COMPILE_IFELSE([AC_LANG_SOURCE([
#if __clang__ && __clang_major__ < 15
#error
#endif
])], [], [AC_SUBST([QUIRKS], [-Wno-unused-variable])])

AM_CONDITIONAL([THREAD_SANITIZER], [echo "$CFLAGS" | grep -q -e -fsanitize=thread])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

# Set here, where Automake does not try to read the wildcard.
AC_SUBST([BATS_TESTS], ['$(patsubst $(srcdir)/%,%,$(sort $(wildcard $(srcdir)/tests/*.bats $(srcdir)/tests/*/*.bats)))'])

# By this file, a program in the build folder finds the lessons (src/base/paths.c).
AC_CONFIG_COMMANDS([source-folder], [printf %s "$srcdir" >source-folder])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
