/* Three kinds of text as HTML. None can bring in a tag, a script or another file. */
#pragma once

#include <glib.h>

/* A Terminal's text as a <pre> of class `kind`. A style is a class: "sgr1-31" for \033[1;31m. */
void html_add_styled(GString *html, const char *kind, const char *text);

/* Code is highlighted, and raw HTML is left out. An image in `folder` is copied into the page; any
 * other image, and a link that is not to the web, leaves only its words. */
void html_add_markdown(GString *html, const char *markdown, const char *folder);
