#include "log/draft.h"
#include "profile/function_name.h"

Test(function_names, shorten_to_what_a_person_would_say)
{
    static const char *const cases[][2] = {
        {"post_entry", "post_entry"},
        {"void shop::Cart<std::pair<int, int> >::pay(int) const", "shop::Cart::pay"},
        {"(anonymous namespace)::flush[abi:cxx11](void (*)(int)) [clone .cold]", "flush"},
        {"shop::Cart::operator()(int) const &", "shop::Cart::operator()"},
        {"shop::Cart::operator<<(int)", "shop::Cart::operator<<"},
        {"shop::Cart::operator bool() const", "shop::Cart::operator bool"},
        {"shop::operator_table(int)", "shop::operator_table"},
        {"run(int) const::{lambda(int)#2}::operator()(int) const", "run::{lambda#2}::operator()"},
        {"main::{unnamed type#1}::run()", "main::{unnamed type#1}::run"},
        {"bank::audit::{{closure}}", "bank::audit::{{closure}}"},
        {"<bank::Vault<T> as core::ops::Drop>::drop", "bank::Vault::drop"},
        {"bank[3f2a]::audit::<u8>::{closure#0}", "bank::audit::{closure#0}"},
        {"shop.Cart$Line.<init>", "shop.Cart$Line.<init>"},
        {"shop.cold.Store.open", "shop.cold.Store.open"},
        {"((", "(("},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = function_name_shorten(cases[i][0]);
        cr_expect_str_eq(name, cases[i][1], "%s gives %s", cases[i][0], name);
    }
}

Test(function_names, a_wrapper_says_nothing_of_what_it_locks)
{
    static const char *const wrappers[] = {"lock_init",
                                           "my_lock",
                                           "uv_mutex_lock",
                                           "inline_mysql_mutex_init",
                                           "CRYPTO_THREAD_lock_new",
                                           "PyThread_acquire_lock_timed",
                                           "rocksdb::port::Mutex::Mutex",
                                           "rocksdb::port::RWMutex::ReadLock",
                                           "rocksdb::InstrumentedMutex::LockInternal",
                                           "rocksdb::MutexLock::~MutexLock",
                                           "rocksdb::port::CondVar::Wait",
                                           "base::SpinLock::Acquire",
                                           NULL};
    static const char *const others[] = {"main",
                                         "init",
                                         "worker",
                                         "cache_lock_init",
                                         "sleep_under_lock",
                                         "hold_lock",
                                         "block_new",
                                         "clock_init",
                                         "shop::Cart::Cart",
                                         "shop::LockManager::grant",
                                         "shop::Account::lock",
                                         "shop::Pool::acquire",
                                         NULL};
    for (const char *const *name = wrappers; *name; name++)
        cr_expect(function_name_is_wrapper(*name), "%s", *name);
    for (const char *const *name = others; *name; name++)
        cr_expect_not(function_name_is_wrapper(*name), "%s", *name);
}

static const struct stack *stack_of(struct profile *profile, const char *const *functions,
                                    uint32_t line)
{
    const struct frame *frames[8];
    uint32_t depth = 0;
    for (; functions[depth]; depth++)
        frames[depth] = profile_frame(
            profile, &(struct frame){.function = functions[depth], .line = depth ? 1 : line});
    return profile_stack(profile, frames, depth);
}

Test(function_names, a_chain_outlasts_lines_wrappers_and_recursion)
{
    g_autoptr(Profile) profile = profile_new();
    const struct stack *plain = stack_of(profile, ARGS("walk(int)", "main"), 5);
    const struct stack *deep = stack_of(
        profile, ARGS("std::mutex::lock()", "my_lock", "walk(int)", "walk(int)", "main"), 9);
    cr_assert_eq(profile_chain(profile, plain), profile_chain(profile, deep));
    cr_assert_str_eq(stack_site(deep)->short_name, "walk");
}

Test(function_names, frames_under_a_lock_begin_past_the_function_that_took_it)
{
    g_autoptr(Profile) profile = profile_new();
    const struct stack *blocked = stack_of(profile, ARGS("ask", "post", "serve", "main"), 1);
    assert_figure(stack_shared_depth(blocked, stack_of(profile, ARGS("post", "serve", "main"), 7)),
                  3);
    assert_figure(stack_shared_depth(blocked, stack_of(profile, ARGS("post"), 7)), 3);
    assert_figure(stack_shared_depth(blocked, stack_of(profile, ARGS("begin", "main"), 7)), 1);
    assert_figure(stack_shared_depth(blocked, profile->no_stack), 0);
}
