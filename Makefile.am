ACLOCAL_AMFLAGS = -I build-aux
AM_CPPFLAGS = -I$(srcdir)/lib -I$(srcdir)/include -D_GNU_SOURCE
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wconversion $(APART_CFLAGS)
AM_TESTS_ENVIRONMENT = export CC='$(CC)' CFLAGS='$(CFLAGS)' NM='$(NM)';

# The fragments add to these.
libpolyloom_sources =
bin_PROGRAMS =
check_PROGRAMS =
noinst_DATA =
noinst_LTLIBRARIES =
EXTRA_PROGRAMS =
TESTS =
CLEANFILES =
EXTRA_DIST = doc examples scripts

include include/local.am
include lib/base/local.am
include lib/num/local.am
include lib/solve/local.am
include lib/set/local.am
include lib/schedule/local.am
include lib/ast/local.am
include lib/gen/local.am
include lib/text/local.am
include lib/formats/local.am
include lib/picture/local.am
include lib/kernel/local.am
include lib/front/local.am
include lib/analysis/local.am
include lib/optimize/local.am
include lib/map/local.am
include lib/emit/local.am
include lib/api/local.am
include lib/local.am
include runtime/local.am
include tools/local.am
include cfront/local.am
include bench/local.am
include dropin/local.am
include cloog/local.am
include cmake/local.am
include python/local.am
include test/fuzz/local.am
include test/release/local.am
if UNIT_TESTS
include test/local.am
endif
