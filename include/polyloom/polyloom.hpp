// polyloom for C++14 and later: handles that own, errors as exceptions, and lambdas as callbacks.
//
// The classes have the common operations. context::call reaches any other function of the C API:
//     polyloom::set points = ctx.call(loom_union_map_deltas, give(map));
#ifndef POLYLOOM_POLYLOOM_HPP
#define POLYLOOM_POLYLOOM_HPP

#include <polyloom/polyloom.h>

#include <cstdlib>
#include <exception>
#include <functional>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace polyloom
{

// A message about text starts with file:line:column.
class error : public std::runtime_error
{
  public:
    error(loom_error code, const char *message) : std::runtime_error(message), code_(code)
    {
    }
    loom_error code() const noexcept
    {
        return code_;
    }

  private:
    loom_error code_;
};

template <class T> class handle;

// An argument for a LOOM_TAKE parameter of context::call.
template <class T> struct given {
    handle<T> object;
};

// The call takes a copy of an lvalue, and an rvalue itself.
template <class T> given<T> give(handle<T> object)
{
    return {std::move(object)};
}

namespace detail
{

template <class T> struct traits;

struct state : std::enable_shared_from_this<state> {
    std::unique_ptr<loom_ctx, void (*)(loom_ctx *)> ctx{loom_ctx_alloc(), loom_ctx_free};
    std::exception_ptr thrown;      // by a callback, until the library has returned
    std::shared_ptr<void> closures; // of the build that is generating
    std::function<void(const std::string &, const std::string &)> warn;

    // Runs the C++ side of a callback, which no exception may leave.
    template <class R, class F> R shield(R failure, F &&work) noexcept
    {
        try {
            return thrown ? failure : work();
        } catch (...) {
            thrown = std::current_exception();
            return failure;
        }
    }
};

template <class T> T *unwrap(const handle<T> &object)
{
    return object.get();
}
template <class T> T *unwrap(given<T> &argument)
{
    return argument.object.release();
}
inline const char *unwrap(const std::string &text)
{
    return text.c_str();
}
template <class T, class = std::enable_if_t<std::is_scalar<std::decay_t<T>>::value>>
T &unwrap(T &value)
{
    return value;
}

} // namespace detail

// Copies share one loom_ctx, which lives as long as any of them or any handle made in it. One
// thread at a time may use all these; cancel is safe from any.
class context
{
  public:
    context() : state_(std::make_shared<detail::state>())
    {
        if (!state_->ctx)
            throw std::bad_alloc();
    }
    explicit context(std::shared_ptr<detail::state> state) noexcept : state_(std::move(state))
    {
    }

    loom_ctx *get() const noexcept
    {
        return state_ ? state_->ctx.get() : nullptr;
    }

    // Calls a function of the C API, and throws if it fails. It borrows the handles among the
    // arguments, and takes those in give(). An object comes back as a handle, text for free() as a
    // string, and loom_bool as bool.
    template <class R, class... P, class... A> auto call(R (*function)(P...), A &&...args) const
    {
        if (!state_)
            throw error(loom_error_invalid, "the handle is empty");
        loom_ctx_reset_error(get());
        return receive(function(detail::unwrap(args)...));
    }

    // Takes what a function of the C API has given, or throws its error.
    template <class T> handle<T> manage(T *object) const
    {
        handle<T> owner(*this, object);
        check(object == nullptr);
        return owner;
    }

    void set_max_steps(uint64_t steps) const
    {
        loom_ctx_set_max_steps(get(), steps);
    }
    void reset_steps() const
    {
        loom_ctx_reset_steps(get());
    }
    void set_max_memory(size_t bytes) const
    {
        loom_ctx_set_max_memory(get(), bytes);
    }
    void cancel() const
    {
        loom_ctx_cancel(get());
    }
    void resume() const
    {
        loom_ctx_resume(get());
    }

    // The handler gets the place, which may be empty, and the cause. It must not use the context.
    void on_warning(std::function<void(const std::string &, const std::string &)> handler) const
    {
        auto *const forward = +[](const char *place, const char *cause, void *user) {
            auto &state = *static_cast<detail::state *>(user);
            state.shield(0, [&] { return state.warn(place ? place : "", cause), 0; });
        };
        state_->warn = std::move(handler);
        loom_ctx_set_warning_handler(get(), state_->warn ? forward : nullptr, state_.get());
    }

  private:
    friend class ast_build;
    friend class ast_node;
    friend class schedule;

    // Some functions return NULL or -1 without an error, to say that there is no such part.
    void check(bool may_have_failed) const
    {
        if (state_->thrown) {
            loom_ctx_reset_error(get());
            std::rethrow_exception(std::exchange(state_->thrown, nullptr));
        }
        if (!may_have_failed || loom_ctx_last_error(get()) == loom_error_none)
            return;
        const error failure(loom_ctx_last_error(get()), loom_ctx_last_error_msg(get()));
        loom_ctx_reset_error(get());
        throw error(failure);
    }

    template <class T> handle<T> receive(T *object) const
    {
        return manage(object);
    }
    template <class T> T receive(T value) const
    {
        return check(true), value;
    }
    void receive(loom_stat status) const
    {
        check(status == loom_stat_error);
    }
    bool receive(loom_bool truth) const
    {
        return check(truth == loom_bool_error), truth > 0;
    }
    std::string receive(const char *text) const
    {
        return check(!text), text ? text : "";
    }
    std::string receive(char *text) const
    {
        const std::unique_ptr<char, void (*)(void *)> owner(text, std::free);
        return receive(static_cast<const char *>(text));
    }

    std::shared_ptr<detail::state> state_;
};

// One reference to an object of the C API, or none. Copying only counts.
template <class T> class handle
{
  public:
    handle() noexcept : context_(nullptr)
    {
    }
    handle(const context &owner, LOOM_TAKE T *object) noexcept : context_(owner), object_(object)
    {
    }
    handle(const handle &other) : context_(other.context_), object_(other.copy())
    {
    }
    handle(handle &&other) noexcept : context_(other.context_), object_(other.release())
    {
    }
    ~handle()
    {
        detail::traits<T>::free(object_);
    }
    handle &operator=(handle other) noexcept
    {
        std::swap(context_, other.context_);
        std::swap(object_, other.object_);
        return *this;
    }

    explicit operator bool() const noexcept
    {
        return object_ != nullptr;
    }
    const context &ctx() const noexcept
    {
        return context_;
    }
    LOOM_KEEP T *get() const noexcept
    {
        return object_;
    }
    LOOM_GIVE T *copy() const
    {
        return detail::traits<T>::copy(object_);
    }
    LOOM_GIVE T *release() noexcept
    {
        return std::exchange(object_, nullptr);
    }

  protected:
    // Call a function whose first parameter borrows this object, or takes it.
    template <class F, class... A> auto ask(F function, A &&...args) const
    {
        return context_.call(function, *this, args...);
    }
    template <class F, class... A> auto derive(F function, A &&...args) const
    {
        return context_.call(function, give(*this), args...);
    }
    template <class E, class L, class C>
    std::vector<E> elements(const handle<L> &list, loom_size (*size)(L *), C *(*at)(L *, int)) const
    {
        std::vector<E> all;
        for (int k = 0, n = context_.call(size, list); k < n; k++)
            all.emplace_back(context_.call(at, list, k));
        return all;
    }

  private:
    context context_;
    T *object_ = nullptr;
};

#define LOOM_MOVABLE(TYPE, NAME)                                                                   \
    template <> struct detail::traits<TYPE> {                                                      \
        static void free(TYPE *object)                                                             \
        {                                                                                          \
            loom_##NAME##_free(object);                                                            \
        }                                                                                          \
    }
#define LOOM_COPYABLE(NAME)                                                                        \
    template <> struct detail::traits<loom_##NAME> {                                               \
        static loom_##NAME *copy(loom_##NAME *object)                                              \
        {                                                                                          \
            return loom_##NAME##_copy(object);                                                     \
        }                                                                                          \
        static void free(loom_##NAME *object)                                                      \
        {                                                                                          \
            loom_##NAME##_free(object);                                                            \
        }                                                                                          \
    }
LOOM_COPYABLE(id);
LOOM_COPYABLE(id_list);
LOOM_COPYABLE(val);
LOOM_COPYABLE(set);
LOOM_COPYABLE(union_map);
LOOM_COPYABLE(pw_aff);
LOOM_COPYABLE(schedule);
LOOM_COPYABLE(ast_expr);
LOOM_COPYABLE(ast_expr_list);
LOOM_COPYABLE(ast_node);
LOOM_COPYABLE(ast_node_list);
LOOM_COPYABLE(id_to_ast_expr);
LOOM_COPYABLE(ast_build);
LOOM_COPYABLE(ast_print_options);
LOOM_COPYABLE(kernel);
LOOM_COPYABLE(data_plan);
LOOM_COPYABLE(spirv_target);
LOOM_MOVABLE(loom_spirv_program, spirv_program);
LOOM_MOVABLE(loom_printer, printer);
LOOM_MOVABLE(const loom_scop, scop);

using id_list = handle<loom_id_list>;
using ast_expr_list = handle<loom_ast_expr_list>;
using ast_node_list = handle<loom_ast_node_list>;
using id_to_ast_expr = handle<loom_id_to_ast_expr>;
using ast_print_options = handle<loom_ast_print_options>;
using data_plan = handle<loom_data_plan>;
using spirv_target = handle<loom_spirv_target>;
// These can be moved, but not copied.
using spirv_program = handle<loom_spirv_program>;
using printer = handle<loom_printer>;
using scop = handle<const loom_scop>;
// Only if <polyloom/c_source.h>, of libpolyloom-c, is included first.
#ifdef POLYLOOM_C_SOURCE_H
LOOM_MOVABLE(loom_c_source, c_source);
using c_source = handle<loom_c_source>;
#endif
#undef LOOM_MOVABLE
#undef LOOM_COPYABLE

#define LOOM_HANDLE(NAME)                                                                          \
    NAME() = default;                                                                              \
    NAME(handle<loom_##NAME> object) noexcept : handle(std::move(object))                          \
    {                                                                                              \
    }
#define LOOM_HANDLE_WITH_TEXT(NAME)                                                                \
    LOOM_HANDLE(NAME)                                                                              \
    NAME(const polyloom::context &owner, const std::string &text)                                  \
        : handle(owner.call(loom_##NAME##_read_from_str, owner.get(), text))                       \
    {                                                                                              \
    }                                                                                              \
    std::string str() const                                                                        \
    {                                                                                              \
        return ask(loom_##NAME##_to_str);                                                          \
    }
#define LOOM_SET_ALGEBRA(NAME)                                                                     \
    NAME operator|(const NAME &other) const                                                        \
    {                                                                                              \
        return derive(loom_##NAME##_union, give(other));                                           \
    }                                                                                              \
    NAME operator&(const NAME &other) const                                                        \
    {                                                                                              \
        return derive(loom_##NAME##_intersect, give(other));                                       \
    }                                                                                              \
    NAME operator-(const NAME &other) const                                                        \
    {                                                                                              \
        return derive(loom_##NAME##_subtract, give(other));                                        \
    }                                                                                              \
    bool operator==(const NAME &other) const                                                       \
    {                                                                                              \
        return ask(loom_##NAME##_is_equal, other);                                                 \
    }                                                                                              \
    bool operator!=(const NAME &other) const                                                       \
    {                                                                                              \
        return !(*this == other);                                                                  \
    }                                                                                              \
    bool is_subset(const NAME &other) const                                                        \
    {                                                                                              \
        return ask(loom_##NAME##_is_subset, other);                                                \
    }                                                                                              \
    bool is_empty() const                                                                          \
    {                                                                                              \
        return ask(loom_##NAME##_is_empty);                                                        \
    }                                                                                              \
    NAME coalesce() const                                                                          \
    {                                                                                              \
        return derive(loom_##NAME##_coalesce);                                                     \
    }                                                                                              \
    NAME gist(const NAME &known) const                                                             \
    {                                                                                              \
        return derive(loom_##NAME##_gist, give(known));                                            \
    }                                                                                              \
    NAME lexmin() const                                                                            \
    {                                                                                              \
        return derive(loom_##NAME##_lexmin);                                                       \
    }                                                                                              \
    NAME lexmax() const                                                                            \
    {                                                                                              \
        return derive(loom_##NAME##_lexmax);                                                       \
    }

class id : public handle<loom_id>
{
  public:
    LOOM_HANDLE(id)
    id(const context &owner, const std::string &name, void *user = nullptr)
        : handle(owner.call(loom_id_alloc, owner.get(), name, user))
    {
    }
    std::string name() const
    {
        return ask(loom_id_get_name);
    }
    void *user() const
    {
        return loom_id_get_user(get());
    }
};

class val : public handle<loom_val>
{
  public:
    LOOM_HANDLE_WITH_TEXT(val)
    int64_t to_int() const
    {
        return ask(loom_val_get_num_si);
    }
};

class set : public handle<loom_set>
{
  public:
    LOOM_HANDLE_WITH_TEXT(set)
    LOOM_SET_ALGEBRA(set)
    set apply(const handle<loom_union_map> &map) const
    {
        return derive(loom_set_apply, give(map));
    }
    set params() const
    {
        return derive(loom_set_params);
    }
};

class union_map : public handle<loom_union_map>
{
  public:
    LOOM_HANDLE_WITH_TEXT(union_map)
    LOOM_SET_ALGEBRA(union_map)
    set domain() const
    {
        return derive(loom_union_map_domain);
    }
    set range() const
    {
        return derive(loom_union_map_range);
    }
    union_map reverse() const
    {
        return derive(loom_union_map_reverse);
    }
    union_map apply_range(const union_map &next) const
    {
        return derive(loom_union_map_apply_range, give(next));
    }
    union_map intersect_domain(const set &points) const
    {
        return derive(loom_union_map_intersect_domain, give(points));
    }
    union_map intersect_range(const set &points) const
    {
        return derive(loom_union_map_intersect_range, give(points));
    }
};

class pw_aff : public handle<loom_pw_aff>
{
  public:
    LOOM_HANDLE_WITH_TEXT(pw_aff)
    pw_aff pullback(const pw_aff &inner) const
    {
        return derive(loom_pw_aff_pullback, give(inner));
    }
};

class schedule : public handle<loom_schedule>
{
  public:
    // The position of the child at each step down.
    using path = std::vector<int>;

    LOOM_HANDLE_WITH_TEXT(schedule)
    loom_schedule_type type() const
    {
        return ask(loom_schedule_get_type);
    }
    int n_children() const
    {
        return ask(loom_schedule_n_children);
    }
    schedule at(const path &steps) const
    {
        return ask(loom_schedule_get_at, steps.data(), steps.size());
    }
    schedule replace(const path &steps, const schedule &node) const
    {
        return derive(loom_schedule_set_at, steps.data(), steps.size(), give(node));
    }
    // Replaces the node at the end of the path by what change returns for it.
    schedule edit(const path &steps, const std::function<schedule(const schedule &)> &change) const
    {
        return replace(steps, change(at(steps)));
    }
    // The same for every node, children first. depth counts the band members above it.
    schedule map_bottom_up(const std::function<schedule(const schedule &, int depth)> &change) const
    {
        auto visit = [&](loom_schedule *taken, int depth) {
            const schedule node(handle(ctx(), taken));
            return ctx().state_->shield<loom_schedule *>(
                nullptr, [&] { return change(node, depth).release(); });
        };
        auto *const forward = +[](loom_schedule *node, int depth, void *user) {
            return (*static_cast<decltype(visit) *>(user))(node, depth);
        };
        return derive(loom_schedule_map_bottom_up, forward, &visit);
    }

    schedule tile(const std::vector<int64_t> &sizes) const
    {
        return derive(loom_schedule_band_tile, sizes.data(), sizes.size());
    }
    schedule interchange(const std::vector<int> &order) const
    {
        return derive(loom_schedule_band_interchange, order.data(), order.size());
    }
    schedule split(int position) const
    {
        return derive(loom_schedule_band_split, position);
    }
    schedule set_loop_type(int member, loom_ast_loop_type kind) const
    {
        return derive(loom_schedule_band_set_loop_type, member, kind);
    }
    schedule mark(const id &name) const
    {
        return ctx().call(loom_schedule_mark, give(name), give(*this));
    }
    schedule isolate_full_tiles() const
    {
        return derive(loom_schedule_isolate_full_tiles);
    }
    void validate() const
    {
        ask(loom_schedule_validate);
    }
    union_map to_map() const
    {
        return ask(loom_schedule_to_map);
    }
};

class ast_expr : public handle<loom_ast_expr>
{
  public:
    LOOM_HANDLE(ast_expr)
    enum loom_ast_expr_type type() const
    {
        return ask(loom_ast_expr_get_type);
    }
    val get_val() const
    {
        return ask(loom_ast_expr_int_get_val);
    }
    id get_id() const
    {
        return ask(loom_ast_expr_id_get_id);
    }
    loom_ast_expr_op_type op_type() const
    {
        return ask(loom_ast_expr_op_get_type);
    }
    std::vector<ast_expr> args() const
    {
        return elements<ast_expr>(*this, loom_ast_expr_op_get_n_arg, loom_ast_expr_op_get_arg);
    }
    std::string to_c() const
    {
        return ask(loom_ast_expr_to_C_str);
    }
};

class ast_node : public handle<loom_ast_node>
{
  public:
    LOOM_HANDLE(ast_node)
    // A statement.
    explicit ast_node(const ast_expr &expr)
        : handle(expr.ctx().call(loom_ast_node_user_from_expr, give(expr)))
    {
    }

    loom_ast_node_type type() const
    {
        return ask(loom_ast_node_get_type);
    }
    // Empty if there is none; so is else_node.
    id annotation() const
    {
        return ask(loom_ast_node_get_annotation);
    }
    ast_node set_annotation(const id &note) const
    {
        return derive(loom_ast_node_set_annotation, give(note));
    }

    // The parts of a loop, an if, a block, a mark and a statement. Asking another kind throws.
    ast_expr iterator() const
    {
        return ask(loom_ast_node_for_get_iterator);
    }
    ast_expr init() const
    {
        return ask(loom_ast_node_for_get_init);
    }
    ast_expr cond() const
    {
        return ask(type() == loom_ast_node_if ? loom_ast_node_if_get_cond
                                              : loom_ast_node_for_get_cond);
    }
    ast_expr inc() const
    {
        return ask(loom_ast_node_for_get_inc);
    }
    ast_node body() const
    {
        return ask(type() == loom_ast_node_mark ? loom_ast_node_mark_get_node
                                                : loom_ast_node_for_get_body);
    }
    ast_node then_node() const
    {
        return ask(loom_ast_node_if_get_then_node);
    }
    ast_node else_node() const
    {
        return ask(loom_ast_node_if_get_else_node);
    }
    std::vector<ast_node> children() const
    {
        return elements<ast_node>(ask(loom_ast_node_block_get_children), loom_ast_node_list_size,
                                  loom_ast_node_list_get_at);
    }
    id mark() const
    {
        return ask(loom_ast_node_mark_get_id);
    }
    ast_expr expr() const
    {
        return ask(loom_ast_node_user_get_expr);
    }

    // Visits this node and its descendants. visit returns whether to go below the node that it
    // gets.
    void walk(const std::function<bool(const ast_node &)> &visit) const
    {
        auto step = [&](loom_ast_node *kept) {
            return ctx().state_->shield(loom_bool_error, [&] {
                return visit(handle(ctx(), loom_ast_node_copy(kept))) ? loom_bool_true
                                                                      : loom_bool_false;
            });
        };
        auto *const forward = +[](loom_ast_node *node, void *user) {
            return (*static_cast<decltype(step) *>(user))(node);
        };
        ask(loom_ast_node_foreach_descendant_top_down, forward, &step);
    }

    std::string to_json() const
    {
        return ask(loom_ast_node_to_json);
    }
    std::string to_c() const
    {
        return ask(loom_ast_node_to_C_str);
    }
    // With what print returns, which is one line, in the place of each statement.
    std::string to_c(const std::function<std::string(const ast_node &)> &print) const
    {
        auto line = [&](loom_printer *taken, loom_ast_node *kept) {
            printer p(ctx(), taken);
            return ctx().state_->shield<loom_printer *>(nullptr, [&] {
                const std::string text = print(handle(ctx(), loom_ast_node_copy(kept)));
                return loom_printer_end_line(
                    loom_printer_print_str(loom_printer_start_line(p.release()), text.c_str()));
            });
        };
        auto *const forward =
            +[](loom_printer *p, loom_ast_print_options *options, loom_ast_node *node, void *user) {
                loom_ast_print_options_free(options);
                return (*static_cast<decltype(line) *>(user))(p, node);
            };
        const ast_print_options hooks =
            ctx().call(loom_ast_print_options_set_print_user,
                       give(ctx().call(loom_ast_print_options_alloc, ctx().get())), forward, &line);
        const printer done = ask(loom_ast_node_print,
                                 give(ctx().call(loom_printer_to_str, ctx().get())), give(hooks));
        return ctx().call(loom_printer_get_str, done);
    }
};

// Each setter returns a new build, which keeps a copy of the callback. An exception in a callback
// ends the generation, and comes out of node_from as itself.
class ast_build : public handle<loom_ast_build>
{
  public:
    using node_callback = std::function<ast_node(const ast_node &, const ast_build &)>;

    LOOM_HANDLE(ast_build)
    explicit ast_build(const context &owner) : handle(owner.call(loom_ast_build_alloc, owner.get()))
    {
    }
    explicit ast_build(const set &assumed)
        : handle(assumed.ctx().call(loom_ast_build_from_context, give(assumed)))
    {
    }

    ast_build restrict_to(const set &assumed) const
    {
        return {derive(loom_ast_build_restrict, give(assumed)), closures_};
    }
    ast_build set_options(const union_map &options) const
    {
        return {derive(loom_ast_build_set_options, give(options)), closures_};
    }
    ast_build set_iterators(const std::vector<id> &names) const
    {
        id_list list = ctx().call(loom_id_list_alloc, ctx().get(), 0);
        for (const id &name : names)
            list = ctx().call(loom_id_list_add, give(std::move(list)), give(name));
        return {derive(loom_ast_build_set_iterators, give(list)), closures_};
    }

    ast_build at_each_domain(node_callback f) const
    {
        return attach(loom_ast_build_set_at_each_domain, on_node, std::move(f));
    }
    ast_build before_each_for(std::function<id(const ast_build &)> f) const
    {
        return attach(loom_ast_build_set_before_each_for, on_loop, std::move(f));
    }
    ast_build after_each_for(node_callback f) const
    {
        return attach(loom_ast_build_set_after_each_for, on_node, std::move(f));
    }
    ast_build before_each_mark(std::function<void(const id &, const ast_build &)> f) const
    {
        return attach(loom_ast_build_set_before_each_mark, on_mark, std::move(f));
    }
    ast_build after_each_mark(node_callback f) const
    {
        return attach(loom_ast_build_set_after_each_mark, on_node, std::move(f));
    }
    ast_build create_leaf(std::function<ast_node(const ast_build &)> f) const
    {
        return attach(loom_ast_build_set_create_leaf, on_leaf, std::move(f));
    }

    ast_node node_from(const schedule &tree) const
    {
        return generate(loom_ast_build_node_from_schedule, give(tree));
    }
    ast_node node_from(const union_map &map) const
    {
        return generate(loom_ast_build_node_from_schedule_map, give(map));
    }

    union_map get_schedule() const
    {
        return ask(loom_ast_build_get_schedule);
    }
    pw_aff get_instance() const
    {
        return ask(loom_ast_build_get_instance);
    }
    std::vector<id> get_iterators() const
    {
        return elements<id>(ask(loom_ast_build_get_iterators), loom_id_list_size,
                            loom_id_list_get_at);
    }
    bool loop_carries(const union_map &dependences) const
    {
        return ask(loom_ast_build_loop_carries, dependences);
    }
    ast_expr expr_from(const set &points) const
    {
        return ask(loom_ast_build_expr_from_set, give(points));
    }
    ast_expr expr_from(const pw_aff &function) const
    {
        return ask(loom_ast_build_expr_from_pw_aff, give(function));
    }
    ast_expr access_from(const pw_aff &function) const
    {
        return ask(loom_ast_build_access_from_pw_multi_aff, give(function));
    }
    ast_expr call_from(const pw_aff &function) const
    {
        return ask(loom_ast_build_call_from_pw_multi_aff, give(function));
    }

  private:
    template <class Signature> struct closure {
        detail::state *state;
        std::function<Signature> function;
        std::shared_ptr<void> earlier;

        template <class T> handle<T> own(T *object) const noexcept
        {
            return {context(state->shared_from_this()), object};
        }
        ast_build own_build(loom_ast_build *build) const noexcept
        {
            return {own(build), state->closures};
        }
    };

    ast_build(handle build, std::shared_ptr<void> closures) noexcept
        : handle(std::move(build)), closures_(std::move(closures))
    {
    }

    template <class Setter, class Forward, class Signature>
    ast_build attach(Setter setter, Forward forward, std::function<Signature> function) const
    {
        const auto kept = std::make_shared<closure<Signature>>(
            closure<Signature>{ctx().state_.get(), std::move(function), closures_});
        return {derive(setter, forward, kept.get()), kept};
    }

    template <class T>
    ast_node generate(loom_ast_node *(*function)(loom_ast_build *, T *), given<T> input) const
    {
        if (!*this)
            throw error(loom_error_invalid, "the handle is empty");
        const auto outer = std::exchange(ctx().state_->closures, closures_);
        loom_ctx_reset_error(ctx().get());
        loom_ast_node *const node = function(get(), input.object.release());
        ctx().state_->closures = outer;
        return ctx().manage(node);
    }

    static loom_ast_node *on_node(loom_ast_node *taken, loom_ast_build *build, void *user)
    {
        const auto &f =
            *static_cast<closure<ast_node(const ast_node &, const ast_build &)> *>(user);
        const ast_node node = f.own(taken);
        return f.state->shield<loom_ast_node *>(nullptr, [&] {
            return f.function(node, f.own_build(loom_ast_build_copy(build))).release();
        });
    }
    static loom_id *on_loop(loom_ast_build *build, void *user)
    {
        const auto &f = *static_cast<closure<id(const ast_build &)> *>(user);
        return f.state->shield<loom_id *>(
            nullptr, [&] { return f.function(f.own_build(loom_ast_build_copy(build))).release(); });
    }
    static loom_stat on_mark(loom_id *mark, loom_ast_build *build, void *user)
    {
        const auto &f = *static_cast<closure<void(const id &, const ast_build &)> *>(user);
        return f.state->shield(loom_stat_error, [&] {
            f.function(f.own(loom_id_copy(mark)), f.own_build(loom_ast_build_copy(build)));
            return loom_stat_ok;
        });
    }
    static loom_ast_node *on_leaf(loom_ast_build *taken, void *user)
    {
        const auto &f = *static_cast<closure<ast_node(const ast_build &)> *>(user);
        const ast_build build = f.own_build(taken);
        return f.state->shield<loom_ast_node *>(nullptr,
                                                [&] { return f.function(build).release(); });
    }

    std::shared_ptr<void> closures_; // the latest, which holds the earlier ones
};

// The result of such a call would still point to the callbacks, without keeping them alive.
// Use the methods of ast_build.
void give(const ast_build &) = delete;

class kernel : public handle<loom_kernel>
{
  public:
    LOOM_HANDLE(kernel)
    // Reads a kernel file. file names the text in messages, and may be null.
    kernel(const context &owner, const std::string &text, const char *file = nullptr)
        : handle(owner.call(loom_kernel_read, owner.get(), text, text.size(), file))
    {
    }
    std::string str() const
    {
        return ask(loom_kernel_to_str);
    }
    schedule get_schedule() const
    {
        return ask(loom_kernel_get_schedule);
    }
    kernel set_schedule(const schedule &tree) const
    {
        return derive(loom_kernel_set_schedule, give(tree));
    }
    kernel transform(const std::string &script) const
    {
        return derive(loom_kernel_transform, script, script.size(), nullptr);
    }
    kernel optimize(loom_target target, const loom_machine &machine = {}) const
    {
        return derive(loom_kernel_optimize, target, &machine);
    }
    union_map get_dependences(unsigned kinds) const
    {
        return ask(loom_kernel_get_dependences, kinds);
    }
    std::string to_source(loom_target target, unsigned flags = 0) const
    {
        return ask(loom_kernel_to_source, target, flags);
    }
};

#undef LOOM_HANDLE
#undef LOOM_HANDLE_WITH_TEXT
#undef LOOM_SET_ALGEBRA

} // namespace polyloom

#endif
