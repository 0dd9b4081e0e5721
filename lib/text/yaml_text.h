/* Trees as isl reads them and as people type them are not quite YAML. This makes them so. */
#ifndef LOOM_TEXT_YAML_TEXT_H
#define LOOM_TEXT_YAML_TEXT_H

#include "text/source.h"

/* Between double quotes, YAML would take the operators \/ and /\ for escapes. They become these. */
enum { STAND_IN_OR = '\a', STAND_IN_AND = '\b' };

/*
 * Replaces *source by a text with the same lines, for messages. Returns the text for libyaml, which
 * has the same length. Both may be in scratch memory.
 */
const char *yaml_text_prepare(loom_ctx *ctx, struct source *source);

#endif
