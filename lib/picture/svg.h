/* A scene as an SVG image. */
#ifndef LOOM_PICTURE_SVG_H
#define LOOM_PICTURE_SVG_H

#include <polyloom/picture.h>

#include "picture/scene.h"
#include "text/printer.h"

void put_svg(loom_printer *p, const struct scene *scene, enum loom_coloring coloring);

#endif
