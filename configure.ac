AC_PREREQ([2.69])
AC_INIT([polyloom], [0.2.0])
AC_CONFIG_SRCDIR([include/polyloom/polyloom.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

: ${CFLAGS=-O2}
: ${AR_FLAGS=cr}
AC_SUBST([ARFLAGS], [cr])
AC_PROG_CC
AM_PROG_AR
LT_INIT
AC_CHECK_TOOL([OBJCOPY], [objcopy])
AS_IF([test "$enable_static" = yes && test -z "$OBJCOPY"],
      [AC_MSG_ERROR([the static library needs objcopy; install binutils or pass --disable-static])])
AM_CONDITIONAL([STATIC], [test "$enable_static" = yes])
AM_CONDITIONAL([SHARED], [test "$enable_shared" = yes])

dnl LOOM_TRY_FLAG(VARIABLE, FLAG) appends the flag if a program builds with it.
AC_DEFUN([LOOM_TRY_FLAG], [
  AC_MSG_CHECKING([whether $CC accepts $2])
  loom_cflags=$CFLAGS
  CFLAGS="$CFLAGS -Werror $2"
  AC_LINK_IFELSE([AC_LANG_SOURCE([int main(void) { return 0; }])],
                 [AC_MSG_RESULT([yes]); $1="[$]$1 $2"], [AC_MSG_RESULT([no])])
  CFLAGS=$loom_cflags
  AC_SUBST([$1])])

dnl The library's calls to its own public functions are direct, and those to libc take one jump.
LOOM_TRY_FLAG([LIBRARY_CFLAGS], [-fno-plt])
LOOM_TRY_FLAG([LIBRARY_CFLAGS], [-fno-semantic-interposition])
dnl GCC clears and copies a struct with x86's string instructions, which are slow to start.
LOOM_TRY_FLAG([LIBRARY_CFLAGS], [-mstringop-strategy=libcall])
LOOM_TRY_FLAG([LIBRARY_LDFLAGS], [-Wl,-Bsymbolic-functions])
dnl Optimizing the shared library as a whole saves 5% of its time. All else, being linked many times
dnl or installed as an archive, takes the ordinary code that the objects also have.
AS_IF([test "$enable_shared $CFLAGS" = "yes -O2"],
      [LOOM_TRY_FLAG([WHOLE_CFLAGS], [-flto=auto -ffat-lto-objects])])
dnl The work on sets is spread over small functions, so more inlining saves another 1.5%.
AS_IF([test -n "$WHOLE_CFLAGS"],
      [AC_SUBST([APART_CFLAGS], [-fno-lto])
       LOOM_TRY_FLAG([WHOLE_CFLAGS], [--param=max-inline-insns-auto=40 --param=inline-unit-growth=80 --param=early-inlining-insns=14])])
dnl objcopy needs machine code, without a sanitizer's run-time library.
LOOM_TRY_FLAG([SEAL_FLAGS], [-fno-sanitize=all])
AS_CASE([$CFLAGS], [*-flto*], [AS_IF([$CC -flinker-output=nolto-rel -dumpspecs >/dev/null 2>&1],
                                     [SEAL_FLAGS="$SEAL_FLAGS -flinker-output=nolto-rel"])])

AC_CHECK_HEADER([gmp.h], [], [AC_MSG_ERROR([GMP's headers are missing (Debian: libgmp-dev)])])
AC_CHECK_LIB([gmp], [__gmpz_roinit_n], [AC_SUBST([GMP_LIBS], [-lgmp])],
             [AC_MSG_ERROR([GMP 6 or later is missing (Debian: libgmp-dev)])])
PKG_CHECK_MODULES([YAML], [yaml-0.1], [], [AC_MSG_ERROR([libyaml is missing (Debian: libyaml-dev)])])
LT_LIB_M
AC_CHECK_HEADER([spirv/unified1/spirv.h], [],
                [AC_MSG_ERROR([the list of SPIR-V's opcodes is missing (Debian: spirv-headers)])])

dnl Only the runtime libraries use these, and each is built if its API is there.
PKG_CHECK_MODULES([VULKAN], [vulkan >= 1.2.175], [have_vulkan=yes], [have_vulkan=no])
PKG_CHECK_MODULES([OPENCL], [OpenCL >= 2.1], [have_opencl=yes], [have_opencl=no])
AM_CONDITIONAL([HAVE_VULKAN], [test $have_vulkan = yes])
AM_CONDITIONAL([HAVE_OPENCL], [test $have_opencl = yes])
AC_CONFIG_FILES([runtime/polyloom-vulkan.pc runtime/polyloom-opencl.pc])

dnl Only libpolyloom-c uses libclang, and loads it at run time. Operator kinds came with version 17.
AC_ARG_WITH([libclang],
  [AS_HELP_STRING([--with-libclang=PREFIX], [the libclang, 17 or later, with which C files are read])],
  [], [with_libclang=auto])
AC_MSG_CHECKING([for libclang])
AS_CASE([$with_libclang], [no], [prefixes=], [yes | auto], [prefixes="/usr /usr/local /usr/lib/llvm-*"],
        [prefixes=$with_libclang])
for prefix_tried in $prefixes; do
  for libclang in "$prefix_tried"/lib*/libclang.so "$prefix_tried"/lib*/libclang-*.so.1; do
    AS_IF([test -f "$libclang" && grep -qs getCursorUnaryOperatorKind "$prefix_tried/include/clang-c/Index.h"],
          [LIBCLANG_PREFIX=$prefix_tried LIBCLANG_FILE=`realpath "$libclang"`])
  done
done
AC_MSG_RESULT([${LIBCLANG_FILE:-no}])
AS_CASE([$LIBCLANG_FILE,$with_libclang], [?*,* | ,no | ,auto], [],
        [AC_MSG_ERROR([libclang 17 or later is missing (Debian: libclang-19-dev)])])
AC_SUBST([LIBCLANG_PREFIX])
AC_SUBST([LIBCLANG_FILE])
AC_SUBST([COMPILER_HEADERS], [`$CC -print-file-name=include`])
AM_CONDITIONAL([HAVE_LIBCLANG], [test -n "$LIBCLANG_FILE"])
AC_CONFIG_FILES([cfront/polyloom-c.pc])

dnl Only tests use Check, and only they, the benchmarks and the drop-in use isl.
PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AC_ARG_WITH([isl],
  [AS_HELP_STRING([--with-isl=PREFIX], [the isl for libpolyloom-isl.so, the tests and the benchmarks])],
  [], [with_isl=auto])
AS_CASE([$with_isl],
  [no], [have_isl=no],
  [yes | auto], [PKG_CHECK_MODULES([ISL], [isl], [have_isl=yes], [have_isl=no])],
  [AS_IF([test -f "$with_isl/include/isl/ast_build.h"], [have_isl=yes], [have_isl=no])
   ISL_CFLAGS="-isystem $with_isl/include"
   ISL_LIBS="-L$with_isl/lib -Wl,-rpath,$with_isl/lib -lisl"])
AS_CASE([$have_isl,$with_isl], [yes,* | no,no | no,auto], [],
        [AC_MSG_ERROR([--with-isl=$with_isl: isl is not there])])
AM_CONDITIONAL([HAVE_ISL], [test $have_isl = yes])

AS_IF([test $have_check$have_isl$enable_static = yesyesyes], [unit_tests=yes], [unit_tests=no])
AC_ARG_ENABLE([unit-tests],
  [AS_HELP_STRING([--enable-unit-tests], [fail if the unit tests cannot be built])],
  [AS_CASE([$enableval,$unit_tests], [no,*], [unit_tests=no],
           [*,no], [AC_MSG_ERROR([the unit tests need Check, isl and the static library])])])
AM_CONDITIONAL([UNIT_TESTS], [test $unit_tests = yes])

AC_CONFIG_FILES([Makefile polyloom.pc cloog/polyloom-cloog.pc])
AC_OUTPUT
AS_IF([test $unit_tests = no],
      [AC_MSG_NOTICE([make check will skip the unit tests (Check: $have_check, isl: $have_isl, static library: $enable_static)])])
