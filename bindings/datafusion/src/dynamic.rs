//! Filters that joins, top-N sorts and aggregates fill in while the query runs. Their makers apply
//! them too, so a scan may keep more rows than they do.

use std::fmt::{Debug, Display};
use std::task::{Context, Poll};

use arrow::datatypes::Schema;
use datafusion::logical_expr::{Expr, Operator, binary_expr, ident, lit};
use datafusion::physical_expr::PhysicalExprRef;
use datafusion::physical_expr::expressions::{
    BinaryExpr, CaseExpr, Column, InListExpr, IsNotNullExpr, IsNullExpr, Literal,
};
use datafusion::physical_expr_common::physical_expr::{
    snapshot_generation, snapshot_physical_expr,
};

use crate::builder::Filter;
use crate::filter::translate;

pub trait DynamicFilter: Debug + Display + Send + Sync {
    /// It changes whenever the filter does.
    fn generation(&self) -> u64;

    /// The filter as it is now, or a wider one, for a scan with these columns.
    fn current(&self, schema: &Schema) -> Option<Filter>;

    /// Pending while the filter is sure to come before any of the scan's rows are needed.
    fn poll_ready(&self, _: &mut Context) -> Poll<()> {
        Poll::Ready(())
    }

    /// What its maker looks for in the plan, before it takes the trouble to fill it in.
    fn expression(&self) -> Option<&PhysicalExprRef> {
        None
    }
}

fn operand(expr: &PhysicalExprRef, schema: &Schema) -> Option<Expr> {
    match expr.downcast_ref::<Column>() {
        Some(column) => Some(ident(schema.fields().get(column.index())?.name())),
        None => Some(lit(expr.downcast_ref::<Literal>()?.value().clone())),
    }
}

/// A condition that holds wherever `expr` does.
fn widened(expr: &PhysicalExprRef, schema: &Schema) -> Option<Expr> {
    let condition = |inner| widened(inner, schema).unwrap_or(lit(true));
    let operand = |inner| operand(inner, schema);
    if let Some(binary) = expr.downcast_ref::<BinaryExpr>() {
        let (left, op, right) = (binary.left(), *binary.op(), binary.right());
        Some(match op {
            Operator::And | Operator::Or => binary_expr(condition(left), op, condition(right)),
            _ => binary_expr(operand(left)?, op, operand(right)?),
        })
    } else if let Some(case) = expr.downcast_ref::<CaseExpr>() {
        // A partitioned join has a branch for each partition's keys.
        let branches = case.when_then_expr().iter().map(|(_, then)| then);
        branches
            .chain(case.else_expr())
            .map(condition)
            .reduce(Expr::or)
    } else if let Some(test) = expr.downcast_ref::<IsNullExpr>() {
        Some(operand(test.arg())?.is_null())
    } else if let Some(test) = expr.downcast_ref::<IsNotNullExpr>() {
        Some(operand(test.arg())?.is_not_null())
    } else if let Some(test) = expr.downcast_ref::<InListExpr>() {
        let items = test.list().iter().map(operand).collect::<Option<_>>()?;
        Some(operand(test.expr())?.in_list(items, test.negated()))
    } else {
        operand(expr)
    }
}

impl DynamicFilter for PhysicalExprRef {
    fn generation(&self) -> u64 {
        snapshot_generation(self)
    }

    fn current(&self, schema: &Schema) -> Option<Filter> {
        let current = snapshot_physical_expr(self.clone()).ok()?;
        Some(translate(&widened(&current, schema)?, schema)?.filter)
    }

    fn expression(&self) -> Option<&PhysicalExprRef> {
        Some(self)
    }
}
