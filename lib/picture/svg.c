/*
 * The first coordinate runs to the right and the second upward. Each point of that grid has a slot
 * for each statement. All lengths are whole pixels, so that no locale changes a number.
 */
#include "picture/svg.h"

#include <math.h>
#include <stdarg.h>

enum { RADIUS = 11, SLOT = 26, GAP = 22, MARGIN = 44, LINE = 22, LETTER = 8, HEAD = 6 };

struct canvas {
    loom_printer *p;
    const struct scene *scene;
    bool by_tile;
    int64_t columns, rows; /* of the slots at one point */
    int64_t cell[N_AXES], size[N_AXES];
};

struct spot {
    int64_t x, y;
};

static void put_escaped(loom_printer *p, const char *text)
{
    for (; *text; text++)
        if (strchr("<>&", *text))
            put_text(p, *text == '<' ? "&lt;" : *text == '>' ? "&gt;" : "&amp;");
        else
            put_char(p, (char)((unsigned char)*text < ' ' ? '?' : *text));
}

/* In the text, % stands for the next int64_t, and $ for the next string. */
static void put_filled(loom_printer *p, const char *form, ...)
{
    va_list args;
    va_start(args, form);
    for (; *form; form++)
        if (*form == '%')
            put_int(p, va_arg(args, int64_t));
        else if (*form == '$')
            put_escaped(p, va_arg(args, const char *));
        else
            put_char(p, *form);
    va_end(args);
}

/* A prime number of them, so that tiles in a grid seldom meet their own colour. */
static const char *color(size_t number)
{
    static const char palette[][8] = {"#8ecae6", "#ffc971", "#a7d99b", "#f4a9b8",
                                      "#c3b1e8", "#f3ec8b", "#86dcd0", "#e0b894",
                                      "#d3d7dc", "#f5a6e6", "#9fb4f5"};
    return palette[number % (sizeof palette / sizeof *palette)];
}

static struct spot cell_center(const struct canvas *canvas, int64_t first, int64_t second)
{
    const struct scene *scene = canvas->scene;
    return (struct spot){MARGIN + (first - scene->least[0]) * canvas->cell[0] + canvas->cell[0] / 2,
                         LINE + (scene->most[1] - second) * canvas->cell[1] + canvas->cell[1] / 2};
}

static struct spot spot_of(const struct canvas *canvas, const struct dot *dot)
{
    const struct spot center = cell_center(canvas, dot->at[0], dot->at[1]);
    const int64_t slot = (int64_t)dot->statement;
    return (struct spot){center.x + (2 * (slot % canvas->columns) + 1 - canvas->columns) * SLOT / 2,
                         center.y - (2 * (slot / canvas->columns) + 1 - canvas->rows) * SLOT / 2};
}

static const char *coordinate_name(const struct scene_statement *statement, size_t position)
{
    return statement->names ? statement->names[position] : NULL;
}

/* The name that all statements with this axis give it, or "". */
static const char *axis_name(const struct scene *scene, size_t axis)
{
    const char *shared = NULL;
    for (size_t s = 0; s < scene->statements.n; s++) {
        const struct scene_statement *statement = &scene->statements.at[s];
        if (axis >= statement->n_axes)
            continue;
        const char *name = coordinate_name(statement, statement->axes[axis]);
        if (!name || (shared && strcmp(name, shared) != 0))
            return "";
        shared = name;
    }
    return shared ? shared : "";
}

static void put_axes(const struct canvas *canvas)
{
    const struct scene *scene = canvas->scene;
    loom_printer *p = canvas->p;
    const int64_t left = MARGIN;
    const int64_t right = left + canvas->size[0];
    const int64_t top = LINE;
    const int64_t bottom = top + canvas->size[1];
    bool has_second = false;
    for (size_t s = 0; s < scene->statements.n; s++)
        has_second |= scene->statements.at[s].n_axes == N_AXES;
    put_filled(p, "<path d='M% %V%H%' fill='none' stroke='#888'/>\n<g fill='#555'>\n", left,
               has_second ? top : bottom, bottom, right);
    for (int64_t k = 0; k <= scene->most[0] - scene->least[0]; k++)
        put_filled(p, "<text x='%' y='%'>%</text>\n",
                   cell_center(canvas, scene->least[0] + k, scene->most[1]).x, bottom + 15,
                   scene->least[0] + k);
    for (int64_t k = 0; has_second && k <= scene->most[1] - scene->least[1]; k++)
        put_filled(p, "<text x='%' y='%' text-anchor='end'>%</text>\n", left - 6,
                   cell_center(canvas, scene->least[0], scene->least[1] + k).y + 4,
                   scene->least[1] + k);
    put_filled(p,
               "</g>\n<g font-style='italic' font-size='14'><text x='%' y='%' "
               "text-anchor='start'>$</text><text x='%' y='%'>$</text></g>\n",
               right + 6, bottom + 4, axis_name(scene, 0), left, top - 6, axis_name(scene, 1));
}

