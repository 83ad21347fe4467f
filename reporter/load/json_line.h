/* Finds a member's line for an error message, since Jansson keeps no positions. */
#pragma once

/* `text` is valid JSON, and `place` is like "pins[3].stack[0].line". Where there is no such member,
 * gives the line of the nearest one around it. */
unsigned json_line_of(const char *text, const char *place);
