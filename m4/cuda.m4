# CUDALEARN_CUDA: finds a CUDA Toolkit, 12 or 13, that has NVRTC.
# Substitutes CUDA_CFLAGS and NVRTC_LIBS, and defines CUDA_ROOT and CUDA_MAJOR.
AC_DEFUN([CUDALEARN_CUDA], [
AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda=DIR], [use the CUDA Toolkit in DIR])])
AC_ARG_VAR([CUDA_HOME], [the CUDA Toolkit's folder])
AS_CASE([$with_cuda],
  [no], [AC_MSG_ERROR([cudalearn compiles kernels with NVRTC, so it needs the CUDA Toolkit])],
  [yes], [with_cuda=])

AC_MSG_CHECKING([for the CUDA Toolkit])
AS_IF([cuda_found=`CUDA_HOME=$CUDA_HOME $SHELL "$srcdir/build-aux/find-cuda" "$with_cuda"`],
  [eval "$cuda_found"
   AC_MSG_RESULT([$cuda_root (CUDA $cuda_major)])],
  [AC_MSG_RESULT([no])
   AC_MSG_ERROR([no CUDA Toolkit 12 or 13 with NVRTC was found${with_cuda:+ in $with_cuda}.
Run ./quickstart, which puts one in your home folder and needs no GPU; or install
NVIDIA's package cuda-toolkit; or name the folder of one with --with-cuda=DIR.])])

AS_IF([test "$cuda_include" != /usr/include], [CUDA_CFLAGS="-isystem '$cuda_include'"])
NVRTC_LIBS="-L'$cuda_lib' -l:libnvrtc.so.$cuda_major -Wl,--enable-new-dtags,-rpath,'$cuda_lib'"
AC_SUBST([CUDA_CFLAGS])
AC_SUBST([NVRTC_LIBS])
AC_SUBST([CUDA_MAJOR], [$cuda_major])
AC_DEFINE_UNQUOTED([CUDA_ROOT], ["$cuda_root"], [The toolkit that configure found.])
AC_DEFINE_UNQUOTED([CUDA_MAJOR], ["$cuda_major"], [Its major version.])
])
