//! Filters that joins, top-k sorts and aggregates fill in while the query runs. Each only spares
//! work, so whatever cannot be evaluated is kept.

use std::collections::BTreeSet;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch, StringArray, new_null_array};
use arrow::compute::cast;
use arrow::datatypes::{Field, Schema, SchemaRef};
use datafusion::common::internal_datafusion_err;
use datafusion::error::Result;
use datafusion::logical_expr::{Expr, binary_expr, ident, lit};
use datafusion::physical_expr::expressions::{BinaryExpr, Column, InListExpr, IsNullExpr, Literal};
use datafusion::physical_expr::utils::collect_columns;
use datafusion::physical_expr::{PhysicalExprRef, split_conjunction};
use datafusion::physical_expr_common::physical_expr::{
    snapshot_generation, snapshot_physical_expr,
};

use crate::builder::{Filter, Operand};
use crate::filter;
use crate::handles::Split;
use crate::operand::{Family, family_of};
use crate::sys::Comparison;

/// The forms that dynamic filters take, as far as lakescan has them.
fn logical(expr: &PhysicalExprRef, schema: &Schema) -> Option<Expr> {
    let convert = |inner| logical(inner, schema);
    if let Some(column) = expr.downcast_ref::<Column>() {
        Some(ident(schema.fields().get(column.index())?.name()))
    } else if let Some(literal) = expr.downcast_ref::<Literal>() {
        Some(lit(literal.value().clone()))
    } else if let Some(binary) = expr.downcast_ref::<BinaryExpr>() {
        Some(binary_expr(
            convert(binary.left())?,
            *binary.op(),
            convert(binary.right())?,
        ))
    } else if let Some(test) = expr.downcast_ref::<IsNullExpr>() {
        Some(convert(test.arg())?.is_null())
    } else {
        let test = expr.downcast_ref::<InListExpr>()?;
        let items = test.list().iter().map(convert).collect::<Option<_>>()?;
        Some(convert(test.expr())?.in_list(items, test.negated()))
    }
}

/// One column's values, a row for each split.
struct Values {
    array: ArrayRef,
    known: Vec<bool>,
}

fn values_of(field: &Field, splits: &[Split]) -> Values {
    let texts: Vec<_> = splits
        .iter()
        .map(|split| split.value(field.name()))
        .collect();
    // Bytes are written in hexadecimal, and the text of a NaN has lost its bits.
    let parses = !matches!(
        family_of(field),
        Family::Binary | Family::Float | Family::Other
    );
    let strings: StringArray = texts.iter().map(|text| text.clone().flatten()).collect();
    let array = parses
        .then(|| cast(&strings, field.data_type()).ok())
        .flatten();
    let array = array.unwrap_or_else(|| new_null_array(field.data_type(), splits.len()));
    let known = |(row, text): (usize, &Option<Option<String>>)| match text {
        Some(text) => text.is_some() == array.is_valid(row),
        None => false,
    };
    let known = texts.iter().enumerate().map(known).collect();
    Values { array, known }
}

/// Splits by their place, each with the columns that decided it.
type Verdicts = Vec<(usize, BTreeSet<usize>)>;

/// What the filters say after a change.
pub struct Update {
    /// As much as can be translated, for row groups, pages and rows.
    pub rows: Option<Filter>,
    /// The splits that are newly ruled out by the rest.
    pub ruled_out: Verdicts,
}

/// Prunes one partition's splits by their partition values.
pub struct Pruner {
    filters: Vec<PhysicalExprRef>,
    generations: Vec<u64>,
    /// A row for each split, with nulls where `known` is false.
    rows: RecordBatch,
    known: Vec<Vec<bool>>,
    pub ruled_out: Vec<bool>,
}