static struct spot toward(struct spot from, struct spot to, double length)
{
    const double dx = (double)(to.x - from.x);
    const double dy = (double)(to.y - from.y);
    const double scale = length / fmax(hypot(dx, dy), 1);
    return (struct spot){from.x + lround(dx * scale), from.y + lround(dy * scale)};
}

/* A long one bends, to pass by the dots in between. */
static void put_arrow(const struct canvas *canvas, struct arrow arrow, const char *kind,
                      const char *stroke)
{
    const struct spot from = spot_of(canvas, arrow.source);
    const struct spot to = spot_of(canvas, arrow.sink);
    const int64_t dx = to.x - from.x;
    const int64_t dy = to.y - from.y;
    const bool is_long =
        dx * dx > canvas->cell[0] * canvas->cell[0] ||
        dy * dy > canvas->cell[1] * canvas->cell[1] ||
        (canvas->columns > 1 && dx * dy == 0 && dx * dx + dy * dy > 2 * SLOT * SLOT);
    struct spot bend = {from.x + dx / 2, from.y + dy / 2};
    if (is_long)
        bend = toward(bend, (struct spot){bend.x + dy, bend.y - dx}, 3 * RADIUS);
    const struct spot start = toward(from, bend, RADIUS);
    const struct spot tip = toward(to, bend, RADIUS);
    const struct spot base = toward(to, bend, RADIUS + HEAD);
    const struct spot side = {(tip.y - base.y) / 2, (base.x - tip.x) / 2};
    put_filled(canvas->p,
               "<g class='$' stroke='$'><path d='M% %Q% % % %' fill='none'/>"
               "<path d='M% %L% % % %z' fill='$'/></g>\n",
               kind, stroke, start.x, start.y, bend.x, bend.y, base.x, base.y, tip.x, tip.y,
               base.x + side.x, base.y + side.y, base.x - side.x, base.y - side.y, stroke);
}

/* Returns how many dependences the order breaks. */
static int64_t put_arrows(const struct canvas *canvas)
{
    const struct scene *scene = canvas->scene;
    int64_t n_broken = 0;
    for (size_t i = 0; i < scene->arrows.n; i++) {
        const struct arrow arrow = scene->arrows.at[i];
        const bool is_broken = arrow.sink->step <= arrow.source->step;
        put_arrow(canvas, arrow, is_broken ? "broken" : "dependence",
                  is_broken ? "#d62828" : "#556");
        n_broken += is_broken;
    }
    /* With dependences too, these would be too many lines. */
    for (size_t i = 1; scene->arrows.n == 0 && i < scene->dots.n; i++) {
        const struct arrow next = {&scene->dots.at[i - 1], &scene->dots.at[i]};
        if (next.sink->step > next.source->step && next.sink->outer == next.source->outer)
            put_arrow(canvas, next, "order", "#bbb");
    }
    return n_broken;
}

static void put_point(loom_printer *p, const int64_t *values, size_t n)
{
    put_char(p, '[');
    for (size_t k = 0; k < n; k++)
        put_filled(p, k ? ", %" : "%", values[k]);
    put_char(p, ']');
}

/* Statements differ in the roundness of their corners too, which shows when tiles are coloured. */
static void put_shape(loom_printer *p, struct spot at, size_t statement, const char *fill)
{
    static const int64_t corners[] = {RADIUS, 1, RADIUS / 2 + 1};
    const int64_t side = (int64_t)2 * RADIUS;
    put_filled(p, "<rect x='%' y='%' width='%' height='%' rx='%' fill='$' stroke='#445'/>",
               at.x - RADIUS, at.y - RADIUS, side, side,
               corners[statement % (sizeof corners / sizeof *corners)], fill);
}

static void put_dot(const struct canvas *canvas, const struct dot *dot)
{
    const struct scene *scene = canvas->scene;
    loom_printer *p = canvas->p;
    const struct spot at = spot_of(canvas, dot);
    const size_t group = scene->is_tiled ? dot->tile : dot->outer;
    put_filled(p, "<g class='instance'><title>$",
               tuple_name(scene->statements.at[dot->statement].tuple));
    put_point(p, dot->coordinates, dot->n_coordinates);
    put_text(p, " at ");
    put_point(p, dot->time, dot->n_times);
    put_text(p, "</title>");
    put_shape(p, at, dot->statement, color(canvas->by_tile ? group : dot->statement));
    put_filled(p, "<text x='%' y='%'$>%</text></g>\n", at.x, at.y + 4,
               dot->step < 999 ? "" : " font-size='8'", (int64_t)dot->step + 1);
}

