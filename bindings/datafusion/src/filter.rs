//! DataFusion's filters as lakescan's. A translation never loses a row: it keeps the same rows, or
//! it is inexact and keeps more.

use arrow::datatypes::Schema;
use datafusion::common::ScalarValue;
use datafusion::common::tree_node::TreeNode;
use datafusion::logical_expr::expr::InList;
use datafusion::logical_expr::utils::split_binary;
use datafusion::logical_expr::{Between, BinaryExpr, Expr, Like, Operator};

use crate::builder::{Filter, Operand};
use crate::operand::{Family, column, literal};
use crate::sys::Comparison;

/// The library nests conditions fewer than 200 deep, and a level here can add two.
const DEEPEST: usize = 64;

pub struct Translation {
    pub filter: Filter,
    pub exact: bool,
}

/// The library refuses some values, such as a time past midnight. Those are left to DataFusion.
fn exact(filter: datafusion::error::Result<Filter>, negated: bool) -> Option<Translation> {
    let filter = match negated {
        true => filter.ok()?.negated().ok()?,
        false => filter.ok()?,
    };
    Some(Translation {
        filter,
        exact: true,
    })
}

/// The AND of the parts. Those that are missing make it inexact.
fn all(parts: impl IntoIterator<Item = Option<Translation>>) -> Option<Translation> {
    let mut exact = true;
    let mut filters = Vec::new();
    for part in parts {
        exact &= part.as_ref().is_some_and(|part| part.exact);
        filters.extend(part.map(|part| part.filter));
    }
    let filter = Filter::all(&filters).ok()?;
    (!filters.is_empty()).then_some(Translation { filter, exact })
}

fn any(parts: impl IntoIterator<Item = Option<Translation>>) -> Option<Translation> {
    let parts: Vec<_> = parts.into_iter().collect::<Option<_>>()?;
    let exact = parts.iter().all(|part| part.exact);
    let filters: Vec<_> = parts.into_iter().map(|part| part.filter).collect();
    let filter = Filter::any(&filters).ok()?;
    Some(Translation { filter, exact })
}

pub fn translate(expr: &Expr, schema: &Schema) -> Option<Translation> {
    Translator { schema, depth: 0 }.holds(expr, true)
}

/// Whether it has a part that is never exact, and that no simplification brings into a filter.
pub fn was_never_exact(expr: &Expr, schema: &Schema) -> bool {
    let is_float = |expr: &Expr| column(expr, schema).is_some_and(|it| it.family == Family::Float);
    let found = expr.exists(|part| {
        Ok(match part {
            Expr::ScalarFunction(function) => function.name() != "get_field",
            Expr::HigherOrderFunction(_) => true,
            Expr::BinaryExpr(BinaryExpr { left, op, right }) => {
                use Operator::{Gt, GtEq, Lt, LtEq};
                matches!(op, Lt | LtEq | Gt | GtEq) && (is_float(left) || is_float(right))
            }
            _ => false,
        })
    });
    found.unwrap_or(false)
}

#[derive(Clone, Copy)]
struct Translator<'a> {
    schema: &'a Schema,
    depth: usize,
}

