# CUDALEARN_REQUIRE(PREFIX, MODULE, DEBIAN-PACKAGE, FEDORA-PACKAGE)
# Like PKG_CHECK_MODULES, but adds what is missing to one list for CUDALEARN_REPORT_MISSING.
AC_DEFUN([CUDALEARN_REQUIRE], [
PKG_CHECK_MODULES([$1], [$2], [],
  [missing_debian="$missing_debian $3" missing_fedora="$missing_fedora $4"])
])

AC_DEFUN([CUDALEARN_REPORT_MISSING], [
AS_IF([test -n "$missing_debian"], [AC_MSG_ERROR([some libraries are missing. Install them:
  Debian, Ubuntu:  sudo apt-get install$missing_debian
  Fedora:          sudo dnf install$missing_fedora])])
])
