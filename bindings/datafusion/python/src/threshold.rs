//! A top-N's dynamic filter, read through the FFI. That hides an expression's kind, but shows its
//! children, its text and its value.

use std::fmt;
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::Schema;
use datafusion::logical_expr::{ColumnarValue, Expr, Operator, binary_expr, ident, lit};
use datafusion::physical_expr::PhysicalExprRef;

use crate::builder::Filter;
use crate::dynamic::DynamicFilter;
use crate::filter::translate;

/// As far as it concerns the first sort key, which is a scan's column.
#[derive(Debug)]
pub struct Threshold {
    pub filter: PhysicalExprRef,
    pub key: PhysicalExprRef,
    pub column: String,
}

/// What is left of a node's text without that of its children.
fn operator(expr: &PhysicalExprRef) -> Option<String> {
    let (text, children) = (expr.to_string(), expr.children());
    let first = children.first()?.to_string();
    let rest = (text.strip_prefix(&first)).or(text.strip_prefix(&format!("({first})")))?;
    let Some(second) = children.get(1).map(|it| it.to_string()) else {
        return Some(rest.to_owned());
    };
    let rest = (rest.strip_suffix(&second)).or(rest.strip_suffix(&format!("({second})")))?;
    Some(rest.to_owned())
}

fn constant(expr: &PhysicalExprRef) -> Option<Expr> {
    let nothing = RecordBatch::new_empty(Arc::new(Schema::empty()));
    match expr
        .children()
        .is_empty()
        .then(|| expr.evaluate(&nothing))?
    {
        Ok(ColumnarValue::Scalar(value)) => Some(lit(value)),
        _ => None,
    }
}

impl Threshold {
    /// A condition that holds wherever `expr` does.
    fn widened(&self, expr: &PhysicalExprRef) -> Option<Expr> {
        let condition = |inner| self.widened(inner).unwrap_or(lit(true));
        let key = |inner: &PhysicalExprRef| {
            let same = inner.to_string() == self.key.to_string() && inner.children().is_empty();
            (same && constant(inner).is_none()).then(|| ident(&self.column))
        };
        let compare = |left, op, right| Some(binary_expr(key(left)?, op, constant(right)?));
        let children = expr.children();
        if children.is_empty() {
            return constant(expr);
        }
        match (&*operator(expr)?, &children[..]) {
            (" AND ", [left, right]) => Some(condition(left).and(condition(right))),
            (" OR ", [left, right]) => Some(condition(left).or(condition(right))),
            (" < ", [left, right]) => compare(left, Operator::Lt, right),
            (" = ", [left, right]) => compare(left, Operator::Eq, right),
            (" > ", [left, right]) => compare(left, Operator::Gt, right),
            (" IS NULL", [inner]) => Some(key(inner)?.is_null()),
            (" IS NOT NULL", [inner]) => Some(key(inner)?.is_not_null()),
            _ => None,
        }
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "top({})", self.column)
    }
}

impl DynamicFilter for Threshold {
    fn generation(&self) -> u64 {
        self.filter.snapshot_generation()
    }

    fn current(&self, schema: &Schema) -> Option<Filter> {
        let current = self.filter.snapshot().ok()??;
        Some(translate(&self.widened(&current)?, schema)?.filter)
    }
}
