// Uses polyloom.hpp as a compiler would.
#include <polyloom/polyloom.hpp>

#include <iostream>

using namespace polyloom;

namespace
{

int n_failures = 0;

void expect(bool holds, int line)
{
    if (!holds)
        std::cerr << "client.cpp:" << line << ": this check fails\n";
    n_failures += !holds;
}
#define EXPECT(...) expect(__VA_ARGS__, __LINE__)

template <class F> loom_error error_of(F work)
{
    try {
        work();
    } catch (const error &failure) {
        return failure.code();
    }
    return loom_error_none;
}

struct own_exception {
    int number;
};

template <class F> bool comes_out_as_itself(F work)
{
    try {
        work();
    } catch (const own_exception &thrown) {
        return thrown.number == 7;
    }
    return false;
}

const char *const square =
    "{ domain: \"[n] -> { S[i, j] : 0 <= i, j < n }\", child: { mark: m, child: "
    "{ schedule: \"{ S[i, j] -> [i, j] }\", permutable: 1 } } }";

bool has(const std::string &text, const char *part)
{
    return text.find(part) != std::string::npos;
}

template <class T> auto can_give(int) -> decltype(give(std::declval<T>()), std::true_type());
template <class T> std::false_type can_give(long);
static_assert(decltype(can_give<set>(0))::value && !decltype(can_give<ast_build>(0))::value,
              "a build must not be parted from its callbacks");

void test_values()
{
    set survivor;
    {
        const context ctx;
        const set line(ctx, "{ S[row] : 0 <= row < 9 }");
        const union_map twice(ctx, "{ S[row] -> T[2row] }");
        survivor = line - set(ctx, "{ S[i] : i > 1 }");
        EXPECT(survivor.apply(twice) == set(ctx, "{ T[0]; T[2] }"));
        EXPECT(survivor.is_subset(line) && survivor != line);
        const union_map back = ctx.call(loom_union_map_reverse, give(twice));
        EXPECT(back == twice.reverse());
        EXPECT(ctx.manage(loom_set_lexmax(line.copy())).get() != nullptr);
        EXPECT(error_of([&] { set(ctx, "{ S[i] : i * i > 0 }"); }) == loom_error_syntax);
        EXPECT(error_of([&] { line | set(context(), "{ }"); }) == loom_error_invalid);
        EXPECT(error_of([&] { val(ctx, "99999999999999999999").to_int(); }) == loom_error_overflow);
        EXPECT(error_of([] { set().str(); }) == loom_error_invalid);
    }
    EXPECT(survivor.str() == "{ S[row] : row >= 0 and row <= 1 }");
}

void test_paths()
{
    const context ctx;
    const schedule tree(ctx, square);
    const schedule tiled = tree.edit({0, 0}, [](const schedule &band) {
        return band.tile({4, 8});
    });
    EXPECT(tiled.to_map() ==
           union_map(ctx, "[n] -> { S[i, j] -> [i // 4, j // 8, i, j] : 0 <= i, j < n }"));
    EXPECT(tree.at({0, 0, 0}).type() == loom_schedule_node_leaf);
    EXPECT(tiled.at({0, 0, 0}).type() == loom_schedule_node_band);
    EXPECT(tiled.str() ==
           tree.map_bottom_up([](const schedule &node, int) {
                   return node.type() == loom_schedule_node_band ? node.tile({4, 8}) : node;
               })
               .str());
    EXPECT(error_of([&] { tree.at({0, 1}); }) == loom_error_invalid);
    EXPECT(error_of([&] { tree.replace({0, 1, 0}, tree); }) == loom_error_invalid);
    ctx.reset_steps();
    ctx.set_max_steps(1);
    EXPECT(error_of([&] { ast_build(ctx).node_from(tiled); }) == loom_error_steps);
}

void test_callbacks()
{
    const context ctx;
    const union_map dependences(ctx, "{ S[i, j] -> S[i + 1, j] }");
    const pw_aff element(ctx, "{ S[i, j] -> A[j, i + 1] }");
    std::string marks;
    const ast_build build =
        ast_build(ctx)
            .set_iterators({id(ctx, "i"), id(ctx, "j")})
            .before_each_mark([&](const id &mark, const ast_build &) { marks += mark.name(); })
            .after_each_mark([](const ast_node &mark, const ast_build &) { return mark.body(); })
            .before_each_for([=](const ast_build &at) {
                return id(ctx, at.loop_carries(dependences) ? "serial" : "parallel");
            })
            .at_each_domain([=](const ast_node &, const ast_build &at) {
                return ast_node(at.access_from(element.pullback(at.get_instance())));
            });
    const ast_node ast = build.node_from(schedule(ctx, square));
    EXPECT(marks == "m" && has(ast.to_c(), "A[j][i + 1];"));
    EXPECT(ast.annotation().name() == "serial" && ast.body().annotation().name() == "parallel");
    EXPECT(!ast.body().body().annotation() && ast.cond().args().size() == 2);
    EXPECT(has(ast.to_c([](const ast_node &node) { return node.expr().to_c() + " = 0;"; }),
               "] = 0;\n"));
    int n_nodes = 0;
    ast.walk([&](const ast_node &) { return ++n_nodes > 0; });
    EXPECT(n_nodes == 3);
    EXPECT(error_of([&] { ast.expr(); }) == loom_error_invalid);
}

void test_exceptions()
{
    const context ctx;
    const schedule tree(ctx, square);
    const ast_build plain(ctx);
    const auto fail = [](const auto &...) -> ast_node { throw own_exception{7}; };
    const auto nested = [&](const ast_build &) {
        return plain.at_each_domain(fail).node_from(union_map(ctx, "{ T[] -> [] }"));
    };
    for (const ast_build &build :
         {plain.at_each_domain(fail), plain.after_each_for(fail), plain.after_each_mark(fail),
          plain.before_each_mark(fail), plain.create_leaf(fail), plain.create_leaf(nested),
          plain.before_each_for([](const ast_build &) -> id { throw own_exception{7}; })})
        EXPECT(comes_out_as_itself([&] { build.node_from(tree); }));
    const ast_node ast = plain.node_from(tree);
    EXPECT(comes_out_as_itself(
        [&] { ast.walk([](const ast_node &) -> bool { throw own_exception{7}; }); }));
    EXPECT(comes_out_as_itself(
        [&] { ast.to_c([](const ast_node &) -> std::string { throw own_exception{7}; }); }));
    EXPECT(comes_out_as_itself([&] {
        tree.map_bottom_up([](const schedule &, int) -> schedule { throw own_exception{7}; });
    }));
    ctx.on_warning([](const std::string &, const std::string &) { throw own_exception{7}; });
    EXPECT(comes_out_as_itself(
        [&] { schedule(ctx, "domain: \"{ S[i] : 0 <= i < 0 }\"").validate(); }));
    EXPECT(plain.node_from(tree).to_c() == ast.to_c());
}

void test_kernels()
{
    const context ctx;
    const kernel shift(
        ctx, "function: void f(int n, double A[n])\nstatements:\n  S[i]: A[i] = A[i - 1];\n"
             "schedule:\n  domain: \"[n] -> { S[i] : 0 < i < n }\"\n"
             "  child:\n    schedule: \"{ S[i] -> [i] }\"\n");
    EXPECT(has(shift.optimize(loom_target_c).to_source(loom_target_c), "void f(int n"));
    EXPECT(error_of([&] { shift.transform("reverse i"); }) == loom_error_invalid);
    const data_plan plan = ctx.call(loom_kernel_get_data_plan, shift);
    EXPECT(ctx.call(loom_data_plan_size, plan) == 1);
}

} // namespace

int main()
{
    test_values();
    test_paths();
    test_callbacks();
    test_exceptions();
    test_kernels();
    return n_failures > 0;
}
