/* Gathers what memory.h calls WIPED onto pages of its own. */
SECTIONS
{
    .wiped (NOLOAD) : ALIGN(4096)
    {
        HIDDEN(memory_wiped_start = .);
        *(SORT_BY_NAME(.bss.wiped*))
        . = ALIGN(4096);
        HIDDEN(memory_wiped_end = .);
    }
}
INSERT AFTER .bss;
