/* The commands. A new one is a file, a line here and a row of the table in main.c.
 * argv[0] is the command's name; each returns an enum status. */
#pragma once

/* `command_list` is the lines of --help that name the other commands. */
int command_summary(int argc, char **argv, const char *command_list);
int command_threads(int argc, char **argv);
int command_check(int argc, char **argv);
int command_diff(int argc, char **argv);
int command_html(int argc, char **argv);
int command_export(int argc, char **argv);