impl Translator<'_> {
    /// The rows for which `expr` is `truth`. NOT goes down to the leaves, since the negation of a
    /// wider filter would be a narrower one.
    fn holds(mut self, expr: &Expr, truth: bool) -> Option<Translation> {
        self.depth += 1;
        match expr {
            _ if self.depth > DEEPEST => None,
            Expr::Literal(ScalarValue::Boolean(Some(value)), _) if *value == truth => {
                exact(Filter::all(&[]), false)
            }
            Expr::Literal(ScalarValue::Boolean(_) | ScalarValue::Null, _) => {
                exact(Filter::any(&[]), false)
            }
            Expr::Not(inner) => self.holds(inner, !truth),
            Expr::BinaryExpr(BinaryExpr { op, .. }) if op.is_logic_operator() => {
                let parts = split_binary(expr, *op).into_iter();
                let parts = parts.map(|part| self.holds(part, truth));
                if (*op == Operator::And) == truth {
                    all(parts)
                } else {
                    any(parts)
                }
            }
            Expr::BinaryExpr(BinaryExpr { left, op, right }) => {
                self.compare(left, if truth { *op } else { op.negate()? }, right)
            }
            Expr::Between(Between {
                expr,
                negated,
                low,
                high,
            }) => {
                let both = expr
                    .clone()
                    .gt_eq(*low.clone())
                    .and(expr.clone().lt_eq(*high.clone()));
                self.holds(&both, truth != *negated)
            }
            Expr::IsNull(inner) | Expr::IsNotNull(inner) => {
                let test = Filter::is_null(&column(inner, self.schema)?.operand);
                exact(test, matches!(expr, Expr::IsNotNull(_)) == truth)
            }
            Expr::IsTrue(inner) => self.is(inner, true, truth),
            Expr::IsFalse(inner) => self.is(inner, false, truth),
            Expr::IsNotTrue(inner) => self.is(inner, true, !truth),
            Expr::IsNotFalse(inner) => self.is(inner, false, !truth),
            Expr::InList(InList {
                expr,
                list,
                negated,
            }) if !list.is_empty() => {
                let subject = column(expr, self.schema)?;
                // A long list goes by bits, and so tells -0.0 from 0.0.
                let is_zero = |item: &Expr| match item.as_literal() {
                    Some(ScalarValue::Float32(value)) => *value == Some(0.0),
                    Some(ScalarValue::Float64(value)) => *value == Some(0.0),
                    _ => false,
                };
                if list.iter().any(is_zero) {
                    return None;
                }
                let items = list.iter().map(|item| literal(item, subject.family));
                let items: Vec<_> = items.collect::<Option<_>>()?;
                exact(Filter::among(&subject.operand, &items), *negated == truth)
            }
            Expr::Like(like) => self.like(like, like.negated == truth),
            _ => {
                let flag = column(expr, self.schema).filter(|it| it.family == Family::Boolean)?;
                let value = Operand::boolean(truth);
                exact(
                    Filter::compare(&flag.operand, Comparison::Equal, &value),
                    false,
                )
            }
        }
    }

    /// `expr IS value`, or with `truth` false, `expr IS NOT value`.
    fn is(self, expr: &Expr, value: bool, truth: bool) -> Option<Translation> {
        let inner = self.holds(expr, value)?;
        match (truth, inner.exact) {
            (true, _) => Some(inner),
            (false, true) => exact(inner.filter.is_not_true(), false),
            (false, false) => None,
        }
    }

    /// DataFusion takes a backslash as an escape, and we don't.
    fn like(self, like: &Like, negated: bool) -> Option<Translation> {
        let subject = column(&like.expr, self.schema).filter(|it| it.family == Family::String)?;
        let pattern = like.pattern.as_literal()?.try_as_str()??;
        if like.case_insensitive || like.escape_char.is_some() || pattern.contains('\\') {
            return None;
        }
        exact(
            Filter::like(&subject.operand, &Operand::text(pattern)),
            negated,
        )
    }

    fn compare(self, left: &Expr, op: Operator, right: &Expr) -> Option<Translation> {
        use Operator::{Eq, Gt, GtEq, Lt, LtEq, NotEq};
        let comparison = match op {
            Eq => Comparison::Equal,
            NotEq => Comparison::NotEqual,
            Lt => Comparison::Less,
            LtEq => Comparison::LessOrEqual,
            Gt => Comparison::Greater,
            GtEq => Comparison::GreaterOrEqual,
            _ => return None,
        };
        if left.as_literal().is_some() && right.as_literal().is_none() {
            return self.compare(right, op.swap()?, left);
        }
        let subject = column(left, self.schema)?;
        let (subject, family) = (subject.operand, subject.family);
        let other = match column(right, self.schema) {
            Some(other) if other.family != family => return None,
            Some(_) if matches!(family, Family::Float | Family::Other) => return None,
            Some(other) => other.operand,
            None => literal(right, family)?,
        };
        let test = Filter::compare(&subject, comparison, &other);
        // For us every NaN is above all numbers. For DataFusion one with its sign set is below them.
        let filter = match (family, op) {
            (Family::Float, Lt | LtEq) => {
                let nan = Filter::compare(&subject, Comparison::Equal, &Operand::float(f64::NAN));
                Filter::any(&[test.ok()?, nan.ok()?]).ok()?
            }
            (Family::Float, Gt | GtEq) => test.ok()?,
            _ => return exact(test, false),
        };
        Some(Translation {
            filter,
            exact: false,
        })
    }
}
