//! Which of DataFusion's columns and literals mean the same to lakescan.

use arrow::datatypes::{DataType, Field, Schema};
use datafusion::logical_expr::{Cast, Expr};

use crate::builder::Operand;

/// Values of one family compare alike on both sides. Floats do too, but for NaN.
#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Boolean,
    Number,
    Float,
    String,
    Binary,
    Date,
    Time,
    Timestamp {
        zoned: bool,
    },
    /// It can only be tested for null.
    Other,
}

pub struct Column {
    pub operand: Operand,
    pub family: Family,
}

fn family(kind: &DataType) -> Family {
    use DataType::*;
    match kind {
        Boolean => Family::Boolean,
        Float32 | Float64 => Family::Float,
        Decimal128(..) => Family::Number,
        _ if kind.is_integer() => Family::Number,
        Utf8 | LargeUtf8 | Utf8View => Family::String,
        Binary | LargeBinary | BinaryView => Family::Binary,
        Date32 => Family::Date,
        Time64(_) => Family::Time,
        Timestamp(_, zone) => Family::Timestamp {
            zoned: zone.is_some(),
        },
        Dictionary(_, values) => family(values),
        _ => Family::Other,
    }
}

/// DataFusion compares a padded or collated string by its bytes, and the library does not.
pub fn family_of(field: &Field) -> Family {
    let marked = |key| field.metadata().contains_key(key);
    match marked("lakescan:char_length") || marked("lakescan:collation") {
        true => Family::Other,
        false => family(field.data_type()),
    }
}

/// Whether the cast keeps every value as it is.
fn is_transparent(from: &DataType, to: &DataType) -> bool {
    match (family(from), family(to)) {
        (Family::String, Family::String) | (Family::Binary, Family::Binary) => true,
        _ if from.is_signed_integer() && to.is_signed_integer() => {
            from.primitive_width() <= to.primitive_width()
        }
        _ => (from, to) == (&DataType::Float32, &DataType::Float64),
    }
}

fn path<'a>(expr: &Expr, schema: &'a Schema) -> Option<(Vec<&'a str>, &'a Field)> {
    match expr {
        Expr::Column(column) => {
            let field = schema.field_with_name(&column.name).ok()?;
            Some((vec![field.name().as_str()], field))
        }
        Expr::ScalarFunction(function) if function.name() == "get_field" => {
            let (parent, names) = function.args.split_first()?;
            names
                .iter()
                .try_fold(path(parent, schema)?, |(mut path, field), name| {
                    // A variant is a struct only to Arrow.
                    let (DataType::Struct(fields), None) =
                        (field.data_type(), field.extension_type_name())
                    else {
                        return None;
                    };
                    let name = name.as_literal()?.try_as_str()??;
                    let child = fields.find(name)?.1.as_ref();
                    path.push(child.name());
                    Some((path, child))
                })
        }
        _ => None,
    }
}

/// A column or a field inside structs, perhaps under a cast that changes no value.
pub fn column(expr: &Expr, schema: &Schema) -> Option<Column> {
    let (expr, target) = match expr {
        Expr::Cast(Cast { expr, field }) => (expr.as_ref(), Some(field.data_type())),
        other => (other, None),
    };
    let (path, field) = path(expr, schema)?;
    let operand = Operand::column(&path)?;
    let family = family_of(field);
    let fits = target.is_none_or(|target| is_transparent(field.data_type(), target));
    fits.then_some(Column { operand, family })
}

/// A literal that can be compared with a column of this family.
pub fn literal(expr: &Expr, wanted: Family) -> Option<Operand> {
    let value = expr.as_literal()?;
    (wanted != Family::Other && family(&value.data_type()) == wanted)
        .then(|| Operand::value(value))?
}
