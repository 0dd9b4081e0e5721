"""Generates code with islpy, and walks it. Prints the version of isl and each instance."""

import operator

import islpy as isl

Op = isl.ast_expr_op_type
OPERATORS = {
    Op.add: operator.add, Op.sub: operator.sub, Op.mul: operator.mul, Op.minus: operator.neg, Op.min: min, Op.max: max,
    Op.div: operator.floordiv, Op.fdiv_q: operator.floordiv, Op.pdiv_q: operator.floordiv, Op.pdiv_r: operator.mod,
    Op.zdiv_r: operator.mod, Op.lt: operator.lt, Op.le: operator.le, Op.eq: operator.eq, Op.ge: operator.ge, Op.gt: operator.gt,
    Op.and_: operator.and_, Op.or_: operator.or_, Op.call: print,
}


def evaluate(expr, values):
    if expr.get_type() == isl.ast_expr_type.int:
        return expr.get_val().to_python()
    if expr.get_type() == isl.ast_expr_type.id:
        return values.get(expr.get_id().get_name(), expr.get_id().get_name())
    return OPERATORS[expr.get_op_type()](*(evaluate(expr.get_op_arg(k), values) for k in range(expr.get_op_n_arg())))


def execute(node, values):
    kind = node.get_type()
    if kind == isl.ast_node_type.for_:
        name = node.for_get_iterator().get_id().get_name()
        values = {**values, name: evaluate(node.for_get_init(), values)}
        while evaluate(node.for_get_cond(), values):
            execute(node.for_get_body(), values)
            values[name] += evaluate(node.for_get_inc(), values)
    elif kind == isl.ast_node_type.if_:
        if evaluate(node.if_get_cond(), values):
            execute(node.if_get_then_node(), values)
        elif node.if_has_else_node():
            execute(node.if_get_else_node(), values)
    elif kind == isl.ast_node_type.block:
        node.block_get_children().foreach(lambda child: execute(child, values))
    else:
        print(node.get_annotation().get_name(), end=": ")
        evaluate(node.user_get_expr(), values)


def annotate(node, build):
    return node.set_annotation(isl.Id("at_" + isl.Map.from_union_map(build.get_schedule()).get_tuple_name(isl.dim_type.in_)))


schedule = isl.UnionMap("[n] -> { S[i, j] -> [floor(i/4), j, i] : 0 <= j <= i < n; T[i] -> [i, -1, 0] : 0 <= 3i < n }")
build, handle = isl.AstBuild.from_context(isl.Set("[n] -> { : }")).set_at_each_domain(annotate)
tree = build.node_from_schedule_map(schedule)
print(isl.isl_version().strip(), "for (" in tree.to_C_str())
execute(tree, {"n": 11})
