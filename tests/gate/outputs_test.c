/* JUnit and Markdown, with names that try to break out of them. */
#include "gate/reports.h"
#include "output/junit.h"
#include "output/markdown.h"

#define ODD_NAME "a<b>&\"c\" ]]> ```\n# @all \x1b[2J\xef\xbf\xbf"

static const char *write_verdict(void (*write)(FILE *, const struct verdict *), json_t *report)
{
    struct gate_rules rules = {.max_wait_p99_ns = NO_LIMIT};
    g_autoptr(Verdict) verdict = gate_judge(report_profile(report), &rules);
    const char *path = scratch_path("output");
    FILE *file = fopen(path, "w");
    write(file, verdict);
    fclose(file);
    return path;
}

static const char *xpath(const char *path, const char *expression)
{
    return g_strchomp((char *)RUN_OK(.argv = ARGS("xmllint", "--xpath", expression, path)).out);
}

Test(junit, is_well_formed_and_counts_its_cases)
{
    const char *path = write_verdict(
        junit_write,
        sample_report(MS(1000), SAMPLES({.lock = ODD_NAME, .line = 42}, {.chain = "ask;post;a"},
                                        {.chain = "ask;post;b"},
                                        {.call = "write", .maybe_preempted = true})));
    cr_assert_str_eq(xpath(path, "concat(//@tests, //@failures, //@skipped, //@errors)"), "4310");
    cr_assert_str_eq(xpath(path, "concat(count(//testcase), count(//failure), count(//skipped))"),
                     "431");
    cr_assert_str_eq(xpath(path, "count(//testcase[@name = following::testcase/@name])"), "0");
    assert_contains(xpath(path, "string(//testcase[1]/@name)"), "a<b>&\"c\" ]]> ```\\x0a# @all");
    assert_contains(xpath(path, "string(//testcase[1]/failure)"), "ask  /src/app/db.c:42");
}

Test(junit, has_a_case_when_nothing_was_found)
{
    const char *path =
        write_verdict(junit_write, sample_report(MS(1000), SAMPLES({.no_pin = true})));
    cr_assert_str_eq(xpath(path, "concat(//@tests, count(//testcase), count(//testcase/*))"),
                     "110");
}

Test(markdown, keeps_names_inside_code)
{
    const char *page = file_read(
        write_verdict(markdown_write, sample_report(MS(1000), SAMPLES({.lock = ODD_NAME}))), NULL);
    assert_contains(page, "## lockprof check failed: 1 pin\n");
    assert_contains(page, "### Pin: ```` a<b>&\"c\" ]]> ```\\x0a# @all \\x1b[2J");
    cr_assert_eq(text_count(page, "\n````text\n"), 1);
    cr_assert_eq(text_count(page, "\n````\n"), 1);
    assert_lacks(page, "\n# @all");
}

Test(markdown, fits_a_pull_request_comment)
{
    enum { PINS = 1000 };
    struct sample *samples = kept(calloc(PINS, sizeof *samples));
    for (int index = 0; index < PINS; index++)
        samples[index].chain = text_format("ask%d;post;main", index);
    size_t size;
    const char *page =
        file_read(write_verdict(markdown_write, sample_report(MS(1000), samples, PINS)), &size);
    cr_assert_lt(size, 65536);
    assert_contains(page, "failed: 1,000 pins");
    assert_contains(page, text_format("\n%d more did not fit", PINS - text_count(page, "### Pin")));
}
