#include <polyloom/polyloom.h>

const char *loom_version(void)
{
    return LOOM_VERSION_STRING;
}
