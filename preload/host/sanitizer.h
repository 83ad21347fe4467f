/* Living beside a sanitizer in the host. */
#pragma once

/* Hides what the thread does in between from ThreadSanitizer. It would take the unwinder's locks
 * for an order between the host's threads, and so miss their races. */
void sanitizer_look_away(void);
void sanitizer_look_again(void);
