//! Columns and literals in lakescan's SQL.

use std::fmt::Write;

use arrow::datatypes::{DataType, Field, Schema};
use arrow::temporal_conversions as time;
use datafusion::common::ScalarValue;
use datafusion::logical_expr::{Cast, Expr};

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

pub struct Operand {
    pub sql: String,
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

pub fn quote(text: &str, mark: &str) -> String {
    format!("{mark}{}{mark}", text.replace(mark, &mark.repeat(2)))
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

fn path<'a>(expr: &Expr, schema: &'a Schema) -> Option<(String, &'a Field)> {
    match expr {
        Expr::Column(column) => {
            let field = schema.field_with_name(&column.name).ok()?;
            Some((quote(&column.name, "\""), field))
        }
        Expr::ScalarFunction(function) if function.name() == "get_field" => {
            let (parent, names) = function.args.split_first()?;
            names
                .iter()
                .try_fold(path(parent, schema)?, |(sql, field), name| {
                    // A variant is a struct only to Arrow.
                    let (DataType::Struct(fields), None) =
                        (field.data_type(), field.extension_type_name())
                    else {
                        return None;
                    };
                    let name = name.as_literal()?.try_as_str()??;
                    Some((
                        format!("{sql}.{}", quote(name, "\"")),
                        fields.find(name)?.1.as_ref(),
                    ))
                })
        }
        _ => None,
    }
}

/// A column or a field inside structs, perhaps under a cast that changes no value.
pub fn column(expr: &Expr, schema: &Schema) -> Option<Operand> {
    let (expr, target) = match expr {
        Expr::Cast(Cast { expr, field }) => (expr.as_ref(), Some(field.data_type())),
        other => (other, None),
    };
    let (sql, field) = path(expr, schema)?;
    let family = family_of(field);
    let fits = target.is_none_or(|target| is_transparent(field.data_type(), target));
    fits.then_some(Operand { sql, family })
}

fn hexadecimal(bytes: &[u8]) -> String {
    let digits = bytes.iter().fold(String::new(), |mut digits, byte| {
        let _ = write!(digits, "{byte:02x}");
        digits
    });
    format!("X'{digits}'")
}

/// A NaN is refused: DataFusion tells one from another by their bits.
fn float(value: f64) -> Option<String> {
    match value {
        f64::INFINITY => Some("'Infinity'".to_owned()),
        f64::NEG_INFINITY => Some("'-Infinity'".to_owned()),
        _ => (!value.is_nan()).then(|| format!("{value:e}")),
    }
}

/// Years outside 0 to 9999, which are written with a sign, are refused.
fn moment(keyword: &str, value: Option<impl ToString>) -> Option<String> {
    let text = value?.to_string();
    (!text.starts_with(['+', '-'])).then(|| format!("{keyword} '{text}'"))
}

fn spell(value: &ScalarValue) -> Option<String> {
    use ScalarValue::*;
    match value {
        _ if value.is_null() => Some("NULL".to_owned()),
        Dictionary(_, value) => spell(value),
        Boolean(_) => Some(value.to_string()),
        _ if value.data_type().is_integer() => Some(value.to_string()),
        Decimal128(Some(digits), _, scale) => Some(format!("{digits}e{}", -i32::from(*scale))),
        Float32(Some(value)) => float(f64::from(*value)),
        Float64(Some(value)) => float(*value),
        Utf8(Some(text)) | LargeUtf8(Some(text)) | Utf8View(Some(text)) => {
            Some(match text.contains('\0') {
                true => hexadecimal(text.as_bytes()),
                false => quote(text, "'"),
            })
        }
        Binary(Some(bytes)) | LargeBinary(Some(bytes)) | BinaryView(Some(bytes)) => {
            Some(hexadecimal(bytes))
        }
        Date32(Some(days)) => moment("DATE", time::date32_to_datetime(*days).map(|at| at.date())),
        Time64Microsecond(Some(at)) => moment("TIME", time::time64us_to_time(*at)),
        Time64Nanosecond(Some(at)) => moment("TIME", time::time64ns_to_time(*at)),
        TimestampSecond(Some(at), _) => moment("TIMESTAMP", time::timestamp_s_to_datetime(*at)),
        TimestampMillisecond(Some(at), _) => {
            moment("TIMESTAMP", time::timestamp_ms_to_datetime(*at))
        }
        TimestampMicrosecond(Some(at), _) => {
            moment("TIMESTAMP", time::timestamp_us_to_datetime(*at))
        }
        TimestampNanosecond(Some(at), _) => {
            moment("TIMESTAMP", time::timestamp_ns_to_datetime(*at))
        }
        _ => None,
    }
}

/// A literal that can be compared with a column of this family.
pub fn literal(expr: &Expr, wanted: Family) -> Option<String> {
    let value = expr.as_literal()?;
    (wanted != Family::Other && family(&value.data_type()) == wanted).then(|| spell(value))?
}
