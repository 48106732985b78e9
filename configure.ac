AC_INIT([cudalearn], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability -Wno-extra-portability])
AM_SILENT_RULES([yes])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_PROG_CC
AC_PROG_RANLIB
AC_PROG_AWK
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

PKG_CHECK_MODULES([DEPS], [glib-2.0 >= 2.68 jansson libcmark-gfm])
PKG_CHECK_MODULES([READLINE], [readline])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