/* As in S[i, 3, k]. */
static void put_statement(const struct canvas *canvas, size_t position)
{
    const struct scene_statement *statement = &canvas->scene->statements.at[position];
    const struct dot *dot = canvas->scene->dots.at;
    while (dot->statement != position)
        dot++;
    put_filled(canvas->p, "$[", tuple_name(statement->tuple));
    for (size_t k = 0, axis = 0; k < statement->tuple->n; k++) {
        const char *name = coordinate_name(statement, k);
        put_text(canvas->p, k ? ", " : "");
        if (axis < statement->n_axes && statement->axes[axis] == k)
            put_escaped(canvas->p, name ? name : axis ? "y" : "x"), axis++;
        else
            put_int(canvas->p, dot->coordinates[k]);
    }
    put_char(canvas->p, ']');
}

static void put_legend(const struct canvas *canvas, int64_t n_broken)
{
    const struct scene *scene = canvas->scene;
    loom_printer *p = canvas->p;
    const int64_t x = MARGIN;
    int64_t y = 3 * (int64_t)LINE + canvas->size[1];
    put_text(p, "<g text-anchor='start' font-size='12'>\n");
    for (size_t s = 0; s < scene->statements.n; s++, y += SLOT) {
        put_shape(p, (struct spot){x + RADIUS, y - 4}, s, canvas->by_tile ? "#fff" : color(s));
        put_filled(p, "<text x='%' y='%'>", x + SLOT + 4, y);
        put_statement(canvas, s);
        put_text(p, "</text>\n");
    }
    put_filled(p, "<text x='%' y='%'>Numbers: order. Colours: $.$</text>\n", x, y,
               !canvas->by_tile  ? "statements"
               : scene->is_tiled ? "tiles"
                                 : "outer iterations",
               scene->arrows.n ? " Arrows: dependences." : "");
    put_filled(p, "<text x='%' y='%'>", x, y + LINE);
    for (size_t i = 0; i < scene->params.n; i++)
        put_filled(p, "$$ = %", i ? ", " : "", param_name(p->ctx, scene->params.vars[i]),
                   scene->values[i]);
    if (n_broken)
        put_filled(p, "<tspan fill='#d62828'>$Dependences that the order breaks: %</tspan>",
                   scene->params.n ? ". " : "", n_broken);
    put_text(p, "</text>\n</g>\n");
}

void put_svg(loom_printer *p, const struct scene *scene, enum loom_coloring coloring)
{
    struct canvas canvas = {p, scene,
                            .by_tile = coloring == loom_coloring_tile ||
                                       (coloring == loom_coloring_automatic && scene->is_tiled)};
    const int64_t n = (int64_t)scene->statements.n;
    /* On a line, the statements stand above each other. */
    canvas.columns = scene->least[1] == scene->most[1] ? 1 : lround(ceil(sqrt((double)n)));
    canvas.rows = (n + canvas.columns - 1) / canvas.columns;
    canvas.cell[0] = canvas.columns * SLOT + GAP;
    canvas.cell[1] = canvas.rows * SLOT + GAP;
    for (size_t axis = 0; axis < N_AXES; axis++)
        canvas.size[axis] = (scene->most[axis] - scene->least[axis] + 1) * canvas.cell[axis];
    const int64_t legend = (int64_t)LETTER * (50 + 6 * (int64_t)scene->params.n);
    const int64_t width = (canvas.size[0] > legend ? canvas.size[0] : legend) + MARGIN + MARGIN;
    const int64_t height = canvas.size[1] + n * SLOT + 5 * (int64_t)LINE - LETTER;
    put_filled(p,
               "<svg xmlns='http://www.w3.org/2000/svg' width='%' height='%' viewBox='0 0 % %' "
               "font-family='sans-serif' font-size='10' text-anchor='middle'>\n"
               "<rect width='%' height='%' fill='#fff'/>\n",
               width, height, width, height, width, height);
    put_axes(&canvas);
    const int64_t n_broken = put_arrows(&canvas);
    for (size_t i = 0; i < scene->dots.n; i++)
        put_dot(&canvas, &scene->dots.at[i]);
    put_legend(&canvas, n_broken);
    put_text(p, "</svg>\n");
}
