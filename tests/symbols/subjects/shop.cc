#include "marks.h"

namespace shop
{
long stock_lock;

template <typename Item> struct Cart {
    INLINED void total() const
    {
        mark_call("method"); // in total
    }

    OUTLINED void checkout(Item)
    {
        total(); // in checkout
    }
};

namespace
{
struct Till {
    INLINED void open()
    {
        mark_call("local");
    }
};
} // namespace

template <typename Item> OUTLINED Item weigh(Item item)
{
    mark_call("template");
    return item;
}

OUTLINED void serve(int)
{
    Till().open();
    auto greet = []() __attribute__((always_inline))
    {
        mark_call("lambda");
    };
    greet();

    struct Clerk {
        OUTLINED static void nod()
        {
            mark_call("local_class"); // in nod
        }
    };
    Clerk::nod();
}

template <int count, typename... Rest> struct Long : Long<count - 1, char[count], Rest...> {
};
template <typename... All> struct Long<0, All...> {
    OUTLINED static void name()
    {
        mark_call("long");
    }
};
} // namespace shop

int main(int count, char **)
{
    mark_address("variable", &shop::stock_lock);
    shop::Cart<int>().checkout(count);
    shop::serve(count);
    shop::Long<250>::name();
    return shop::weigh(count) - 1;
}
