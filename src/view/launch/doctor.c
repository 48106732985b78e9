/* What `doctor` found. */
#include "view/render.h"

enum { DOCTOR_COLUMN = 10, DETAIL_COLUMN = 26 };

void text_doctor(Terminal *terminal, const DoctorEvent *event)
{
    if (event->found)
        terminal_print(terminal, STYLE_GOOD, "ok");
    else if (event->required)
        terminal_print(terminal, STYLE_BAD, "MISSING");
    else
        terminal_print(terminal, STYLE_WARNING, "absent");
    terminal_move_to(terminal, DOCTOR_COLUMN);
    terminal_print(terminal, STYLE_BOLD, "%s ", event->name);
    terminal_move_to(terminal, DETAIL_COLUMN);
    terminal_paragraph(terminal, STYLE_PLAIN, DETAIL_COLUMN, event->detail);
    if (event->advice != NULL) {
        terminal_move_to(terminal, DETAIL_COLUMN);
        terminal_paragraph(terminal, STYLE_PLAIN, DETAIL_COLUMN, event->advice);
    }
}

void encode_doctor(json_t *object, const DoctorEvent *event)
{
    set_text(object, "name", event->name);
    set_boolean(object, "found", event->found);
    set_boolean(object, "required", event->required);
    set_text(object, "detail", event->detail);
    set_text(object, "advice", event->advice);
}
