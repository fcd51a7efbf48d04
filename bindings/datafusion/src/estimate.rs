//! Guessing the share of rows that filters keep. DataFusion does that only for those that it
//! applies itself, and chooses the sides of its joins by it.

use std::collections::BTreeMap;

use arrow::datatypes::Schema;
use datafusion::common::{ScalarValue, Statistics};
use datafusion::logical_expr::utils::split_conjunction;
use datafusion::logical_expr::{BinaryExpr, Expr, Operator};

/// For an equality or a pattern, where the bounds tell nothing.
const UNKNOWN: f64 = 0.1;

/// Its place among the values of its type.
fn ordinal(value: &ScalarValue) -> Option<f64> {
    use ScalarValue::*;
    Some(match value {
        Int8(value) => (*value)?.into(),
        Int16(value) => (*value)?.into(),
        Int32(value) | Date32(value) => (*value)?.into(),
        Int64(value) | TimestampMicrosecond(value, _) | TimestampNanosecond(value, _) => {
            (*value)? as f64
        }
        Decimal128(value, ..) => (*value)? as f64,
        _ => return None,
    })
}

pub struct Estimator<'a> {
    pub schema: &'a Schema,
    pub statistics: &'a Statistics,
}

impl Estimator<'_> {
    /// A column's index, and the part of its range that a comparison keeps, within 0 to 1.
    fn range(&self, column: &Expr, op: Operator, value: &Expr) -> Option<(usize, f64, f64)> {
        let index = self.schema.index_of(&column.try_as_col()?.name).ok()?;
        let known = &self.statistics.column_statistics[index];
        let least = ordinal(known.min_value.get_value()?)?;
        let width = ordinal(known.max_value.get_value()?)? - least + 1.0;
        let before = (ordinal(value.as_literal()?)? - least) / width;
        let after = before + 1.0 / width;
        let (low, high) = match op {
            Operator::Eq => (before, after),
            Operator::Lt => (0.0, before),
            Operator::LtEq => (0.0, after),
            Operator::Gt => (after, 1.0),
            Operator::GtEq => (before, 1.0),
            _ => return None,
        };
        Some((index, low, high))
    }

    /// Of the rows that match all the filters.
    pub fn share<'a>(&self, filters: impl IntoIterator<Item = &'a Expr>) -> f64 {
        let mut ranges = BTreeMap::new();
        let mut share = 1.0;
        for part in filters.into_iter().flat_map(split_conjunction) {
            if let Expr::BinaryExpr(BinaryExpr { left, op, right }) = part
                && let Some((index, low, high)) = self.range(left, *op, right)
            {
                let range = ranges.entry(index).or_insert((0.0, 1.0));
                *range = (low.max(range.0), high.min(range.1));
            } else {
                share *= self.share_of_other(part);
            }
        }
        let widths = ranges.values().map(|(low, high)| (high - low).max(0.0));
        share * widths.product::<f64>()
    }

    fn share_of_other(&self, filter: &Expr) -> f64 {
        match filter {
            Expr::BinaryExpr(BinaryExpr { left, op, right }) => match op {
                Operator::Or => (self.share([&**left]) + self.share([&**right])).min(1.0),
                Operator::NotEq => 1.0 - UNKNOWN,
                Operator::Lt | Operator::LtEq | Operator::Gt | Operator::GtEq => 0.5,
                _ => UNKNOWN,
            },
            Expr::Like(like) if like.negated => 1.0 - UNKNOWN,
            Expr::InList(list) if list.negated => 1.0 - UNKNOWN,
            Expr::Not(_) | Expr::IsNotNull(_) => 1.0 - UNKNOWN,
            _ => UNKNOWN,
        }
    }
}
