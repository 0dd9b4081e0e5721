#include <polyloom/polyloom.h>

const char *loom_version(void)
{
    return PACKAGE_VERSION;
}
