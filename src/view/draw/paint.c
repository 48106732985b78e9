#include "view/draw/paint.h"

#include <math.h>
#include <stdlib.h>

Colour fill_colour(guint64 index)
{
    static const Colour fills[] = {0x56b4e9, 0xe69f00, 0x009e73, 0xf0e442, 0xcc79a7};
    return fills[index % G_N_ELEMENTS(fills)];
}

Colour stroke_colour(guint index)
{
    static const Colour strokes[] = {0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00};
    return strokes[index % G_N_ELEMENTS(strokes)];
}

Colour colour_from_rgb(double red, double green, double blue)
{
    return (Colour)(lround(CLAMP(red, 0, 1) * 255) << 16 | lround(CLAMP(green, 0, 1) * 255) << 8 |
                    lround(CLAMP(blue, 0, 1) * 255));
}

Colour heat_colour(double share)
{
    return colour_from_rgb(0.8 - 0.8 * share, 0.91 - 0.63 * share, 0.98 - 0.48 * share);
}

/* 0 is red, 1 green and 2 blue. */
static int channel_of(Colour colour, int channel)
{
    return (int)(colour >> (16 - 8 * channel) & 0xff);
}

double colour_brightness(Colour colour)
{
    return (0.299 * channel_of(colour, 0) + 0.587 * channel_of(colour, 1) +
            0.114 * channel_of(colour, 2)) /
           255;
}

Colour ink_on(Colour fill)
{
    return colour_brightness(fill) > 0.4 ? COLOUR_INK : COLOUR_PAPER;
}

/* The nearest of xterm's 256 colours: a cube of 6 x 6 x 6 from 16, and 24 greys from 232. */
static int nearest_indexed(Colour colour)
{
    int grey = CLAMP((int)(colour_brightness(colour) * 255 - 3) / 10, 0, 23);
    int cube = 0, cube_error = 0, grey_error = 0;
    for (int channel = 0; channel < 3; channel++) {
        int value = channel_of(colour, channel);
        int level = value < 48 ? 0 : MAX((value - 35) / 40, 1);
        cube = cube * 6 + level;
        cube_error += abs(value - (level > 0 ? 55 + 40 * level : 0));
        grey_error += abs(value - (8 + 10 * grey));
    }
    return grey_error < cube_error ? 232 + grey : 16 + cube;
}

static void select_colour(GString *text, int layer, Colour colour)
{
    const char *depth = g_getenv("COLORTERM");
    if (colour == COLOUR_NONE)
        return;
    if (g_strcmp0(depth, "truecolor") == 0 || g_strcmp0(depth, "24bit") == 0)
        g_string_append_printf(text, "\033[%d;2;%d;%d;%dm", layer, channel_of(colour, 0),
                               channel_of(colour, 1), channel_of(colour, 2));
    else
        g_string_append_printf(text, "\033[%d;5;%dm", layer, nearest_indexed(colour));
}

void terminal_paint(Terminal *terminal, Colour ink, Colour fill, const char *text)
{
    enum { FOREGROUND = 38, BACKGROUND = 48 };
    gboolean coloured = terminal->colour && (ink != COLOUR_NONE || fill != COLOUR_NONE);
    if (coloured) {
        select_colour(terminal->text, FOREGROUND, ink);
        select_colour(terminal->text, BACKGROUND, fill);
    }
    terminal_print(terminal, STYLE_PLAIN, "%s", text);
    if (coloured)
        g_string_append(terminal->text, "\033[0m");
}
