//! The library's filter builder, made safe.

use std::ffi::{CString, c_char, c_int};
use std::fmt;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use datafusion::common::ScalarValue;
use datafusion::error::Result;

use crate::error::call;
use crate::handles::{Owned, copied};
use crate::sys::{self, Comparison, Content, Handle, Kind};

/// A column or a value.
pub struct Operand {
    pub raw: sys::Operand,
    /// What `raw` points into.
    _bytes: Vec<u8>,
    _names: (Vec<CString>, Vec<*const c_char>),
}

impl Operand {
    fn new(kind: Kind, scale: i32, content: Content) -> Self {
        Self {
            raw: sys::Operand {
                kind,
                scale,
                content,
            },
            _bytes: Vec::new(),
            _names: Default::default(),
        }
    }

    fn integer(kind: Kind, scale: i32, integer: impl Into<i64>) -> Self {
        let integer = integer.into();
        Self::new(kind, scale, Content { integer })
    }

    fn number(unscaled: i128, scale: i8) -> Self {
        let decimal = [unscaled as u64, (unscaled >> 64) as u64];
        Self::new(Kind::Decimal, scale.into(), Content { decimal })
    }

    fn bytes(kind: Kind, bytes: &[u8]) -> Self {
        let bytes = bytes.to_vec();
        let slice = sys::Slice(bytes.as_ptr().cast(), bytes.len());
        Self {
            _bytes: bytes,
            ..Self::new(kind, 0, Content { slice })
        }
    }

    pub fn float(real: f64) -> Self {
        Self::new(Kind::Float, 0, Content { real })
    }

    pub fn boolean(value: bool) -> Self {
        Self::integer(Kind::Boolean, 0, value)
    }

    /// It converts to the type of the column that it is compared with.
    pub fn text(text: &str) -> Self {
        Self::bytes(Kind::Text, text.as_bytes())
    }

    /// From the top-level column down.
    pub fn column(path: &[&str]) -> Option<Self> {
        let names = path.iter().map(|name| CString::new(*name).ok());
        let names: Vec<_> = names.collect::<Option<_>>()?;
        let pointers: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        let slice = sys::Slice(pointers.as_ptr().cast(), pointers.len());
        Some(Self {
            _names: (names, pointers),
            ..Self::new(Kind::Column, 0, Content { slice })
        })
    }

    /// A NaN is refused: DataFusion tells one from another by their bits.
    pub fn value(value: &ScalarValue) -> Option<Self> {
        use ScalarValue::*;
        Some(match value {
            _ if value.is_null() => Self::integer(Kind::Null, 0, 0),
            Dictionary(_, value) => Self::value(value)?,
            Boolean(Some(value)) => Self::boolean(*value),
            Int8(Some(value)) => Self::number((*value).into(), 0),
            Int16(Some(value)) => Self::number((*value).into(), 0),
            Int32(Some(value)) => Self::number((*value).into(), 0),
            Int64(Some(value)) => Self::number((*value).into(), 0),
            UInt8(Some(value)) => Self::number((*value).into(), 0),
            UInt16(Some(value)) => Self::number((*value).into(), 0),
            UInt32(Some(value)) => Self::number((*value).into(), 0),
            UInt64(Some(value)) => Self::number((*value).into(), 0),
            Decimal128(Some(unscaled), _, scale) => Self::number(*unscaled, *scale),
            Float32(Some(value)) if !value.is_nan() => Self::float((*value).into()),
            Float64(Some(value)) if !value.is_nan() => Self::float(*value),
            Utf8(Some(text)) | LargeUtf8(Some(text)) | Utf8View(Some(text)) => Self::text(text),
            Binary(Some(bytes)) | LargeBinary(Some(bytes)) | BinaryView(Some(bytes)) => {
                Self::bytes(Kind::Bytes, bytes)
            }
            Date32(Some(days)) => Self::integer(Kind::Date, 0, *days),
            Time64Microsecond(Some(at)) => Self::integer(Kind::Time, 6, *at),
            Time64Nanosecond(Some(at)) => Self::integer(Kind::Time, 9, *at),
            TimestampSecond(Some(at), _) => Self::integer(Kind::Timestamp, 0, *at),
            TimestampMillisecond(Some(at), _) => Self::integer(Kind::Timestamp, 3, *at),
            TimestampMicrosecond(Some(at), _) => Self::integer(Kind::Timestamp, 6, *at),
            TimestampNanosecond(Some(at), _) => Self::integer(Kind::Timestamp, 9, *at),
            _ => return None,
        })
    }
}

#[derive(Clone, Debug)]
pub struct Filter(Arc<Owned>);

impl Filter {
    pub fn new(create: impl FnOnce(*mut Handle, *mut sys::Error) -> c_int) -> Result<Self> {
        let filter = Owned::new(sys::lakescan_filter_release, create)?;
        Ok(Self(Arc::new(filter)))
    }

    pub fn handle(&self) -> Handle {
        self.0.handle()
    }

    pub fn compare(left: &Operand, comparison: Comparison, right: &Operand) -> Result<Self> {
        // SAFETY: the operands own what they point to, and the library copies it.
        Self::new(|out, error| unsafe {
            sys::lakescan_filter_compare(&left.raw, comparison, &right.raw, out, error)
        })
    }

    pub fn among(subject: &Operand, items: &[Operand]) -> Result<Self> {
        let items: Vec<_> = items.iter().map(|item| item.raw).collect();
        // SAFETY: as for `compare`.
        Self::new(|out, error| unsafe {
            sys::lakescan_filter_in(&subject.raw, items.as_ptr(), items.len(), out, error)
        })
    }

    pub fn like(column: &Operand, pattern: &Operand) -> Result<Self> {
        // SAFETY: as for `compare`.
        Self::new(|out, error| unsafe {
            sys::lakescan_filter_like(&column.raw, &pattern.raw, null(), out, error)
        })
    }

    pub fn is_null(subject: &Operand) -> Result<Self> {
        // SAFETY: as for `compare`.
        Self::new(|out, error| unsafe { sys::lakescan_filter_is_null(&subject.raw, out, error) })
    }

    pub fn negated(&self) -> Result<Self> {
        // SAFETY: the filter is alive.
        Self::new(|out, error| unsafe { sys::lakescan_filter_not(self.handle(), out, error) })
    }

    pub fn is_not_true(&self) -> Result<Self> {
        // SAFETY: the filter is alive.
        Self::new(|out, error| unsafe { sys::lakescan_filter_is_true(self.handle(), out, error) })?
            .negated()
    }

    fn join(junction: sys::Junction, parts: &[Self]) -> Result<Self> {
        let parts: Vec<_> = parts.iter().map(Self::handle).collect();
        // SAFETY: the filters are alive.
        Self::new(|out, error| unsafe { junction(parts.as_ptr(), parts.len(), out, error) })
    }

    pub fn all(parts: &[Self]) -> Result<Self> {
        Self::join(sys::lakescan_filter_and, parts)
    }

    pub fn any(parts: &[Self]) -> Result<Self> {
        Self::join(sys::lakescan_filter_or, parts)
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut sql = null_mut();
        // SAFETY: the filter is alive, and its text is ours to free.
        let text = unsafe {
            call(|error| sys::lakescan_filter_format(self.handle(), &mut sql, error))
                .map_err(|_| fmt::Error)?;
            let text = copied(sql);
            sys::lakescan_free(sql.cast());
            text
        };
        out.write_str(&text.unwrap_or_default())
    }
}