impl Pruner {
    /// `None` if there is no filter.
    pub fn new(
        filters: &[PhysicalExprRef],
        schema: &SchemaRef,
        splits: &[Split],
    ) -> Result<Option<Self>> {
        if filters.is_empty() || schema.fields().is_empty() {
            return Ok(None);
        }
        let fields = schema
            .fields()
            .iter()
            .map(|field| field.as_ref().clone().with_nullable(true));
        let fields: Vec<_> = fields.collect();
        let values = fields.iter().map(|field| values_of(field, splits));
        let (arrays, known) = values.map(|values| (values.array, values.known)).unzip();
        Ok(Some(Self {
            filters: filters.to_vec(),
            generations: Vec::new(),
            rows: RecordBatch::try_new(Arc::new(Schema::new(fields)), arrays)?,
            known,
            ruled_out: vec![false; splits.len()],
        }))
    }

    fn conjuncts(&self) -> Result<Vec<PhysicalExprRef>> {
        let mut conjuncts = Vec::new();
        for filter in &self.filters {
            let current = snapshot_physical_expr(filter.clone())?;
            conjuncts.extend(split_conjunction(&current).into_iter().cloned());
        }
        Ok(conjuncts)
    }

    /// `None` unless a filter has changed.
    pub fn update(&mut self) -> Result<Option<Update>> {
        let generations: Vec<_> = self.filters.iter().map(snapshot_generation).collect();
        if generations == self.generations {
            return Ok(None);
        }
        self.generations = generations;
        let conjuncts = self.conjuncts()?;
        let schema = self.rows.schema_ref();
        let translate = |conjunct| filter::translate(&logical(conjunct, schema)?, schema);
        let translations: Vec<_> = conjuncts.iter().map(translate).collect();
        let mut ruled_out = Vec::new();
        for (conjunct, translation) in conjuncts.iter().zip(&translations) {
            let verdicts = self.evaluate(conjunct);
            if !translation.as_ref().is_some_and(|it| it.exact) {
                ruled_out.extend(verdicts);
            }
        }
        let rows = filter::all(translations).map(|it| it.filter);
        Ok(Some(Update { rows, ruled_out }))
    }

    fn evaluate(&mut self, conjunct: &PhysicalExprRef) -> Verdicts {
        let columns: BTreeSet<_> = collect_columns(conjunct)
            .iter()
            .map(Column::index)
            .collect();
        let open = |&row: &usize| {
            !self.ruled_out[row] && columns.iter().all(|&column| self.known[column][row])
        };
        let mut rows: Vec<_> = (0..self.rows.num_rows()).filter(open).collect();
        if rows.is_empty() {
            return Vec::new();
        }
        let result = conjunct.evaluate(&self.rows);
        let Ok(matches) = result.and_then(|value| value.into_array(self.rows.num_rows())) else {
            return Vec::new();
        };
        let matches = matches.as_boolean();
        rows.retain(|&row| matches.is_null(row) || !matches.value(row));
        for &row in &rows {
            self.ruled_out[row] = true;
        }
        Vec::from_iter(rows.into_iter().map(|row| (row, columns.clone())))
    }

    /// A filter against the partition values of these splits, if there are any.
    pub fn against(&self, verdicts: Verdicts, splits: &[Split]) -> Result<Option<Filter>> {
        let schema = self.rows.schema_ref();
        let values_of = |(row, columns): (usize, BTreeSet<usize>)| {
            let names = columns
                .into_iter()
                .map(|column| schema.field(column).name());
            Vec::from_iter(names.map(|name| (name, splits[row].value(name).flatten())))
        };
        let test = |(name, value): (&String, Option<String>)| {
            let column = Operand::column(&[name])
                .ok_or_else(|| internal_datafusion_err!("{name:?} is no name"))?;
            match value {
                Some(text) => Filter::compare(&column, Comparison::Equal, &Operand::text(&text)),
                None => Filter::is_null(&column),
            }
        };
        let mut dead = Vec::new();
        for values in BTreeSet::from_iter(verdicts.into_iter().map(values_of)) {
            let tests: Vec<_> = values.into_iter().map(test).collect::<Result<_>>()?;
            dead.push(Filter::all(&tests)?);
        }
        (!dead.is_empty())
            .then(|| Filter::any(&dead)?.is_not_true())
            .transpose()
    }
}
